package sparse

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// A Layer makes a formula of an inner one. It is the sum of its terms, of which the last multiplies the Outer
// function of the inner formula.
type Layer struct {
	Terms []Term
	*Outer
}

// Outer is a function to a power. A bracket's function leaves its argument as it is.
type Outer struct {
	Op    tree.Op
	Power float64

	odds       float64 // of being tried
	inverse    func(v float64) (u, slope float64)
	isPositive bool    // its values are, so a product of variables must give them their sign
	bound      float64 // of the size of its values, if a coefficient cannot pass through it
	cubic      float64 // the second coefficient of its Taylor series, if it is odd
}

// ratio leaves its argument as it is, and has it fitted as a ratio.
var ratio = power(1, 3)

var outers = []*Outer{
	ratio, power(-1, 3), power(0.5, 2), power(-0.5, 1), power(2, 1),
	{Op: tree.Exp, Power: 1, odds: 1, isPositive: true,
		inverse: func(v float64) (u, slope float64) { return math.Log(v), 1 / v }},
	{Op: tree.Log, Power: 1, odds: 1.5, bound: math.Inf(1),
		inverse: func(v float64) (u, slope float64) { return math.Exp(v), math.Exp(v) }},
	{Op: tree.Sin, Power: 1, odds: 0.3, bound: 1, cubic: -1.0 / 6,
		inverse: func(v float64) (u, slope float64) { return math.Asin(v), 1 / math.Sqrt(1-v*v) }},
	{Op: tree.Tanh, Power: 1, odds: 0.3, bound: 1, cubic: -1.0 / 3,
		inverse: func(v float64) (u, slope float64) { return math.Atanh(v), 1 / (1 - v*v) }},
	{Op: tree.Asin, Power: 1, odds: 0.3, bound: math.Pi / 2, cubic: 1.0 / 6, inverse: math.Sincos},
	{Op: tree.Acos, Power: 1, odds: 0.7, bound: math.Pi, isPositive: true,
		inverse: func(v float64) (u, slope float64) { return math.Cos(v), -math.Sin(v) }},
	{Op: tree.Atan, Power: 1, odds: 0.7, bound: math.Pi / 2, cubic: -1.0 / 3,
		inverse: func(v float64) (u, slope float64) { return math.Tan(v), 1 + math.Tan(v)*math.Tan(v) }},
}

func power(p, odds float64) *Outer {
	inverse := func(v float64) (u, slope float64) {
		u = math.Pow(v, 1/p)
		return u, u / (p * v)
	}
	return &Outer{Op: form.Bracket, Power: p, odds: odds, inverse: inverse, isPositive: math.Abs(p) != 1}
}

// absorbsProducts reports whether a product that multiplies the function could as well stand inside it.
func (o *Outer) absorbsProducts() bool { return o.Op == form.Bracket && o.Power != 2 }

// invert computes the inner target of some layers, with its slopes.
func (s *Solver) invert(layers []Layer) {
	s.inner, s.slope, s.numbers = append(s.inner[:0], s.table.Target...), zeroed(s.slope, s.rows), s.numbers[:0]
	fill(s.slope, 1)
	for _, layer := range layers {
		scale := &layer.Terms[len(layer.Terms)-1]
		for k := range layer.Terms {
			t, shift := &layer.Terms[k], s.scratch
			if t.spread > 0 {
				if len(s.shifts) == len(s.numbers) {
					s.shifts = append(s.shifts, nil)
				}
				shift = zeroed(s.shifts[len(s.numbers)], s.rows)
				s.shifts[len(s.numbers)], s.numbers = shift, append(s.numbers, t)
			}
			for i, x := range t.values {
				if t == scale {
					shift[i] = -s.inner[i] / t.Coef
				} else {
					s.inner[i], shift[i] = s.inner[i]-t.Coef*x, -x
				}
			}
		}
		for i, x := range scale.values {
			v := s.inner[i] / (scale.Coef * x)
			u, slope := layer.inverse(v)
			slope /= scale.Coef * x
			if !(math.Abs(u) < huge && math.Abs(slope) < huge) || layer.isPositive && v <= 0 || s.slope[i] == 0 {
				u, slope = 0, 0
			}
			s.inner[i], s.slope[i] = u, s.slope[i]*slope
			for _, shift := range s.shifts[:len(s.numbers)] {
				shift[i] *= slope
			}
		}
	}
}
