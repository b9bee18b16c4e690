package spectrum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/normal"
)

const (
	lockSteps     = 4
	settledNats   = 0.05  // A step that gains less ends a lock.
	leastGainNats = 2     // of another part, beyond its price, since many are tried
	leastWidening = 1.25  // of the number of rows
	mostTerms     = 6     // of a phase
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
}

// power grows as the window does, for as long as the wave holds.
func (t *track) power() float64 { return float64(len(t.rows)) * t.share / 2 }

// evidence is the logarithm of the likelihood ratio, less the price.
func (t *track) evidence() float64 { return float64(len(t.rows))*t.natsPerRow() - t.price }

func (t *track) natsPerRow() float64 { return -math.Log1p(-min(t.share, mostShare)) / 2 }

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

// basis is some parts on some rows, about their means, for least squares. A row that lies far out in some part is left
// out, as 0 in every column: its phase is the least certain, and would have the most leverage.
type basis struct {
	columns [][]float64
	means   []float64
	factor  normal.Matrix // of their Gram matrix
}

func (f *Finder) newBasis(parts []Part, rows []int) *basis {
	var b basis
	kept := slices.Repeat([]float64{1}, len(rows))
	for k, part := range parts {
		b.columns = append(b.columns, f.gather(nil, part, rows))
		middle, span := bulk(b.columns[k])
		for i, x := range b.columns[k] {
			if span > 0 && math.Abs(x-middle) > farSpans*span {
				kept[i] = 0
			}
		}
	}
	var gram normal.Matrix
	for k, column := range b.columns {
		b.means = append(b.means, floats.Dot(column, kept)/floats.Sum(kept))
		floats.AddConst(-b.means[k], column)
		floats.Mul(column, kept)
		for j, other := range b.columns[:k+1] {
			gram.Row(k)[j] = floats.Dot(column, other)
		}
	}
	b.factor.Factor(&gram, 0, len(parts), ridge, 0)
	return &b
}

// regress returns the slopes of some values on the parts.
func (b *basis) regress(values []float64) []float64 {
	var slopes normal.Vector
	for k, column := range b.columns {
		slopes[k] = floats.Dot(column, values)
	}
	b.factor.Solve(&slopes, len(b.columns))
	return slopes[:len(b.columns)]
}

// lock tunes a track's rates, phase and amplitude to its window by Fisher scoring, and measures it.
func (f *Finder) lock(t track) track {
	b, n := f.newBasis(t.Parts, t.rows), float64(len(t.rows))
	sines, cosines, pulls := make([]float64, len(t.rows)), make([]float64, len(t.rows)), make([]float64, len(t.rows))
	best := t
	best.share = 0
	for range lockSteps {
		var ss, sc, cc, zs, zc, zz float64
		for i, angle := range f.angles(t.Wave, t.rows) {
			s, c := math.Sincos(angle)
			z := f.signal[t.rows[i]]
			sines[i], cosines[i] = s, c
			ss, sc, cc, zs, zc, zz = ss+s*s, sc+s*c, cc+c*c, zs+z*s, zc+z*c, zz+z*z
		}
		// This is the fit of Lomb and Scargle. The ridge serves a wave at the Nyquist rate, which has no quadrature.
		ss, cc = ss+ridge*n, cc+ridge*n
		ofSin, ofCos := (zs*cc-zc*sc)/(ss*cc-sc*sc), (zc*ss-zs*sc)/(ss*cc-sc*sc)
		t.share, t.Phase = (ofSin*zs+ofCos*zc)/zz, math.Atan2(ofCos, ofSin)
		gain := n * (t.share - best.share) / 2
		if gain > 0 {
			best = t
		}
		if !(gain > settledNats) {
			break
		}
		for i, row := range t.rows {
			miss, slope := f.signal[row]-ofSin*sines[i]-ofCos*cosines[i], ofSin*cosines[i]-ofCos*sines[i]
			pulls[i] = 2 * miss * slope / (ofSin*ofSin + ofCos*ofCos)
		}
		t.Rates = floats.AddTo(make([]float64, len(t.Rates)), t.Rates, b.regress(pulls))
	}
	best.price = 0
	for k, part := range best.Parts {
		best.price += f.priceOf(part) + rateNats + math.Log1p(math.Abs(best.Rates[k])*Cycles(b.columns[k]))
	}
	return best
}

// follow improves a track for as long as it can, by phase continuation and matching pursuit: it widens the window
// while the wave holds, and where it fails, adds to the phase whichever of some parts restores it best.
func (f *Finder) follow(t track, parts []Part) track {
	for f.ctx.Err() == nil {
		if wider := f.widened(t); wider.power() > t.power() {
			t = wider
		} else if shorter := f.pruned(t); shorter.evidence() > t.evidence() {
			t = shorter
		} else if other := f.pruned(f.extended(t, parts)); other.evidence() > t.evidence()+leastGainNats {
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
	b, distances := f.newBasis(t.Parts, t.rows), make([]float64, len(f.signal))
	whitened := make([][]float64, len(t.Parts))
	for k, part := range t.Parts {
		whitened[k] = f.column(nil, part, len(f.signal))
		floats.AddConst(-b.means[k], whitened[k])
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
	b, values := f.newBasis(t.Parts, rows), f.demodulated(t.Wave, rows)
	best, highest := t, math.Inf(-1)
	for _, part := range parts {
		if len(t.Parts) == mostTerms || t.indexOf(part) >= 0 || f.ctx.Err() != nil {
			continue
		}
		f.places = f.gather(f.places, part, rows)
		slopes := b.regress(f.places)
		for k, column := range b.columns {
			floats.AddScaled(f.places, -slopes[k], column)
		}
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
func (f *Finder) pruned(t track) track {
	best := t
	for k := 0; k < len(t.Parts) && len(t.Parts) > 1; k++ {
		shorter := t
		shorter.Parts = slices.Delete(slices.Clone(t.Parts), k, k+1)
		shorter.Rates = f.newBasis(shorter.Parts, t.rows).regress(f.angles(t.Wave, t.rows))
		if shorter = f.lock(shorter); shorter.evidence() > best.evidence() {
			best = shorter
		}
	}
	return best
}

// isSignificant reports whether a track's likelihood ratio clears its price by the false-alarm bar. Rows at one angle
// that miss alike count as one, since a fast wave can give each of a few settings whatever value suits it.
func (f *Finder) isSignificant(t track) bool {
	sums, squares, together := map[float64]float64{}, 0.0, 0.0
	for i, angle := range f.angles(t.Wave, t.rows) {
		z := f.signal[t.rows[i]]
		squares, together = squares+z*z, together+z*z+2*z*sums[angle]
		sums[angle] += z
	}
	spare := float64(len(t.rows))*min(squares/together, 1) - float64(len(t.Parts)+2)
	return spare*t.natsPerRow() > t.price+falseAlarmNats
}
