package dynamics

import (
	"math"
	"math/rand/v2"

	"github.com/gpreg/gpreg/tree"
)

// Series is some runs of a system, as they were recorded. The rows of a run are together, and their times never fall.
// Rows that share a time are replicates: they measure the same states, though an input may jump between them.
type Series struct {
	Times   []float64
	Runs    []Run
	Weights []float64 // of the rows, or nil

	States    []State
	Variables []Variable // as the trees of the rates index them
	Time      int        // the variable that is the time, or -1
	Usable    int        // how many of the first variables a rate may use
}

// Run is the rows from First to before End. The runs of a group are together, and groups count from 0.
type Run struct{ First, End, Group int }

// Rows lists those of the run.
func (r Run) Rows() []int {
	rows := make([]int, r.End-r.First)
	for i := range rows {
		rows[i] = r.First + i
	}
	return rows
}

// State is a variable that a differential equation governs.
type State struct {
	Variable int
	// Measured is NaN in a gap, and nil if the state is hidden.
	Measured []float64
	// Weights, if set, take the place of the rows'. An averaged row may stand for more measurements of one state than another.
	Weights []float64
	// Rate is the index of the hidden state that is this one's rate of change, in an equation of the second order.
	// Otherwise it is 0.
	Rate int
}

// Variable is what a rate may depend on: a state, an input or the time.
type Variable struct {
	// Values has one for each row. For a state they are only a first estimate.
	Values []float64
	// Slopes, if set, lead the values from row to row along cubics. Otherwise they run straight.
	Slopes     []float64
	SlopeError float64 // is their root mean square error.
	// Formula, if set, gives the variable from others, and takes the place of its values.
	Formula tree.Tree
}

// At returns the variable at some share of the way from a row to the next, which comes a step later.
func (v *Variable) At(row int, share, step float64) float64 {
	if share == 0 {
		return v.Values[row]
	}
	if v.Slopes != nil {
		return cubic(v.Values[row], v.Values[row+1], step*v.Slopes[row], step*v.Slopes[row+1], share)
	}
	return v.Values[row] + share*(v.Values[row+1]-v.Values[row])
}

// cubic is Hermite's interpolation between two values, whose slopes are by the share.
func cubic(from, to, fromSlope, toSlope, share float64) float64 {
	change := to - from
	return from + share*change + share*(1-share)*((1-share)*(fromSlope-change)-share*(toSlope-change))
}

// Weight is that of state k's measurement on a row.
func (s *Series) Weight(k, row int) float64 {
	if own := s.States[k].Weights; own != nil {
		return own[row]
	}
	return s.rowWeight(row)
}

func (s *Series) rowWeight(row int) float64 {
	if s.Weights == nil {
		return 1
	}
	return s.Weights[row]
}

// ShortestStep is the least time between two rows of a run that are not replicates.
func (s *Series) ShortestStep() float64 {
	shortest := math.Inf(1)
	for _, r := range s.Runs {
		for row := r.First + 1; row < r.End; row++ {
			if step := s.Times[row] - s.Times[row-1]; step > 0 {
				shortest = min(shortest, step)
			}
		}
	}
	return shortest
}

// Groups counts the groups.
func (s *Series) Groups() int { return s.Runs[len(s.Runs)-1].Group + 1 }

// Map returns a series with the same runs, in which a function has replaced every column that has a value for each row.
func (s *Series) Map(replace func(values []float64) []float64) *Series {
	each := func(values []float64) []float64 {
		if values == nil {
			return nil
		}
		return replace(values)
	}
	mapped := &Series{Times: each(s.Times), Runs: s.Runs, Weights: each(s.Weights), Time: s.Time, Usable: s.Usable}
	for _, state := range s.States {
		state.Measured, state.Weights = each(state.Measured), each(state.Weights)
		mapped.States = append(mapped.States, state)
	}
	for _, v := range s.Variables {
		mapped.Variables = append(mapped.Variables, Variable{each(v.Values), each(v.Slopes), v.SlopeError, v.Formula})
	}
	return mapped
}

// Resampled returns a series whose rows have random weights, as in Rubin's Bayesian bootstrap. Unlike drawing rows with
// replacement, that leaves no gaps in a short series.
func (s *Series) Resampled(random *rand.Rand) *Series {
	drawn := *s
	drawn.Weights = make([]float64, len(s.Times))
	for row := range drawn.Weights {
		drawn.Weights[row] = s.rowWeight(row) * random.ExpFloat64()
	}
	return &drawn
}
