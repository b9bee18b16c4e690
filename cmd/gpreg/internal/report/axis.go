package report

import (
	"math"
	"strconv"
)

// axis maps values to a side of a plot.
type axis struct {
	title     string
	low, high float64 // powers of ten if log is set
	log       bool
	whole     bool // ticks only at whole numbers
}

type tick struct {
	share float64
	label string
}

// extent returns the least and the greatest finite value, or two zeros.
func extent(lists ...[]float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, values := range lists {
		for _, value := range values {
			if value < low && isFinite(value) {
				low = value
			}
			if value > high && isFinite(value) {
				high = value
			}
		}
	}
	if low > high {
		return 0, 0
	}
	return low, high
}

// linearAxis leaves a margin around the values.
func linearAxis(title string, lists ...[]float64) axis {
	low, high := extent(lists...)
	margin := (high/2 - low/2) * 0.08
	if size := max(-low, high); size < 1e-300 {
		margin = 1
	} else if margin < size*1e-13 {
		margin = size / 10
	}
	return axis{title: title, low: max(low-margin, -math.MaxFloat64), high: min(high+margin, math.MaxFloat64)}
}

// wideAxis is logarithmic if no value is negative, and the positive values span at least the ratio.
// A zero then lies on the axis's lower end.
func wideAxis(title string, ratio float64, lists ...[]float64) axis {
	low, high := extent(lists...)
	least := high
	for _, values := range lists {
		for _, value := range values {
			if value > 0 && value < least {
				least = value
			}
		}
	}
	if low < 0 || high == 0 || high/least < ratio {
		return linearAxis(title, lists...)
	}
	a := axis{title: title, low: math.Log10(least), high: math.Log10(high), log: true}
	margin := (a.high - a.low) * 0.04
	a.low, a.high = a.low-margin, a.high+margin
	if low == 0 {
		a.low -= 3 * margin
	}
	return a
}

// spreadAxis is logarithmic only for positive data that a linear axis would crowd into one corner.
func spreadAxis(title string, lists ...[]float64) axis {
	low, high := extent(lists...)
	crowded := 0
	for _, value := range lists[0] {
		if value < high/30 {
			crowded++
		}
	}
	if low > 0 && crowded > len(lists[0])/2 {
		return wideAxis(title, 300, lists...)
	}
	return linearAxis(title, lists...)
}

func (a axis) counting() axis {
	a.whole = true
	return a
}

// share returns where a value lies, from 0 to 1.
func (a *axis) share(value float64) float64 {
	if a.log {
		value = math.Log10(max(value, 0))
	}
	// The values are halved, since the width of the widest range would overflow.
	return min(max((value/2-a.low/2)/(a.high/2-a.low/2), 0), 1)
}

// holds reports whether a value has a place. On a logarithmic axis zero has, at its foot.
func (a *axis) holds(value float64) bool {
	if a.log {
		return value >= 0 && math.Log10(value) <= a.high
	}
	return a.low <= value && value <= a.high
}

// ticks returns about count round values.
func (a *axis) ticks(count int) (ticks []tick) {
	step := roundStep((a.high/2 - a.low/2) / float64(count) * 2)
	if a.log || a.whole {
		step = max(step, 1)
	}
	size := max(-a.low, a.high)
	digits := max(1, int(math.Floor(math.Log10(size))-math.Floor(math.Log10(step)+1e-9))+1)
	for i := range 3 * count {
		value := (math.Ceil(a.low/step)+float64(i))*step + 0
		if !(value <= a.high) {
			break
		}
		label := rounded(value, digits)
		switch {
		case a.log:
			value = math.Pow(10, value)
			label = rounded(value, 1)
		case value != 0 && (size >= 1e6 || size < 1e-3) && digits <= 3: // The whole axis has one style.
			label = typographic.Replace(strconv.FormatFloat(value, 'e', max(0, digits-1), 64))
		}
		ticks = append(ticks, tick{a.share(value), label})
	}
	return ticks
}

// roundStep returns the nearest of 1, 2 and 5 times a power of ten.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	switch lead := step / power; {
	case lead > 7:
		return 10 * power
	case lead > 3.2:
		return 5 * power
	case lead > 1.4:
		return 2 * power
	}
	return power
}
