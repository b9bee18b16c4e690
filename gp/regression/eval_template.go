package regression

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// filledTemplate is a saved model's template, and what is in its holes.
type filledTemplate struct {
	text       string
	vocabulary formulas.Vocabulary  // without the constants
	holes      map[string]tree.Tree // over the vocabulary's variables, and then the tuned constants
}

// keepTemplate gives a formula its model's template. For a refit, it makes the formula anew from the template and its
// parts, so that a number in a part is one constant however often the template uses the part.
func (e *Evaluation) keepTemplate(g *givenFormula, part *model.Model, saved model.Formula) {
	definitions, _ := formulas.Define(part.Definitions)
	vocabulary := formulas.Vocabulary{Variables: recipe.Names(part.Variables), Definitions: definitions}
	f := &filledTemplate{part.Template, vocabulary, map[string]tree.Tree{}}
	formula, tuned := f.fill(saved, g.tuned, e.taken, e.asked.Refit)
	filled, _ := withValues(formula, len(part.Variables), tuned)
	if formula != nil && areAlike(definitions.Expand(filled), definitions.Expand(g.formula)) {
		g.template = f
		if e.asked.Refit {
			g.formula, g.tuned = formula, tuned
		}
	} else if e.asked.Refit {
		e.remarks = append(e.remarks,
			"The model's formula is not its template filled with its parts, so each of its numbers is tuned apart.")
	}
}

// fill reads the parts, and returns the template filled with them, or nil if they do not fit it. Its variables
// are the model's and then the constants: those of groups and, in a refit, the parts' numbers.
func (f *filledTemplate) fill(saved model.Formula, byGroup []gp.Constant, taken []string, refits bool) (
	tree.Tree, []gp.Constant) {
	// A model that eval has saved lacks the variables that only the template names.
	own := len(f.vocabulary.Variables)
	template, lacking, err := parseWithUnknowns(f.text, f.vocabulary, formulas.Vocabulary.ParseTemplate)
	if err != nil {
		return nil, nil
	}
	f.vocabulary.Variables = append(f.vocabulary.Variables, lacking...)
	first, constants := len(f.vocabulary.Variables), slices.Clone(byGroup)
	var marked []tree.Tree
	for _, hole := range template.Holes {
		t, err := f.with(constantNames(byGroup)).Parse(saved.Parts[hole.Name])
		isForeign := func(n tree.Node) bool {
			return n.Op == tree.Var && int(n.Index) < first && !slices.Contains(hole.Variables, int(n.Index))
		}
		if err != nil || slices.ContainsFunc(t, isForeign) {
			return nil, nil
		}
		if refits {
			names := slices.Concat(taken, f.with(constantNames(constants)).Variables, operatorNames(f.vocabulary.Definitions))
			named, numbers := nameNumbers(t, first+len(constants), names, len(t) > 1)
			t, constants = named, append(constants, numbers...)
		}
		// As parameters, the constants are not taken for the hole's arguments.
		f.holes[hole.Name], marked = t, append(marked, t.VariablesToParameters(first, make([]float64, len(constants))))
	}
	filled := template.Fill(marked)
	if slices.ContainsFunc(filled, func(n tree.Node) bool { return n.Op == tree.Var && int(n.Index) >= own }) {
		return nil, nil
	}
	return filled.ParametersToVariables(own), constants
}

func (f *filledTemplate) with(constants []string) formulas.Vocabulary {
	return formulas.Vocabulary{Variables: slices.Concat(f.vocabulary.Variables, constants), Definitions: f.vocabulary.Definitions}
}

// parts spells what is in each hole, with values for the constants.
func (f *filledTemplate) parts(constants []gp.Constant) map[string]string {
	parts := map[string]string{}
	for name, t := range f.holes {
		t, groupNames := withValues(t, len(f.vocabulary.Variables), constants)
		parts[name] = f.with(groupNames).Format(t, 0)
	}
	return parts
}

// areAlike reports whether two formulas agree at some random points. A model's file may have been edited.
func areAlike(a, b tree.Tree) bool {
	const points, rounding = 16, 1e-9
	if a == nil || b == nil {
		return false
	}
	last := slices.MaxFunc(slices.Concat(a, b), func(x, y tree.Node) int { return int(x.Index) - int(y.Index) })
	random, row := rand.New(rand.NewPCG(1, 1)), make([]float64, last.Index+1)
	for range points {
		for j := range row {
			row[j] = math.Exp(2 * random.NormFloat64())
		}
		if x, y := a.Eval(row), b.Eval(row); math.IsNaN(x) != math.IsNaN(y) || math.Abs(x-y) > rounding*math.Abs(x) {
			return false
		}
	}
	return true
}
