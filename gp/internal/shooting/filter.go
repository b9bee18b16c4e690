package shooting

import (
	"math"

	"github.com/gpreg/gpreg/internal/dynamics"
)

// filter is the Kalman filter of a linearised system. It eliminates the states at the nodes, and unlike a product of the
// transitions it stays accurate where the system is unstable.
type filter struct {
	*dynamics.Reference
	linear

	// These have an entry for each measurement, in order. The gains have one for each state too.
	measured          []int // the state
	gains, precisions []float64
	logs              []float64 // for each state, the sum of the logarithms of its innovations' deviations
	covariances       []float64 // of the states at each node, before its measurements

	scratch []float64
}

// propagate works out the variances, which do not depend on what was measured.
func (f *filter) propagate() {
	d, most, count := len(f.States), len(f.Variances), 0
	loops := loopsFor(d)
	measured, gains, precisions := resized(f.measured, most), resized(f.gains, most*d), resized(f.precisions, most)
	f.logs, f.covariances, f.scratch = resized(f.logs, d), resized(f.covariances, len(f.Steps)*d*d), resized(f.scratch, 2*d*d+d)
	p, half, products := f.scratch[:d*d], f.scratch[d*d:2*d*d], f.scratch[2*d*d:]
	for k := range d {
		f.logs[k], products[k] = 0, 1
	}
	for node, step := range f.Steps {
		if node == 0 || f.Steps[node-1] == 0 {
			clear(p)
			for k, s := range f.Scoring {
				p[k*d+k] = s.Prior
			}
		}
		copy(f.covariances[node*d*d:], p)
		for k, variance := range f.Variances[node*d:][:d] {
			if variance == 0 {
				continue
			}
			inverse, own := 1/(max(p[k*d+k], 0)+variance), p[k*d:][:d]
			gain := gains[count*d:][:d]
			for i, covariance := range own {
				if gain[i] = covariance * inverse; i != k {
					subtractScaled(p[i*d:][:d], gain[i], own)
				}
			}
			for j, g := range gain { // These would cancel if they were found as the others are.
				p[j*d+k], own[j] = g*variance, g*variance
			}
			precision := math.Sqrt(inverse)
			measured[count], precisions[count] = k, precision
			count++
			if products[k] *= precision; !(products[k] > 1e-100 && products[k] < 1e100) { // Logarithms are slow.
				f.logs[k], products[k] = f.logs[k]-math.Log(products[k]), 1
			}
		}
		if step > 0 {
			loops.sandwich(p, f.transitions[node*d*d:][:d*d], half, d, d, 1)
			for k, disturbance := range f.Disturbances[node*d:][:d] {
				// Beyond this, the next measurement would cancel every digit.
				if p[k*d+k] += disturbance; !(math.Abs(p[k*d+k]) < dynamics.MostGrowth*f.Scoring[k].Prior) {
					f.logs[k] = math.NaN()
				}
			}
		}
	}
	f.measured, f.gains, f.precisions = measured[:count], gains[:count*d], precisions[:count]
	for k, product := range products {
		f.logs[k] -= math.Log(product)
	}
}

// sandwich replaces the symmetric p by a*p*a'. The strides of a's rows and columns allow for its transpose.
func sandwich(p, a, half []float64, d, rowStride, columnStride int) {
	for i := range d {
		for j := range d {
			sum := 0.0
			for k, x := range p[j*d:][:d] {
				sum += a[i*rowStride+k*columnStride] * x
			}
			half[i*d+j] = sum
		}
	}
	for i := range d {
		for j := range i + 1 {
			sum := 0.0
			for k, x := range half[i*d:][:d] {
				sum += a[j*rowStride+k*columnStride] * x
			}
			p[i*d+j], p[j*d+i] = sum, sum
		}
	}
}

func subtractScaled(to []float64, scale float64, x []float64) {
	for j, value := range x[:len(to)] {
		to[j] -= scale * value
	}
}

// whitening is some columns of forcing, to be turned into innovations of unit variance.
type whitening struct {
	width int
	// forcing returns that of the step after a node, with a row for each state.
	forcing func(node int) []float64
	// hasResiduals makes the last column that of the measurements too.
	hasResiduals bool

	innovations []float64 // the result, with a row for each measurement
	predictions []float64 // if not nil, it gets the states of a lone column at each node, before its measurements
}

// whiten runs the filter on all the columns at once.
func (f *filter) whiten(w *whitening) {
	d, width, count := len(f.States), w.width, 0
	w.innovations, f.scratch = resized(w.innovations, len(f.measured)*width), resized(f.scratch, 2*d*width)
	offsets, spare, loops := f.scratch[:d*width], f.scratch[d*width:], loopsFor(d)
	clear(offsets)
	for node, step := range f.Steps {
		if w.predictions != nil {
			copy(w.predictions[node*d:], offsets)
		}
		for k, variance := range f.Variances[node*d:][:d] {
			if variance == 0 {
				continue
			}
			residual := 0.0
			if w.hasResiduals {
				residual = f.Residuals[node*d+k]
			}
			loops.correct(offsets, f.gains[count*d:][:d], w.innovations[count*width:][:width], k, f.precisions[count], residual)
			count++
		}
		if step == 0 {
			clear(offsets)
		} else {
			loops.advance(offsets, f.transitions[node*d*d:][:d*d], w.forcing(node), spare, d, width)
		}
	}
}

// loops are the innermost ones of the filter. The offsets are those of every state in every column, in an order that
// is the loops' own.
type loops struct {
	sandwich func(p, a, half []float64, d, rowStride, columnStride int)
	correct  func(offsets, gains, innovations []float64, k int, precision, residual float64)
	advance  func(offsets, a, forcing, spare []float64, d, width int)
}

func loopsFor(states int) loops {
	if states <= mostSmall {
		return smallLoops[states-1]
	}
	return loops{sandwich, correct, advance}
}

// correct takes in a measurement of state k. The residual is that of the last column.
func correct(offsets, gains, innovations []float64, k int, precision, residual float64) {
	width := len(innovations)
	for j, x := range offsets[k*width:][:width] {
		innovations[j] = -x * precision
	}
	if residual != 0 {
		innovations[width-1] += residual * precision
	}
	for i, gain := range gains {
		if gain != 0 {
			subtractScaled(offsets[i*width:][:width], -gain/precision, innovations)
		}
	}
}

// advance replaces the offsets by a*offsets + forcing. The transitions of a large system are often sparse.
func advance(offsets, a, forcing, spare []float64, d, width int) {
	copy(spare, offsets)
	copy(offsets, forcing)
	for i := range d {
		for k, entry := range a[i*d:][:d] {
			if entry != 0 {
				subtractScaled(offsets[i*width:][:width], -entry, spare[k*width:])
			}
		}
	}
}

// whitenSystem whitens the system's own forcing.
func (f *filter) whitenSystem(w *whitening) {
	size := len(f.States) * f.width
	w.width, w.hasResiduals = f.width, true
	w.forcing = func(node int) []float64 { return f.linear.forcing[node*size:][:size] }
	f.whiten(w)
}

// toNats turns the sum of the squares of each state's innovations into minus their log likelihood, in place. Their
// variances are scaled to suit them.
func (f *filter) toNats(nats []float64) []float64 {
	for k, squares := range nats {
		if s := f.Scoring[k]; s.Count > 0 {
			scale := max(squares/s.Count, s.LeastScale)
			nats[k] = (s.Count*(math.Log(scale)-1) + squares/scale) / 2
		}
		nats[k] += f.logs[k]
	}
	return nats
}
