package spectrum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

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
	b, distances := regressionOn(d.columns), make([]float64, len(f.signal))
	whitened := make([][]float64, len(t.Parts))
	for k, part := range t.Parts {
		whitened[k] = f.column(nil, part, len(f.signal))
		floats.AddConst(-d.means[k], whitened[k])
		for j, earlier := range whitened[:k] {
			floats.AddScaled(whitened[k], -b.Factor.Row(k)[j], earlier)
		}
		floats.Scale(b.Factor.Row(k)[k], whitened[k])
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
	b, values := regressionOn(f.newDesign(t.Parts, rows).columns), f.demodulated(t.Wave, rows)
	best, highest := t, math.Inf(-1)
	for _, part := range parts {
		if len(t.Parts) == mostTerms || t.indexOf(part) >= 0 || f.ctx.Err() != nil {
			continue
		}
		f.places = f.gather(f.places, part, rows)
		slopes := b.RemoveFrom(f.places, len(b.Columns))[:len(t.Parts)]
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
		b, count := regressionOn(f.newDesign(shorter.Parts, t.rows).columns), len(shorter.Parts)
		shorter.Rates = b.Slopes(f.angles(t.Wave, t.rows), count+1)[:count]
		if shorter = f.lock(shorter); worth(&shorter) > worth(&best) {
			best = shorter
		}
	}
	return best
}
