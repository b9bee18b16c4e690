package guided

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// walkOnce returns the shortest form that one walk from a constant finds, and its loss over that of the noise.
func walkOnce(t *testing.T, ops tree.OpSet, maxSize int, law func(x []float64) float64) (form.Sum, float64) {
	const rows, noise = 500, 0.4
	rng := rand.New(rand.NewPCG(1, 2))
	columns, y, x := make([][]float64, 7), make([]float64, rows), make([]float64, 7)
	for i := range y {
		for j, unit := range []float64{1, 300, 0.02, 50, 1, 10, 1} {
			x[j] = 0.2 + 2*rng.Float64()
			columns[j] = append(columns[j], unit*x[j])
		}
		y[i] = law(x) + noise*rng.NormFloat64()
	}
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	s, err := New(problem.New(columns, y, ops, maxSize), b, Settings{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	err = s.performNow(t.Context(), 1, nil, func(ctx context.Context, w *worker, task *task) error {
		return task.frozen.walkFromConstant(ctx, w, task)
	})
	if err != nil {
		t.Fatal(err)
	}
	var arena form.Arena
	for _, m := range s.archive.Members {
		sum := arena.Unpack(m.Form)
		if form.Tangle(sum) > slightTangle || s.problem.Measure(sum).Needs&^ops != 0 || m.Size > maxSize {
			t.Fatalf("a walk admitted %v", form.AppendTree(nil, sum))
		}
	}
	best, _ := s.shortest()
	return arena.Unpack(best.Form), best.Loss * math.Pow(s.problem.Target.Deviation/noise, 2)
}

func TestAWalkFindsASumOfPlainTerms(t *testing.T) {
	law := func(x []float64) float64 {
		return 2*math.Log(x[0]) + 1.5*x[1]/x[2] + 4*math.Exp(-2*x[3]) + 3*max(x[4], 1.3) - x[0]*x[5]
	}
	if _, excess := walkOnce(t, tree.AllOps(), 80, law); excess > 1.1 {
		t.Errorf("the error is %.2f times that of the noise", excess)
	}
	if sum, _ := walkOnce(t, tree.NewOpSet(tree.Add, tree.Mul), 25, law); sum.Len() < 2 {
		t.Errorf("with few operators, the best form has %d terms", sum.Len())
	}
}

func TestAWalkFindsNothingInNoise(t *testing.T) {
	sum, _ := walkOnce(t, tree.AllOps(), 80, func([]float64) float64 { return 3 })
	if sum.Only() == nil || !sum.First.IsConstant() {
		t.Errorf("found %v", form.AppendTree(nil, sum))
	}
}
