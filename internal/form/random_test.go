package form_test

import (
	"iter"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

var (
	names = []string{"u", "v", "n", "p"}
	signs = []form.Sign{form.AnySign, form.AnySign, form.NonNegative, form.Positive}

	arithmetic = tree.NewOpSet(tree.Add, tree.Sub, tree.Mul, tree.Div)
	// Few operators make like parts meet, which is when the rules apply.
	families = []tree.OpSet{
		tree.AllOps(),
		arithmetic,
		arithmetic | tree.NewOpSet(tree.Pow, tree.Sqrt, tree.Abs),
		arithmetic | tree.NewOpSet(tree.Pow, tree.Exp, tree.Log, tree.Log10),
		arithmetic | tree.NewOpSet(tree.Min, tree.Max, tree.Abs),
		arithmetic | tree.NewOpSet(tree.Pow, tree.Sin, tree.Cos),
		tree.NewOpSet(tree.Add, tree.Mul, tree.Sin, tree.Cos, tree.Tan, tree.Asin, tree.Acos, tree.Atan),
		tree.NewOpSet(tree.Add, tree.Sub, tree.Cos, tree.Log),
	}
	plainNumbers = []float64{0, 1, 1, -1, 2, 2, -2, 3, 4, 0.5, -0.5, 1.5, 1. / 3, math.Pi, math.Pi / 2, -math.Pi * math.Pi, math.Sqrt2, 0.731, -2.409}
)

// specimen is a random tree, with its values at the points where they are trustworthy.
type specimen struct {
	tree   tree.Tree
	points []point
	arena  *form.Arena
	rng    *rand.Rand
}

type point struct {
	row     []float64
	value   float64
	hasZero bool // some part of the tree is zero here
}

func specimens(count int, numbers []float64) iter.Seq[specimen] {
	return func(yield func(specimen) bool) {
		rng, arena := rand.New(rand.NewPCG(1, 1)), &form.Arena{Signs: signs}
		for i := range count {
			breeder := tree.NewBreeder(tree.Shape{Ops: families[i%len(families)], Variables: len(names), MaxSize: 30, ConstantShare: 0.3})
			s := specimen{tree: breeder.Ramped(nil, rng, 6), arena: arena, rng: rng}
			for j := range s.tree {
				if s.tree[j].Op == tree.Const {
					s.tree[j].Value = numbers[rng.IntN(len(numbers))]
				}
			}
			if rng.IntN(4) == 0 {
				s.tree = s.tree.Push(tree.Neg)
			}
			// Chance seldom makes a square, or 1 - cos(u).
			switch rng.IntN(10) {
			case 0:
				s.tree = s.tree.PushConst(2).Push(tree.Pow)
			case 1:
				s.tree = s.tree.PushConst(1).Push(tree.Sub)
			}
			for j := range 6 {
				s.tryPoint([]float64{4*rng.Float64() - 2, 2*rng.Float64() - 1, float64(j) * rng.Float64(), 0.1 + 2*rng.Float64()})
			}
			if arena.Release(form.Mark{}); !yield(s) {
				return
			}
		}
	}
}

// tryPoint keeps a row if small errors in every part of the tree stay small.
func (s *specimen) tryPoint(row []float64) {
	p := point{row: row, value: s.tree.Eval(row)}
	for range 12 {
		if !(math.Abs(s.shaken(s.tree, &p)-p.value) < 1e-8*(1+math.Abs(p.value))) {
			return
		}
	}
	s.points = append(s.points, p)
}

// shaken evaluates t with noise in each part. It is NaN where a form need not keep
// the value: at an extreme magnitude, or a variable power of a base that is not positive.
func (s *specimen) shaken(t tree.Tree, p *point) float64 {
	var value float64
	switch first, second := t.Args(); {
	case first == nil:
		value = t.Eval(p.row)
	case second == nil:
		value = t.Root().Op.Apply(s.shaken(first, p), 0)
	case t.Root().Op == tree.Pow && second.Root().Op == tree.Const:
		value = tree.Pow.Apply(s.shaken(first, p), second.Root().Value)
	default:
		x := s.shaken(first, p)
		if value = t.Root().Op.Apply(x, s.shaken(second, p)); t.Root().Op == tree.Pow && min(x, value) < 1e-6 {
			return math.NaN()
		}
	}
	p.hasZero = p.hasZero || math.Abs(value) < 1e-9
	if math.Abs(value) > 1e4 {
		return math.NaN()
	}
	return value*(1+1e-11*s.rng.NormFloat64()) + 1e-14*s.rng.NormFloat64()
}

// simplified returns the tree's form, with some of its numbers fixed.
func (s specimen) simplified() form.Sum {
	sum := s.arena.FromTree(s.tree)
	var sites form.Sites
	sites.Collect(&sum)
	for _, site := range sites.Terms {
		site.Term.Free = site.Term.Free && s.rng.IntN(2) == 0
	}
	s.arena.Simplify(&sum)
	return sum
}

func (s specimen) checkValues(t *testing.T, step string, got tree.Tree) {
	t.Helper()
	for _, p := range s.points {
		if value := got.Eval(p.row); !agree(value, p.value) {
			t.Errorf("%s: %s became %s, which at %v is %g, not %g", step, text(s.tree), text(got), p.row, value, p.value)
			return
		}
	}
}

func agree(got, want float64) bool { return math.Abs(got-want) <= 1e-6*(1+math.Abs(want)) }

func plain(s form.Sum) tree.Tree { return form.Style{Ops: tree.AllOps()}.Tree(s) }

func text(t tree.Tree) string { return formulas.Format(t, names) }

func parse(t *testing.T, formula string, names []string) tree.Tree {
	t.Helper()
	parsed, err := formulas.Parse(formula, names)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}
