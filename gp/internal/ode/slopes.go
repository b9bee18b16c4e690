package ode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
)

// In a stiff system, a true rate is a small difference of large terms. It fits the trajectory only once the equation of
// the fast state is right too, so no change of one equation leads to it. A regression of the slopes on the terms, as in
// SINDy, judges each rate without the others, but needs rows that are nearly free of noise.

// hasPreciseSlopes reports whether the slope of each state is known to nearly three digits.
func (s *Search) hasPreciseSlopes() bool {
	const mostShare = 0.003
	return !slices.ContainsFunc(s.States, func(state dynamics.State) bool {
		v := s.table.Variables[state.Variable]
		return !(v.SlopeError <= mostShare*floats.Norm(v.Slopes, 2)/math.Sqrt(float64(len(v.Slopes))))
	})
}

// matchSlopes fits the system whose rates are the sums of monomials that best match the slopes of the first group.
func (w *worker) matchSlopes() {
	const mostTerms, mostVariables, reach, wideBeam = 8, 16, 5, 50
	table, e := w.table.InGroup(0, w.first)
	d := w.newDictionary(table.Points(&e.Path))
	d.addMonomials(w.sample(w.plain, mostVariables))
	var rows []int
	for _, r := range table.Runs {
		own := dynamics.Distinct(table.Times, r.Rows())
		margin := dynamics.Margin(reach, len(own))
		rows = append(rows, own[margin:len(own)-margin]...)
	}
	width, fill := len(d.terms), d.fill()
	columns, starts := make([]float64, len(rows)*width), [][]int{nil}
	for i, row := range rows {
		fill(2*row, columns[i*width:])
	}
	for j := range min(width, mostVariables+1) {
		starts = append(starts, []int{j})
	}
	chosen := w.empty()
	for _, k := range w.sought {
		var slopes []float64
		for _, row := range rows {
			slopes = append(slopes, table.Variables[w.States[k].Variable].Slopes[row])
		}
		best := &subset{length: math.Inf(1)}
		bySize := newRegression(columns, slopes, nil).bestSubsets(d.prices(), starts, min(mostTerms, len(rows)/2), wideBeam)
		for _, set := range slices.Concat(bySize...) {
			if set.length < best.length {
				best = set
			}
		}
		for i, j := range best.members {
			chosen[k].Add(d.term(j, best.coefficients[i]))
		}
	}
	// Disturbances would let the path leave the narrow band in which a fast state is at equilibrium.
	from := w.first
	from.Noise = make([]shooting.Noise, len(w.States))
	for k, n := range w.first.Noise {
		from.Noise[k].Growth = n.Growth
	}
	if c := w.newChild(chosen); c != nil {
		if found := w.fit(c, from, math.Inf(1)); found != nil {
			w.evidence = found.Evidence
			w.refine(found)
		}
	}
}
