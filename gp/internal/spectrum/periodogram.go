package spectrum

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"
)

const (
	oversampling = 2 // frequencies for each cycle over the span of the places
	bandDivisor  = 3 // Above a third of a grid's frequencies, its interpolation lets in too much from beyond them.

	// A peak that falls between two frequencies loses some power, so one this near to the highest may be the true one.
	nearTop        = 0.7
	backgroundGrid = 64 // It reaches 10 cycles to either side.
	bulkRows       = 64
	leakingCycles  = 1.5
	mostPeaks      = 16 // of either sign
)

// grid computes periodograms of unevenly placed values by a non-uniform FFT: it spreads each value over the two
// nearest of some even places, as Press and Rybicki do, and transforms those.
type grid struct {
	fft    *fft
	cells  []complex128
	gains  []float64 // undo the loss of power that spreading causes at each frequency
	powers []float64 // from the most negative frequency to the most positive
}

// spareGrids has a pool for each size, by its number of bits.
var spareGrids [bits.UintSize]sync.Pool

// takeGrid returns a grid, which the caller must release.
func takeGrid(size int) *grid {
	if g, isSpare := spareGrids[bits.Len(uint(size))].Get().(*grid); isSpare {
		return g
	}
	return newGrid(size)
}

func (g *grid) release() { spareGrids[bits.Len(uint(len(g.cells)))].Put(g) }

// newGrid takes a power of 4.
func newGrid(size int) *grid {
	band := size / bandDivisor
	g := &grid{fft: newFFT(size), cells: make([]complex128, size), powers: make([]float64, 2*band+1)}
	for k := -band; k <= band; k++ {
		angle := max(math.Pi*math.Abs(float64(k))/float64(size), math.SmallestNonzeroFloat32)
		square := angle * angle / (math.Sin(angle) * math.Sin(angle))
		g.gains = append(g.gains, square*square)
	}
	return g
}

// A peak is a rate, in radians for each unit of the places, at which some values add up.
type peak struct {
	rate float64
	// power is Fisher's g: the peak over the mean of the periodogram. Noise exceeds p with the chance exp(-p) at each
	// frequency, even if many values share a place.
	power float64
}

// peaksOf returns the highest peak and those that rival it, slowest first, or nil if the highest is below leastPower.
// Evenly spaced places repeat each peak at every alias, so the first is the one to believe unless a fit tells them apart.
// Places outside the span count too, but their frequencies are sampled too coarsely.
func peaksOf(cells int, places []float64, values []complex128, span, leastCycles, leastPower float64) (found []peak) {
	g := takeGrid(cells)
	defer g.release()
	period, band := oversampling*span, len(g.powers)/2
	if !(period > 0 && period < math.MaxFloat64) {
		return nil
	}
	mean := g.transform(places, values, period)
	// A smooth misfit leaks into side lobes, whose power falls as the square of their frequency.
	least, leak := int(leastCycles*oversampling), 0.0
	for k := 1 - least; k < least; k++ {
		leak = max(leak, g.powers[band+k]*leakingCycles*leakingCycles*oversampling*oversampling)
	}
	isPeak := func(k int) bool {
		power, step := g.powers[k], max(k-band, band-k)
		return power > g.powers[k-1] && power >= g.powers[k+1] && step >= least && power*float64(step*step) >= leak
	}
	top := leastPower * mean
	for k := 1; k < 2*band; k++ {
		if g.powers[k] > top && isPeak(k) {
			top = g.powers[k]
		}
	}
	if !(top > leastPower*mean) {
		return nil
	}
	for k := 1; k < 2*band; k++ {
		if g.powers[k] >= nearTop*top && isPeak(k) {
			below, at, above := math.Sqrt(g.powers[k-1]), math.Sqrt(g.powers[k]), math.Sqrt(g.powers[k+1])
			vertex := float64(k-band) + (above-below)/(2*(2*at-below-above))
			found = append(found, peak{2 * math.Pi * vertex / period, g.powers[k] / mean})
		}
	}
	slices.SortStableFunc(found, func(a, b peak) int { return cmp.Compare(math.Abs(a.rate), math.Abs(b.rate)) })
	if len(found) > mostPeaks {
		highest := slices.MaxFunc(found, func(a, b peak) int { return cmp.Compare(a.power, b.power) })
		found = append(found[:mostPeaks], highest)
	}
	return found
}

// background returns the power of noise at the lowest frequencies, from the median there, which a few peaks do not raise.
func background(places []float64, values []complex128) float64 {
	_, span := bulk(places)
	if !(span > 0) {
		return math.Inf(1)
	}
	g := takeGrid(backgroundGrid)
	defer g.release()
	g.transform(places, values, oversampling*span)
	slices.Sort(g.powers)
	return g.powers[len(g.powers)/2] / math.Ln2
}

// transform sets the powers at whole numbers of cycles in a period, and returns their mean.
func (g *grid) transform(places []float64, values []complex128, period float64) (mean float64) {
	clear(g.cells)
	mask, scale, origin := len(g.cells)-1, float64(len(g.cells))/period, places[0]
	for i, place := range places {
		at := (place - origin) * scale
		cell := math.Floor(at)
		share, k := at-cell, int(cell)
		upper := complex(share*real(values[i]), share*imag(values[i]))
		g.cells[k&mask] += values[i] - upper
		g.cells[(k+1)&mask] += upper
	}
	coefficients := g.fft.transform(g.cells)
	for k, gain := range g.gains {
		c := coefficients[(k-len(g.gains)/2)&mask]
		g.powers[k] = gain * (real(c)*real(c) + imag(c)*imag(c))
		mean += g.powers[k]
	}
	return mean / float64(len(g.powers))
}

// bulk returns the middle and the width of most of some values. Far ones do not count.
func bulk(values []float64) (middle, span float64) {
	const widening = 1.5
	var memory [bulkRows]float64
	few := memory[:min(len(values), bulkRows)]
	for i := range few {
		few[i] = values[i*len(values)/len(few)]
	}
	slices.Sort(few)
	low, high := few[len(few)/8], few[len(few)-1-len(few)/8]
	return (low + high) / 2, widening * (high - low)
}
