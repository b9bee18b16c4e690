package plot

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Axis maps values to a side of a plot.
type Axis struct {
	Title     string
	Low, High float64 // powers of ten if IsLog is set
	IsLog     bool
	IsWhole   bool     // it has ticks only at whole numbers
	Names     []string // if set, these label the values 0, 1 and so on

	foot float64 // the share of a logarithmic axis at which zero is drawn, if it is
}

type tick struct {
	share float64
	label string
}

// Extent returns the least and the greatest finite value, or two zeros.
func Extent(lists ...[]float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, values := range lists {
		for _, value := range values {
			if value < low && IsFinite(value) {
				low = value
			}
			if value > high && IsFinite(value) {
				high = value
			}
		}
	}
	if low > high {
		return 0, 0
	}
	return low, high
}

// LeastPositive returns the least value above zero, or infinity.
func LeastPositive(lists ...[]float64) float64 {
	least := math.Inf(1)
	for _, values := range lists {
		for _, value := range values {
			if value > 0 && value < least {
				least = value
			}
		}
	}
	return least
}

// Linear returns an axis that leaves a margin around the values.
func Linear(title string, lists ...[]float64) Axis {
	low, high := Extent(lists...)
	margin := (high/2 - low/2) * 0.08
	if size := max(-low, high); size < 1e-300 {
		margin = 1
	} else if margin < size*1e-13 {
		margin = size / 10
	}
	return Axis{Title: title, Low: max(low-margin, -math.MaxFloat64), High: min(high+margin, math.MaxFloat64)}
}

// decades is the least ratio of values that can have a logarithmic axis.
const decades = 100

// Wide returns a logarithmic axis if no value is negative and the positive values span decades, and otherwise a linear
// one. Any zero has a place of its own at the foot.
func Wide(title string, lists ...[]float64) Axis {
	low, high := Extent(lists...)
	least := LeastPositive(lists...)
	if low < 0 || high == 0 || high/least < decades {
		return Linear(title, lists...)
	}
	a := Axis{Title: title, Low: math.Log10(least), High: math.Log10(high), IsLog: true}
	margin := (a.High - a.Low) * 0.04
	a.Low, a.High = a.Low-margin, a.High+margin
	if low == 0 {
		a.Low, a.foot = a.Low-4*margin, 0.03
	}
	return a
}

// Spread returns a logarithmic axis only where that spreads the first list more evenly than a linear one would.
func Spread(title string, lists ...[]float64) Axis {
	const mostSampled, crowded, mostZeros = 2000, 0.12, 0.3
	log, linear := Wide(title, lists...), Linear(title, lists...)
	if !log.IsLog {
		return linear
	}
	var sample []float64
	zeros := 0.0
	for i := 0; i < len(lists[0]); i += 1 + len(lists[0])/mostSampled {
		if value := lists[0][i]; value > 0 {
			sample = append(sample, value)
		} else if value == 0 {
			zeros++
		}
	}
	if slices.Sort(sample); sample == nil || zeros > mostZeros*(zeros+float64(len(sample))) {
		return linear
	}
	_, high := Extent(lists...)
	median := sample[(len(sample)-1)/2]
	if median < crowded*high && math.Abs(log.Share(median)-0.5) < 0.5-median/high {
		return log
	}
	return linear
}

// Named returns an axis on which the values 0, 1 and so on have names.
func Named(title string, names []string) Axis {
	return Axis{Title: title, Low: -0.6, High: float64(len(names)) - 0.4, Names: names}
}

// Counting returns the axis with ticks only at whole numbers.
func (a Axis) Counting() Axis {
	a.IsWhole = true
	return a
}

// Titled returns the axis with another title.
func (a Axis) Titled(title string) Axis {
	a.Title = title
	return a
}

// Share returns where a value lies: at 0 and 1 for the ends of the axis, and not far beyond them for any other.
func (a *Axis) Share(value float64) float64 {
	const farthest = 1e4
	if a.IsLog && value == 0 && a.foot > 0 {
		return a.foot
	} else if a.IsLog {
		value = math.Log10(max(value, 0))
	}
	// The values are halved, since the width of the widest range would overflow.
	return min(max((value/2-a.Low/2)/(a.High/2-a.Low/2), -farthest), farthest)
}

// At returns the value at a share of the axis.
func (a *Axis) At(share float64) float64 {
	value := a.Low*(1-share) + a.High*share
	if a.IsLog {
		return min(math.Pow(10, value), math.MaxFloat64)
	}
	return value
}

// Steps returns count values from low to high, which lie evenly along the axis.
func (a *Axis) Steps(low, high float64, count int) []float64 {
	steps := make([]float64, count)
	for i := range steps {
		if share := float64(i) / float64(count-1); a.IsLog {
			steps[i] = math.Pow(low, 1-share) * math.Pow(high, share)
		} else {
			steps[i] = low*(1-share) + high*share
		}
	}
	return steps
}

// ticks returns about count round values, or every name.
func (a *Axis) ticks(count int) (ticks []tick) {
	for i, name := range a.Names {
		ticks = append(ticks, tick{a.Share(float64(i)), name})
	}
	if ticks != nil {
		return ticks
	}
	step := roundStep((a.High/2 - a.Low/2) / float64(count) * 2)
	if a.IsLog || a.IsWhole {
		step = max(step, 1)
	}
	if a.foot > 0 {
		ticks = append(ticks, tick{a.foot, "0"})
	}
	for i := range 3 * count {
		value := (math.Ceil(a.Low/step) + float64(i)) * step
		if !(value <= a.High) {
			break
		}
		if share := (value/2 - a.Low/2) / (a.High/2 - a.Low/2); share >= 4*a.foot {
			ticks = append(ticks, tick{share, a.label(value, step)})
		}
	}
	return ticks
}

var typographic = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

// Typographic gives a spelt number a true minus sign, and the shortest exponent.
func Typographic(number string) string { return typographic.Replace(number) }

// label spells all the ticks of an axis in one style.
func (a *Axis) label(value, step float64) string {
	size, last := max(-a.Low, a.High), int(math.Floor(math.Log10(step)+1e-9))
	digits := int(math.Floor(math.Log10(size))) - last
	switch {
	case a.IsLog && (a.Low <= -5 || a.High >= 6) && value != 0:
		return Typographic("1e" + strconv.Itoa(int(value)))
	case a.IsLog:
		return strconv.FormatFloat(math.Pow(10, value), 'f', max(0, -int(value)), 64)
	case value == 0:
		return "0"
	case size >= 1e6 && last >= 4 || size < 1e-3:
		return Typographic(strconv.FormatFloat(value, 'e', max(0, digits), 64))
	}
	return Typographic(strconv.FormatFloat(value, 'f', max(0, -last), 64))
}

// minorTicks returns the shares of 2 to 9 times each power of ten, by which a reader knows a logarithmic axis.
func (a *Axis) minorTicks() (shares []float64) {
	const mostDecades = 9
	for power := math.Floor(a.Low); a.IsLog && a.High-a.Low < mostDecades && power < a.High; power++ {
		for lead := 1.0; lead < 10; lead++ {
			if share := (power + math.Log10(lead) - a.Low) / (a.High - a.Low); 4*a.foot <= share && share <= 1 {
				shares = append(shares, share)
			}
		}
	}
	return shares
}

// fittingTicks returns up to about most ticks whose labels do not touch, on an axis of some length.
func (a *Axis) fittingTicks(most int, length float64, room func(label string) float64) []tick {
	for count := most; ; count-- {
		ticks, fits := a.ticks(count), true
		for i := 1; i < len(ticks); i++ {
			fits = fits && (ticks[i].share-ticks[i-1].share)*length >= (room(ticks[i].label)+room(ticks[i-1].label))/2
		}
		if fits {
			return ticks
		} else if count <= 1 {
			return ticks[:1]
		}
	}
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
