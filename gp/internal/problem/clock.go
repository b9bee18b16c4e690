package problem

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
)

// Origin returns a round number just below some values, if they are far from 0 for their range, as years are.
func Origin(low, high float64) (origin float64, isFar bool) {
	const farRatio = 10
	span := high - low
	if !(low > farRatio*span && span > 0) {
		return 0, false
	}
	step := math.Pow10(int(math.Floor(math.Log10(span))))
	return math.Floor(low/step) * step, true
}

// isClock reports whether a column looks like times from a far origin: it holds calendar years or Unix seconds, or rises
// down the table. From such an origin a wave's frequency would serve as its phase too, and float32 could fit neither.
func (c *Column) isClock() bool {
	// A sweep of temperature or pressure rises too, and a shift would hide its power law. Over so small a share of its
	// value, any power is as good as a straight line.
	const narrowSweep = 0.01
	if origin, isFar := Origin(c.Min, c.Max); !isFar || origin < form.LeastOrigin {
		return false
	}
	isCalendar := c.Min >= 1850 && c.Max <= 2100 || c.Min >= 1e9 && c.Max <= 2.2e9
	return isCalendar || c.Max-c.Min < narrowSweep*c.Min && slices.IsSorted(c.Values)
}
