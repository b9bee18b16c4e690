package dynamics

import (
	"math"
	"slices"
)

// NewInput returns a measured variable that is not a state, with any gaps filled along straight lines. If it is smooth
// and clean, it runs along cubics.
func NewInput(times, values []float64, runs [][]int) Variable {
	const smoothShare = 0.1
	v := Variable{Values: slices.Clone(values)}
	bends, count, steps, jumps := 0.0, 0.0, 0.0, false
	for _, rows := range runs {
		fillGaps(times, v.Values, rows)
		changes := Changes(times, v.Values, rows)
		rows = Distinct(times, rows)
		jumps = jumps || len(changes) > len(rows)
		for i := 1; i+1 < len(rows) && len(rows) >= LeastRows; i++ {
			before, now, after := rows[i-1], rows[i], rows[i+1]
			share := (times[now] - times[before]) / (times[after] - times[before])
			bend := 2 * (v.Values[now] - (1-share)*v.Values[before] - share*v.Values[after])
			bends, count, steps = bends+bend*bend, count+1, steps+times[after]-times[now]
		}
	}
	if bends > 0 && !jumps {
		if m := Estimate(times, v.Values, runs); !m.IsSmoothed() && m.Error*steps/count < smoothShare*math.Sqrt(bends/count) {
			v.Slopes = m.Rates
		}
	}
	return v
}

// fillGaps holds the first and the last value beyond them. A run that has none gets 0.
func fillGaps(times, values []float64, rows []int) {
	last := -1
	for i := 0; i <= len(rows); i++ {
		if i < len(rows) && math.IsNaN(values[rows[i]]) {
			continue
		}
		for _, row := range rows[last+1 : i] {
			switch {
			case last < 0 && i == len(rows):
				values[row] = 0
			case last < 0:
				values[row] = values[rows[i]]
			case i == len(rows) || times[rows[i]] == times[rows[last]]:
				values[row] = values[rows[last]]
			default:
				a, b := rows[last], rows[i]
				values[row] = values[a] + (values[b]-values[a])*(times[row]-times[a])/(times[b]-times[a])
			}
		}
		last = i
	}
}

// IsSwitched reports whether an input moves only in jumps, as a heater or a set point does. It is level
// after each change or, if it has just two values, somewhere. Runs that are too short to show that do not count.
func IsSwitched(values []float64, runs [][]int) bool {
	var levels []float64
	changes, repeats, hasSlope := 0, 0, false
	for _, rows := range runs {
		last, hasChanged := math.NaN(), false
		for _, row := range rows {
			x := values[row]
			if math.IsNaN(x) || len(rows) < LeastRows {
				continue
			}
			if len(levels) <= 2 && !slices.Contains(levels, x) {
				levels = append(levels, x)
			}
			isChange := x != last && !math.IsNaN(last)
			if isChange {
				changes++
			} else if x == last {
				repeats++
			}
			last, hasChanged, hasSlope = x, isChange, hasSlope || isChange && hasChanged
		}
	}
	return changes > 0 && repeats > 0 && (!hasSlope || len(levels) == 2)
}

// Held returns an input whose gaps have the value before them.
func Held(values []float64, runs [][]int) []float64 {
	values = slices.Clone(values)
	for _, rows := range runs {
		for i := 1; i < len(rows); i++ {
			if math.IsNaN(values[rows[i]]) {
				values[rows[i]] = values[rows[i-1]]
			}
		}
	}
	return values
}
