package spectrum

import (
	"math"
	"math/cmplx"
	"slices"
)

// A wave whose phase has many cycles in each of two parts shows in the periodogram of neither. But between two rows
// that agree in one part, the phase differs only by the other, so the products of such pairs hold a wave in the
// differences of that other part. This is the idea of the high-order ambiguity function. Once one rate is known, the
// signal is turned back by it, and the next is found from pairs that need to agree in one part less.

// lagShare is how far apart, as a share of its span, pairs lie in a part that the scanned part depends on. Rows that
// agreed in t would agree in t^2 as well, but a lag that all pairs share only adds a constant to their phases.
const lagShare = 0.25

const closestShare, leastPairs = 0.2, 128

var cellCounts = []int{14, 24, 40}

type pair struct{ first, second int }

// axis is a part with the order of the first rows.
type axis struct {
	part   Part
	column []float64
	order  []int // ascending
}

func (f *Finder) newAxis(part Part, rows int) *axis {
	column := f.column(nil, part, rows)
	return &axis{part, column, ascending(column)}
}

// aliasRate returns the rate by which aliases differ if the rows lie at even steps, with or without gaps, or else 0.
func (a *axis) aliasRate() float64 {
	const slack = 1e-3 // of a step
	var gaps []float64
	for i, row := range a.order[1:] {
		if gap := math.Abs(a.column[row] - a.column[a.order[i]]); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return 0
	}
	step := slices.Min(gaps)
	if slices.ContainsFunc(gaps, func(gap float64) bool { return math.Abs(math.Remainder(gap, step)) > slack*step }) {
		return 0
	}
	return 2 * math.Pi / step
}

// along returns the pairs of rows that lie most nearly a lag apart on the axis, about one for each row.
func (a *axis) along(lag float64) []pair {
	pairs, next := make([]pair, 0, 2*len(a.order)), 0
	for i, row := range a.order {
		for next = max(next, i+1); next < len(a.order) && a.column[a.order[next]] < a.column[row]+lag; {
			next++
		}
		for _, mate := range a.order[next:min(next+2, len(a.order))] {
			pairs = append(pairs, pair{row, mate})
		}
	}
	return a.closest(pairs, 0.5)
}

// across returns the pairs that are closest on the axis, of those that agree in another column to within its span
// over some number of cells. The more cells, the faster the wave may be in that column, and the slower on the axis.
func (a *axis) across(other []float64, cells int) []pair {
	_, span := bulk(other)
	pairs, reach := make([]pair, 0, 2*len(a.order)), span/float64(cells)
	for i, row := range a.order {
		for _, mate := range a.order[i+1 : min(i+1+cells, len(a.order))] {
			if math.Abs(other[mate]-other[row]) < reach {
				pairs = append(pairs, pair{row, mate})
			}
		}
	}
	return a.closest(pairs, closestShare)
}

// closest keeps about a share of some pairs, whose gaps on the axis are least. The others would add mostly noise.
func (a *axis) closest(pairs []pair, share float64) []pair {
	if len(pairs) <= leastPairs {
		return pairs
	}
	gapOf := func(p pair) float64 { return a.column[p.second] - a.column[p.first] }
	var gaps [leastPairs]float64
	for k := range gaps {
		gaps[k] = gapOf(pairs[k*len(pairs)/len(gaps)])
	}
	slices.Sort(gaps[:])
	return slices.DeleteFunc(pairs, func(p pair) bool { return gapOf(p) > gaps[int(share*leastPairs)] })
}

// lagged is pairs of rows, with the products of their values.
type lagged struct {
	pairs    []pair
	products []complex128
}

func lagProducts(pairs []pair, values []complex128) lagged {
	products := make([]complex128, len(pairs))
	for i, p := range pairs {
		products[i] = values[p.second] * cmplx.Conj(values[p.first])
	}
	return lagged{pairs, products}
}

// lagPeak returns the rate at which the products turn with the differences of a column.
func (f *Finder) lagPeak(l lagged, column []float64, leastCycles, leastPower float64) (rate float64, ok bool) {
	if len(l.pairs) < leastWindow {
		return 0, false
	}
	f.places = slices.Grow(f.places[:0], len(l.pairs))[:len(l.pairs)]
	span := 0.0
	for i, p := range l.pairs {
		f.places[i] = column[p.second] - column[p.first]
		span += 4 * math.Abs(f.places[i]) / float64(len(l.pairs))
	}
	if peaks := peaksOf(smallGrid, f.places, l.products, span, leastCycles, leastPower); peaks != nil {
		return peaks[0].rate, true
	}
	return 0, false
}

// scanTwo tries the phases that add a simple part to the part of an axis.
func (f *Finder) scanTwo(a *axis) {
	near := lagProducts(a.along(0), f.values)
	for _, c := range f.simple {
		l := near
		if f.isLinear && len(c.part) > 1 || slices.Equal(a.part, c.part) {
			continue
		} else if len(a.part) < len(c.part) && slices.Contains(c.part, a.part[0]) {
			_, span := bulk(a.column)
			l = lagProducts(a.along(lagShare*span), f.values)
		}
		if rate, ok := f.lagPeak(l, c.column, leastCycles, hintPower); ok {
			f.complete(track{}.with(c.part, rate), a)
		}
	}
}

// scanThree tries the phases that add a plain atom and a simple part to the part of an axis.
func (f *Finder) scanThree(a *axis) {
	for _, b := range f.simple[:len(f.plain)] {
		l := lagProducts(a.across(b.column, cellCounts[f.random.IntN(len(cellCounts))]), f.values)
		for _, c := range f.simple {
			if f.ctx.Err() != nil || slices.Equal(c.part, b.part) {
				continue
			}
			rate, ok := f.lagPeak(l, c.column, leastCycles, hintPower)
			if !ok {
				continue
			}
			t := track{}.with(c.part, rate)
			turned := lagProducts(a.along(0), f.demodulated(t.Wave, f.first))
			if rate, ok = f.lagPeak(turned, b.column, 0, hintPower); ok {
				f.complete(t.with(b.part, rate), a)
			}
		}
	}
}

// complete finds the last rate of a phase, which is that of an axis, and proposes the wave.
func (f *Finder) complete(t track, a *axis) {
	middle, span := bulk(a.column)
	if peaks := peaksOf(largeGrid, a.column, f.demodulated(t.Wave, f.first), span, 0, hintPower); peaks != nil {
		t = t.with(a.part, peaks[0].rate)
		t.rows = slices.DeleteFunc(slices.Clone(f.first), func(row int) bool { return math.Abs(a.column[row]-middle) > span })
		f.propose(t)
	}
}
