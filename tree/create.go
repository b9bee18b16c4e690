package tree

import (
	"math"
	"math/rand/v2"
)

// Shape describes the trees that a Breeder makes.
type Shape struct {
	Ops       OpSet
	Variables int
	MaxSize   int // in nodes; 0 is MaxNodes
	MaxDepth  int // in levels; 0 is no limit

	// This share of new leaves are constants, drawn from [Low, High].
	ConstantShare float64
	Low, High     float64
}

// Breeder creates and varies trees within a Shape. Each method appends one tree
// to dst and returns the longer slice, so a population can share one array and
// nothing is allocated for a child. A Breeder is safe for concurrent use.
type Breeder struct {
	shape   Shape
	ops     []Op
	byArity [3][]Op
}

// NewBreeder returns a Breeder of trees of the given shape.
func NewBreeder(shape Shape) *Breeder {
	if shape.MaxSize <= 0 || shape.MaxSize > MaxNodes {
		shape.MaxSize = MaxNodes
	}
	if shape.MaxDepth <= 0 {
		shape.MaxDepth = MaxNodes
	}
	b := &Breeder{shape: shape, ops: (shape.Ops & AllOps()).Ops()}
	for _, op := range b.ops {
		b.byArity[op.Arity()] = append(b.byArity[op.Arity()], op)
	}
	return b
}

// Full appends a tree whose leaves all lie at the given depth, as far as the
// limits allow.
func (b *Breeder) Full(dst Tree, rng *rand.Rand, depth int) Tree {
	return b.create(dst, rng, min(depth, b.shape.MaxDepth), b.shape.MaxSize, 0)
}

// growLeafChance ends a branch of Grow early. It is fixed, so that the number
// of columns in the data does not decide the size of the trees.
const growLeafChance = 0.3

// Grow appends a tree whose branches end at random, at the given depth at most.
func (b *Breeder) Grow(dst Tree, rng *rand.Rand, depth int) Tree {
	return b.create(dst, rng, min(depth, b.shape.MaxDepth), b.shape.MaxSize, growLeafChance)
}

// Ramped appends a tree by Koza's ramped half-and-half: Full or Grow, at a
// depth from 2 to maxDepth.
func (b *Breeder) Ramped(dst Tree, rng *rand.Rand, maxDepth int) Tree {
	depth := min(2+rng.IntN(max(maxDepth-1, 1)), maxDepth)
	if rng.IntN(2) == 0 {
		return b.Full(dst, rng, depth)
	}
	return b.Grow(dst, rng, depth)
}

// create appends a tree of at most depth levels and room nodes. The root is an
// operator wherever one fits.
func (b *Breeder) create(dst Tree, rng *rand.Rand, depth, room int, leafChance float64) Tree {
	op, ok := b.opWithin(rng, room-1)
	if depth <= 1 || !ok {
		return append(dst, b.leaf(rng))
	}
	start := len(dst)
	for remaining := op.Arity(); remaining > 0; remaining-- {
		childDepth := depth - 1
		if leafChance > 0 && rng.Float64() < leafChance {
			childDepth = 1
		}
		dst = b.create(dst, rng, childDepth, (room-1-(len(dst)-start))/remaining, leafChance)
	}
	return dst.Push(op)
}

// opWithin draws an operator of at most maxArity arguments.
func (b *Breeder) opWithin(rng *rand.Rand, maxArity int) (Op, bool) {
	choices := b.ops
	if maxArity < 2 {
		choices = b.byArity[max(maxArity, 0)]
	}
	if len(choices) == 0 {
		return 0, false
	}
	return choices[rng.IntN(len(choices))], true
}

func (b *Breeder) leaf(rng *rand.Rand) Node {
	if b.shape.Variables == 0 || rng.Float64() < b.shape.ConstantShare {
		value := b.shape.Low + rng.Float64()*(b.shape.High-b.shape.Low)
		return Node{Op: Const, Value: shorten(value), Len: 1}
	}
	return Node{Op: Var, Index: uint16(rng.IntN(b.shape.Variables)), Len: 1}
}

// shorten keeps four significant digits: more would be noise in the printed formula.
func shorten(value float64) float64 {
	places := 3 - int(math.Floor(math.Log10(math.Abs(value))))
	switch {
	case value == 0 || places > 22 || places < -22: // beyond exact powers of ten
		return value
	case places < 0:
		return math.Round(value/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(value*math.Pow10(places)) / math.Pow10(places)
}
