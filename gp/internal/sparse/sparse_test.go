package sparse

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/tree"
)

type law func(a, b, c float64) float64

// drawTable returns rows on which a is positive, and b and c have either sign.
func drawTable(f law, noise float64, random *rand.Rand) Table {
	t := Table{Atoms: []Atom{{IsNonNegative: true}, {}, {}}, Ops: tree.AllOps()}
	for len(t.Target) < 128 {
		point := []float64{0.5 + 4*random.Float64(), 6*random.Float64() - 3, 6*random.Float64() - 3}
		if y := f(point[0], point[1], point[2]); !math.IsNaN(y) {
			t.Target = append(t.Target, y+noise*random.NormFloat64())
			for j, x := range point {
				t.Atoms[j].Values = append(t.Atoms[j].Values, x)
			}
		}
	}
	return t
}

func valueOf(f Formula, point ...float64) float64 {
	term := func(t Term) float64 {
		for j, x := range point {
			t.Coef *= math.Pow(x, float64(t.Product[j])/2)
		}
		return t.Coef
	}
	sums := map[bool]float64{}
	for _, t := range f.Terms {
		sums[t.InDivisor] += term(t)
	}
	value := sums[false]
	if f.IsRatio() {
		value /= sums[true]
	}
	for i := len(f.Layers) - 1; i >= 0; i-- {
		layer := f.Layers[i]
		last := len(layer.Terms) - 1
		value = term(layer.Terms[last]) * math.Pow(layer.Op.Apply(value, 0), layer.Power)
		for _, t := range layer.Terms[:last] {
			value += term(t)
		}
	}
	return value
}

func TestSearchFindsExactLaws(t *testing.T) {
	var solver Solver
	for name, c := range map[string]struct {
		law
		terms int
	}{
		"high powers":    {func(a, b, c float64) float64 { return 2*math.Pow(a*b, 3)/c/c - 0.3*math.Sqrt(a)*c + b }, 3},
		"tiny term":      {func(a, b, c float64) float64 { return a*b + 1e-8*c*c/a }, 2},
		"ratio and pole": {func(a, b, c float64) float64 { return (a*b - 1.7*c) / (b*c + 0.4*a - 1) }, 5},
		"peeled root":    {func(a, b, c float64) float64 { return 3.3*b*b*a + 0.2*math.Sqrt(a*c+1.5*b*c) }, 3},
		"slight bend":    {func(a, b, c float64) float64 { return 700 * c * math.Tanh(0.001*b/a) }, 1},
		"exponential":    {func(a, b, c float64) float64 { return b * math.Exp(2.5*c/a-0.7*b*c) }, 2},
	} {
		random, best := rand.New(rand.NewPCG(1, 2)), Formula{}
		for search := 0; search < 4 && !(best.IsSharp && best.Len() <= c.terms); search++ {
			best = solver.Search(t.Context(), drawTable(c.law, 0, random), 12, random)[0]
		}
		got, want := valueOf(best, 6, -3.5, 3.2), c.law(6, -3.5, 3.2)
		if !best.IsExact || !best.IsSharp || best.Len() > c.terms || !(math.Abs(got/want-1) < 1e-9) {
			t.Errorf("%s: %d terms give %v beyond the rows, want %d and %v; exact %v, sharp %v",
				name, best.Len(), got, c.terms, want, best.IsExact, best.IsSharp)
		}
	}
}

func TestSearchFitsANoisyRatio(t *testing.T) {
	f := func(a, b, _ float64) float64 { return (2 + 3*a*b) / (1 + 0.5*a + b*b) }
	random := rand.New(rand.NewPCG(1, 2))
	best := new(Solver).Search(t.Context(), drawTable(f, 0.005, random), 0, random)[0]
	if got := valueOf(best, 2, 1, 0); best.IsExact || best.Len() != 5 || math.Abs(got-f(2, 1, 0)) > 0.01 {
		t.Errorf("%d terms give %v, want 5 and %v; exact %v", best.Len(), got, f(2, 1, 0), best.IsExact)
	}
}

func TestNoiseIsNeverTakenForALaw(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	table := drawTable(func(_, _, _ float64) float64 { return 5 }, 1, random)
	for _, f := range new(Solver).Search(t.Context(), table, 8, random) {
		if f.IsExact || f.IsSharp {
			t.Errorf("noise gave %d terms that are exact (%v) or sharp (%v)", f.Len(), f.IsExact, f.IsSharp)
		}
	}
}

func TestSearchTriesNothingOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	random := rand.New(rand.NewPCG(1, 2))
	table := drawTable(func(a, b, c float64) float64 { return math.Sqrt(a + b*c + 9) }, 0, random)
	for _, f := range new(Solver).Search(ctx, table, 100, random) {
		if f.Layers != nil {
			t.Fatal("a cancelled search peeled a fit")
		}
	}
}
