package host

import (
	"github.com/gpreg/gpreg/ga/internal/vecexpr"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

// crossing is a crossover of reals. In each, a pair of genes may change places, and
// then each moves some share of the way to the other. One draw decides both.
type crossing[T vec.Float] struct {
	*vecexpr.Expr[T]
	parents, children [2]vecexpr.Operand
	draw, low, high   vecexpr.Operand
}

func newCrossing[T vec.Float](plan *genetic.Plan) *crossing[T] {
	s := vecexpr.New[T]()
	c := &crossing[T]{Expr: s}
	s.Columns(&c.parents[0], &c.parents[1], &c.draw, &c.low, &c.high)
	one, half := s.Constant(1), s.Constant(0.5)
	// toss splits a draw into a 0 or a 1, and a new draw.
	toss := func(draw vecexpr.Operand) (coin, rest vecexpr.Operand) {
		doubled := s.Add(draw, draw)
		coin = s.Apply(vec.Floor, doubled)
		return coin, s.Sub(doubled, coin)
	}
	// Multiplying by 0 and 1 copies a gene exactly.
	swap := func(coin vecexpr.Operand) (a, b vecexpr.Operand) {
		choose, stay := vec.Both(vec.Mul, vec.Mul, vec.Add), s.Sub(one, coin)
		mother, father := c.parents[0], c.parents[1]
		return s.Apply(choose, stay, mother, coin, father), s.Apply(choose, stay, father, coin, mother)
	}

	a, b, share := c.parents[0], c.parents[1], c.draw
	switch plan.Crossover {
	case genetic.Uniform:
		coin, _ := toss(c.draw)
		c.children[0], c.children[1] = swap(coin)
		return c
	case genetic.Blend:
		share = s.MulAdd(c.draw, s.Constant(1+2*genetic.BlendAlpha), s.Constant(-genetic.BlendAlpha))
	case genetic.SBX:
		applies, rest := toss(c.draw)
		coin, rest := toss(rest)
		a, b = swap(s.Mul(applies, coin))
		signed := s.Apply(vec.Left(vec.Add, vec.Sub), rest, rest, one)
		exponent := s.Constant(float64(plan.CrossoverPower))
		power := s.Apply(vec.Left(vec.Mul, vec.Mul), applies, exponent, s.Apply(vec.Sign, signed))
		spread := s.Apply(vec.Exp, s.Mul(power, s.Apply(vec.Log, s.Apply(vec.Abs, signed))))
		share = s.Apply(vec.Left(vec.Sub, vec.Mul), one, spread, half)
	}
	move := s.Apply(vec.Left(vec.Sub, vec.Mul), b, a, share)
	c.children = [2]vecexpr.Operand{s.Clamp(s.Add(a, move), c.low, c.high), s.Clamp(s.Sub(b, move), c.low, c.high)}
	return c
}

func (o *realOperators[T]) cross(families []genetic.Family) {
	c := o.crossing
	c.Each(len(families), int(o.Length), func(p vecexpr.Piece) {
		f := &families[p.Genome]
		if o.Crossover == genetic.Arithmetic {
			fill(c.Rows(p, c.draw), vec.Fraction[T](f.RNG.At(0)))
		} else {
			c.Random(p, c.draw, f.RNG)
		}
		c.Load(p, c.parents[0], o.genes(f.Parents[0]))
		c.Load(p, c.parents[1], o.genes(f.Parents[1]))
		c.Load(p, c.low, o.low)
		c.Load(p, c.high, o.high)
	}, func(p vecexpr.Piece) {
		c.Store(p, c.children[0], o.genes(families[p.Genome].Children[0]))
		c.Store(p, c.children[1], o.genes(families[p.Genome].Children[1]))
	})
	for i := range families {
		f := &families[i]
		o.round(f.Children[0])
		o.round(f.Children[1])
		if o.adapting != nil {
			father, daughter := o.steps(f.Parents[1]), o.steps(f.Children[0])
			for i, step := range o.steps(f.Parents[0]) {
				daughter[i] = (step + father[i]) / 2
			}
			copy(o.steps(f.Children[1]), daughter)
		}
	}
}
