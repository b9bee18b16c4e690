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

	// LeastRows is the shortest trajectory that has rates.
	LeastRows = 2*leastReach + 3
)

// Split returns the rows of each trajectory. One ends where the time goes back or makes a long jump. Each group has its own.
// If a row has the time of the row before, Split returns only that row's index. Otherwise repeated is -1.
func Split(times []float64, groups []int) (trajectories [][]int, repeated int) {
	const longJump = 20 // steps
	open := map[int]int{}
	for row, t := range times {
		group := 0
		if groups != nil {
			group = groups[row]
		}
		at, isOpen := open[group]
		if isOpen {
			rows := trajectories[at]
			last := times[rows[len(rows)-1]]
			if t == last {
				return nil, row
			}
			recent := last - times[rows[max(len(rows)-LeastRows, 0)]]
			isOpen = t > last && (len(rows) < LeastRows || t-last < longJump*recent/(LeastRows-1))
		}
		if !isOpen {
			at, trajectories = len(trajectories), append(trajectories, nil)
		}
		open[group], trajectories[at] = at, append(trajectories[at], row)
	}
	return trajectories, -1
}

// Motion is a column with its noise smoothed away, and its rate of change.
type Motion struct {
	Values, Rates []float64
	Error         float64 // of the rates: an estimate of their root mean square error
	Reach         int     // how many rows on each side went into each value
}

// IsSmoothed reports whether the column was noisy.
func (m Motion) IsSmoothed() bool { return m.Reach > leastReach+1 }

// Estimate applies a Savitzky-Golay filter to some trajectories, each of at least LeastRows. It chooses the width by
// leave-one-out cross-validation, so clean data is hardly smoothed at all.
func Estimate(times, values []float64, trajectories [][]int) Motion {
	const probes, growth = 300, 1.25
	rows, longest := 0, 0
	for _, trajectory := range trajectories {
		rows, longest = rows+len(trajectory), max(longest, len(trajectory))
	}
	m, least := Motion{Values: slices.Clone(values), Rates: make([]float64, len(values))}, math.Inf(1)
	isWorthTrying := func(reach int) bool { return reach == leastReach || 2*reach < longest/2 && reach < 4*m.Reach+8 }
	for reach := leastReach; isWorthTrying(reach); reach = int(math.Ceil(float64(reach) * growth)) {
		var f filter
		var missed, spread, count float64
		for _, trajectory := range trajectories {
			for i := Margin(reach, len(trajectory)); i < len(trajectory)-Margin(reach, len(trajectory)); i += 1 + rows/probes {
				value, _ := f.apply(times, values, trajectory, i, reach)
				// Leaving a row out of a least-squares fit magnifies its residual by a known factor.
				kept := 1 - f.value[f.centre]
				square := math.Pow((values[trajectory[i]]-value)/kept, 2)
				missed, spread, count = missed+square, spread+square*kept*floats.Dot(f.slope, f.slope), count+1
			}
		}
		if missed/count < least || m.Reach == 0 {
			least, m.Reach, m.Error = missed/count, reach, math.Sqrt(spread/count)
		}
	}
	var f filter
	for _, trajectory := range trajectories {
		for i, row := range trajectory {
			value, rate := f.apply(times, values, trajectory, i, m.Reach)
			m.Rates[row] = rate
			if m.IsSmoothed() {
				m.Values[row] = value
			}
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
		f.solve(span)
	}
	here := values[trajectory[i]] // It is subtracted, so that it does not drown a small change.
	for k, row := range window {
		value, rate = value+f.value[k]*(values[row]-here), rate+f.slope[k]*(values[row]-here)
	}
	return here + value, rate
}

// solve works in Chebyshev's polynomials, which keep the normal equations well conditioned.
func (f *filter) solve(span float64) {
	const n = degree + 1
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
