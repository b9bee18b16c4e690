// Package shooting fits differential equations to trajectories, by multiple shooting with a node at every step.
//
// Each step of an implicit Runge-Kutta method is linearised around a reference path. The steps do not depend on each other,
// so they are taken side by side on vector lanes. A Kalman filter then joins them, which makes a Gauss-Newton step in the
// numbers and all the states together. It can allow for disturbances of the rates, so that a system that is only roughly
// right still has a likelihood. With large disturbances that is the weak form of the equations, and with none it is the fit
// of one unbroken trajectory.
//
// Shooter fits many systems around one reference, to rank them. Table.Fit also moves the path and infers the noise.
package shooting

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// worker has the scratch memory of one goroutine.
type worker struct {
	filter
	program   program
	outputs   []output
	single    machine[float32]
	double    machine[float64]
	columns   whitening
	equations equations
	smoothing smoothing
}

var workers run.Spares[worker]

// inputs is a reference in one arithmetic.
type inputs struct {
	single [][]float32
	double [][]float64
}

func newInputs(r *dynamics.Reference, isDouble bool) inputs {
	if isDouble || r.NeedsDouble {
		return inputs{double: inputsOf[float64](r)}
	}
	return inputs{single: inputsOf[float32](r)}
}

func (w *worker) compile(rates []tree.Tree, states []int, numbers int, inDetail bool) {
	w.width = numbers + 1
	w.outputs = w.program.compile(rates, states, &w.linear, inDetail)
}

// linearise runs the compiled system around w.Reference.
func (w *worker) linearise(in inputs, numbers [][]float64, groups []int) {
	if in.double != nil {
		w.double.run(&w.program, w.outputs, in.double, len(w.Steps), numbers, groups)
	} else {
		w.single.run(&w.program, w.outputs, in.single, len(w.Steps), numbers, groups)
	}
}

// step filters the linearised system, and returns the nats of each state and the Gauss-Newton step. That is nil if the
// system has no value. ends is as in equations.sum, or nil for one group.
func (w *worker) step(numbers [][]float64, moves []dynamics.Move, ends []int) (nats []float64, changes [][]float64) {
	w.propagate()
	w.whitenSystem(&w.columns)
	innovations := w.columns.innovations
	if ends == nil {
		ends = []int{len(w.measured)}
	}
	nats = make([]float64, len(w.States))
	for i, k := range w.measured {
		e := innovations[(i+1)*w.width-1]
		nats[k] += e * e
	}
	if total := floats.Sum(w.toNats(nats)); total-total != 0 {
		return nats, nil
	}
	w.equations.sum(innovations, ends)
	return nats, w.equations.solve(numbers, moves)
}

// promised returns the nats that a step would lead to if the system were linear.
func (w *worker) promised(changes [][]float64, ends []int) float64 {
	group, squares := 0, make([]float64, len(w.States))
	for i, k := range w.measured {
		for ends != nil && i >= ends[group] {
			group++
		}
		e := dot(w.columns.innovations[i*w.width:], changes[group])
		squares[k] += e * e
	}
	return floats.Sum(w.toNats(squares))
}

// Shooter is the CPU's dynamics.Shooter, and the twin of the card's.
type Shooter struct {
	Pool *run.Pool
	Math run.Math
}

// Shoot fits the numbers of each system, and leaves the path as it is.
func (s Shooter) Shoot(ctx context.Context, r *dynamics.Reference, shots []dynamics.Shot) error {
	in := newInputs(r, s.Math == run.Double)
	return s.Pool.Each(ctx, len(shots), func(i int) error {
		w := workers.Get()
		defer workers.Put(w)
		w.Reference = r
		w.shoot(in, &shots[i])
		return nil
	})
}

// shoot takes every step even if it is uphill, since the next one then mends the linear numbers. It keeps the best point.
func (w *worker) shoot(in inputs, shot *dynamics.Shot) {
	w.compile(shot.Rates, w.States, len(shot.Numbers), false)
	w.equations.layOut(len(shot.Numbers), 1, nil)
	numbers := [][]float64{slices.Clone(shot.Numbers)}
	shot.Nats = math.Inf(1)
	for pass := range dynamics.MostPasses {
		w.linearise(in, numbers, nil)
		byState, changes := w.step(numbers, shot.Moves, nil)
		if changes == nil {
			return
		}
		nats := floats.Sum(byState)
		if nats < shot.Nats {
			shot.Nats = nats
			copy(shot.Numbers, numbers[0])
		}
		gain := nats - w.promised(changes, nil)
		if !(gain > dynamics.SettledNats) || pass > 0 && nats-dynamics.Optimism*gain > shot.Cutoff {
			return
		}
		floats.Add(numbers[0], changes[0][:len(shot.Numbers)])
	}
}
