package known

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// This file is single shooting, by Levenberg-Marquardt.

// unknown is a constant, of one group or of all, or the start of a state in one run.
type unknown struct {
	index   int // of the constant or the state
	place   int // the group or the run, or -1 for all groups
	isStart bool

	low, high float64
	// The descent works on asinh(value/knee), so that a step multiplies a large value, and can still change its sign.
	knee, size float64
}

// mostUnknowns bounds the work on the normal equations, which are dense.
const mostUnknowns = 800

func (s *stage) listUnknowns() {
	const constantKnee = 0.03
	add := func(u unknown) {
		for i := range s.tracks {
			if t := &s.tracks[i]; u.place < 0 || u.isStart && u.place == i || !u.isStart && u.place == t.Group {
				t.unknowns = append(t.unknowns, len(s.unknowns))
			}
		}
		s.unknowns = append(s.unknowns, u)
	}
	for j, c := range s.Constants {
		for g := 0; g < len(c.Values) && !s.HoldsConstants; g++ {
			u := unknown{index: j, place: g, low: c.Low, high: c.High, size: s.scales.constants[j]}
			if u.knee = constantKnee * u.size; c.isShared() {
				u.place = -1
			}
			add(u)
		}
	}
	for i := range s.tracks {
		for k := range s.States {
			if size := s.scales.states[k]; s.starts[k] == nil {
				add(unknown{k, i, true, math.Inf(-1), math.Inf(1), s.scales.knees[k], size})
			}
		}
	}
}

func (u *unknown) valueIn(c *trial) float64 {
	if u.isStart {
		return c.starts[u.place][u.index]
	}
	return c.numbers[max(u.place, 0)][u.index]
}

func (u *unknown) set(numbers, starts [][]float64, value float64) {
	if u.isStart {
		starts[u.place][u.index] = value
		return
	}
	for g := range numbers {
		if u.place < 0 || u.place == g {
			numbers[g][u.index] = value
		}
	}
}

// stretch is the change of the value for a unit step.
func (u *unknown) stretch(c *trial) float64 { return math.Hypot(u.valueIn(c), u.knee) }

// jacobian has the derivatives of the paths for a unit step: by run, by the run's own unknown, by state and by row.
// Those of an unknown that has no effect are nil.
type jacobian [][][][]float64

// differentiate takes finite differences. It sizes each so that its effect is far above the errors of the integration
// and yet linear, and keeps those sizes in steps.
func (s *stage) differentiate(ctx context.Context, c *trial, steps []float64, isCentral bool) jacobian {
	const tries, slack, longest = 4, 30, 0.03
	wanted := 1e-5
	if s.isRough {
		wanted = 1e-3
	} else if isCentral {
		wanted = 1e-4
	}
	all := make(jacobian, len(s.tracks))
	for i, t := range s.tracks {
		all[i] = make([][][]float64, len(t.unknowns))
	}
	s.Pool.All(len(s.unknowns), func(at int) {
		u, step := &s.unknowns[at], steps[at]
		if step == 0 {
			step = wanted
		}
		for i, t := range s.tracks {
			own, isOwn := slices.BinarySearch(t.unknowns, at)
			for try := 0; try < tries && isOwn; try++ {
				slopes, effect := s.difference(ctx, c, u, i, step, isCentral)
				factor, most := min(wanted/effect, 1e3), longest*max(1, u.size/u.stretch(c))
				if slopes == nil {
					factor = -1.0 / slack // The other side may have a value.
				} else if all[i][own] = slopes; effect < 1e-4*wanted {
					all[i][own] = nil
				}
				if slopes != nil && factor > 1.0/slack && (factor < slack || math.Abs(step) >= most) {
					break
				}
				step = min(max(step*factor, -most), most)
			}
		}
		steps[at] = step
	})
	return all
}

// difference returns the slopes of run i, or nil, and the greatest change of a measured state as a share of its size.
func (s *stage) difference(ctx context.Context, c *trial, u *unknown, i int, step float64, isCentral bool) (
	slopes [][]float64, effect float64) {
	t := &s.tracks[i]
	moved := func(step float64) [][]float64 {
		numbers, starts := slices.Clone(c.numbers[t.Group]), slices.Clone(c.starts[i])
		if value := u.valueIn(c) + step*u.stretch(c); u.isStart {
			starts[u.index] = value
		} else {
			numbers[u.index] = value
		}
		return s.integrate(ctx, i, numbers, starts, nil)
	}
	var below [][]float64
	if isCentral {
		below = moved(-step)
	}
	slopes = moved(step)
	for k, path := range slopes {
		base, span := c.paths[k][t.First:t.End], step
		if last := len(path) - 1; !isFinite(path[last]) {
			return nil, 0
		} else if isCentral && isFinite(below[k][last]) {
			base, span = below[k], 2*step
		}
		if floats.Sub(path, base); s.counts[k] > 0 {
			effect = max(effect, floats.Norm(path, math.Inf(1))/max(s.table.Spread(k), floats.Norm(base, math.Inf(1))))
		}
		floats.Scale(1/span, path)
	}
	return slopes, effect
}

// normal returns the normal equations of some states' measurements, each over its variance.
func (s *stage) normal(c *trial, all jacobian, isCounted func(state int) bool) (gram *mat.SymDense, pulls []float64) {
	gram, pulls = mat.NewSymDense(len(s.unknowns), nil), make([]float64, len(s.unknowns))
	for k, variance := range s.floored(c.paths) {
		for i := 0; i < len(s.tracks) && s.counts[k] > 0 && isCounted(k); i++ {
			t := &s.tracks[i]
			weighted := make([]float64, t.End-t.First)
			for a, slopes := range all[i] {
				if slopes == nil {
					continue
				}
				for j, weight := range s.weights[k][t.First:t.End] {
					if weighted[j] = slopes[k][j] * weight / variance; weight > 0 {
						pulls[t.unknowns[a]] += weighted[j] * (s.table.States[k].Measured[t.First+j] - c.paths[k][t.First+j])
					}
				}
				for b := a; b < len(all[i]); b++ {
					if x, y := t.unknowns[a], t.unknowns[b]; all[i][b] != nil {
						gram.SetSym(x, y, gram.At(x, y)+floats.Dot(weighted, all[i][b][k]))
					}
				}
			}
		}
	}
	return gram, pulls
}

func everyState(int) bool { return true }

// hold takes an unknown out of the normal equations.
func hold(gram *mat.SymDense, at int) {
	for other := range gram.SymmetricDim() {
		gram.SetSym(at, other, 0)
	}
}

// damped solves the normal equations with a ridge, or returns nil.
func damped(gram *mat.SymDense, pulls []float64, damping float64) []float64 {
	const rounding = 1e-13
	n := len(pulls)
	ridged := mat.NewSymDense(n, nil)
	ridged.CopySym(gram)
	for i := range n {
		ridged.SetSym(i, i, (1+rounding)*gram.At(i, i)+damping)
	}
	var factor mat.Cholesky
	if !factor.Factorize(ridged) {
		return nil
	}
	step := mat.NewVecDense(n, nil)
	_ = factor.SolveVecTo(step, mat.NewVecDense(n, pulls)) // A poor condition is only a matter of scales.
	return step.RawVector().Data
}

// descend takes up to so many steps downhill from a trial that has been shot.
func (s *stage) descend(ctx context.Context, c *trial, rounds int) *trial {
	const leastDamping, longest, tries = 1e-4, 2, 12
	settled := 1e-6 // nats
	if s.isRough {
		settled = 0.01
	}
	if c = new(*c); len(s.unknowns) == 0 || len(s.unknowns) > mostUnknowns || math.IsInf(c.nats, 1) {
		c.isSettled = len(s.unknowns) == 0 && c.nats < math.Inf(1)
		return c
	}
	damping, steps := 1.0, make([]float64, len(s.unknowns))
	for round := 0; round < rounds && !c.isSettled && ctx.Err() == nil; round++ {
		gram, pulls := s.normal(c, s.differentiate(ctx, c, steps, false), everyState)
		for at, u := range s.unknowns {
			if value := u.valueIn(c); value <= u.low && pulls[at] < 0 || value >= u.high && pulls[at] > 0 {
				hold(gram, at)
				pulls[at] = 0
			}
		}
		c.isSettled = true
		if step := damped(gram, pulls, leastDamping); step != nil && floats.Dot(step, pulls) < 2*settled {
			break
		}
		for try := 0; try < tries && damping < math.MaxFloat64; damping *= 4 {
			step := damped(gram, pulls, damping)
			if step == nil || !(floats.Norm(step, math.Inf(1)) < longest) {
				continue
			} else if try > 0 && floats.Dot(step, pulls) < settled/100 {
				break
			}
			if next := s.stepped(ctx, c, step); next.nats < c.nats {
				next.isSettled = try > 0 && c.nats-next.nats < settled
				c, damping = next, max(damping/8, leastDamping)
				break
			}
			// A damping that is far below the curvature along the step would change nothing.
			try, damping = try+1, max(damping, floats.Dot(step, pulls)/floats.Dot(step, step)/10)
		}
	}
	return c
}

func (s *stage) stepped(ctx context.Context, c *trial, step []float64) *trial {
	numbers, starts := cloned(c.numbers), cloned(c.starts)
	for at, u := range s.unknowns {
		if step[at] != 0 {
			value := u.knee * math.Sinh(math.Asinh(u.valueIn(c)/u.knee)+step[at])
			u.set(numbers, starts, min(max(value, u.low), u.high))
		}
	}
	return s.shoot(ctx, numbers, starts)
}
