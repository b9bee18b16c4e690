package regression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// AddGuess has the search for a lone equation start from a formula.
func (p *Problem) AddGuess(formula string) error {
	if len(p.equations) > 1 {
		return recipe.Usagef("--guess %.60q does not say which target it is for; "+
			"give a model of the same targets, or fit one at a time", formula)
	}
	p.equations[0].guesses = append(p.equations[0].guesses, formula)
	return nil
}

// AddGuessesFrom has each equation that a model has start from its best formula, and from the smaller ones that this
// data can compute.
func (p *Problem) AddGuessesFrom(saved *model.Model) error {
	isUsed := false
	for i := range p.equations {
		at := slices.IndexFunc(saved.Parts(), func(part *model.Model) bool { return part.Label(part.Target) == p.Label(i) })
		if at < 0 {
			continue
		}
		part := saved.Parts()[at]
		if part.Best.PerGroup != nil && p.constantsByGroup(part.Best) == "" {
			p.warnf("guess_loses_groups",
				"the guess for %.60q is of other groups, so it brings only the constants of its first, as a start", p.Label(i))
		}
		e := &p.equations[i]
		for _, f := range append([]model.Formula{part.Best}, part.Front...) {
			text, withGroups, err := p.translate(part, f)
			isBest := f.Text == part.Best.Text
			if isBest && err != nil {
				return err
			}
			isNew := err == nil && f.Size <= part.Best.Size && !slices.Contains(e.guesses, withGroups)
			if isNew && (isBest || p.part(i).canCompute(text, part)) {
				e.guesses, isUsed = append(e.guesses, withGroups), true
			}
		}
	}
	if first := saved.Parts()[0]; !isUsed {
		return fmt.Errorf("the model is of %.60q, not of %.60q; give its formula as text, if that is meant",
			first.Label(first.Target), p.Label(0))
	}
	return nil
}

// translate writes a model's formula in this data's variables: with the constants of its first group, and again with
// those of all the groups if it has them.
func (p *Problem) translate(saved *model.Model, f model.Formula) (text, withGroups string, err error) {
	written, vocabulary, err := saved.Written(f)
	if err != nil {
		return "", "", err
	}
	if !slices.Equal(saved.Definitions, p.spec.Definitions) {
		written = vocabulary.Definitions.Expand(written)
	}
	parts := make([]tree.Tree, len(vocabulary.Variables))
	for j, v := range saved.Variables {
		at := slices.IndexFunc(p.rows.Variables, func(mine model.Variable) bool { mine.Name = v.Name; return mine == v })
		if at < 0 && written.Uses(j) > 0 {
			return "", "", fmt.Errorf("the model uses %s, which this search does not have; "+
				"list %.60q in --features, or give the same --derive", v.Name, v.Column)
		}
		parts[j] = tree.Variable(max(at, 0))
	}
	for _, c := range slices.Backward(f.PerGroup) {
		parts[slices.Index(vocabulary.Variables, c.Name)] = tree.Constant(c.Value)
	}
	vocabulary.Variables = append(p.Names(), f.GroupNames()...)
	text = vocabulary.Format(written.Substitute(0, parts), 0)
	constants := p.constantsByGroup(f)
	if constants == "" {
		return text, text, nil
	}
	for k := range f.GroupNames() {
		parts[len(saved.Variables)+k] = tree.Variable(len(p.rows.Variables) + k)
	}
	return text, vocabulary.Format(written.Substitute(0, parts), 0) + constants, nil
}

// constantsByGroup spells a formula's constants as the end of a guess. It is empty unless they cover this data's groups.
func (p *Problem) constantsByGroup(f model.Formula) (text string) {
	for _, name := range f.GroupNames() {
		var values []string
		for _, group := range p.rows.Recipe.Levels[p.spec.Group] {
			at := slices.IndexFunc(f.PerGroup, func(c model.GroupConstant) bool { return c.Name == name && c.Group == group })
			if at < 0 {
				return ""
			}
			values = append(values, fmt.Sprint(f.PerGroup[at].Value))
		}
		if values == nil || slices.Contains(p.Names(), name) {
			return ""
		}
		text += fmt.Sprintf("; %s=%s", name, strings.Join(values, ","))
	}
	return text
}

// canCompute is true of a formula that has a value on every row, and no operator that the model's best lacks.
func (p *part) canCompute(text string, saved *model.Model) bool {
	vocabulary := p.vocabulary()
	written, _ := vocabulary.Parse(text)
	best, _, _ := saved.Written(saved.Best)
	isForeign := func(node tree.Node) bool {
		return node.Op.Arity() > 0 && !slices.ContainsFunc(best, func(known tree.Node) bool { return known.Op == node.Op })
	}
	data := featuresOf(p.rows)
	data.Target = p.rows.Target
	_, err := gp.Evaluate(data, gp.Formula{Tree: vocabulary.Definitions.Expand(written)})
	return err == nil && !slices.ContainsFunc(written, isForeign)
}
