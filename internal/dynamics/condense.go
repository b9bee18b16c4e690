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
	if len(s.Times) <= most {
		return s, Run{End: len(s.Times)}.Rows()
	}
	thinned, total := s.thinned(most), 0
	for _, own := range thinned {
		total += len(own)
	}
	var runs []Run
	var rows []int
	keep := func(own []int, group int) {
		runs, rows = append(runs, Run{len(rows), len(rows) + len(own), group}), append(rows, own...)
	}
	skip, fits := 1, total <= most+most/2
	if !fits {
		skip = 1 + len(s.Runs)*shortestWindow/(2*most)
	}
	for i, own := range thinned {
		count, group := max(windows/len(s.Runs), 1), s.Runs[i].Group
		length := max(most*skip/len(s.Runs)/count, shortestWindow)
		switch {
		case i%skip != 0 && s.Runs[i-1].Group == group:
		case fits || length*count >= len(own):
			keep(own, group)
		default:
			for window := range count {
				keep(own[window*(len(own)-length)/max(count-1, 1):][:length], group)
			}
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
	if short.Runs = runs; total < len(s.Times) {
		s.average(short, rows)
	}
	return short, rows
}

// thinned returns about so many rows, by run. They are evenly spaced, but closer wherever a variable moves fast.
func (s *Series) thinned(most int) (runs [][]int) {
	const mostChange = 0.4 // of a deviation, which leaves about twenty rows to a cycle
	var reaches []float64
	for _, v := range s.Variables {
		reaches = append(reaches, mostChange*stat.PopStdDev(v.Values, nil))
	}
	hasMoved := func(from, to int) bool {
		for j, v := range s.Variables {
			if math.Abs(v.Values[to]-v.Values[from]) > reaches[j] {
				return true
			}
		}
		return false
	}
	total := 0
	for _, r := range s.Runs {
		all := slices.CompactFunc(r.Rows(), func(a, b int) bool { return s.Times[a] == s.Times[b] && !hasMoved(a, b) })
		all[len(all)-1] = r.End - 1
		runs, total = append(runs, all), total+len(all)
	}
	for k, all := range runs {
		stride := min((total+most-1)/most, len(all)/LeastRows)
		rows, last, longest := []int{all[0]}, 0, stride
		for i := 1; i < len(all); i++ {
			if i+1 == len(all) || i-last >= longest || hasMoved(all[last], all[i+1]) {
				// Gaps between kept rows grow by steps, since a quick motion may have left a variable still settling.
				rows, last, longest = append(rows, all[i]), i, min(stride, 2*(i-last))
			}
		}
		runs[k] = rows
	}
	return runs
}

// average gives each row of a thinned series the mean of the noisy measurements that are nearest to it. That mean is taken
// of their distances from a parabola along the smoothed state, so a curved path does not bias it.
func (s *Series) average(short *Series, rows []int) {
	for k := range short.States {
		short.States[k].Weights = make([]float64, len(rows))
	}
	for _, r := range short.Runs {
		for i := r.First; i < r.End; i++ {
			first, end := s.border(rows[max(i-1, r.First)], rows[i]), s.border(rows[i], rows[min(i+1, r.End-1)])
			end = max(end, rows[i]+1)
			// The parabola's own rows are far enough apart to add little of the smoothed state's errors.
			middle := min(max(i, r.First+2), r.End-3)
			around := Distinct(s.Times, []int{rows[middle-2], rows[middle], rows[middle+2]})
			for k, state := range s.States {
				smooth := s.Variables[state.Variable].Values
				if state.Measured == nil {
					continue
				}
				sum, weights := 0.0, 0.0
				for row := first; row < end; row++ {
					if y := state.Measured[row]; !math.IsNaN(y) {
						sum += s.Weight(k, row) * (y - s.through(around, smooth, s.Times[row]))
						weights += s.Weight(k, row)
					}
				}
				own := &short.States[k]
				if isClean := slices.Equal(smooth[first:end], state.Measured[first:end]); isClean {
					own.Weights[i] = s.Weight(k, rows[i])
				} else {
					own.Measured[i], own.Weights[i] = s.through(around, smooth, short.Times[i])+sum/weights, weights
				}
			}
		}
	}
}

// border returns the first row that goes with the later of two. It is halfway, but leaves replicates together.
func (s *Series) border(earlier, later int) int {
	row := (earlier + later + 1) / 2
	for row > earlier+1 && s.Times[row-1] == s.Times[later] {
		row--
	}
	for row < later && s.Times[row] == s.Times[earlier] {
		row++
	}
	return row
}

// through returns Lagrange's polynomial through the values at some rows, at a time.
func (s *Series) through(rows []int, values []float64, time float64) (value float64) {
	for _, row := range rows {
		term := values[row]
		for _, other := range rows {
			if other != row {
				term *= (time - s.Times[other]) / (s.Times[row] - s.Times[other])
			}
		}
		value += term
	}
	return value
}
