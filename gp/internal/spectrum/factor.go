package spectrum

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A polynomial phase may have a million cycles, and yet be slow on the few rows where a factor of its terms is near 0.
// A periodogram in two parts finds it there, and phase continuation carries it out to the other rows.

const (
	seedRows  = 24   // on which a search starts
	seedRates = 18   // of either sign, for each part
	seedStep  = 0.6  // between two rates, in radians of the root mean square of a part's angles
	seedShare = 0.75 // that a wave must explain, there and on each wider window

	continuationStep = 1.15 // of the number of rows
	lostShare        = 0.5  // A wave that explains less is past correcting.
	tentativePrice   = 0.35 // see tentativeEvidence

	// The parts of a seed are the factor times a product of this degree, and later parts have up to that degree in all.
	cofactorDegree, continuedDegree = 2, 5
)

// factorDegrees is drawn from uniformly. There are more products of a high degree.
var factorDegrees = []int{1, 2, 3, 3, 4, 4, 4, 4}

// drawFactor returns a product of plain atoms.
func (f *Finder) drawFactor() (factor Part) {
	for range factorDegrees[f.random.IntN(len(factorDegrees))] {
		factor = factor.times(f.plain[f.random.IntN(len(f.plain))].part)
	}
	return factor
}

// scanFactor tries the phases whose terms have a factor in common. If that is one atom, one term may lack it.
func (f *Finder) scanFactor(factor Part) {
	if len(f.first) < 4*seedRows {
		return
	}
	sizes := f.column(nil, factor, len(f.first))
	for i, x := range sizes {
		sizes[i] = math.Abs(x)
	}
	order, atoms, ones := ascending(sizes), f.multiples(nil, 1)[1:], []Part{factor}
	for _, a := range f.simple {
		ones = append(ones, factor.times(a.part))
	}
	others := ones
	if len(factor) == 1 {
		ones, others = atoms, f.multiples(factor, cofactorDegree)
	}
	if t := f.lock(f.scanPairs(ones, others, order[:seedRows])); t.share > seedShare {
		parts := append(f.multiples(factor, max(continuedDegree-len(factor), cofactorDegree)), atoms...)
		if t = f.continued(t, order, parts); len(t.rows) > 2*seedRows {
			f.propose(t)
		}
	}
}

// continued carries a track through some rows in order, for as long as it holds, and adds parts as it needs them.
func (f *Finder) continued(held track, order []int, parts []Part) track {
	for t := held; len(t.rows) < len(order) && f.ctx.Err() == nil; held = t {
		t.rows = order[:min(int(continuationStep*float64(len(t.rows))), len(order))]
		for t = f.lock(t); t.share > lostShare; {
			other := f.pruned(f.corrected(t, parts), (*track).tentativeEvidence)
			if !(other.tentativeEvidence() > t.tentativeEvidence()+settledNats) {
				break
			}
			t = other
		}
		if !(t.share > seedShare) {
			break
		}
	}
	return held
}

// tentativeEvidence is evidence with the parts at a lower price. A part must join while its angles are still small, or
// the phase would slip by a whole cycle. One that was wrong is pruned on a wider window.
func (t *track) tentativeEvidence() float64 { return t.evidence() + (1-tentativePrice)*t.price }

// corrected returns a track with the part that would gain most if its angles were small, by the score test.
func (f *Finder) corrected(t track, parts []Part) track {
	s := f.fitSinusoid(t)
	b := s.jacobian(f.newDesign(t.Parts, t.rows))
	b.RemoveFrom(s.residuals, len(b.Columns))
	best, highest, squares := t, math.Inf(-1), floats.Dot(s.residuals, s.residuals)
	for _, part := range parts {
		if len(t.Parts) == mostTerms || t.indexOf(part) >= 0 {
			continue
		}
		f.places = f.gather(f.places, part, t.rows)
		floats.Mul(f.places, s.slopes)
		slopes := b.RemoveFrom(f.places, len(b.Columns))[:len(t.Parts)]
		overlap := floats.Dot(f.places, s.residuals)
		rate := overlap / floats.Dot(f.places, f.places)
		if gain := -float64(len(t.rows))/2*math.Log1p(-rate*overlap/squares) - tentativePrice*f.priceOf(part); gain > highest {
			best, highest = t.with(part, rate), gain
			floats.AddScaled(best.Rates[:len(slopes)], -rate, slopes)
		}
	}
	return f.lock(best)
}

func (p Part) times(other Part) Part { return slices.Sorted(slices.Values(slices.Concat(p, other))) }

// multiples returns a part, and then its products with up to so many plain atoms.
func (f *Finder) multiples(part Part, degree int) (all []Part) {
	var extend func(part Part, first, left int)
	extend = func(part Part, first, left int) {
		all = append(all, part)
		for k := first; k < len(f.plain) && left > 0; k++ {
			extend(part.times(f.plain[k].part), k, left-1)
		}
	}
	extend(part, 0, degree)
	return all
}

// seed has a value for each of the rows that a search starts from.
type seed [seedRows]complex128

// phasors holds exp(-i*rate*part) on a seed's rows, for each rate from 0 upwards.
type phasors struct {
	step   float64
	byRate [seedRates]seed
}

func (f *Finder) phasorsOf(part Part, rows []int) *phasors {
	f.places = f.gather(f.places, part, rows)
	t := &phasors{step: seedStep * math.Sqrt(seedRows) / floats.Norm(f.places, 2)}
	for i, x := range f.places {
		turn, power := cmplx.Rect(1, -t.step*x), complex(1, 0)
		for k := range t.byRate {
			t.byRate[k][i], power = power, power*turn
		}
	}
	return t
}

// scanPairs returns the best wave on a seed's rows whose phase has one part from each of two lists.
func (f *Finder) scanPairs(ones, others []Part, rows []int) track {
	best, squares := track{rows: rows}, 0.0
	for _, row := range rows {
		squares += f.signal[row] * f.signal[row]
	}
	highest, tables := nearTop*seedShare*squares, make([]*phasors, len(others))
	for k, part := range others {
		tables[k] = f.phasorsOf(part, rows)
	}
	for _, one := range ones {
		// A pair that is in both lists is tried once.
		a, first := f.phasorsOf(one, rows), slices.IndexFunc(others, func(p Part) bool { return slices.Equal(p, one) })+1
		for j, turned := range a.byRate {
			for i, row := range rows {
				turned[i] *= complex(f.signal[row], 0)
			}
			for k := first; k < len(others); k++ {
				if explained, steps := tables[k].bestRate(&turned, &a.byRate[j], highest); explained > highest {
					best = track{rows: rows}.with(one, a.step*float64(j)).with(others[k], tables[k].step*steps)
					highest = explained
				}
			}
		}
	}
	return best
}

// bestRate takes a signal that has been turned by some angles. It returns the squares that Lomb and Scargle's fit
// explains once the best rate of the part is added to those angles, and that rate in steps. It gives up below a bar.
func (t *phasors) bestRate(turned, by *seed, bar float64) (explained, steps float64) {
	for l := range t.byRate {
		// A rate and its opposite share their products.
		var even, odd complex128
		for i, b := range &t.byRate[l] {
			re, im := real(turned[i]), imag(turned[i])
			even, odd = even+complex(re*real(b), im*real(b)), odd+complex(-im*imag(b), re*imag(b))
		}
		for side, sum := range [...]complex128{even + odd, even - odd} {
			power, sign := real(sum)*real(sum)+imag(sum)*imag(sum), float64(1-2*side)
			if 2*power/seedRows < nearTop*bar {
				continue
			}
			var doubled complex128
			for i, b := range &t.byRate[l] {
				both := by[i] * complex(real(b), sign*imag(b))
				doubled += both * both
			}
			spread := seedRows*seedRows - real(doubled*cmplx.Conj(doubled))
			if fit := 2 * (seedRows*power - real(sum*sum*cmplx.Conj(doubled))) / max(spread, 1); fit > explained {
				explained, steps = fit, sign*float64(l)
			}
		}
	}
	return explained, steps
}
