package dynamics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Condensed returns a series of about so many rows at most, and the row of s at which each stands. Neighbouring rows are
// averaged as far as the motion allows. Beyond that, it keeps some evenly spaced windows, each as a run of its own.
func (s *Series) Condensed(most, windows int) (*Series, []int) {
	const shortestWindow = 30
	stride := s.longestStride((len(s.Times) + most - 1) / most)
	var runs []Run
	var rows []int
	keep := func(r Run) {
		first := len(rows)
		for row := r.First; row < r.End; row += stride {
			rows = append(rows, row)
		}
		runs = append(runs, Run{first, len(rows), r.Group})
	}
	skip := 1
	if len(s.Times) > most*stride {
		skip = 1 + len(s.Runs)*shortestWindow/(2*most)
	}
	for i, r := range s.Runs {
		if i%skip != 0 && s.Runs[i-1].Group == r.Group {
			continue
		}
		count := max(windows/len(s.Runs), 1)
		length := stride * max(most*skip/len(s.Runs)/count, shortestWindow)
		if len(s.Times) <= most*stride || length*count >= r.End-r.First {
			keep(r)
			continue
		}
		for window := range count {
			first := r.First + window*(r.End-r.First-length)/max(count-1, 1)
			keep(Run{first, first + length, r.Group})
		}
	}
	if len(rows) == len(s.Times) {
		return s, rows
	}
	short := s.Map(func(values []float64) (kept []float64) {
		for _, row := range rows {
			kept = append(kept, values[row])
		}
		return kept
	})
	if short.Runs = runs; stride > 1 {
		s.average(short, rows, stride)
	}
	return short, rows
}

// longestStride returns how many rows, up to a limit, may become one while every variable still moves smoothly.
func (s *Series) longestStride(limit int) int {
	const probes, mostChange = 1000, 0.3 // of a deviation, which leaves about twenty rows to a cycle
	shortest := slices.MinFunc(s.Runs, func(a, b Run) int { return a.End - a.First - (b.End - b.First) })
	limit = min(limit, (shortest.End-shortest.First)/LeastRows)
	for _, v := range s.Variables {
		spread := stat.PopStdDev(v.Values, nil)
		for ; limit > 1; limit = limit * 3 / 4 {
			squares, count := 0.0, 0.0
			for _, r := range s.Runs {
				for row := r.First; row+limit < r.End; row += 1 + len(s.Times)/probes {
					squares, count = squares+math.Pow(v.Values[row+limit]-v.Values[row], 2), count+1
				}
			}
			if squares <= count*math.Pow(mostChange*spread, 2) {
				break
			}
		}
	}
	return max(limit, 1)
}

// average gives each row of a thinned series the mean of the measurements around it. That mean is taken of their
// distances from the smoothed state, so a curved path does not bias it.
func (s *Series) average(short *Series, rows []int, stride int) {
	short.Weights = make([]float64, len(rows))
	whole := 0
	for i, centre := range rows {
		for s.Runs[whole].End <= centre {
			whole++
		}
		first, end := max(centre-stride/2, s.Runs[whole].First), min(centre-stride/2+stride, s.Runs[whole].End)
		for k, state := range s.States {
			if state.Measured == nil {
				continue
			}
			smooth, sum, weights := s.Variables[state.Variable].Values, 0.0, 0.0
			for row := first; row < end; row++ {
				weight := 1.0
				if s.Weights != nil {
					weight = s.Weights[row]
				}
				if !math.IsNaN(state.Measured[row]) {
					sum, weights = sum+weight*(state.Measured[row]-smooth[row]), weights+weight
				}
			}
			short.States[k].Measured[i], short.Weights[i] = smooth[centre]+sum/weights, max(short.Weights[i], weights)
		}
	}
}
