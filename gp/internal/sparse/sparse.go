// Package sparse finds laws that are linear in their coefficients once a few outer functions are inverted, such as
// a + b/(c + d) and a*sqrt(b + c), where each letter is a product of powers. It solves in float64 and weighs rows
// robustly, so it reaches laws with poles, and tiny terms under large ones, which a descent in float32 cannot.
//
// Stepwise regression (stepwise.go) fits a sum of products, or a ratio of two by Levy's method (fit.go), under robust
// weights (weights.go). The terms of a sum that are known best are then subtracted from the target, a function is
// inverted, and what is left is fitted in turn. That is semantic backpropagation, which is here called peeling
// (peel.go). Search tries the likeliest ways to peel first.
package sparse

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/tree"
)

// Table is some rows to fit.
type Table struct {
	Atoms   []Atom // at most MostAtoms, and the variables first
	Target  []float64
	Weights []float64 // nil if they are equal
	Ops     tree.OpSet
	Start   []Product // the terms of a first sum, if one is known
}

// An Atom is a variable, or a function of some. Products are made of their powers.
type Atom struct {
	Values        []float64
	Surcharge     int  // what it costs beyond a variable, in degrees; only a variable has none
	IsNonNegative bool // it has half powers
	MayBeZero     bool // it has no negative powers
}

// A Term is a coefficient times a product.
type Term struct {
	Product
	Coef      float64
	InDivisor bool

	values        []float64
	error         float64 // the standard error of Coef, or 0 if it is held
	worth         float64 // the nats that the errors would grow by without it
	start, spread float64 // in a layer, the prior of Coef; with no spread it is held
}

func (t *Term) isLike(other Term) bool {
	return t.InDivisor == other.InDivisor && t.Product == other.Product
}

// Formula is a sum of terms, or a ratio of two sums, inside some layers.
type Formula struct {
	Layers  []Layer // the outermost first
	Terms   []Term
	IsExact bool    // on most rows, but for rounding
	IsSharp bool    // each term gains several digits, as in a law and not in a series that converges to one
	Digits  float64 // by which its typical error is smaller than the target

	length float64 // of its description, up to a constant of the table
}

// IsRatio reports whether the formula has a divisor.
func (f *Formula) IsRatio() bool {
	return slices.ContainsFunc(f.Terms, func(t Term) bool { return t.InDivisor })
}

// Len counts the terms, with those that were peeled off.
func (f *Formula) Len() int {
	count := len(f.Terms)
	for _, layer := range f.Layers {
		count += len(layer.Terms) - 1
	}
	return count
}

// Solver is the memory of a search. It serves one goroutine.
type Solver struct {
	table Table
	dictionary
	rowValues
	variables int
	random    *rand.Rand

	qr      qr
	tabu    []Term // that were dropped from the present fit
	probes  []float32
	scratch []float64

	// The scale of the errors is regressed on a constant, the variables' logarithms and two columns of each fit.
	regressors normal.Regression
	logNoise   []float64 // of each row, by its weight
}

func (s *Solver) load(t Table, random *rand.Rand) {
	s.table, s.random = t, random
	s.dictionary.load(&t, random)
	s.scratch, s.leverage, s.logNoise = zeroed(s.scratch, s.rows), zeroed(s.leverage, s.rows), zeroed(s.logNoise, s.rows)
	for i, weight := range t.Weights {
		s.logNoise[i] = -logSize(weight) / 2
	}
	s.regressors.Columns = append(s.regressors.Columns[:0], s.one(false).values)
	for _, a := range s.atoms {
		if a.Surcharge == 0 {
			s.regressors.Columns = append(s.regressors.Columns, a.logs)
		}
	}
	s.variables = len(s.regressors.Columns) - 1
	s.regressors.Prepare(0, len(s.regressors.Columns), 0, leastNovelty)
	s.regressors.Columns = append(s.regressors.Columns, make([]float64, s.rows), make([]float64, s.rows))
}

// Search fits a sum and a ratio, and then tries so many ways to peel. It returns the formulas that gained on their
// parents: the exact ones by their price, and then the others by the length of their description.
func (s *Solver) Search(ctx context.Context, t Table, tries int, random *rand.Rand) (found []Formula) {
	s.load(t, random)
	empty := &fit{roots: make([]float64, s.rows)}
	s.start(empty)
	emptyNats, cheapest := empty.nats, math.Inf(1) // cheapest is the least price of an exact formula
	keep := func(f *fit) {
		f.IsSharp = !slices.ContainsFunc(f.Terms, func(t Term) bool { return t.worth < sharpNats*float64(s.rows) })
		f.Digits = (emptyNats - f.nats) / float64(s.rows) / math.Ln10
		if found = append(found, f.Formula); f.IsExact {
			cheapest = min(cheapest, s.price(&f.Formula))
		}
	}
	if f := s.completeRatio(empty.clone()); f != nil {
		keep(f)
	}
	for _, p := range t.Start {
		if s.allows(&p) && len(empty.Terms) < s.mostTerms() {
			empty.Terms = append(empty.Terms, s.newTerm(p, false))
		}
	}
	root := s.stepwise(empty, false)
	keep(root)

	for choices := s.appendChoices(nil, root, 0); tries > 0 && len(choices) > 0 && ctx.Err() == nil; {
		next := slices.MinFunc(choices, func(a, b choice) int { return cmp.Compare(a.order, b.order) })
		choices = slices.DeleteFunc(choices, func(c choice) bool { return c == next })
		f := s.peel(next)
		if f == nil || s.price(&f.Formula)+termNats >= cheapest {
			continue
		}
		f, tries = s.stepwise(f, next.outer == ratio), tries-1
		if gain := (next.parent.length - f.length) / float64(s.rows); gain > 0 || f.IsExact {
			if keep(f); next.outer != ratio && !f.IsExact {
				choices = s.appendChoices(choices, f, next.delay+layerDelay-min(gain, mostCredit))
			}
		}
	}
	rank := func(f Formula) float64 {
		if f.IsExact {
			return -huge / s.price(&f)
		}
		return f.length
	}
	slices.SortStableFunc(found, func(a, b Formula) int { return cmp.Compare(rank(a), rank(b)) })
	return found
}
