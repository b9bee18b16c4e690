package rules

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/tree"
)

// Range includes both of its ends.
type Range = interval.Interval

// The budgets of a proof, in boxes. A proof takes the same steps under any budget, so the thorough one
// accepts whatever the quick one does.
const quickBudget, thoroughBudget = 64, 4000

// Allowed returns the values that a formula may take. An end may be infinite.
func (s *Set) Allowed() Range {
	allowed := Range{Low: math.Inf(-1), High: math.Inf(1)}
	if s.Kinds&Bounds != 0 {
		allowed = s.bounds
	}
	if s.Kinds&Positive != 0 {
		allowed.Low = max(allowed.Low, math.SmallestNonzeroFloat64)
	}
	return allowed
}

// Span returns a tight range that holds every value of t in the box. Its ends are NaN unless t is proven finite.
func (s *Set) Span(t tree.Tree) Range {
	if t = s.Definitions.Expand(t); t == nil {
		return Range{Low: math.NaN(), High: math.NaN()}
	}
	return interval.Span(t, s.box, thoroughBudget)
}
