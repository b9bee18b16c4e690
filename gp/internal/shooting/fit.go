package shooting

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/tree"
)

// System is the form of some differential equations.
type System struct {
	// Rates has a tree for each state, whose parameters index the numbers. The linear numbers come first.
	Rates    []tree.Tree
	Moves    []dynamics.Move // for each number
	IsShared []bool          // whether the groups share each number; nil if they share all
}

// Estimate is what a fit finds, and also where it starts.
type Estimate struct {
	Numbers [][]float64 // for each group
	Path    Path
	Noise   []Noise
}

// Solution is an estimate with its likelihood.
type Solution struct {
	Estimate
	criterion.Evidence // Its Nats is +Inf if the system has no value near the path.
	// Drifts has the correlation of each state's innovation with its last, as in an AR(1) process, or 0 if that is not
	// worth its price. DriftNats is what they would take from Nats.
	Drifts    []float64
	DriftNats float64
	// IsCoarse means that the effort did not allow steps short enough for the noise, which may hold their errors.
	IsCoarse bool
	// Axes are changes of Numbers, whose outer products add up to their covariance.
	Axes [][][]float64
	// StartErrors has the standard error of each state at the start of each run, if the effort asked for them.
	// StartAxes has how those starts change along each of Axes.
	StartErrors []float64
	StartAxes   [][]float64
	// UsedUp is the share of the measurements that went to settle the numbers, by which the residuals understate the noise.
	UsedUp float64
}

// Widened returns the solution with errors that allow for its drifts, and for the measurements that it used up.
func (s *Solution) Widened() Solution {
	drift := slices.Max(s.Drifts)
	wide, factor := *s, math.Sqrt(min((1+drift)/(1-drift), float64(s.Rows))/(1-s.UsedUp))
	wide.Noise, wide.UsedUp = slices.Clone(s.Noise), 0
	for k := range wide.Noise {
		wide.Noise[k].Variance /= 1 - s.UsedUp
	}
	scaled := func(x []float64) []float64 { return floats.ScaleTo(slices.Clone(x), factor, x) }
	wide.Axes, wide.StartAxes, wide.StartErrors = nil, nil, scaled(s.StartErrors)
	for _, axis := range s.StartAxes {
		wide.StartAxes = append(wide.StartAxes, scaled(axis))
	}
	for _, axis := range s.Axes {
		var groups [][]float64
		for _, changes := range axis {
			groups = append(groups, scaled(changes))
		}
		wide.Axes = append(wide.Axes, groups)
	}
	return wide
}

// IsUnbroken reports whether the path is one trajectory of the system, which no disturbance moves.
func (e *Estimate) IsUnbroken() bool {
	return !slices.ContainsFunc(e.Noise, func(n Noise) bool { return n.Diffusion > 0 })
}

// Effort says how a fit is run.
type Effort struct {
	// Cutoff is the nats beyond which a system is of no interest, so that its fit may end early.
	Cutoff float64
	// IsFinal asks for more digits, and for the errors of the starts.
	IsFinal bool
	// IsFine allows as many steps as a final fit.
	IsFine bool
	// IsUnbroken lets the disturbances die away, however well they fit.
	IsUnbroken bool
	// HoldsNumbers fits only the path and the noise.
	HoldsNumbers bool
}

// fit is the state of the Gauss-Newton iteration.
type fit struct {
	*Table
	*worker
	Effort
	System
	variances
	isCoarse bool
	weights  *weighting
	groups   []int // of the nodes
	ends     []int // of the groups' measurements
}

// Fit tunes the numbers, the path and the sizes of the noise together. It keeps the growths and the strays.
// If ctx ends, it returns what it has.
func (t *Table) Fit(ctx context.Context, system System, start Estimate, effort Effort) Solution {
	const mostHalvings, setback = 4, 20
	f := &fit{Table: t, worker: workers.Get(), Effort: effort, System: system, variances: newVariances(len(t.states))}
	defer workers.Put(f.worker)
	f.Rates = t.Unfold(system.Rates)
	f.compile(f.Rates, t.variables, len(system.Moves), true)
	f.equations.layOut(len(system.Moves), t.Groups(), system.IsShared)
	mostRounds, settled := 30, 0.1
	if effort.IsFinal {
		mostRounds, settled = 100, 1e-4
	}

	last, now := Solution{Estimate: start, Evidence: criterion.Evidence{Nats: math.Inf(1)}}, start
	for round, halvings := 0, 0; round < mostRounds && ctx.Err() == nil; round++ {
		nats, changes := f.evaluate(now)
		isSetback := changes == nil || nats > last.Nats+setback && !effort.IsUnbroken
		if isSetback && round > 0 && halvings < mostHalvings && len(now.Path.Times) == len(last.Path.Times) {
			now, halvings = halfway(last.Estimate, now), halvings+1
			continue
		} else if changes == nil {
			break
		}
		progress := math.Abs(last.Nats - nats)
		last, halvings = f.solution(now, nats), 0
		next, gain := f.advance(now, nats, changes)
		if progress < max(settled, 1) && gain < settled {
			if next, gain = f.reconsider(next, nats); gain == 0 {
				return f.finish(last, changes)
			}
		} else if round >= 3 && nats-dynamics.Optimism*(gain+progress) > effort.Cutoff {
			break
		}
		now = next
	}
	if !math.IsInf(last.Nats, 1) {
		// The likelihood of a fit that has not settled rests on a poor linearisation, and may flatter it.
		nats, changes := f.evaluate(now)
		if changes == nil {
			_, changes = f.evaluate(last.Estimate)
			return f.finish(last, changes)
		}
		last = f.solution(now, max(nats, last.Nats))
		return f.finish(last, changes)
	}
	return last
}

// evaluate linearises the system around an estimate, and returns its nats and the Gauss-Newton step, or a nil one.
func (f *fit) evaluate(e Estimate) (float64, [][]float64) {
	f.weights, f.groups = f.weigh(&e.Path, e.Noise), f.groupsOf(&e.Path)
	f.worker.Reference = &f.weights.Reference
	f.weights.Points = f.pointsOf(&e.Path, func(variable int) bool {
		return slices.ContainsFunc(f.Rates, func(rate tree.Tree) bool { return rate.Uses(variable) > 0 })
	})
	f.ends = nil
	if f.groups != nil {
		f.ends = make([]int, f.Groups())
		for at, variance := range f.Variances {
			if variance > 0 {
				f.ends[f.groups[at/len(f.states)]]++
			}
		}
		for group := 1; group < len(f.ends); group++ {
			f.ends[group] += f.ends[group-1]
		}
	}
	f.linearise(newInputs(f.worker.Reference, true), e.Numbers, f.groups)
	nats, changes := f.worker.step(e.Numbers, f.Moves, f.ends)
	for i := 0; i < len(changes) && f.HoldsNumbers; i++ {
		clear(changes[i][:len(f.Moves)])
	}
	return floats.Sum(nats) + f.weights.overhead, changes
}

func (f *fit) solution(e Estimate, nats float64) Solution {
	return Solution{Estimate: e, Evidence: criterion.Evidence{Nats: nats}}
}

// advance returns the next estimate, and about how many nats it may gain.
func (f *fit) advance(e Estimate, nats float64, changes [][]float64) (next Estimate, gain float64) {
	const nearlySettled = 30 // The rates of a path that is still far off say little about the steps that it needs.
	gain = math.Abs(nats - f.weights.overhead - f.promised(changes, f.ends))
	for group, numbers := range e.Numbers {
		next.Numbers = append(next.Numbers, floats.AddTo(make([]float64, len(numbers)), numbers, changes[group][:len(numbers)]))
	}
	f.smooth(&f.smoothing, changes, f.groups)
	next.Path = Path{e.Path.Times, e.Path.Rows, f.moved(&f.smoothing, changes, f.groups)}
	noise, noiseGain := f.updateNoise(e.Noise)
	share := 1.0
	if f.IsFinal {
		share = 0.03
	}
	parts, isCoarse := f.parts(&f.filter, e, share, f.mostNodes(f.Effort))
	if f.isCoarse = isCoarse; parts != nil && gain < nearlySettled {
		next.Path, gain = next.Path.split(parts), gain+1
	}
	next.Noise = noise
	return next, gain + noiseGain
}

// halfway has the noise of the first estimate.
func halfway(from, to Estimate) Estimate {
	means := func(a, b [][]float64) (all [][]float64) {
		for i := range a {
			mean := floats.AddTo(make([]float64, len(a[i])), a[i], b[i])
			floats.Scale(0.5, mean)
			all = append(all, mean)
		}
		return all
	}
	from.Numbers, from.Path.States = means(from.Numbers, to.Numbers), means(from.Path.States, to.Path.States)
	return from
}

// finish adds what is known of a solution whose estimate was the last to be evaluated.
func (f *fit) finish(s Solution, changes [][]float64) Solution {
	if s.Nats += f.doubt(&f.filter); f.Effort.IsUnbroken && !s.IsUnbroken() {
		s.Nats = math.Inf(1)
	}
	s.Share, s.Rows = f.share(s.Nats, s.Noise)
	s.IsCoarse, s.Axes = f.isCoarse, f.equations.axes(f.Groups())
	s.Drifts, s.DriftNats = f.drifts()
	count := 0.0
	for _, scoring := range f.Scoring {
		count += scoring.Count
	}
	if !f.HoldsNumbers && count > 1 {
		s.UsedUp = min(float64(len(s.Axes)), count-1) / count
	}
	if f.IsFinal {
		s.StartErrors, s.StartAxes = f.startErrors(changes, s.Axes)
	}
	return s
}

func (f *fit) drifts() (drifts []float64, gain float64) {
	for k := range f.states {
		var errors []float64
		for i, state := range f.measured {
			if state == k {
				errors = append(errors, f.columns.innovations[(i+1)*f.width-1])
			}
		}
		drift, own := driftOf(errors, f.Scoring[k].LeastScale)
		drifts, gain = append(drifts, drift), gain+own
	}
	return drifts, gain
}

func (f *fit) startErrors(changes [][]float64, axes [][][]float64) (errors []float64, along [][]float64) {
	starts := func(axis [][]float64) (offsets []float64) {
		moved := make([][]float64, len(changes))
		for group, own := range changes {
			if moved[group] = slices.Clone(own); axis != nil {
				floats.Add(moved[group][:len(own)-1], axis[group])
			}
		}
		f.smooth(&f.smoothing, moved, f.groups)
		for node := range f.Steps {
			if node == 0 || f.Steps[node-1] == 0 {
				offsets = append(offsets, f.smoothing.offsets[node*len(f.states):][:len(f.states)]...)
			}
		}
		return offsets
	}
	centre := starts(nil)
	errors = make([]float64, len(centre))
	for i, variance := range f.smoothing.startVariances {
		errors[i] = math.Sqrt(variance)
	}
	for _, axis := range axes {
		moved := starts(axis)
		floats.Sub(moved, centre)
		for i, change := range moved {
			errors[i] = math.Hypot(errors[i], change)
		}
		along = append(along, moved)
	}
	return errors, along
}
