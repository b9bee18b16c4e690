package spectrum

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	lockSteps     = 4
	settledNats   = 0.05  // A step that gains less ends a lock.
	leastGainNats = 2     // of another part, beyond its price, since many are tried
	leastWidening = 1.25  // of the number of rows
	mostTerms     = 8     // of a phase
	mostShare     = 0.999 // A lock is too rough to rank waves that leave less.
	farSpans      = 2     // from the middle of the bulk of a part
	ridge         = 1e-12
)

// A track is a wave that holds on a window of the rows.
type track struct {
	Wave
	rows  []int
	share float64 // of the signal's squares on those rows, that it explains
	price float64 // in nats, of its parts and their rates

	redundancy float64 // see withRedundancy
}

// power grows as the window does, for as long as the wave holds.
func (t *track) power() float64 { return float64(len(t.rows)) * t.share / 2 }

// evidence is the logarithm of the likelihood ratio, less the price.
func (t *track) evidence() float64 {
	spareRows := float64(len(t.rows))/(1+t.redundancy) - float64(len(t.Parts)+2)
	return -spareRows/2*math.Log1p(-min(t.share, mostShare)) - t.price
}

// with returns a copy whose phase has rate*part more.
func (t track) with(part Part, rate float64) track {
	t.Parts, t.Rates = slices.Clone(t.Parts), slices.Clone(t.Rates)
	if k := t.indexOf(part); k >= 0 {
		t.Rates[k] += rate
	} else {
		t.Parts, t.Rates = append(t.Parts, part), append(t.Rates, rate)
	}
	return t
}

func (w *Wave) indexOf(part Part) int {
	return slices.IndexFunc(w.Parts, func(other Part) bool { return slices.Equal(other, part) })
}

// angles returns the sum of a wave's parts, at their rates, on some rows.
func (f *Finder) angles(w Wave, rows []int) []float64 {
	angles := make([]float64, len(rows))
	for k, part := range w.Parts {
		f.places = f.gather(f.places, part, rows)
		floats.AddScaled(angles, w.Rates[k], f.places)
	}
	return angles
}

// demodulated returns the signal on some rows, turned back by a wave's angles. What is left of the phase is then all
// that a periodogram has to find.
func (f *Finder) demodulated(w Wave, rows []int) []complex128 {
	values := make([]complex128, len(rows))
	for i, angle := range f.angles(w, rows) {
		sin, cos := math.Sincos(angle)
		values[i] = complex(f.signal[rows[i]]*cos, -f.signal[rows[i]]*sin)
	}
	return values
}

// lock tunes a track's rates and phase to its window by a few steps of Gauss and Newton's method, and measures it.
// It starts on a peak, so it needs no damping. Of exact aliases, it takes the slowest.
func (f *Finder) lock(t track) track {
	t.Rates = slices.Clone(t.Rates)
	for k, part := range t.Parts {
		if rate := f.aliasRates[part[0]]; len(part) == 1 && rate > 0 {
			t.Rates[k] = math.Remainder(t.Rates[k], rate)
		}
	}
	d, best := f.newDesign(t.Parts, t.rows), t
	best.share, best.price = 0, 0
	for range lockSteps {
		s := f.fitSinusoid(t)
		t.share, t.Phase, t.price = s.share, s.phase, 0
		gain := t.evidence() - best.evidence()
		if gain > 0 {
			best = t
		}
		if !(gain > settledNats) {
			break
		}
		steps := s.jacobian(d).Slopes(s.residuals, len(d.columns))[:len(t.Rates)]
		t.Rates = floats.AddTo(make([]float64, len(steps)), t.Rates, steps)
	}
	for k, part := range best.Parts {
		best.price += f.priceOf(part) + rateNats + math.Log1p(math.Abs(best.Rates[k])*Cycles(d.columns[k]))
	}
	return best
}

// withRedundancy returns a track with its redundancy: how much more noise lies at the frequencies around its own than
// independent rows would leave. Rows that share a setting, or lie along a few smooth paths, miss alike, and a fast wave
// can give each such cluster whatever value suits it.
func (f *Finder) withRedundancy(t track) track {
	s, angles := f.fitSinusoid(t), f.angles(t.Wave, t.rows)
	turned := make([]complex128, len(angles))
	for i, angle := range angles {
		turned[i] = cmplx.Rect(s.residuals[i], -angle)
	}
	t.redundancy = max(background(angles, turned)/floats.Dot(s.residuals, s.residuals)-1, 0)
	return t
}

// isSignificant reports whether a track's likelihood ratio clears its price by the false-alarm bar.
func (f *Finder) isSignificant(t track) bool {
	t = f.withRedundancy(t)
	return t.evidence() > falseAlarmNats
}
