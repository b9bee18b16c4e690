package tree

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// rebuilt recomputes every subtree length, and the depth, from the arities alone.
func rebuilt(t Tree) (fresh Tree, depth int) {
	var depths []int
	for _, node := range t {
		first := len(depths) - node.Op.Arity()
		depths = append(depths[:first], 1+slices.Max(append([]int{0}, depths[first:]...)))
		if node.Op.Arity() == 0 {
			node.Len = 1
			fresh = append(fresh, node)
		} else {
			fresh = fresh.Push(node.Op)
		}
	}
	return fresh, depths[0]
}

func TestVariationKeepsTreesValidAndWithinLimits(t *testing.T) {
	for _, shape := range []Shape{
		{Ops: AllOps(), Variables: 3, MaxSize: 25, MaxDepth: 6, ConstantShare: 0.3, Low: -1, High: 1},
		{Ops: NewOpSet(Add, Mul), Variables: 2, MaxSize: 4, MaxDepth: 9, ConstantShare: 0.3, High: 1},
		{Ops: NewOpSet(Sin), Variables: 1, MaxSize: 9, MaxDepth: 3},
		{Ops: NewOpSet(Add), Variables: 1, MaxSize: 1, MaxDepth: 1},
	} {
		b, rng := NewBreeder(shape), rand.New(rand.NewPCG(1, 2))
		pool := []Tree{b.Full(nil, rng, 9), b.Grow(nil, rng, 9), b.Ramped(nil, rng, 9), b.Ramped(nil, rng, 9)}
		crossover := func(dst Tree, rng *rand.Rand, mother Tree) Tree {
			return b.Crossover(dst, rng, mother, b.Ramped(nil, rng, 5))
		}
		for index, vary := range []func(Tree, *rand.Rand, Tree) Tree{
			crossover, b.MutateSubtree, b.MutatePoint, b.MutateConstant, b.MutateInsert, b.MutateHoist,
		} {
			changed := 0
			for i := range 2000 {
				parent := pool[i%len(pool)]
				before := slices.Clone(parent)
				child := vary(Constant(7), rng, parent)[1:]
				fresh, depth := rebuilt(child)
				switch {
				case !slices.Equal(parent, before):
					t.Fatalf("operator %d changed its parent", index)
				case !slices.Equal(child, fresh) || int(child.Root().Len) != len(child) || child.Depth() != depth:
					t.Fatalf("operator %d made %v of depth %d, want %v of depth %d", index, child, child.Depth(), fresh, depth)
				case len(child) > shape.MaxSize || depth > shape.MaxDepth:
					t.Fatalf("operator %d made %d nodes in %d levels for %+v", index, len(child), depth, shape)
				case slices.ContainsFunc(child, func(n Node) bool { return n.Len > 1 && !shape.Ops.Has(n.Op) }):
					t.Fatalf("operator %d used an operator outside %v", index, shape.Ops)
				case !slices.Equal(child, parent):
					changed++
				}
				if pool[i%len(pool)] = child; i%7 == 0 {
					pool[i%len(pool)] = b.Ramped(nil, rng, 5)
				}
			}
			if shape.Ops == AllOps() && changed < 500 {
				t.Errorf("operator %d changed only %d of 2000 parents", index, changed)
			}
		}
	}
}

func TestFullAndGrow(t *testing.T) {
	b, rng := NewBreeder(Shape{Ops: NewOpSet(Add, Div), Variables: 2}), rand.New(rand.NewPCG(3, 4))
	sizes := map[int]bool{}
	for range 100 {
		if full := b.Full(nil, rng, 6); len(full) != 63 {
			t.Fatalf("a full tree of 6 levels has %d nodes", len(full))
		}
		sizes[len(b.Grow(nil, rng, 6))] = true
	}
	if len(sizes) < 10 {
		t.Errorf("Grow made only %d sizes", len(sizes))
	}
}

func TestBreedingAllocatesNothing(t *testing.T) {
	b, rng := NewBreeder(Shape{Ops: AllOps(), Variables: 2, MaxSize: 40, MaxDepth: 8}), rand.New(rand.NewPCG(5, 6))
	parent, dst := b.Full(nil, rng, 6), make(Tree, 0, 200)
	if n := testing.AllocsPerRun(100, func() {
		b.MutateInsert(b.MutateSubtree(b.Crossover(dst, rng, parent, parent), rng, parent), rng, parent)
	}); n != 0 {
		t.Errorf("%g allocations for three children", n)
	}
}

func TestEvalHidesNoOverflow(t *testing.T) {
	logistic := Call(Div, Constant(1), Call(Add, Constant(1), Call(Exp, Variable(0))))
	if got := logistic.Eval([]float64{1000}); !math.IsNaN(got) {
		t.Errorf("1/(1+exp(1000)) = %g, want NaN", got)
	}
}

func TestParseOpSet(t *testing.T) {
	if set, err := ParseOpSet(AllOps().String()); err != nil || set != AllOps() {
		t.Errorf("got %v, %v", set, err)
	}
	if set, _ := ParseOpSet("**, sin"); set != NewOpSet(Pow, Sin) {
		t.Errorf("got %v", set)
	}
	if _, err := ParseOpSet("+,sine"); err == nil || !strings.Contains(err.Error(), `"sine"`) {
		t.Errorf("got %v", err)
	}
}

func Example() {
	t := Call(Neg, Call(Mul, Constant(3), Variable(0)))
	fmt.Println(t.Eval([]float64{2}), t.Size(), t.Depth())
	// Output: -6 3 3
}

func TestAdjointsHoldAtAnyScaleAndAreFiniteAtAnEdge(t *testing.T) {
	const tiny = 1e-80
	for _, c := range []struct {
		op           Op
		x, y, dx, dy float64
	}{
		{Pow, tiny, 1.5, 1.5e-40, 1e-120 * math.Log(tiny)},
		{Pow, 0, 0.5, 0, 0},
		{Sqrt, tiny, 0, 5e39, 0},
		{Sqrt, 0, 0, 1, 0},
		{Asin, -1, 0, 1, 0},
		{Acos, 1, 0, -1, 0},
		{Abs, -tiny, 0, -1, 0},
		{Abs, 0, 0, 0, 0},
		{Max, 2 * tiny, tiny, 1, 0},
		{Min, 2 * tiny, tiny, 0, 1},
		{Min, tiny, 2 * tiny, 1, 0},
	} {
		value := Call(c.op, []Tree{Constant(c.x), Constant(c.y)}[:c.op.Arity()]...).Eval(nil)
		dx, dy := c.op.Adjoints()
		for side, rule := range []Tree{dx, dy}[:c.op.Arity()] {
			got, want := rule.Eval([]float64{c.x, c.y, value, 1}), []float64{c.dx, c.dy}[side]
			if !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
				t.Errorf("%v at %g, %g: derivative %d is %g, want %g", c.op, c.x, c.y, side, got, want)
			}
		}
	}
}
