package regression

import (
	"cmp"
	"slices"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// knownFrom returns the states of a saved model, or nil unless it is a system that can be fitted to its trajectory.
// A template and another loss are ways to fit a table, so they keep to the estimated rates.
func (e *Evaluation) knownFrom(saved *model.Model) (*knownSystem, error) {
	if saved.Time == "" || saved.Targets == nil && saved.IsHidden() {
		return nil, nil
	}
	k := &knownSystem{}
	var rates []hiddenState
	for _, part := range saved.Parts() {
		k.states, k.hasTies = append(k.states, part.Target), part.Trajectory != nil && part.Trajectory.IsFitted
		if !part.IsHidden() {
			continue
		}
		h := hiddenState{model.Variable{Name: variableName(part.Target), Column: part.Target}, part.Trajectory.RateOf}
		if at := recipe.IndexOfColumn(saved.Variables, part.Target); at >= 0 {
			h.Variable = saved.Variables[at]
		}
		if h.rateOf == "" {
			k.hidden = append(k.hidden, h)
		} else {
			rates = append(rates, h)
		}
	}
	k.hidden = append(k.hidden, rates...)
	isPlain := cmp.Or(e.asked.Loss, saved.Loss, squared) == squared && saved.Template == ""
	switch {
	case len(k.hidden) == len(k.states):
		return nil, nil
	case !isPlain && k.hidden != nil:
		return nil, recipe.Usagef("a system with a hidden state is fitted to its trajectory by least squares; leave out --loss")
	case !isPlain:
		return nil, nil
	case saved.Targets == nil: // The state may be in a column of another name.
		k.states = nil
	}
	return k, nil
}

// hiddenLast returns a model's variables that are not hidden states, and renumbers some trees to put those after them.
func (k *knownSystem) hiddenLast(variables []model.Variable, trees []tree.Tree) (read []model.Variable) {
	placeOf := func(v model.Variable) int {
		return slices.IndexFunc(k.hidden, func(h hiddenState) bool { return h.Column == v.Column })
	}
	read = slices.DeleteFunc(slices.Clone(variables), func(v model.Variable) bool { return placeOf(v) >= 0 })
	for _, t := range trees {
		copy(t, t.MapVariables(func(j int) int {
			if j >= len(variables) {
				return j - len(variables) + len(read) + len(k.hidden)
			} else if at := placeOf(variables[j]); at >= 0 {
				return len(read) + at
			}
			return slices.Index(read, variables[j])
		}))
	}
	return read
}

// keepNames has a rate that an earlier refit saved fitted in the same constants. A model's file may have been edited, so
// it changes nothing if those no longer make the saved formula.
func (g *givenFormula) keepNames(part *model.Model, saved model.Formula) {
	if part.Engine != "" || saved.Tuning == nil {
		return
	}
	var shared []gp.Constant
	for _, c := range saved.Constants {
		shared = append(shared, gp.Constant{Name: c.Name, Value: c.Value})
	}
	_, vocabulary, _ := part.Written(saved) // It has been parsed before.
	first := len(vocabulary.Variables)
	vocabulary.Variables = append(vocabulary.Variables, constantNames(shared)...)
	symbolic, err := vocabulary.Parse(saved.Symbolic)
	if err != nil {
		return
	}
	if filled, _ := withValues(symbolic, first, shared); areAlike(vocabulary.Definitions.Expand(filled),
		vocabulary.Definitions.Expand(g.formula)) {
		g.formula, g.tuned, g.isNamed = symbolic, append(g.tuned, shared...), true
	}
}
