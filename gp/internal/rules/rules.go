// Package rules holds what a user demands of a formula, and checks written trees against it.
package rules

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/tree"
)

// Kinds is a set of the kinds of rule.
type Kinds uint16

// The kinds, in the order of Flags.
const (
	Nesting Kinds = 1 << iota
	Argument
	Exponents
	Cost
	Required
	Units
	Positive
	Bounds
	Rising
	Falling

	// OfWriting are the rules that any part of a formula obeys if the whole does.
	OfWriting = Nesting | Argument | Exponents | Cost
	// OfShape are the rules on a formula's values, and OfRange are the rules on how far those values go.
	OfShape = OfRange | Rising | Falling
	OfRange = Positive | Bounds
	All     = OfWriting | Required | Units | OfShape
)

// Flags names each kind, from the lowest bit.
var Flags = [...]string{"--max-nesting", "--max-argument", "--exponents", "--max-cost", "--require",
	"--dimensionless-constants", "--positive", "--bounds", "--rising", "--falling"}

// Set is all the rules of a search. It does not change, so goroutines share it.
type Set struct {
	Kinds       Kinds // the kinds that are in force
	Required    []int
	Definitions tree.Definitions
	Dimensions  *Dimensions // or nil

	costs     *costs
	maxCost   int
	nestings  []nesting
	arguments []argument
	exponents Range

	// The rules on values hold anywhere in box.
	box             interval.Box
	bounds          Range
	rising, falling []int
}

type costs struct {
	ops       [64]int // Every cost here is stored less 1, so that zero is the default.
	variables map[int]int
}

// nesting allows so many levels of some operators inside others.
type nesting struct {
	outer, inner tree.OpSet
	levels       int
}

// argument limits the last argument of some operators. A size of 0 allows only a number.
type argument struct {
	ops  tree.OpSet
	size int
}

// IsPriced reports whether Price can be other than 0.
func (s *Set) IsPriced() bool { return s.HasCosts() || s.balances() }

func (s *Set) HasCosts() bool { return s.costs != nil }

// IsStrict reports whether there are units, and no number may carry one.
func (s *Set) IsStrict() bool { return s.Kinds&Units != 0 }

// FavoursNegativeExponents reports whether a power such as x^-2 may be allowed where 1/x^2 is not.
func (s *Set) FavoursNegativeExponents() bool { return s.exponents.Low < -s.exponents.High }

func (s *Set) balances() bool { return s.Dimensions != nil && !s.Dimensions.IsStrict }

// Price returns t with any numbers that its units need, and what it then costs beyond its present size.
// A number that carries a unit costs one more, since it is a constant of nature that the table did not name.
func (s *Set) Price(t tree.Tree) (_ tree.Tree, extra int) {
	size := t.Size()
	if s.balances() {
		balanced := s.Dimensions.Balance(t)
		t, extra = balanced.Tree, balanced.Carriers
	}
	return t, extra + s.Cost(t) - size
}

// Cost is t's size by the user's own costs.
func (s *Set) Cost(t tree.Tree) int {
	cost := t.Size()
	for i := 0; i < len(t) && s.costs != nil; i++ {
		if own, ok := s.costs.variables[int(t[i].Index)]; ok && t[i].Op == tree.Var {
			cost += own
		} else {
			cost += s.costs.ops[t[i].Op]
		}
	}
	return cost
}

// Broken returns the rules among some kinds that t breaks. A rule on its values counts as broken unless
// it is proven, and the proof gives up early unless it is thorough.
func (s *Set) Broken(t tree.Tree, among Kinds, isThorough bool) (broken Kinds) {
	among &= s.Kinds
	note := func(kind Kinds, isBroken func() bool) {
		if among&kind != 0 && isBroken() {
			broken |= kind
		}
	}
	note(Nesting, func() bool { return slices.ContainsFunc(s.nestings, func(n nesting) bool { return n.levelsIn(t) < 0 }) })
	note(Argument, func() bool { return anyPart(t, s.hasLongArgument) })
	note(Exponents, func() bool { return anyPart(t, s.hasStrayExponent) })
	note(Cost, func() bool { return s.Cost(t) > s.maxCost })
	note(Required, func() bool { return slices.ContainsFunc(s.Required, func(j int) bool { return t.Uses(j) == 0 }) })
	note(Units, func() bool { return s.Dimensions.Balance(t).Carriers > 0 })
	if among&OfShape == 0 {
		return broken
	}

	expanded, budget := s.Definitions.Expand(t), quickBudget
	if expanded == nil { // It is too long, so nothing can be proven.
		return broken | among&OfShape
	}
	if isThorough {
		budget = thoroughBudget
	}
	leaves := func(allowed Range) bool { return interval.Within(expanded, s.box, allowed, budget) != interval.Proven }
	turns := func(variables []int, sign float64) bool {
		return slices.ContainsFunc(variables, func(j int) bool {
			return interval.Monotone(expanded, s.box, j, sign, budget) != interval.Proven
		})
	}
	note(Positive, func() bool { return leaves(Range{Low: math.SmallestNonzeroFloat64, High: math.Inf(1)}) })
	note(Bounds, func() bool { return leaves(s.bounds) })
	note(Rising, func() bool { return turns(s.rising, 1) })
	note(Falling, func() bool { return turns(s.falling, -1) })
	return broken
}

func anyPart(t tree.Tree, test func(tree.Tree) bool) bool {
	for i, node := range t {
		if node.Len > 1 && test(t.Subtree(i)) {
			return true
		}
	}
	return false
}

// levelsIn returns how deep the inner operators go in t, or -1 if that is too deep under an outer one.
func (n nesting) levelsIn(t tree.Tree) int {
	if len(t) <= 1 {
		return 0
	}
	first, second := t.Args()
	left, right, op := n.levelsIn(first), n.levelsIn(second), t.Root().Op
	switch levels := max(left, right); {
	case min(left, right) < 0 || n.outer.Has(op) && levels > n.levels:
		return -1
	case n.inner.Has(op):
		return levels + 1
	default:
		return levels
	}
}

func (s *Set) hasLongArgument(t tree.Tree) bool {
	last := t.Subtree(len(t) - 2)
	return slices.ContainsFunc(s.arguments, func(a argument) bool {
		return a.ops.Has(t.Root().Op) && (a.size == 0 && !last.IsConstant() || a.size > 0 && last.Size() > a.size)
	})
}

func (s *Set) hasStrayExponent(t tree.Tree) bool {
	if t.Root().Op != tree.Pow {
		return false
	}
	exponent, value := t.Subtree(len(t)-2), math.NaN()
	if isNumber(exponent) {
		value = exponent.Eval(nil)
	}
	return !(value >= s.exponents.Low && value <= s.exponents.High)
}
