package guided

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func TestNarrowPolesAreHandicappedUnlessTheFormMayBeALaw(t *testing.T) {
	x := make([]float64, 200)
	for i := range x {
		x[i] = 1 + float64(i)/50
	}
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	s, err := New(problem.New([][]float64{x}, x, tree.AllOps(), 80), b, Settings{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const long = " + 0.01*tanh(2*x + 3) + 0.02*exp(-3*x)*log(x + 2) + 0.03*sqrt(x + 5)*tanh(x - 2) + 0.01*log(x^3 + 7)"
	cases := []struct {
		formula        string
		loss, handicap float64
	}{
		{"x + 1e-9/(x - 6)", 0.01, 1},
		{"x + 1e-9/(x - 2.345)", 0.01, 2},
		{"x + 1e-12/(x - 2.345)^2", 0.01, 2},
		{"x + tanh(1e-9/log(0.5*x + 0.01))", 0.01, 2},
		{"x + 1e-9/(x - 2.345)", 1e-4, 1},
		{"x + 1e-9/(x - 2.345)" + long, 1e-4, 2},
		{"x + 1e-9/(x - 2.345)" + long, 1e-9, 1},
	}
	err = s.performNow(t.Context(), 1, nil, func(_ context.Context, w *worker, task *task) error {
		w.moveTo(&s.archival, task.found)
		for _, c := range cases {
			parsed, err := formulas.Parse(c.formula, []string{"x"})
			if err != nil {
				return err
			}
			sum := w.FromTree(parsed)
			w.Simplify(&sum)
			if got := w.penalisedLoss(sum, s.problem.Measure(sum), c.loss) / c.loss; math.Abs(got-c.handicap) > 1e-9 {
				t.Errorf("%s at a loss of %g is handicapped by %g, want %g", c.formula, c.loss, got, c.handicap)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestLongFormsPayForTanglesWildnessAndLeaning(t *testing.T) {
	const rows, loss = 400, 1.0
	rng := rand.New(rand.NewPCG(1, 1))
	columns, y := make([][]float64, 3), make([]float64, rows)
	for i := range rows {
		for j := range columns {
			columns[j] = append(columns[j], 1+rng.Float64())
		}
		y[i] = columns[0][i] + 0.3*rng.NormFloat64()
	}
	columns[2][0], y[0] = 3, 3
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	s, err := New(problem.New(columns, y, tree.AllOps(), 80), b, Settings{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const plain = "a + 0.01*log(b) + 0.02*a*b - 0.03*tanh(a) + 0.01/b - 0.01*sqrt(a)"
	err = s.performNow(t.Context(), 1, nil, func(_ context.Context, w *worker, task *task) error {
		w.moveTo(&s.archival, task.found)
		for term, want := range map[string]span{
			"0.01*b^2":                    {1, 1.005},
			"0.01*sin(a + b*tanh(a + c))": {1.03, 1.2},
			"1e-9*exp(9*b)":               {1.04, 1.2},
			"1e-9/(b - 2.7)":              {1.03, 1.05},
			"1e-9/(b - 3.3)":              {1, 1.02},
			"2*max(c - 2.3, 0)":           {2, 2},
		} {
			parsed, err := formulas.Parse(plain+" + "+term, []string{"a", "b", "c"})
			if err != nil {
				return err
			}
			sum := w.FromTree(parsed)
			w.Simplify(&sum)
			tune.FreeOuter(sum)
			if got := w.penalisedLoss(sum, s.problem.Measure(sum), loss) / loss; got < want.low || got > want.high {
				t.Errorf("with %s, the loss is raised by %g, want %v", term, got, want)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAShortFormCannotClaimAFalseLoss(t *testing.T) {
	x, y := make([]float64, 64), make([]float64, 64)
	for i := range x {
		x[i], y[i] = float64(i), float64(i%2)
	}
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	s, err := New(problem.New([][]float64{x}, y, tree.AllOps(), 80), b, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	err = s.performNow(t.Context(), 1, nil, func(_ context.Context, w *worker, task *task) error {
		w.moveTo(&w.view.archival, task.found)
		mean := form.SumOf(w.Free(0.5))
		w.admit(mean, s.problem.Measure(mean), 0.4)
		return nil
	})
	if loss := s.archive.bestLoss(); err != nil || math.Abs(loss-1) > 1e-3 {
		t.Errorf("the mean has a loss of %g: %v", loss, err)
	}
}
