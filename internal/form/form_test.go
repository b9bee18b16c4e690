package form_test

import (
	"math"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

func TestSimplifyAndOrientKeepValues(t *testing.T) {
	const count = 10_000
	points := 0
	for s := range specimens(count, plainNumbers) {
		points += len(s.points)
		sum := s.simplified()
		s.checkValues(t, "Simplify", plain(sum))
		form.Orient(sum)
		s.checkValues(t, "Orient", plain(sum))
		s.arena.Simplify(&sum)
		s.checkValues(t, "Simplify again", plain(sum))
	}
	if points < 2*count {
		t.Errorf("only %d points were trustworthy", points)
	}
}

func TestSimplifyTellsNumbersApartAtAnyMagnitude(t *testing.T) {
	for _, test := range []struct {
		formula string
		p       float64
		fine    bool
	}{
		{"sin(1e-50*p) + sin(2e-50*p)", 1e50, false},
		{"sin(1e50*p) + sin(2e50*p)", 1e-50, false},
		{"(p - 1700000010)*(p - 1700000020)", 1700000000, true},
	} {
		arena := &form.Arena{Signs: signs, Fine: test.fine}
		s := specimen{tree: parse(t, test.formula, names)}
		row := []float64{0, 0, 0, test.p}
		s.points = []point{{row: row, value: s.tree.Eval(row)}}
		sum := arena.FromTree(s.tree)
		arena.Simplify(&sum)
		s.checkValues(t, "Simplify", plain(sum))
	}
}

// A fit can leave any number in a form, and the search simplifies it regardless.
func TestSimplifyEndsOnAnyNumbers(t *testing.T) {
	wild := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, 1, -1, 5e-324, 1e308, -1e308}
	var sites form.Sites
	for s := range specimens(4000, wild) {
		sum := s.simplified()
		sites.Collect(&sum)
		for _, site := range sites.Factors {
			if s.rng.IntN(3) == 0 {
				site.Factor.To(wild[s.rng.IntN(len(wild))], s.rng.IntN(2) == 0)
			}
		}
		s.arena.Simplify(&sum)
		form.Orient(sum)
		if size, limit := plain(sum).Size(), form.Measure(sum, tree.AllOps()).Size; size > limit {
			t.Errorf("%s has size %d, and was measured at %d", text(plain(sum)), size, limit)
		}
	}
}

func TestRewritesKeepValues(t *testing.T) {
	for name, rewrite := range map[string]struct {
		apply   func(a *form.Arena, site form.Site) bool
		divides bool // so it need not hold where a part is zero
	}{
		"FactorOut":        {func(a *form.Arena, site form.Site) bool { return a.FactorOut(site, false) }, true},
		"forced FactorOut": {func(a *form.Arena, site form.Site) bool { return a.FactorOut(site, true) }, true},
		"Rescale": {func(a *form.Arena, site form.Site) bool {
			inner := site.Factor.Arg.First
			return inner != nil && inner.First != nil && a.Rescale(site, a.CloneFactor(inner.First).To(-inner.First.Power, false))
		}, true},
		"MultiplyOut": {apply: (*form.Arena).MultiplyOut},
		"HalveAngle":  {apply: (*form.Arena).HalveAngle},
		"DoubleAngle": {apply: (*form.Arena).DoubleAngle},
		"MergeLogs":   {apply: (*form.Arena).MergeLogs},
		"SplitLog":    {apply: (*form.Arena).SplitLog},
		"SwapLogBase": {apply: func(_ *form.Arena, site form.Site) bool { return form.SwapLogBase(site) }},
		"TurnPhase":   {apply: func(_ *form.Arena, site form.Site) bool { return form.TurnPhase(site, site.Sum.Len()-2) }},
	} {
		applied := 0
		var sites form.Sites
		for s := range specimens(2500, plainNumbers) {
			s.points = slices.DeleteFunc(s.points, func(p point) bool { return p.hasZero && rewrite.divides })
			original := s.simplified()
			sites.Collect(&original)
			for index := range len(sites.Factors) {
				sum := s.arena.Clone(original)
				if sites.Collect(&sum); len(s.points) > 0 && rewrite.apply(s.arena, sites.Factors[index]) {
					applied++
					s.arena.Simplify(&sum)
					s.checkValues(t, name, plain(sum))
				}
			}
		}
		if applied < 3 {
			t.Errorf("%s applied only %d times", name, applied)
		}
	}
}

func TestUnpackRestoresWhatWasPacked(t *testing.T) {
	for s := range specimens(2000, plainNumbers) {
		packed := form.Pack(nil, s.simplified())
		s.arena.Release(form.Mark{})
		sum := s.arena.Unpack(packed)
		s.checkValues(t, "Unpack", plain(sum))
		if len(s.points) > 0 && !slices.Equal(form.Pack(nil, sum), packed) {
			t.Errorf("%s packs differently the second time", text(s.tree))
		}
	}
}

func TestCompiledProgramKeepsValues(t *testing.T) {
	evaluator := rpn.NewEvaluator(run.Double, run.NewPool(1))
	for s := range specimens(3000, plainNumbers) {
		if len(s.points) == 0 {
			continue
		}
		rows := batch.Rows{Variables: make([][]float64, len(names)+1), Target: make([]float64, len(s.points))}
		for _, p := range s.points {
			for j, x := range append(p.row, math.Log(p.row[3])) {
				rows.Variables[j] = append(rows.Variables[j], x)
			}
		}
		sample, err := evaluator.Load(rows)
		if err != nil {
			t.Fatal(err)
		}
		var programs batch.Programs
		sum := s.simplified()
		new(form.Compiler).AppendSum(&programs, sum)
		(&form.Compiler{Logs: []uint16{0, 0, 0, 4}}).AppendSum(&programs, sum)
		values := make([]float64, 2*len(s.points))
		if err := sample.Values(t.Context(), &programs, values); err != nil {
			t.Fatal(err)
		}
		for i, value := range values {
			if p := s.points[i%len(s.points)]; !agree(value, p.value) {
				t.Errorf("the program of %s at %v gives %g, not %g", text(plain(sum)), p.row, value, p.value)
				break
			}
		}
	}
}

func TestPowerOfNaNMakesAProgramUnfit(t *testing.T) {
	sample, err := rpn.NewEvaluator(run.Double, run.NewPool(1)).Load(batch.Rows{Variables: [][]float64{{2}}, Target: []float64{0}})
	if err != nil {
		t.Fatal(err)
	}
	var programs batch.Programs
	arena, values := &form.Arena{Signs: signs}, []float64{0}
	new(form.Compiler).AppendSum(&programs, form.SumOf(arena.Fixed(3).Times(arena.Variable(0).To(math.NaN(), false))))
	if err := sample.Values(t.Context(), &programs, values); err != nil || !math.IsNaN(values[0]) {
		t.Errorf("3*2^NaN is %v (%v)", values[0], err)
	}
}

func TestEditingInAWarmArenaAllocatesNothing(t *testing.T) {
	arena := &form.Arena{Signs: signs}
	parent := form.Pack(nil, arena.FromTree(parse(t, "u*(p + 2*v)^2 + u*min(n, 3)*exp(v + 1)/sqrt(p) + log(p) - log(n) + cos(asin(v))", names)))
	var (
		sum        form.Sum
		child      form.Packed
		sites      form.Sites
		parameters form.Parameters
		compiler   form.Compiler
		programs   batch.Programs
	)
	rewrites := []func(form.Site) bool{
		arena.MultiplyOut, arena.MergeLogs, arena.HalveAngle, arena.DoubleAngle,
		func(site form.Site) bool { return arena.FactorOut(site, true) },
		func(site form.Site) bool { return arena.Rescale(site, arena.Variable(3)) },
	}
	allocations := testing.AllocsPerRun(3, func() {
		for index := range 100 {
			arena.Release(form.Mark{})
			sum = arena.Clone(arena.Unpack(parent))
			arena.Simplify(&sum)
			sites.Collect(&sum)
			rewrites[index%len(rewrites)](sites.Factors[index/len(rewrites)%len(sites.Factors)])
			arena.Simplify(&sum)
			form.Measure(sum, tree.AllOps())
			parameters.Collect(sum)
			programs.Reset()
			compiler.AppendModel(&programs, sum, &parameters, form.Site{})
			child = form.Pack(child[:0], sum)
		}
	})
	if allocations != 0 {
		t.Errorf("100 children took %g allocations", allocations)
	}
}
