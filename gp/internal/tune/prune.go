package tune

import (
	"math"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// These are the nodes that each kind of rounding is taken to save.
const (
	savedByZeroPower   = 6
	savedByUnitPower   = 4
	savedBySquareRoot  = 2.5
	savedByWholePower  = 2
	savedByHalfPower   = 1
	savedByUnitCoef    = 3
	savedByUnitTerm    = 1
	savedByQuarterTurn = 0.7
	savedByHalfCoef    = 0.3

	// The linear model understates the cost of deleting a term with free numbers inside.
	nonlinearDiscount = 0.3
)

// Pruning is the settings of Prune.
type Pruning struct {
	Ops       tree.OpSet
	Tolerance float64 // the share of growth in the error that one saved node is worth
	Exact     bool    // the fit is all but exact, so the linear model can be trusted
	// Final rounds the outermost coefficients too, which a search would free again,
	// and leaves numbers other than 0 and 1 to Snap.
	Final bool
	// KeepsCoefs rounds no coefficient but to 0.
	KeepsCoefs bool
}

type move struct {
	index         int
	target, price float64
}

// Prune deletes terms and rounds numbers to whole and half values, cheapest first,
// while that is worth its cost. It reports whether the form changed, in which case
// it must be simplified and fitted again.
func (s *Pruner) Prune(sum form.Sum, settings Pruning) bool {
	var termSizes [batch.MaxFree]float64
	var inner uint32 // a bit for each term with free numbers inside
	for a, p := range s.parameters {
		if p.Factor == nil && s.mayDelete(a, sum, settings.Exact) {
			termSizes[a] = float64(form.TermSize(p.Term, settings.Ops) + 2)
			if hasFreeInside(p.Term) {
				inner |= 1 << a
			}
		}
	}
	for {
		best := move{index: -1, price: settings.Tolerance}
		for a, p := range s.parameters {
			if !s.isOpen(a) {
				continue
			}
			if p.Factor != nil {
				s.considerPower(&best, a)
				continue
			}
			if saved := termSizes[a]; saved > 0 && (settings.Exact || !p.Term.HasFreePower()) {
				// Free powers make their coefficient look dispensable, so they are settled first.
				worthwhile := s.isOuter(a) || p.Term.IsConstant() || s.growth(a, 0) < settings.Tolerance*saved
				if inner>>a&1 != 0 && !settings.Exact {
					saved *= nonlinearDiscount
				}
				if worthwhile {
					s.consider(&best, a, 0, saved)
				}
			}
			if !settings.KeepsCoefs && (settings.Final || !s.isOuter(a)) {
				s.considerCoef(&best, a, !settings.Final)
			}
		}
		if best.index < 0 {
			return s.changed
		}
		s.fix(best.index, best.target)
		// The numbers inside a deleted term are gone, so the linear model no longer holds.
		if best.target == 0 && inner>>best.index&1 != 0 {
			return true
		}
	}
}

func (s *Pruner) mayDelete(a int, sum form.Sum, exact bool) bool {
	p := s.parameters[a]
	return p.Term != sum.Only() && (!s.byRatio(a) || exact || math.Abs(p.Term.Coef) < 1e-7)
}

func hasFreeInside(t *form.Term) bool {
	for f := t.First; f != nil; f = f.Next {
		if f.Free {
			return true
		}
		for inner := f.Arg.First; inner != nil; inner = inner.Next {
			if inner.Free || hasFreeInside(inner) {
				return true
			}
		}
	}
	return false
}

// consider prices a move by the logarithm of a large growth, so that a fit near
// exactness can still lose its spare digits.
func (s *Pruner) consider(best *move, a int, target, saved float64) {
	growth := s.growth(a, target)
	if growth > 1 {
		if best.price*saved <= 1 {
			return
		}
		growth = 1 + math.Log(growth)
	}
	if price := growth / saved; price < best.price {
		*best = move{a, target, price}
	}
}

func (s *Pruner) considerPower(best *move, a int) {
	power := s.parameters[a].Factor.Power
	switch whole := math.Round(power); math.Abs(whole) {
	case 0:
		s.consider(best, a, 0, savedByZeroPower)
	case 1:
		s.consider(best, a, whole, savedByUnitPower)
	default:
		s.consider(best, a, whole, savedByWholePower)
	}
	if half := math.Floor(power) + 0.5; math.Abs(half) == 0.5 {
		s.consider(best, a, half, savedBySquareRoot)
	} else {
		s.consider(best, a, half, savedByHalfPower)
	}
}

func (s *Pruner) considerCoef(best *move, a int, halves bool) {
	t := s.parameters[a].Term
	size := math.Abs(t.Coef)
	if size > 0.5 && size < 2 {
		saved := float64(savedByUnitCoef)
		if t.IsConstant() {
			saved = savedByUnitTerm
		}
		s.consider(best, a, math.Copysign(1, t.Coef), saved)
	}
	if s.parameters[a].IsPhase && size > 1 {
		s.consider(best, a, math.Round(t.Coef/(math.Pi/2))*(math.Pi/2), savedByQuarterTurn)
	}
	if halves && size > 0.4 && size < 6 {
		s.consider(best, a, math.Round(2*t.Coef)/2, savedByHalfCoef)
	}
}
