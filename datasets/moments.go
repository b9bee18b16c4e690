package datasets

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// moments describe the numbers in some rows of a column.
type moments struct {
	n, sum, min, max float64
	squares          float64 // of the differences from the mean
}

// momentsOf sees every row, so it takes one pass. Measuring from the first number keeps that accurate.
func momentsOf(values []float64) moments {
	first := slices.IndexFunc(values, func(x float64) bool { return x == x })
	if first < 0 {
		return moments{}
	}
	origin, n, sum, squares := values[first], 0.0, 0.0, 0.0
	least, most := origin, origin
	for _, x := range values[first:] {
		if x < least {
			least = x
		} else if x > most {
			most = x
		} else if x != x {
			continue
		}
		n, sum, squares = n+1, sum+(x-origin), squares+(x-origin)*(x-origin)
	}
	return moments{n, sum + n*origin, least, most, max(squares-sum*sum/n, 0)}
}

// plus is the pairwise update of Chan, Golub and LeVeque.
func (m moments) plus(o moments) moments {
	if m.n == 0 {
		return o
	} else if o.n == 0 {
		return m
	}
	n, step := m.n+o.n, o.sum/o.n-m.sum/m.n
	return moments{n, m.sum + o.sum, min(m.min, o.min), max(m.max, o.max), m.squares + o.squares + step*step*m.n*o.n/n}
}

func (m moments) spans(x float64) bool { return m.min <= x && x <= m.max }

// match returns which of some statistics equal x, to the digits that x shows. The likely ones get more tolerance: they
// may have been rounded to a whole number, or worked out before the other rows were rounded.
func (m moments) match(x float64, stats, likely statistics) (found statistics) {
	if m.n == 0 {
		return 0
	}
	width, variance := m.max-m.min, m.squares/(m.n-1)
	loose := min(lastPlace(x)/2, width/10, math.Abs(x)/10) + 1e-9*math.Abs(x)
	strict := loose
	if x == math.Floor(x) {
		strict = min(loose, width/200+1e-9*math.Abs(x))
	}
	try := func(stat statistics, value, tolerance, slack float64) {
		if likely&stat != 0 {
			tolerance = loose + slack
		}
		if math.Abs(x-value) <= tolerance {
			found |= stat
		}
	}
	beyondRows := max(math.Abs(m.sum)-max(-m.min, m.max), 0)
	try(sum, m.sum, 1e-6*math.Abs(x), width/100+beyondRows/20)
	try(mean, m.sum/m.n, strict, width/100)
	try(count, m.n, 0, 0)
	try(lowest, m.min, strict, 0)
	try(highest, m.max, strict, 0)
	try(median, m.sum/m.n, strict, math.Sqrt(variance)) // A median lies within one deviation of the mean.
	for _, v := range [...]float64{variance, m.squares / m.n} {
		for _, spread := range [...]float64{v, math.Sqrt(v), math.Sqrt(v / m.n)} {
			try(deviation, spread, strict, spread/50)
		}
	}
	return found & stats
}

// lastPlace returns the value of a number's last digit, such as 0.01 for 3.63, and 1 for a whole number.
func lastPlace(x float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return math.Pow10(-len(decimals))
}
