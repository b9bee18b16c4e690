package problems

import (
	"math"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/vec"
)

const (
	// tolerance is how near to its optimum a function counts as solved.
	tolerance = 1e-8
	// schwefelNoise is float32's error in one of schwefel's terms, which cancel at the optimum.
	schwefelNoise = 1e-4
	// coarsest is the most that a genome may miss an optimum of 0 by. It is below every
	// false minimum, of which the lowest is griewank's 0.0074.
	coarsest = 5e-3
)

// goal returns the objective at which a function is solved: that of the genome nearest
// to its optimum, or none if that is too far to prove anything. nearest rounds a variable.
func (l *landscape) goal(arithmetic run.Math, nearest func(i int, x float64) float64) float64 {
	values := make([]float64, l.size)
	for i := range values {
		at := l.shift[i] + l.optimumAt
		if l.id == genetic.Linear {
			at = l.low
		} else if at < l.low || at > l.high {
			return math.Inf(-1)
		}
		values[i] = nearest(i, at)
	}
	least := l.newExact()(values)
	switch {
	case l.id == genetic.Linear:
		return least + l.linearTolerance(arithmetic)
	case least > coarsest:
		return math.Inf(-1)
	case l.id == genetic.Schwefel && arithmetic != run.Double:
		return roundUp(least + min(schwefelNoise*float64(l.size), 1))
	case least < tolerance/10:
		return tolerance
	}
	return roundUp(least + tolerance)
}

// linearTolerance is a share of the range of the sum, but less than one step of a discrete gene.
func (l *landscape) linearTolerance(arithmetic run.Math) float64 {
	const singleTolerance = 5e-6 // what a sum in float32 can resolve
	width, share := l.high-l.low, singleTolerance
	if arithmetic == run.Double {
		share = tolerance
	}
	switch slack := share * width * float64(l.size); {
	case l.bits > 0:
		return min(slack, math.Ldexp(width, -l.bits-1))
	case l.integers > 0:
		return min(slack, 0.5)
	default:
		return slack
	}
}

// roundUp keeps three digits, and leaves room for the rounding of a score in float32.
func roundUp(x float64) float64 {
	scale := math.Pow10(2 - int(math.Floor(math.Log10(x))))
	return math.Ceil(1.002*x*scale) / scale
}

// nearestGene returns the function that rounds a variable to a gene within a problem's bounds.
func nearestGene[T vec.Float](p *genetic.Problem) func(int, float64) float64 {
	return func(i int, x float64) float64 {
		if i < p.Integers {
			x = math.Round(x)
		}
		return min(max(float64(T(x)), p.Low[i]), p.High[i])
	}
}

func (c code[T]) nearest(_ int, x float64) float64 {
	if c.step == 0 {
		return float64(c.low)
	}
	steps := math.Round((x - float64(c.low)) / float64(c.step))
	return float64(c.value(uint32(min(max(steps, 0), math.Exp2(float64(c.bits))-1))))
}
