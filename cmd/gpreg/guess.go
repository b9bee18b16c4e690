package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// addGuesses gives each equation the formulas and the models of --guess.
func (t *training) addGuesses(ctx context.Context, streams *streams, guesses []string) error {
	for _, guess := range guesses {
		info := streams.stat(guess)
		_, notFormula := formulas.Parse(guess, recipe.Names(t.Variables))
		if !surelyPath.MatchString(guess) && (info == nil || info.IsDir() || notFormula == nil) {
			if len(t.equations) > 1 {
				return usagef("--guess %.60q does not say which target it is for; give a model of the same targets, or fit one at a time", guess)
			}
			t.equations[0].guesses = append(t.equations[0].guesses, guess)
			continue
		}
		saved, _, err := loadModel(ctx, streams, guess, "", 0)
		if err == nil {
			err = t.guessFrom(saved)
		}
		if err != nil {
			return fmt.Errorf("--guess: %w", err)
		}
	}
	return nil
}

// guessFrom takes the best formula for each equation that a model has, and the smaller ones that this data can compute.
func (t *training) guessFrom(saved *model.Model) error {
	isUsed := false
	for i := range t.equations {
		at := slices.IndexFunc(saved.Parts(), func(part *model.Model) bool { return part.Label(part.Target) == t.label(i) })
		if at < 0 {
			continue
		}
		part := saved.Parts()[at]
		if part.Best.PerGroup != nil && t.constantsByGroup(part.Best) == "" {
			t.warn("guess_loses_groups", fmt.Sprintf(
				"the guess for %.60q is of other groups, so it brings only the constants of its first, as a start", t.label(i)))
		}
		for _, f := range append([]model.Formula{part.Best}, part.Front...) {
			text, withGroups, err := t.respell(part, f)
			if isBest := f.Text == part.Best.Text; isBest && err != nil {
				return err
			} else if err == nil && f.Size <= part.Best.Size && !slices.Contains(t.equations[i].guesses, withGroups) && (isBest || t.of(i).canCompute(text, part)) {
				t.equations[i].guesses, isUsed = append(t.equations[i].guesses, withGroups), true
			}
		}
	}
	if first := saved.Parts()[0]; !isUsed {
		return fmt.Errorf("the model is of %.60q, not of %.60q; give its formula as text, if that is meant", first.Label(first.Target), t.label(0))
	}
	return nil
}

// respell writes a model's formula in this data's variables, with the constants of its first group, and again with those of all if it has them.
func (t *training) respell(saved *model.Model, f model.Formula) (text, withGroups string, err error) {
	written, vocabulary, err := saved.Written(f)
	if err != nil {
		return "", "", err
	}
	if !slices.Equal(saved.Definitions, t.aim.Definitions) {
		written = vocabulary.Definitions.Expand(written)
	}
	parts := make([]tree.Tree, len(vocabulary.Variables))
	for j, v := range saved.Variables {
		at := slices.IndexFunc(t.Variables, func(mine model.Variable) bool { mine.Name = v.Name; return mine == v })
		if at < 0 && written.Uses(j) > 0 {
			return "", "", fmt.Errorf("the model uses %s, which this search does not have; list %.60q in --features, or give the same --derive", v.Name, v.Column)
		}
		parts[j] = tree.Variable(max(at, 0))
	}
	for _, c := range slices.Backward(f.PerGroup) {
		parts[slices.Index(vocabulary.Variables, c.Name)] = tree.Constant(c.Value)
	}
	vocabulary.Variables = recipe.Names(t.Variables)
	text = vocabulary.Format(written.Substitute(0, parts), 0)
	constants := t.constantsByGroup(f)
	if constants == "" {
		return text, text, nil
	}
	for k, name := range f.GroupNames() {
		parts[len(saved.Variables)+k], vocabulary.Variables = tree.Variable(len(t.Variables)+k), append(vocabulary.Variables, name)
	}
	return text, vocabulary.Format(written.Substitute(0, parts), 0) + constants, nil
}

// constantsByGroup spells them as the end of a guess. It is empty unless the formula has them for all of this data's groups.
func (t *training) constantsByGroup(f model.Formula) (text string) {
	for _, name := range f.GroupNames() {
		var values []string
		for _, group := range t.Recipe.Levels[t.aim.Group] {
			at := slices.IndexFunc(f.PerGroup, func(c model.GroupConstant) bool { return c.Name == name && c.Group == group })
			if at < 0 {
				return ""
			}
			values = append(values, fmt.Sprint(f.PerGroup[at].Value))
		}
		if values == nil || slices.Contains(recipe.Names(t.Variables), name) {
			return ""
		}
		text += fmt.Sprintf("; %s=%s", name, strings.Join(values, ","))
	}
	return text
}

// canCompute is true of a formula that has a value on every row, and no operator that the model's best lacks.
func (t *training) canCompute(text string, saved *model.Model) bool {
	vocabulary := t.vocabulary()
	written, _ := vocabulary.Parse(text)
	best, _, _ := saved.Written(saved.Best)
	isForeign := func(node tree.Node) bool {
		return node.Op.Arity() > 0 && !slices.ContainsFunc(best, func(known tree.Node) bool { return known.Op == node.Op })
	}
	data := featuresOf(t.Data)
	data.Target = t.Target
	_, err := gp.Evaluate(data, gp.Formula{Tree: vocabulary.Definitions.Expand(written)})
	return err == nil && !slices.ContainsFunc(written, isForeign)
}
