// Package dynamics estimates rates of change from samples, and integrates differential equations along them.
package dynamics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/normal"
)

// A local polynomial of this degree follows smooth motion closely enough that its errors do not pass for terms of the law.
const (
	degree     = 7
	leastReach = degree/2 + 1 // rows on each side

	// UsualRows is the shortest trajectory that gets that degree, and LeastRows the shortest that has rates at all.
	UsualRows = 2*leastReach + 3
	LeastRows = 5
)

// Split returns the rows of each trajectory. One ends where the time goes back or makes a long jump. Each group has its own.
// repeated is the first row that has the time of the row before it in its trajectory, or -1.
func Split(times []float64, groups []int) (trajectories [][]int, repeated int) {
	const longJump = 20 // steps
	open, repeated := map[int]int{}, -1
	var distinct [][]float64 // the times of each trajectory
	for row, t := range times {
		group := 0
		if groups != nil {
			group = groups[row]
		}
		at, isOpen := open[group]
		if isOpen {
			own := distinct[at]
			last := own[len(own)-1]
			recent := last - own[max(len(own)-UsualRows, 0)]
			isOpen = t >= last && (len(own) < UsualRows || t-last < longJump*recent/(UsualRows-1))
		}
		if !isOpen {
			at, trajectories, distinct = len(trajectories), append(trajectories, nil), append(distinct, nil)
		}
		open[group], trajectories[at] = at, append(trajectories[at], row)
		if own := distinct[at]; own == nil || t != own[len(own)-1] {
			distinct[at] = append(own, t)
		} else if repeated < 0 {
			repeated = row
		}
	}
	return trajectories, repeated
}

// Rejoin undoes the splits at jumps in time where the later rows cannot stand alone.
func Rejoin(times []float64, groups []int, trajectories [][]int, standsAlone func(rows []int) bool) (joined [][]int) {
	latest := map[int]int{} // in joined, by group
	for _, rows := range trajectories {
		group := 0
		if groups != nil {
			group = groups[rows[0]]
		}
		if at, ok := latest[group]; ok && times[rows[0]] > times[joined[at][len(joined[at])-1]] && !standsAlone(rows) {
			joined[at] = append(joined[at], rows...)
		} else {
			latest[group], joined = len(joined), append(joined, rows)
		}
	}
	return joined
}

// Motion is a column with its noise smoothed away, and its rate of change.
type Motion struct {
	Values, Rates []float64
	Error         float64 // of the rates: an estimate of their root mean square error
	Reach         int     // how many rows on each side went into each value
	gain          float64 // of the filter for the rates, on independent errors
}

// IsSmoothed reports whether the column was noisy.
func (m Motion) IsSmoothed() bool { return m.Reach > leastReach+1 }

// SecondError is about that of the rates' own rates.
func (m Motion) SecondError() float64 { return m.Error * m.gain }

// Estimate applies a Savitzky-Golay filter to some trajectories. It chooses the width by leave-one-out cross-validation,
// so clean data is hardly smoothed at all. It fills gaps, which are NaN, in any trajectory that has two measurements.
// Rows that share a time count as their mean. A wide filter on a long series changes little from row to row, and is interpolated.
func Estimate(times, values []float64, trajectories [][]int) Motion {
	return estimate(times, values, trajectories, 1<<22)
}

// EstimateAtEveryRow is Estimate without that interpolation.
func EstimateAtEveryRow(times, values []float64, trajectories [][]int) Motion {
	return estimate(times, values, trajectories, math.MaxInt)
}

func estimate(times, values []float64, trajectories [][]int, mostWork int) Motion {
	means, firsts := pooled(times, values, trajectories)
	m := smooth(times, means, firsts, mostWork)
	for _, rows := range trajectories {
		for i := 1; i < len(rows); i++ {
			if row, before := rows[i], rows[i-1]; times[row] == times[before] {
				m.Values[row], m.Rates[row] = m.Values[before], m.Rates[before]
			}
		}
	}
	return m
}

func smooth(times, values []float64, trajectories [][]int, mostWork int) Motion {
	const knots = 8 // in a reach
	measured, rows := make([][]int, len(trajectories)), 0
	for k, trajectory := range trajectories {
		measured[k] = slices.DeleteFunc(slices.Clone(trajectory), func(row int) bool { return math.IsNaN(values[row]) })
		rows += len(trajectory)
	}
	m := chooseReach(times, values, measured)
	m.Values, m.Rates = slices.Clone(values), make([]float64, len(values))
	stride := 1
	if rows*m.Reach > mostWork && m.IsSmoothed() {
		stride = max(m.Reach/knots, 1)
	}
	for k, trajectory := range trajectories {
		var f filter
		last := -1 // the last row that was filtered
		for i := 0; i < len(measured[k]) && len(measured[k]) > 1; i = max(min(i+stride, len(measured[k])-1), i+1) {
			row := measured[k][i]
			value, rate := f.apply(times, values, measured[k], i, m.Reach)
			if m.Rates[row] = rate; m.IsSmoothed() {
				m.Values[row] = value
			}
			at, _ := slices.BinarySearch(trajectory, row)
			m.fill(times, trajectory, last, at)
			last = at
		}
		if last >= 0 {
			m.fill(times, trajectory, last, len(trajectory))
		}
	}
	return m
}

// fill joins two rows of a trajectory by a cubic. Beyond its first or its last, it holds the value.
func (m *Motion) fill(times []float64, trajectory []int, from, to int) {
	for _, row := range trajectory[from+1 : to] {
		if from < 0 {
			m.Values[row] = m.Values[trajectory[to]]
			continue
		} else if to == len(trajectory) {
			m.Values[row] = m.Values[trajectory[from]]
			continue
		}
		a, b := trajectory[from], trajectory[to]
		step := times[b] - times[a]
		share, mean := (times[row]-times[a])/step, (m.Values[b]-m.Values[a])/step
		m.Values[row] = cubic(m.Values[a], m.Values[b], step*m.Rates[a], step*m.Rates[b], share)
		m.Rates[row] = 6*share*(1-share)*mean + (1-share)*(1-3*share)*m.Rates[a] + share*(3*share-2)*m.Rates[b]
	}
}

// chooseReach returns a Motion with only its Reach and its Error.
func chooseReach(times, values []float64, trajectories [][]int) Motion {
	const probes, growth = 300, 1.25
	rows, longest := 0, 0
	for _, trajectory := range trajectories {
		rows, longest = rows+len(trajectory), max(longest, len(trajectory))
	}
	m, least := Motion{}, math.Inf(1)
	isWorthTrying := func(reach int) bool { return reach == leastReach || 2*reach < longest/2 && reach < 4*m.Reach+8 }
	for reach := leastReach; isWorthTrying(reach); reach = int(math.Ceil(float64(reach) * growth)) {
		var f filter
		var missed, spread, gain, count float64
		for _, trajectory := range trajectories {
			if len(trajectory) < min(longest, UsualRows) || len(trajectory) < LeastRows {
				continue
			}
			for i := Margin(reach, len(trajectory)); i < len(trajectory)-Margin(reach, len(trajectory)); i += 1 + rows/probes {
				value, _ := f.apply(times, values, trajectory, i, reach)
				// Leaving a row out of a least-squares fit magnifies its residual by a known factor.
				kept := 1 - f.value[f.centre]
				square := math.Pow((values[trajectory[i]]-value)/kept, 2)
				missed, spread, count = missed+square, spread+square*kept*floats.Dot(f.slope, f.slope), count+1
				gain += floats.Dot(f.slope, f.slope)
			}
		}
		if missed/count < least || m.Reach == 0 {
			least, m.Reach, m.Error = missed/count, reach, math.Sqrt(spread/max(count, 1))
			m.gain = math.Sqrt(gain / max(count, 1) * float64(reach))
		}
	}
	return m
}

// Margin is how many rows at each end of a trajectory have poor rates, for want of neighbours on one side.
func Margin(reach, rows int) int { return min((reach+1)/2, rows/5) }

// filter has the weights that give a polynomial's value and slope at one of some times. Evenly spaced rows share them.
type filter struct {
	offsets, value, slope []float64
	centre                int
}

func (f *filter) apply(times, values []float64, trajectory []int, i, reach int) (value, rate float64) {
	length := min(2*reach+1, len(trajectory))
	first := min(max(i-reach, 0), len(trajectory)-length)
	window, now := trajectory[first:][:length], times[trajectory[i]]
	span := times[window[length-1]] - times[window[0]]
	isSame := length == len(f.offsets)
	for k := 0; k < length && isSame; k++ {
		isSame = math.Abs(times[window[k]]-now-f.offsets[k]) < 1e-11*span
	}
	if !isSame {
		f.offsets, f.centre = f.offsets[:0], i-first
		for _, row := range window {
			f.offsets = append(f.offsets, times[row]-now)
		}
		f.solve(span, termsFor(len(trajectory)))
	}
	here := values[trajectory[i]] // It is subtracted, so that it does not drown a small change.
	for k, row := range window {
		value, rate = value+f.value[k]*(values[row]-here), rate+f.slope[k]*(values[row]-here)
	}
	return here + value, rate
}

// termsFor returns how many the polynomial has, so that a short trajectory is still smoothed.
func termsFor(rows int) int {
	if rows >= UsualRows {
		return degree + 1
	}
	return min(rows, rows/2+1)
}

// solve works in Chebyshev's polynomials, which keep the normal equations well conditioned.
func (f *filter) solve(span float64, n int) {
	basis := func(offset float64) (values, slopes normal.Vector) {
		x := 2*(offset-f.offsets[0])/span - 1
		values[0], values[1], slopes[1] = 1, x, 2/span
		for k := 2; k < n; k++ {
			values[k] = 2*x*values[k-1] - values[k-2]
			slopes[k] = 2*x*slopes[k-1] + 4/span*values[k-1] - slopes[k-2]
		}
		return values, slopes
	}
	var gram, factor normal.Matrix
	for _, offset := range f.offsets {
		row, _ := basis(offset)
		for k := range n {
			floats.AddScaled(gram.Row(k)[:n], row[k], row[:n])
		}
	}
	factor.Factor(&gram, 0, n, 0, 1e-13)
	value, slope := basis(0)
	factor.Solve(&value, n)
	factor.Solve(&slope, n)
	f.value, f.slope = f.value[:0], f.slope[:0]
	for _, offset := range f.offsets {
		row, _ := basis(offset)
		f.value, f.slope = append(f.value, floats.Dot(row[:n], value[:n])), append(f.slope, floats.Dot(row[:n], slope[:n]))
	}
}
