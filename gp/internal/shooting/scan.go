package shooting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/dynamics"
)

// Reference returns an estimate's path and noise as a device takes them, with those inputs that are used.
func (t *Table) Reference(e *Estimate, isUsed func(variable int) bool) *dynamics.Reference {
	// Beyond these, float32 would round the rates by more than a share of the noise, or overflow in their powers.
	const rounding, largest = 1e-4, 1e6
	w := t.weigh(&e.Path, e.Noise)
	w.Points = t.pointsOf(&e.Path, isUsed)
	finest := 1.0
	for k, s := range t.states {
		if n := e.Noise[k]; s.rows != nil {
			finest = min(finest, math.Sqrt(n.Variance+n.Diffusion*t.step)/s.spread)
		}
	}
	w.NeedsDouble = slices.ContainsFunc(w.Points, func(x []float64) bool {
		size := floats.Norm(x, math.Inf(1))
		return size > 0 && (size > largest || size < 1/largest || finest*spreadOf(x) < rounding*size)
	})
	return &w.Reference
}

// Scan turns terms that might be added to a system into the columns of a linear regression. The filter allows for how
// the system carries a term along, and for the noise in the states themselves, so the regression's errors are
// independent and of one size.
type Scan struct {
	// Numbers has a row for each measurement. Its columns are the system's own numbers, and then its residual.
	Numbers []float64
	// States has the state of each measurement.
	States []int

	worker *worker
}

// NewScan takes a table of one group. It returns nil if the system has no value on the path.
func (t *Table) NewScan(system System, e Estimate) *Scan {
	f := &fit{Table: t, worker: workers.Get(), System: system}
	f.Rates = t.Unfold(system.Rates)
	f.compile(f.Rates, t.variables, len(system.Moves), true)
	f.equations.layOut(len(system.Moves), 1, nil)
	if _, changes := f.evaluate(e); changes == nil {
		workers.Put(f.worker)
		return nil
	}
	return &Scan{f.columns.innovations, f.measured, f.worker}
}

// Close frees the scan's memory for another.
func (s *Scan) Close() { workers.Put(s.worker) }

// Terms returns a row for each measurement, with a column for each of some terms in the equation of state k.
// If source is not -1, they are also taken from the equation of that state. fill writes their values at a point of the path.
func (s *Scan) Terms(k, source, count int, fill func(point int, values []float64)) []float64 {
	f, d := &s.worker.filter, len(s.worker.States)
	first, middle, last := make([]float64, count), make([]float64, count), make([]float64, count)
	forcing := make([]float64, d*count)
	filled := -1 // the point that last holds
	w := whitening{width: count, forcing: func(node int) []float64 {
		if first, last = last, first; filled != 2*node {
			fill(2*node, first)
		}
		filled = 2*node + 2
		fill(filled-1, middle)
		fill(filled, last)
		for i := range d {
			bySum, byFall, out := f.bySum[(node*d+i)*d+k], f.byFall[(node*d+i)*d+k], forcing[i*count:][:count]
			if source >= 0 {
				bySum, byFall = bySum-f.bySum[(node*d+i)*d+source], byFall-f.byFall[(node*d+i)*d+source]
			}
			for j := range out {
				out[j] = (bySum+byFall)*first[j] + 4*bySum*middle[j] + (bySum-byFall)*last[j]
			}
		}
		return forcing
	}}
	f.whiten(&w)
	return w.innovations
}
