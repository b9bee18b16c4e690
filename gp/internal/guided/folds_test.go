package guided

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// folded returns a search that has done a walk and two rounds of folds. Its table has each of its rows so many times.
func folded(t *testing.T, copies int, law func(x []float64) float64) *Search {
	const settings = 400
	rng := rand.New(rand.NewPCG(1, 2))
	columns, x := make([][]float64, 10), make([]float64, 10)
	var y []float64
	for range settings {
		for j := range x {
			x[j] = 0.5 + 2*rng.Float64()
		}
		value := law(x) + rng.NormFloat64()
		for range copies {
			y = append(y, value)
			for j := range x {
				columns[j] = append(columns[j], x[j])
			}
		}
	}
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	s, err := New(problem.New(columns, y, tree.AllOps(), 80), b, Settings{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	walkErr := s.performNow(t.Context(), 1, nil, s.walkFromConstant)
	s.status.Generations = scoutsFirst
	foldErr := s.performNow(t.Context(), 2*foldsPerRound, nil, func(ctx context.Context, w *worker, task *task) error {
		task.index *= tasksPerFold
		return task.frozen.validateFold(ctx, w, task)
	})
	if err := errors.Join(walkErr, foldErr); err != nil || s.validation.Folds != 2*foldsPerRound {
		t.Fatalf("%d folds were done: %v", s.validation.Folds, err)
	}
	return s
}

func TestManyFaintEffectsEarnTheRebate(t *testing.T) {
	s := folded(t, 1, func(x []float64) (sum float64) {
		for j, value := range x {
			sum += 0.32 * value * math.Pow(-1, float64(j))
		}
		return sum
	})
	if s.Rebate() != rebate {
		t.Errorf("the rebate is %g", s.Rebate())
	}

	want := s.validation
	snapshot, err := s.Snapshot()
	s.validation = validation{}
	if err := errors.Join(err, s.Restore(snapshot)); err != nil || !reflect.DeepEqual(s.validation, want) {
		t.Errorf("a snapshot kept %d of %d folds: %v", s.validation.Folds, want.Folds, err)
	}

	s.validation.Upsets = 0
	if s.Rebate() != 0 {
		t.Error("the rebate stands though the archive's best form beat every fold's")
	}
}

func TestLawsAndNoiseEarnNoRebate(t *testing.T) {
	for name, s := range map[string]*Search{
		"a law":          folded(t, 1, func(x []float64) float64 { return x[0] * x[1] / x[2] }),
		"repeated noise": folded(t, 3, func([]float64) float64 { return 0 }),
	} {
		if !s.mayFold() || s.Rebate() != 0 {
			t.Errorf("%s: folds apply: %v; the rebate is %g", name, s.mayFold(), s.Rebate())
		}
	}
}
