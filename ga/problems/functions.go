package problems

import (
	"math"

	"github.com/gpreg/gpreg/ga/internal/vecexpr"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

// function is a test function of real variables. gpukernels/cuda/functions.cuh has its twin.
type function struct {
	name, summary string
	id            genetic.Function
	bound         float64 // the usual bounds are plus and minus this
	optimumAt     float64 // in every variable
}

const (
	schwefelBound  = 500
	schwefelAt     = 420.96874635998205
	schwefelHeight = 418.9828872724338
)

var functions = []function{
	{"onemax-real", "the sum of the variables", genetic.Linear, 10, 0},
	{"sphere", "sum(x^2)", genetic.Sphere, 5.12, 0},
	{"ellipsoid", "sum(i*x^2), for i from 1", genetic.Ellipsoid, 10, 0},
	{"rosenbrock", "a curved valley: sum(100*(y - x^2)^2 + (1 - x)^2) over neighbours x and y", genetic.Rosenbrock, 10, 1},
	{"rosenbrock-pairs", "the same, over disjoint pairs", genetic.RosenbrockPairs, 10, 1},
	{"rastrigin", "a grid of local minima: sum(x^2 + 10 - 10*cos(2*pi*x))", genetic.Rastrigin, 5.12, 0},
	{"griewank", "1 + sum(x^2)/4000 - product(cos(x/sqrt(i)))", genetic.Griewank, 600, 0},
	{"ackley", "20 + e - 20*exp(-0.2*sqrt(mean(x^2))) - exp(mean(cos(2*pi*x)))", genetic.Ackley, 32.768, 0},
	{"schwefel", "sum(418.98 - x*sin(sqrt(abs(x)))), whose second-best minima are far from the best",
		genetic.Schwefel, schwefelBound, schwefelAt},
	{"weierstrass", "a fractal: sum(2^(-j*h)*abs(sin(2^j*x))), for j to --iterations and h from --holder",
		genetic.Weierstrass, 1, 0},
}

// weight returns the constant that a function has for variable i of n.
func weight(id genetic.Function, i, n int) float64 {
	switch {
	case id == genetic.Ellipsoid:
		return float64(i + 1)
	case id == genetic.Griewank:
		return 0.5 / math.Sqrt(float64(i+1))
	case i == n-1 || id == genetic.RosenbrockPairs && i%2 == 1:
		return 0
	}
	return 1
}

// terms are a function's terms for each variable, as a vector expression. They are written so that none cancels near the
// optimum, as 1 - cos(x) would in float32.
type terms[T vec.Float] struct {
	*vecexpr.Expr[T]
	gene, shift, weight vecexpr.Operand
	nextGene, nextShift vecexpr.Operand
	main, ripple        vecexpr.Operand // each is summed over the variables, but for griewank's ripple
}

func newTerms[T vec.Float](id genetic.Function) terms[T] {
	s := vecexpr.New[T]()
	t := terms[T]{Expr: s}
	s.Columns(&t.gene, &t.shift, &t.weight, &t.nextGene, &t.nextShift)
	x := s.Sub(t.gene, t.shift)
	square := func(a vecexpr.Operand) vecexpr.Operand { return s.Mul(a, a) }
	sineSquared := func(angle vecexpr.Operand) vecexpr.Operand { return square(s.Apply(vec.Sin, angle)) }
	switch id {
	case genetic.Linear, genetic.Weierstrass:
		t.main = x
	case genetic.Sphere:
		t.main = square(x)
	case genetic.Ellipsoid:
		t.main = s.Mul(t.weight, square(x))
	case genetic.Rosenbrock, genetic.RosenbrockPairs:
		valley := square(s.Sub(s.Sub(t.nextGene, t.nextShift), square(x)))
		t.main = s.Mul(t.weight, s.MulAdd(s.Constant(100), valley, square(s.Sub(s.Constant(1), x))))
	case genetic.Rastrigin:
		t.main = s.MulAdd(s.Constant(20), sineSquared(s.Scale(math.Pi, x)), square(x))
	case genetic.Griewank:
		t.main, t.ripple = square(x), s.Scale(2, sineSquared(s.Mul(t.weight, x)))
	case genetic.Ackley:
		t.main, t.ripple = square(x), sineSquared(s.Scale(math.Pi, x))
	case genetic.Schwefel:
		// Beyond its usual bounds it would fall below its optimum, so it is held level there.
		x = s.Clamp(x, s.Constant(-schwefelBound), s.Constant(schwefelBound))
		t.main = s.Sub(s.Constant(schwefelHeight), s.Mul(x, s.Apply(vec.Sin, s.Apply(vec.Sqrt, s.Apply(vec.Abs, x)))))
	}
	return t
}

type totals struct{ main, ripple float64 }

func (t *terms[T]) gather(id genetic.Function, p vecexpr.Piece, total *totals) {
	total.main += vecexpr.Sum(t.Rows(p, t.main))
	switch id {
	case genetic.Ackley:
		total.ripple += vecexpr.Sum(t.Rows(p, t.ripple))
	case genetic.Griewank:
		// Each term is 1 less a cosine, and the total is 1 less their product.
		for _, term := range t.Rows(p, t.ripple) {
			total.ripple = total.ripple*(1-float64(term)) + float64(term)
		}
	}
}

func (t totals) value(id genetic.Function, variables int) float64 {
	switch n := float64(variables); id {
	case genetic.Griewank:
		return t.main/4000 + t.ripple
	case genetic.Ackley:
		return -20*math.Expm1(-0.2*math.Sqrt(t.main/n)) - math.E*math.Expm1(-2*t.ripple/n)
	}
	return t.main
}
