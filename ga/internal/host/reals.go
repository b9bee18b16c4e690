package host

import (
	"math"

	"github.com/gpreg/gpreg/ga/internal/vecexpr"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

// realOperators vary bounded reals, of which the first may be integers.
type realOperators[T vec.Float] struct {
	*genetic.Plan
	low, high []T
	leastStep []T

	crossing *crossing[T]
	adapting *adapting[T]
}

func newRealOperators[T vec.Float](problem *genetic.Problem, plan *genetic.Plan) *realOperators[T] {
	o := &realOperators[T]{Plan: plan, crossing: newCrossing[T](plan)}
	o.low, o.high = genetic.Convert[T](problem.Low), genetic.Convert[T](problem.High)
	if plan.Mutation == genetic.SelfAdaptive {
		o.adapting, o.leastStep = newAdapting[T](plan), make([]T, plan.Length)
		fill(o.leastStep, genetic.LeastStep)
		fill(o.leastStep[:plan.Integers], genetic.LeastIntegerStep)
	}
	return o
}

func (o *realOperators[T]) genes(genome genetic.Genome) []T {
	return genetic.View[T](genome)[:o.Length]
}

func (o *realOperators[T]) steps(genome genetic.Genome) []T {
	return genetic.View[T](genome[o.GeneBytes:])[:o.Length]
}

// round makes the integers whole. Their bounds are whole, so they stay within them.
func (o *realOperators[T]) round(genome genetic.Genome) {
	integers := o.genes(genome)[:o.Integers]
	for i, x := range integers {
		integers[i] = T(math.RoundToEven(float64(x)))
	}
}

func (o *realOperators[T]) initialise(newborn []genetic.Individual) {
	for _, s := range newborn {
		genes := o.genes(s.Genome)
		for i := range genes {
			low, high, share := float64(o.low[i]), float64(o.high[i]), s.RNG.Uniform()
			x := low + share*(high-low)
			if i < int(o.Integers) {
				x = low + math.Floor(share*(high-low+1))
			}
			genes[i] = T(min(x, high))
			if o.adapting != nil {
				o.steps(s.Genome)[i] = T(float64(o.Sigma) * (high - low))
			}
		}
	}
}

func (o *realOperators[T]) mutate(children []genetic.Individual) {
	if o.adapting != nil {
		o.adapt(children)
		return
	}
	for _, s := range children {
		genes := o.genes(s.Genome)
		eachMutation(o.Plan, s.RNG, func(i int, rng genetic.RNG) {
			change := o.drawChange(&rng) * float64(o.high[i]-o.low[i])
			if i < int(o.Integers) {
				change = math.Copysign(max(math.RoundToEven(math.Abs(change)), 1), change)
			}
			genes[i] = min(max(genes[i]+T(change), o.low[i]), o.high[i])
		})
	}
}

// drawChange returns a mutation as a share of the gene's range.
func (o *realOperators[T]) drawChange(rng *genetic.RNG) float64 {
	if o.Mutation == genetic.Gaussian {
		return float64(o.Sigma) * normal(rng)
	}
	signed := 2*rng.Uniform() - 1
	return math.Copysign(1-math.Exp(float64(o.MutationPower)*math.Log(math.Abs(signed))), signed)
}

// normal is Box and Muller's transform.
func normal(rng *genetic.RNG) float64 {
	return math.Sqrt(-2*math.Log(rng.Uniform())) * math.Cos(2*math.Pi*(rng.Uniform()-0.5))
}

// adapting is self-adaptive mutation: each step size changes by a log-normal factor, and then moves its gene.
type adapting[T vec.Float] struct {
	*vecexpr.Expr[T]
	gene, step, low, high, leastStep, common, radius, angle vecexpr.Operand
	newGene, newStep                                        vecexpr.Operand
}

func newAdapting[T vec.Float](plan *genetic.Plan) *adapting[T] {
	s := vecexpr.New[T]()
	a := &adapting[T]{Expr: s}
	s.Columns(&a.gene, &a.step, &a.low, &a.high, &a.leastStep, &a.common, &a.radius, &a.angle)
	radius := s.Apply(vec.Sqrt, s.Scale(-2, s.Apply(vec.Log, a.radius)))
	angle := s.MulAdd(a.angle, s.Constant(2*math.Pi), s.Constant(-math.Pi))
	growth := s.MulAdd(s.Scale(float64(plan.OwnRate), radius), s.Apply(vec.Cos, angle), a.common)
	a.newStep = s.Clamp(s.Mul(a.step, s.Apply(vec.Exp, growth)), a.leastStep, s.Sub(a.high, a.low))
	a.newGene = s.Clamp(s.MulAdd(s.Mul(a.newStep, radius), s.Apply(vec.Sin, angle), a.gene), a.low, a.high)
	return a
}

func (o *realOperators[T]) adapt(children []genetic.Individual) {
	a := o.adapting
	a.Each(len(children), int(o.Length), func(p vecexpr.Piece) {
		child := children[p.Genome]
		fill(a.Rows(p, a.common), T(float64(o.CommonRate)*normal(&child.RNG)))
		a.Random(p, a.radius, child.RNG)
		a.Random(p, a.angle, child.RNG.Skip(int(o.Length)))
		a.Load(p, a.gene, o.genes(child.Genome))
		a.Load(p, a.step, o.steps(child.Genome))
		a.Load(p, a.low, o.low)
		a.Load(p, a.high, o.high)
		a.Load(p, a.leastStep, o.leastStep)
	}, func(p vecexpr.Piece) {
		a.Store(p, a.newGene, o.genes(children[p.Genome].Genome))
		a.Store(p, a.newStep, o.steps(children[p.Genome].Genome))
	})
	for _, child := range children {
		o.round(child.Genome)
	}
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}
