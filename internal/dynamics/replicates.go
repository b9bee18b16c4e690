package dynamics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// This file is about rows that share a time. They are replicate readings of one run, unless they show otherwise.

// ByTime divides the rows of a run into those of each time.
func ByTime(times []float64, rows []int) (parts [][]int) {
	first := 0
	for i, row := range rows {
		if i+1 == len(rows) || times[rows[i+1]] != times[row] {
			parts, first = append(parts, rows[first:i+1]), i+1
		}
	}
	return parts
}

// Distinct returns the first row of each time in a run.
func Distinct(times []float64, rows []int) []int {
	return slices.CompactFunc(slices.Clone(rows), func(a, b int) bool { return times[a] == times[b] })
}

// Changes returns the rows of a run, less those that repeat both the time and the value of the row before.
func Changes(times, values []float64, rows []int) []int {
	return slices.CompactFunc(slices.Clone(rows), func(a, b int) bool { return times[a] == times[b] && values[a] == values[b] })
}

// pooled returns the mean of each time's measurements on its first row, and those rows.
func pooled(times, values []float64, runs [][]int) (means []float64, firsts [][]int) {
	means = slices.Clone(values)
	for _, rows := range runs {
		first, count := -1, 0.0
		for _, row := range rows {
			if first < 0 || times[row] != times[first] {
				first, count = row, 0
			}
			if math.IsNaN(values[row]) {
				continue
			} else if count++; count == 1 {
				means[first] = values[row]
			} else {
				means[first] += (values[row] - means[first]) / count
			}
		}
		firsts = append(firsts, Distinct(times, rows))
	}
	return means, firsts
}

// Untangle returns labels to give to Split in place of the groups, which part the rows that share a time and yet
// belong to different runs. Either a run begins at the time when another ends, and a state jumps there. Or the runs are
// interleaved, and the first row of each time differs from the second in the same way throughout.
//
// It gives up on interleaved runs that do not all have the same times. It also does if their states differ and one of
// the words names them, since that column should give the groups. It then returns only two rows that show this.
func Untangle(times []float64, groups []int, states, inputs, words [][]float64) (labels, mixed []int) {
	// These are standard scores. Parting true replicates only gives each its own start, so that needs less evidence.
	const likely, sure = 2, 3
	labels = make([]int, len(times))
	copy(labels, groups)
	next := slices.Max(labels) + 1
	runs, _ := Split(times, groups)
	for _, rows := range Rejoin(times, groups, runs, func([]int) bool { return false }) {
		parts := ByTime(times, rows)
		if len(parts) == len(rows) {
			continue
		}
		full := commonest(parts)
		ofStates, ofWords := persistence(full, states), persistence(full, words)
		score, isRegular := max(ofStates, ofWords, persistence(full, inputs)), len(full) == len(parts)
		switch {
		case isRegular && score >= likely && min(ofStates, ofWords) < sure:
			for _, part := range parts {
				for place, row := range part {
					labels[row] = next + place
				}
			}
			next += len(parts[0])
		case isRegular && score >= sure, persistence(full, spreadOut(full, slices.Concat(states, inputs, words))) >= sure:
			return nil, full[0][:2]
		default:
			for _, at := range restarts(times, rows, states) {
				for _, row := range rows[at:] {
					labels[row] = next
				}
				next++
			}
		}
	}
	return labels, nil
}

// commonest returns the parts of the length that holds the most rows.
func commonest(parts [][]int) [][]int {
	rows, best := map[int]int{}, 0
	for _, part := range parts {
		if rows[len(part)] += len(part); rows[len(part)] > rows[best] {
			best = len(part)
		}
	}
	return slices.DeleteFunc(slices.Clone(parts), func(part []int) bool { return len(part) != best })
}

// persistence returns the greatest standard score, among some columns, of the correlation between one time's
// deviations from their mean and the next one's. It is 0 if that correlation is slight.
func persistence(parts [][]int, columns [][]float64) (score float64) {
	const leastCorrelation = 0.3
	n := len(parts[0])
	now, before := make([]float64, n), make([]float64, n)
	for _, values := range columns {
		sum, pairs := 0.0, -1.0
		for _, part := range parts {
			for i, row := range part {
				now[i] = values[row]
			}
			if floats.HasNaN(now) || slices.Min(now) == slices.Max(now) {
				continue
			} else if pairs++; pairs > 0 {
				sum += stat.Correlation(now, before, nil)
			}
			now, before = before, now
		}
		if pairs > 0 && sum > leastCorrelation*pairs {
			score = max(score, sum*math.Sqrt(float64(n-1)/pairs))
		}
	}
	return score
}

// spreadOut returns the columns that differ more within a time than they would if a coarse clock had stamped the rows.
func spreadOut(parts [][]int, columns [][]float64) [][]float64 {
	const mostShare = 0.3 // of the squared change from time to time
	return slices.DeleteFunc(columns, func(values []float64) bool {
		within, between, last := 0.0, 0.0, math.NaN()
		own := make([]float64, len(parts[0]))
		for _, part := range parts {
			for i, row := range part {
				own[i] = values[row]
			}
			mean, variance := stat.PopMeanVariance(own, nil)
			if change := mean - last; !math.IsNaN(change) {
				within, between = within+variance, between+change*change
			}
			last = mean
		}
		return within < mostShare*between
	})
}

// restarts returns the places among the rows of a run where a state jumps, in no time.
func restarts(times []float64, rows []int, states [][]float64) (places []int) {
	const leastShare = 0.25 // of the state's deviation
	for _, state := range states {
		var at []int
		var values []float64
		for i, row := range rows {
			if !math.IsNaN(state[row]) {
				at, values = append(at, i), append(values, state[row])
			}
		}
		least := leastShare * stat.PopStdDev(values, nil)
		for i := 1; i < len(at); i++ {
			if times[rows[at[i]]] == times[rows[at[i-1]]] && math.Abs(values[i]-values[i-1]) > least && isJump(values, i) {
				places = append(places, at[i])
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// isJump reports whether the change that leads to value i is far above the second differences on either side of it.
// An outlier is no jump, since it makes the nearest of those as large as itself.
func isJump(values []float64, i int) bool {
	const reach, far = 6, 3.5
	if i < 3 || i+3 > len(values) {
		return false
	}
	bend := func(j int) float64 { return math.Abs(values[j-1] - 2*values[j] + values[j+1]) }
	squares, count := 0.0, 0.0
	for j := max(i-1-reach, 1); j <= min(i+reach, len(values)-2); j++ {
		if j != i-1 && j != i {
			squares, count = squares+bend(j)*bend(j), count+1
		}
	}
	return math.Abs(values[i]-values[i-1]) > max(far*math.Sqrt(squares/count), 2*bend(i-2), 2*bend(i+1))
}
