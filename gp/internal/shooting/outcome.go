package shooting

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/internal/dynamics"
)

// FinalRows is about how many rows a long series is condensed to for the fit that is reported.
const FinalRows = 10_000

// Outcome is what a solution says of the series, apart from its numbers.
type Outcome struct {
	Runs   []dynamics.Run // the rows of the whole series that were fitted
	States []StateOutcome
	// IsExact means that one unbroken trajectory meets every measurement, but for rounding.
	IsExact bool
}

// StateOutcome has a state's start in each run, and the noise of its measurements.
type StateOutcome struct {
	Starts, StartErrors []float64
	StartRoots          [][]float64 // for each run, how its start changes along each axis of the numbers' covariance
	noise.Growth
	Deviation   float64 // times the growth's scale, for a row of weight 1
	Drift       float64
	Freedom     float64 // of Deviation
	Strays      []int   // rows of the whole series
	IsRounding  bool
	IsDisturbed bool // Its equation leaves something out, so the path is not one trajectory.
}

// Outcome describes a solution.
func (t *Table) Outcome(s *Solution) *Outcome {
	o := &Outcome{IsExact: t.IsExact(s)}
	for _, r := range t.Runs {
		o.Runs = append(o.Runs, dynamics.Run{First: t.origins[r.First], End: t.origins[r.End-1] + 1, Group: r.Group})
	}
	for k, n := range s.Noise {
		own := StateOutcome{Growth: n.Growth, Drift: s.Drifts[k], IsRounding: t.isRounding(s, k), IsDisturbed: n.Diffusion > 0}
		own.Deviation = math.Sqrt(n.Variance) / t.states[k].level(n.Growth)
		own.Freedom = max(float64(len(t.states[k].rows)-len(n.Strays)-len(t.Runs))-float64(len(s.Axes))/float64(len(s.Noise)), 1)
		for i, r := range t.Runs {
			node, _ := slices.BinarySearch(s.Path.Rows, int32(r.First))
			stdErr := math.NaN()
			if s.StartErrors != nil {
				stdErr = s.StartErrors[i*len(s.Noise)+k]
			}
			var root []float64
			for _, axis := range s.StartAxes {
				root = append(root, axis[i*len(s.Noise)+k])
			}
			own.StartRoots = append(own.StartRoots, root)
			own.Starts, own.StartErrors = append(own.Starts, s.Path.States[k][2*node]), append(own.StartErrors, stdErr)
		}
		for _, i := range n.Strays {
			own.Strays = append(own.Strays, t.origins[t.states[k].rows[i]])
		}
		o.States = append(o.States, own)
	}
	return o
}

// IsExact reports whether one unbroken trajectory meets every measurement, but for rounding.
func (t *Table) IsExact(s *Solution) bool {
	for k := range t.states {
		if !t.isRounding(s, k) {
			return false
		}
	}
	return s.IsUnbroken()
}

func (t *Table) isRounding(s *Solution, k int) bool {
	fit, hasErrors := t.inferErrors(&s.Path, k)
	return s.Noise[k].Diffusion == 0 && (!hasErrors || fit.IsRounding || t.missed(&s.Path, k) < 4*Resolution*Resolution)
}

// missed returns the share of a state's variance that a path leaves, which is 0 if the state is hidden.
func (t *Table) missed(p *Path, k int) (share float64) {
	state := t.states[k]
	for i, x := range t.measuredAlong(p, k) {
		share += math.Pow((x-state.values[i])/state.spread, 2) / float64(len(state.values))
	}
	return share
}

// Follows reports whether a solution's path is unbroken, and leaves little of any state's variance.
func (t *Table) Follows(s *Solution) bool {
	const mostShare = 0.2
	for k := range t.states {
		if !(t.missed(&s.Path, k) <= mostShare) {
			return false
		}
	}
	return s.IsUnbroken()
}

// Carry returns a start for this table from an estimate for another, of the same series.
func (t *Table) Carry(other *Table, e Estimate) Estimate {
	carried := Estimate{Numbers: e.Numbers, Path: t.FirstPath(), Noise: t.FirstNoise(false)}
	for k, n := range e.Noise {
		own := &carried.Noise[k]
		own.Growth, own.Diffusion = n.Growth, n.Diffusion
		own.Variance = n.Variance * math.Pow(t.states[k].level(n.Growth)/other.states[k].level(n.Growth), 2)
	}
	carried.Noise = t.Loosen(carried.Noise, 1e-3)
	return carried
}
