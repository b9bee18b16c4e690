package sparse

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/form"
)

// choice is a way to peel a fit: to take off some terms, and invert a function.
type choice struct {
	parent *fit
	cut    cut
	outer  *Outer
	delay  float64 // the logarithm of the odds against its parent
	order  float64 // the least goes first
}

// cut is the terms of a fit that a choice takes off.
type cut struct {
	terms        uint64 // has a bit for each
	leavesSeries bool   // it skips the terms that look like a Taylor series
}

func (c cut) has(k int) bool { return c.terms>>k&1 != 0 }

// appendChoices adds the ways to peel a fit, in a random order that follows their odds. It sorts the terms by worth.
func (s *Solver) appendChoices(choices []choice, f *fit, delay float64) []choice {
	if len(f.Layers) == mostLayers || math.IsInf(f.length, 0) {
		return choices
	}
	slices.SortStableFunc(f.Terms, func(a, b Term) int { return cmp.Compare(b.worth, a.worth) })
	cuts, odds := appendCuts([]cut{{}}, []float64{0}, f.Terms, cut{})
	if series := seriesIn(f.Terms); series.terms != 0 {
		cuts, odds = appendCuts(cuts, odds, f.Terms, series)
	}
	odds[0] = noCutOdds*floats.Sum(odds) + math.Pow(noCutGap*float64(s.rows), gapPower)
	for i, c := range cuts {
		for _, outer := range outers {
			order := delay + math.Log(s.random.ExpFloat64()*floats.Sum(odds)/(odds[i]*outer.odds))
			isAllowed := s.table.Ops.Has(outer.Op) || outer.Op == form.Bracket
			if isAllowed && (c.terms != 0 || f.Layers == nil || outer == ratio) && !math.IsNaN(order) {
				choices = append(choices, choice{f, c, outer, delay, order})
			}
		}
	}
	return choices
}

// appendCuts adds the cuts that take the first few terms, but for those of a series, with their odds. A term of the
// law is worth far more than one that only imitates what is missing, so a cut is likeliest at a wide gap in worth.
func appendCuts(cuts []cut, odds []float64, terms []Term, series cut) ([]cut, []float64) {
	taken := cut{leavesSeries: series.terms != 0}
	for k, t := range terms {
		if series.has(k) {
			continue
		}
		gap := t.worth
		for next := k + 1; next < len(terms) && gap == t.worth; next++ {
			if !series.has(next) {
				gap -= terms[next].worth
			}
		}
		taken.terms |= 1 << k
		cuts, odds = append(cuts, taken), append(odds, math.Pow(gap, gapPower))
	}
	return cuts, odds
}

// seriesIn returns the terms whose products make geometric progressions, in order of worth. They are likely the Taylor
// series of a function, whose first term is known as well as any term of the law.
func seriesIn(terms []Term) (series cut) {
	for i := range terms {
		for j := i + 1; j < len(terms); j++ {
			third := terms[j].times(&terms[j].Product, 1).times(&terms[i].Product, -1)
			if k := slices.IndexFunc(terms, func(t Term) bool { return t.Product == third }); k > j {
				series.terms |= 1<<i | 1<<j | 1<<k
			}
		}
	}
	return series
}
