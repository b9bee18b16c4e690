package spectrum

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/normal"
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

	redundancy float64 // see discounted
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

// basis is some columns, for least squares.
type basis struct {
	columns [][]float64
	factor  normal.Matrix // of their Gram matrix
}

func newBasis(columns [][]float64) *basis {
	b := &basis{columns: columns}
	var gram normal.Matrix
	for k, column := range columns {
		for j, other := range columns[:k+1] {
			gram.Row(k)[j] = floats.Dot(column, other)
		}
	}
	b.factor.Factor(&gram, 0, len(columns), ridge, 0)
	return b
}

// regress returns the slopes of some values on the columns.
func (b *basis) regress(values []float64) []float64 {
	var slopes normal.Vector
	for k, column := range b.columns {
		slopes[k] = floats.Dot(column, values)
	}
	b.factor.Solve(&slopes, len(b.columns))
	return slopes[:len(b.columns)]
}

// removeFrom takes out of some values what the columns explain, and returns their slopes.
func (b *basis) removeFrom(values []float64) []float64 {
	slopes := b.regress(values)
	for k, column := range b.columns {
		floats.AddScaled(values, -slopes[k], column)
	}
	return slopes
}

// design is some parts on some rows, about their means, and last a constant. A row that lies far out in some part is
// left out, as 0 in every column: its phase is the least certain, and would have the most leverage.
type design struct {
	columns [][]float64
	means   []float64
}

func (f *Finder) newDesign(parts []Part, rows []int) (d design) {
	kept := slices.Repeat([]float64{1}, len(rows))
	for k, part := range parts {
		d.columns = append(d.columns, f.gather(nil, part, rows))
		middle, span := bulk(d.columns[k])
		for i, x := range d.columns[k] {
			if len(rows) > bulkRows && span > 0 && math.Abs(x-middle) > farSpans*span {
				kept[i] = 0
			}
		}
	}
	for k, column := range d.columns {
		d.means = append(d.means, floats.Dot(column, kept)/floats.Sum(kept))
		floats.AddConst(-d.means[k], column)
		floats.Mul(column, kept)
	}
	d.columns = append(d.columns, kept)
	return d
}

// sinusoid is the fit of Lomb and Scargle to a track's window.
type sinusoid struct {
	share, phase   float64
	misses, slopes []float64 // the residuals, and the wave's derivatives by its angles
}

func (f *Finder) fitSinusoid(t track) sinusoid {
	sines, cosines := f.angles(t.Wave, t.rows), make([]float64, len(t.rows))
	// The ridge serves a wave at the Nyquist rate, which has no quadrature.
	var sc, zs, zc, zz float64
	ss, cc := ridge*float64(len(t.rows)), ridge*float64(len(t.rows))
	for i, angle := range sines {
		s, c := math.Sincos(angle)
		z := f.signal[t.rows[i]]
		sines[i], cosines[i] = s, c
		ss, sc, cc, zs, zc, zz = ss+s*s, sc+s*c, cc+c*c, zs+z*s, zc+z*c, zz+z*z
	}
	ofSin, ofCos := (zs*cc-zc*sc)/(ss*cc-sc*sc), (zc*ss-zs*sc)/(ss*cc-sc*sc)
	for i, row := range t.rows {
		sines[i], cosines[i] = f.signal[row]-ofSin*sines[i]-ofCos*cosines[i], ofSin*cosines[i]-ofCos*sines[i]
	}
	return sinusoid{(ofSin*zs + ofCos*zc) / zz, math.Atan2(ofCos, ofSin), sines, cosines}
}

// jacobian returns the derivatives of a sinusoid by the rates of a design's parts, and by its phase.
func (s sinusoid) jacobian(d design) *basis {
	columns := make([][]float64, len(d.columns))
	for k, column := range d.columns {
		columns[k] = floats.MulTo(make([]float64, len(column)), column, s.slopes)
	}
	return newBasis(columns)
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
		t.Rates = floats.AddTo(make([]float64, len(t.Rates)), t.Rates, s.jacobian(d).regress(s.misses)[:len(t.Rates)])
	}
	for k, part := range best.Parts {
		best.price += f.priceOf(part) + rateNats + math.Log1p(math.Abs(best.Rates[k])*Cycles(d.columns[k]))
	}
	return best
}

// follow improves a track for as long as it can, by phase continuation and matching pursuit: it widens the window
// while the wave holds, and where it fails, adds to the phase whichever of some parts restores it best.
func (f *Finder) follow(t track, parts []Part) track {
	for f.ctx.Err() == nil {
		if wider := f.widened(t); wider.power() > t.power() {
			t = wider
		} else if shorter := f.pruned(t, (*track).evidence); shorter.evidence() > t.evidence() {
			t = shorter
		} else if other := f.pruned(f.extended(t, parts), (*track).evidence); other.evidence() > t.evidence()+leastGainNats {
			t = other
		} else {
			break
		}
	}
	return t
}

// widened returns a track on markedly more rows. Each step takes the rows whose phases the window predicts at most
// twice as badly as its own, which is by their Mahalanobis distance, so that no cycle is slipped.
func (f *Finder) widened(t track) track {
	wanted := min(int(leastWidening*float64(len(t.rows)))+1, len(f.signal))
	for len(t.rows) < wanted {
		distances := f.distances(t)
		reach, rows := 0.0, []int(nil)
		for _, row := range t.rows {
			reach = max(reach, distances[row])
		}
		for len(rows) <= len(t.rows) && reach > 0 && reach < math.MaxFloat64 {
			reach, rows = 4*reach, rows[:0]
			for row, distance := range distances {
				if distance <= reach {
					rows = append(rows, row)
				}
			}
		}
		if len(rows) <= len(t.rows) {
			break
		}
		t.rows = rows
		t = f.lock(t)
	}
	return t
}

// distances returns the square of each row's Mahalanobis distance from a track's window.
func (f *Finder) distances(t track) []float64 {
	d := f.newDesign(t.Parts, t.rows)
	b, distances := newBasis(d.columns), make([]float64, len(f.signal))
	whitened := make([][]float64, len(t.Parts))
	for k, part := range t.Parts {
		whitened[k] = f.column(nil, part, len(f.signal))
		floats.AddConst(-d.means[k], whitened[k])
		for j, earlier := range whitened[:k] {
			floats.AddScaled(whitened[k], -b.factor.Row(k)[j], earlier)
		}
		floats.Scale(b.factor.Row(k)[k], whitened[k])
		for row, x := range whitened[k] {
			distances[row] += x * x
		}
	}
	return distances
}

// extended returns a track with the part that best explains what is left of its phase. The rates that it has already
// stand in for as much of each part as they can, so only the rest of the part is scanned.
func (f *Finder) extended(t track, parts []Part) track {
	rows := slices.Clone(t.rows)
	f.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	rows = rows[:min(len(rows), searchRows)]
	b, values := newBasis(f.newDesign(t.Parts, rows).columns), f.demodulated(t.Wave, rows)
	best, highest := t, math.Inf(-1)
	for _, part := range parts {
		if len(t.Parts) == mostTerms || t.indexOf(part) >= 0 || f.ctx.Err() != nil {
			continue
		}
		f.places = f.gather(f.places, part, rows)
		slopes := b.removeFrom(f.places)[:len(t.Parts)]
		_, span := bulk(f.places)
		peaks := peaksOf(smallGrid, f.places, values, span, 0, 0)
		if peaks == nil {
			continue
		}
		// The grid is too coarse to rank small corrections.
		if worth := powerAt(peaks[0].rate, f.places, values) - f.priceOf(part)*(1-t.share); worth > highest {
			best, highest = t.with(part, peaks[0].rate), worth
			floats.AddScaled(best.Rates[:len(slopes)], -peaks[0].rate, slopes)
		}
	}
	return f.lock(best)
}

// powerAt returns the periodogram of some values at one rate.
func powerAt(rate float64, places []float64, values []complex128) float64 {
	var sum complex128
	squares := 0.0
	for i, value := range values {
		sin, cos := math.Sincos(rate * places[i])
		sum, squares = sum+value*complex(cos, -sin), squares+real(value)*real(value)+imag(value)*imag(value)
	}
	return (real(sum)*real(sum) + imag(sum)*imag(sum)) / squares
}

// pruned returns the best of a track and those that have one part less, for which the other parts stand in.
func (f *Finder) pruned(t track, worth func(*track) float64) track {
	best := t
	for k := 0; k < len(t.Parts) && len(t.Parts) > 1; k++ {
		shorter := t
		shorter.Parts = slices.Delete(slices.Clone(t.Parts), k, k+1)
		shorter.Rates = newBasis(f.newDesign(shorter.Parts, t.rows).columns).regress(f.angles(t.Wave, t.rows))[:len(shorter.Parts)]
		if shorter = f.lock(shorter); worth(&shorter) > worth(&best) {
			best = shorter
		}
	}
	return best
}

// discounted returns a track with its redundancy: how much more noise lies at the frequencies around its own than
// independent rows would leave. Rows that share a setting, or lie along a few smooth paths, miss alike, and a fast wave
// can give each such cluster whatever value suits it.
func (f *Finder) discounted(t track) track {
	s, angles := f.fitSinusoid(t), f.angles(t.Wave, t.rows)
	turned := make([]complex128, len(angles))
	for i, angle := range angles {
		turned[i] = cmplx.Rect(s.misses[i], -angle)
	}
	t.redundancy = max(background(angles, turned)/floats.Dot(s.misses, s.misses)-1, 0)
	return t
}

// isSignificant reports whether a track's likelihood ratio clears its price by the false-alarm bar.
func (f *Finder) isSignificant(t track) bool {
	t = f.discounted(t)
	return t.evidence() > falseAlarmNats
}
