// Package interval proves facts about a formula at every point of a box, by interval arithmetic with branch and bound.
//
// A budget is the number of boxes that a proof may examine, beyond one pass over the whole box. Results are
// deterministic, and every function is safe for concurrent use. Trees must have their own operators expanded.
//
// Ends are rounded to nearest, as the formula's own values are, so a formula may touch a bound exactly. A proof
// therefore holds up to the rounding error of evaluating the formula. A box whose sides have shrunk to about
// 1e-14 of their values is not split further, and is decided by its centre and its most suspect corner.
package interval

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// Interval is the numbers from Low to High, both included. An end may be infinite.
type Interval struct{ Low, High float64 }

// Range is the values that a variable takes. Its ends are finite.
type Range struct {
	Low, High float64
	IsBinary  bool // Only the two ends occur, as for an indicator.
}

// Box has a range for each variable.
type Box []Range

// Verdict is the outcome of a proof.
type Verdict int

// A claim is Undecided when the budget ran out, or when splitting could not settle it.
const (
	Proven Verdict = iota
	Refuted
	Undecided
)

func (v Verdict) String() string { return [...]string{"proven", "refuted", "undecided"}[v] }

// Kind is a way of not being finite.
type Kind int

// At a Pole a divisor is 0. In a Hole an argument is outside its function's domain, or a value overflows.
const (
	Pole Kind = iota
	Hole
)

func (k Kind) String() string { return [...]string{"pole", "hole"}[k] }

// Singularity is a place where a formula is not finite.
type Singularity struct {
	Kind Kind
	Part tree.Tree // the divisor that reaches 0, the argument that leaves its domain, or the part that overflows
	At   []float64 // a point at or next to it, by variable, with NaN for those that the formula does not use
}

// Finite decides whether every intermediate value of t is finite throughout the box. A divisor that comes
// within its rounding error of 0 is a pole. If the verdict is Undecided, the singularity is the likeliest one.
func Finite(t tree.Tree, box Box, budget int) (Verdict, Singularity) {
	p := newProver(box, budget)
	defer p.release()
	_, verdict := p.load(t)
	if verdict == Proven {
		return Proven, Singularity{}
	}
	return verdict, p.singularity(t)
}

// Within decides whether t is finite and in the allowed interval throughout the box.
func Within(t tree.Tree, box Box, allowed Interval, budget int) Verdict {
	p := newProver(box, budget)
	defer p.release()
	root, verdict := p.load(t)
	if verdict != Proven {
		return verdict
	}
	return p.within(root, allowed)
}

// Monotone decides whether t is finite throughout the box, and never falls as a variable rises.
// With a negative sign, it must never rise.
func Monotone(t tree.Tree, box Box, variable int, sign float64, budget int) Verdict {
	p := newProver(box, budget)
	defer p.release()
	root, verdict := p.load(t)
	if verdict != Proven {
		return verdict
	}
	return p.monotone(root, variable, math.Copysign(1, sign))
}

// Span returns an interval that holds every value of t in the box. If the budget suffices, it is too wide
// by at most 1e-9 of its width at each end. The ends are NaN unless t is proven finite.
func Span(t tree.Tree, box Box, budget int) Interval {
	p := newProver(box, budget)
	defer p.release()
	root, verdict := p.load(t)
	if verdict != Proven {
		return Interval{math.NaN(), math.NaN()}
	}
	half := p.budget / 2
	p.budget -= half
	low := p.minimum(root, 1)
	p.budget += half
	return Interval{low, -p.minimum(root, -1)}
}
