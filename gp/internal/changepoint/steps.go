package changepoint

import (
	"iter"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// InForm yields the constant term under each step of a form, and its profile, which may be nil. The caller may change
// the term before the next is profiled. For a step that has no constant, the term is a 0 that is not in the form.
func InForm(a *form.Arena, s form.Sum, rows batch.Rows) iter.Seq2[*form.Term, *Profile] {
	return func(yield func(*form.Term, *Profile) bool) {
		if s.IsFramed() {
			return
		}
		var sites form.Sites
		sites.Collect(&s)
		for _, site := range sites.Factors {
			if site.Factor.Op != tree.Step {
				continue
			}
			argument := &site.Factor.Arg
			place, whole := argument.Constant(), *argument
			if place == nil {
				place = a.Fixed(0)
				whole.Add(place)
			}
			model := func(number float64) (tree.Tree, tree.Tree) {
				defer func(number float64, terms form.Sum) { place.Coef, *argument = number, terms }(place.Coef, *argument)
				place.Coef, *argument = number, whole
				return a.Definitions.Expand(s.Tree()), a.Definitions.Expand(whole.Tree())
			}
			if !yield(place, New(model, rows, place.Coef)) {
				return
			}
		}
	}
}

// IsDoubtful reports whether a form that leaves some loss has a step that the user did not ask for, and that the rows
// do not show. A long approximation may have none, since it could use steps as patches, and then jump on new rows.
func IsDoubtful(p *problem.Problem, a *form.Arena, s form.Sum, rows batch.Rows, loss float64) bool {
	const mostSteppedSize = 25 // two steps and two slopes
	m := p.Measure(s)
	if !(m.Needs & p.Scanned).Has(tree.Step) {
		return false
	}
	return m.Size > mostSteppedSize && !criterion.MayBeLaw(m.Size, p.Share(loss)) || LacksEvidence(p, a, s, rows)
}

// LacksEvidence is IsDoubtful for a form of any size.
func LacksEvidence(p *problem.Problem, a *form.Arena, s form.Sum, rows batch.Rows) bool {
	if !p.Scanned.Has(tree.Step) {
		return false
	}
	for _, profile := range InForm(a, s, rows) {
		if profile == nil || !profile.isEvident() {
			return true
		}
	}
	return false
}

// OfParameter returns the profile of parameter j of a tree, or nil unless it is used only under steps.
func OfParameter(t tree.Tree, j int, rows batch.Rows) *Profile {
	isIt := func(n tree.Node) bool { return int(n.Param) == j+1 }
	argument := -1 // the root of the argument of such a step
	for i := len(t) - 1; i >= 0; i-- {
		if isIt(t[i]) {
			return nil
		} else if t[i].Op == tree.Step && slices.ContainsFunc(t.Subtree(i), isIt) {
			argument, i = i-1, i-int(t[i].Len)+1
		}
	}
	if argument < 0 {
		return nil
	}
	values := t.Parameters()
	return New(func(number float64) (tree.Tree, tree.Tree) {
		values[j] = number
		formula := t.WithParameters(values)
		return formula, formula.Subtree(argument)
	}, rows, values[j])
}

// HasStep reports whether a packed form has a step.
func HasStep(p form.Packed) bool {
	return slices.ContainsFunc(p, func(n form.Node) bool { return n.Op == tree.Step })
}
