package rpn

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
)

func (s *sample[T]) Fit(ctx context.Context, fits *batch.Fits) error {
	if len(s.targets.Spans) > 1 {
		return s.fitBySpans(ctx, fits)
	}
	return s.eachModel(ctx, &fits.Programs, func(w *workspace[T], i int) {
		w.beginFit(fits, i)
		f := &w.fitter
		f.model, f.owners = w, &w.owners
		f.rounding, f.leastSquare = precision[T]()
		f.fit(fits, i)
	})
}

// beginFit records model i, and lists the columns of its Jacobian and its residual.
func (w *workspace[T]) beginFit(fits *batch.Fits, i int) {
	w.begin(&fits.Programs, i, int(fits.Tasks[i].Free), noSite)
	columns := w.fitter.columns[:0]
	for j := range w.free {
		columns = append(columns, w.columns+uint32(j))
	}
	w.fitter.columns = append(columns, w.columns+residualColumn)
}

// measure sets p's Gram matrix to the products of the Jacobian and the residual.
func (w *workspace[T]) measure(p *point) {
	w.measureTiles(&p.constants, 0, w.sample.tiling.Tiles(), &p.gram)
}

func (w *workspace[T]) measureTiles(constants *normal.Vector, first, end int, gram *normal.Matrix) {
	w.sample.kernels.Spread(w.blocks, constants[:w.free])
	gram.Clear(w.free + 1)
	for tile := first; tile < end; tile++ {
		w.runTile(tile, w.fitter.columns, gram)
	}
}

// point is a model at some values of its free constants.
type point struct {
	constants normal.Vector
	gram      normal.Matrix // J'J, and then a row of J'r and r'r
	factor    normal.Matrix // gram's Cholesky factor, whose rows for the coefficients are ready
	error     float64
}

// fitter is Levenberg-Marquardt with variable projection. fit.cu is its twin.
type fitter struct {
	model        interface{ measure(*point) }
	rounding     float64
	leastSquare  float64 // a column with a smaller sum of squares has underflowed
	linear, free int
	constants    []float64 // all of the model's constants, with the fixed ones
	owners       *[batch.MaxFree]uint16
	columns      []uint32
	points       [2]point
}

// fit writes the results of model i to the request.
func (f *fitter) fit(fits *batch.Fits, i int) {
	task := fits.Tasks[i]
	_, f.constants = fits.At(i)
	f.linear, f.free = int(task.Linear), int(task.Free)
	best := f.run(task, &fits.Effort)
	fits.Errors[i] = best.error
	if best.error < math.Inf(1) {
		copy(f.constants, best.constants[:f.free])
		best.gram.Pack(fits.Normals[:task.Normal], f.free)
	}
}

func (f *fitter) run(task batch.FitTask, effort *batch.Effort) *point {
	best, next := &f.points[0], &f.points[1]
	copy(best.constants[:f.free], f.constants)
	f.settle(best, effort.Floor)
	if f.free == f.linear || math.IsInf(best.error, 1) {
		return best
	}

	damping, steps := batch.FirstDamping, effort.Steps
	for step := 0; step < steps && best.error > effort.Floor; step++ {
		failures := 0
		for ; ; failures++ {
			if failures == effort.Tries {
				return best
			}
			predicted := f.propose(best, next, damping, task.ByRatio)
			isUndamped := failures == 0 && damping < batch.LightDamping
			if predicted == 0 || isUndamped && predicted < 0.1*effort.Tolerance*best.error {
				return best
			}
			if f.settle(next, effort.Floor); next.error < best.error {
				break
			}
			damping = max(damping*batch.DampingGrowth, batch.LightDamping)
		}
		ratio := next.error / best.error
		best, next = next, best
		damping = max(damping*batch.DampingDecay, f.rounding)

		// A small first step may owe only to the first damping.
		converged := ratio > 1-effort.Tolerance && (step > 0 || failures > 0)
		if converged || step >= 2 && best.error*math.Pow(ratio, batch.HopefulSteps) > float64(task.Bar) {
			break
		}
		if step == steps-1 && ratio < batch.FastProgress && steps < 5*effort.Steps {
			steps++
		}
	}
	return best
}

// propose sets next's constants a damped step from p's, and returns the gain that
// the linear model predicts. The coefficients go undamped, which makes the step of
// the others that of variable projection.
func (f *fitter) propose(p, next *point, damping float64, byRatio uint32) (predicted float64) {
	gradient := p.gram.Row(f.free)
	step := *gradient
	p.factor.Factor(&p.gram, f.linear, f.free, damping, 0)
	p.factor.Solve(&step, f.free)
	for j, move := range step[:f.free] {
		next.constants[j] = batch.Stepped(p.constants[j], move, byRatio>>j&1 != 0)
		predicted += move * gradient[j]
	}
	return predicted
}

// settle is the projection of variable projection. It solves for p's coefficients, and sets its error and its Gram
// matrix to what they then are. Those follow by algebra from one pass over the rows, unless the coefficients move so
// far that rounding would decide the error.
func (f *fitter) settle(p *point, floor float64) {
	gradient := p.gram.Row(f.free)
	var move normal.Vector
	p.error = math.Inf(1)
	for pass := 1; ; pass++ {
		f.model.measure(p)
		size := 0.0
		for k := range f.linear {
			size += p.gram.Row(k)[k]
			if p.gram.Row(k)[k] < f.leastSquare {
				size = math.NaN()
			}
		}
		if !isFinite(size + gradient[f.free]) {
			if pass > 1 || f.linear == 0 || !isFinite(size) {
				p.error = math.Inf(1)
				return
			}
			clear(p.constants[:f.linear]) // Only the starting values of the coefficients overflowed.
			continue
		}

		p.factor.Factor(&p.gram, 0, f.linear, f.rounding, 0)
		copy(move[:f.linear], gradient[:])
		p.factor.Solve(&move, f.linear)
		gain, moved, terms := 0.0, 0.0, 0.0
		for k, x := range move[:f.linear] {
			terms += p.constants[k] * p.constants[k] * p.gram.Row(k)[k]
			p.constants[k] += x
			gain += x * gradient[k]
			moved += x * x * p.gram.Row(k)[k]
		}
		doubt := f.rounding * (gradient[f.free] + moved)
		// Large terms that cancel round the residual away, so their rounding counts as error.
		p.error = max(gradient[f.free]-gain, 0) + doubt + f.rounding*f.rounding*terms/8
		if !isFinite(p.error) {
			p.error = math.Inf(1)
			return
		}
		if doubt <= batch.MaxDoubt*p.error || p.error <= floor || pass == batch.MaxPasses {
			break
		}
	}
	clear(gradient[:f.linear])
	f.rescale(p, &move)
}

// rescale brings the rows of the constants inside terms up to date with a move of
// the coefficients, and freezes those whose derivative is not finite.
func (f *fitter) rescale(p *point, move *normal.Vector) {
	gradient := p.gram.Row(f.free)
	var scales normal.Vector
	for k := range f.linear {
		scales[k] = 1
	}
	for j := f.linear; j < f.free; j++ {
		row, owner := p.gram.Row(j), int(f.owners[j])
		scales[j] = f.constants[owner]
		if owner < f.linear {
			scales[j] = p.constants[owner]
		}
		if !isFinite(row[j]) || row[j] < f.leastSquare {
			scales[j], gradient[j] = 0, 0
			clear(row[:j+1])
			for i := j + 1; i < f.free; i++ {
				p.gram.Row(i)[j] = 0
			}
		}
		for k, x := range move[:f.linear] {
			gradient[j] -= row[k] * x
		}
		gradient[j] *= scales[j]
		for k, scale := range scales[:j+1] {
			row[k] *= scale * scales[j]
		}
	}
}

func isFinite(x float64) bool { return x-x == 0 }
