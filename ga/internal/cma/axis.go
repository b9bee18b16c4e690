package cma

import "math"

// These are shares of a variable's range.
const (
	bendShare = 0.01 // the reach of the parabola on either side of a bound
	flatShare = 1e-5 // the stretch beyond it that stands for the bound itself
)

// axis maps the whole line, on which the search runs, to a variable's range. The map is the identity
// well inside, bends over in a parabola to meet each bound, and is mirrored from there on. An optimum
// on a bound is thus a smooth minimum.
type axis struct {
	index       int // among all variables
	least, most float64
	isInteger   bool

	low, width float64 // the range, which for an integer has half a unit more at each end
	bend       float64
	from, to   float64 // the mirrors
}

func axesOf(config Config) (axes []axis) {
	for i, least := range config.Low {
		most := config.High[i]
		if least == most {
			continue
		}
		a := axis{index: i, least: least, most: most, isInteger: i < config.Integers, low: least, width: most - least}
		margin := 0.5
		if a.isInteger {
			a.low, a.width = least-margin, a.width+2*margin
		} else {
			a.bend, margin = bendShare*a.width, (bendShare+flatShare)*a.width
		}
		a.from, a.to = least-margin, most+margin
		axes = append(axes, a)
	}
	return axes
}

// mirror brings a place between the mirrors.
func (a *axis) mirror(x float64) float64 {
	if x < a.from || x > a.to {
		return a.from + math.Abs(math.Remainder(x-a.from, 2*(a.to-a.from)))
	}
	return x
}

// fold returns the value for which a place stands.
func (a *axis) fold(x float64) float64 {
	switch x = a.mirror(x); {
	case a.isInteger:
		return min(max(math.Floor(x+0.5), a.least), a.most)
	case x < a.least+a.bend:
		return a.least + a.parabola(x-a.least)
	case x > a.most-a.bend:
		return a.most - a.parabola(a.most-x)
	}
	return x
}

func (a *axis) parabola(inside float64) float64 {
	reach := max(inside+a.bend, 0)
	return reach * (reach / (4 * a.bend))
}

// unfold returns a place that stands for a value.
func (a *axis) unfold(value float64) float64 {
	switch {
	case value < a.least+a.bend && !a.isInteger:
		return a.least + a.bend*(2*math.Sqrt((value-a.least)/a.bend)-1)
	case value > a.most-a.bend && !a.isInteger:
		return a.most - a.bend*(2*math.Sqrt((a.most-value)/a.bend)-1)
	}
	return value
}

// beyond returns how far a place lies past a mirror.
func (a *axis) beyond(x float64) float64 {
	if a.isInteger || a.from <= x && x <= a.to {
		return 0
	}
	return max(a.from-x, x-a.to)
}
