package shooting

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// smoothing is what all the measurements say of the path and of the noise.
type smoothing struct {
	// These have an entry for each state at each node.
	offsets []float64 // from the reference
	// The log likelihood rises with the variance of a measurement, or of a step's disturbance, by half of
	// its pull squared less its information.
	measurements, steps []score

	startVariances []float64 // of each state at the start of each run, if the numbers were known
	whitening
}

type score struct{ pull, information float64 }

// smooth is the disturbance smoother of Durbin and Koopman, after a change of the numbers.
// changes has that change for each group, followed by 1.
func (f *filter) smooth(s *smoothing, changes [][]float64, groups []int) {
	d, nodes := len(f.States), len(f.Steps)
	combined := make([]float64, d)
	s.offsets, s.measurements, s.steps = resized(s.offsets, nodes*d), resized(s.measurements, nodes*d), resized(s.steps, nodes*d)
	s.width, s.hasResiduals, s.predictions = 1, true, s.offsets
	s.forcing = func(node int) []float64 {
		for k := range combined {
			combined[k] = dot(f.linear.forcing[(node*d+k)*f.width:], changes[groupAt(groups, node)])
		}
		return combined
	}
	f.whiten(&s.whitening)

	clear(s.measurements)
	s.startVariances = s.startVariances[:0]
	r, moved, n, half := make([]float64, d), make([]float64, d), make([]float64, d*d), make([]float64, d*d)
	count := len(f.measured)
	for node := nodes - 1; node >= 0; node-- {
		if f.Steps[node] == 0 {
			clear(r)
			clear(n)
		}
		for k := range d {
			s.steps[node*d+k] = score{r[k], n[k*d+k]}
		}
		if a := f.transitions[node*d*d:][:d*d]; f.Steps[node] > 0 {
			clear(moved)
			for i, x := range r {
				subtractScaled(moved, -x, a[i*d:])
			}
			copy(r, moved)
			loopsFor(d).sandwich(n, a, half, d, 1, d)
		}
		for k := d - 1; k >= 0 && (node == 0 || f.Steps[node-1] == 0); k-- {
			// This is taken before the node's own measurement enters n, where the wide prior would cancel every digit.
			known := f.Scoring[k].Prior
			if variance := f.Variances[node*d+k]; variance > 0 {
				known = known * variance / (known + variance)
			}
			s.startVariances = append(s.startVariances, max(known*(1-known*n[k*d+k]), 0))
		}
		for k := d - 1; k >= 0; k-- {
			if f.Variances[node*d+k] == 0 {
				continue
			}
			count--
			gain, precision := f.gains[count*d:][:d], f.precisions[count]
			for i := range moved {
				moved[i] = dot(n[i*d:], gain)
			}
			own := score{s.innovations[count]*precision - dot(r, gain), precision*precision + dot(moved, gain)}
			for i, x := range moved {
				n[i*d+k] -= x
				n[k*d+i] -= x
			}
			s.measurements[node*d+k] = own
			r[k] += own.pull
			n[k*d+k] += own.information
		}
		for k := range d {
			s.offsets[node*d+k] += dot(f.covariances[(node*d+k)*d:], r)
		}
	}
	slices.Reverse(s.startVariances)
}

// moved returns the states of the reference, at every point, moved by the offsets of a smoothing.
func (f *filter) moved(s *smoothing, changes [][]float64, groups []int) [][]float64 {
	d := len(f.States)
	states := make([][]float64, d)
	for k, variable := range f.States {
		x := make([]float64, 2*len(f.Steps))
		for node, step := range f.Steps {
			at := node*d + k
			x[2*node], x[2*node+1] = s.offsets[at], s.offsets[at]
			if step > 0 {
				fall := dot(f.first[at*d:], s.offsets[node*d:][:d]) - dot(f.last[at*d:], s.offsets[(node+1)*d:][:d]) +
					dot(f.falls[at*f.width:], changes[groupAt(groups, node)])
				x[2*node+1] = (s.offsets[at]+s.offsets[at+d])/2 + step/8*fall
			}
		}
		floats.Add(x, f.Points[variable])
		states[k] = x
	}
	return states
}

// dot takes as many entries of a as b has.
func dot(a, b []float64) (sum float64) {
	for i, x := range a[:len(b)] {
		sum += x * b[i]
	}
	return sum
}

func groupAt(groups []int, node int) int {
	if groups == nil {
		return 0
	}
	return groups[node]
}
