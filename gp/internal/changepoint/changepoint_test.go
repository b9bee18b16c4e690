package changepoint

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/batch"
)

// profileOf returns the profile of c from a start, on rows at x = 0, 1, 2, ... that follow the formula at a true c.
func profileOf(t *testing.T, formula string, count int, truth, start, noise float64, rng *rand.Rand) *Profile {
	t.Helper()
	parsed, err := formulas.Parse(formula, []string{"x", "c"})
	if err != nil {
		t.Fatal(err)
	}
	rows := batch.Rows{Variables: make([][]float64, 1)}
	for _, i := range rng.Perm(count) {
		rows.Variables[0] = append(rows.Variables[0], float64(i))
		rows.Target = append(rows.Target, parsed.Eval([]float64{float64(i), truth})+noise*rng.NormFloat64())
	}
	return OfParameter(parsed.VariablesToParameters(1, []float64{start}), 0, rows)
}

func TestRoundestPartsTheRowsAsTheTruthDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		formula     string
		truth, want float64
	}{
		{"step(x - c)", 39.5, 40}, {"step(x - c)", 40.5, 41}, {"step(c - x)", 40.5, 40}, {"step(x + c)", -39.5, -40},
		{"x*step(x - c) - 2*step(x - c)", 12.3, 13}, {"exp(step(x/10 - c))", 2.34, 2.4}, {"step(x - 30.5 - c)", 0.2, 0},
	} {
		p := profileOf(t, c.formula, 60, c.truth, 1e3, 0.05, rng)
		if got := p.Roundest(); got != c.want || !p.CanGain() {
			t.Errorf("%s at %g: got %g, want %g", c.formula, c.truth, got, c.want)
		}
	}
	for _, formula := range []string{"c*step(x - c)", "x + c", "x + step(c)", "1/step(x - c)"} {
		if profileOf(t, formula, 60, -1, 30, 0, rng) != nil {
			t.Errorf("%s has a profile", formula)
		}
	}
}

func TestALongTableIsProfiledNearThePlace(t *testing.T) {
	p := profileOf(t, "step(x - c)", 2*mostRows, 51_234.5, 50_000, 0.01, rand.New(rand.NewPCG(4, 4)))
	if got := p.Roundest(); got != 51_235 || p.rows.Len() > mostRows {
		t.Errorf("got %g, from %d rows", got, p.rows.Len())
	}
}

func TestStdErrMatchesTheErrorOfThePlace(t *testing.T) {
	for _, noise := range []float64{0.01, 0.7} {
		rng, misses, variances := rand.New(rand.NewPCG(2, 2)), 0.0, 0.0
		for range 400 {
			truth := 40 + 20*rng.Float64()
			p := profileOf(t, "step(x - c)", 100, truth, 0, noise, rng)
			p.number = p.Middle()
			misses, variances = misses+math.Pow(p.number-truth, 2), variances+math.Pow(p.StdErr(), 2)
		}
		if ratio := math.Sqrt(misses / variances); ratio < 0.75 || ratio > 1.3 {
			t.Errorf("with noise of %g, the errors are %.2f times the standard errors", noise, ratio)
		}
	}
}

func TestAStepIsEvidentOnlyIfRowsShowIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, c := range []struct {
		count        int
		place, noise float64
		want         bool
	}{{60, 30.5, 0.1, true}, {60, 30.5, 0.5, false}, {60, 57.5, 0.1, false}, {8, 3.5, 0.01, false}} {
		if got := profileOf(t, "step(x - c)", c.count, c.place, c.place, c.noise, rng).isEvident(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
