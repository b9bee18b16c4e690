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

// exactScouts returns in how many of 16 scouts, on a law of three variables, some work leads to an exact fit.
func exactScouts(t *testing.T, b breadth, law func(x, y, z float64) float64, offer func(w *worker) error) (count int) {
	rng, columns, target := rand.New(rand.NewPCG(1, 2)), make([][]float64, 3), make([]float64, scoutRows)
	for i := range target {
		for j := range columns {
			columns[j] = append(columns[j], 0.5+2*rng.Float64())
		}
		target[i] = law(columns[0][i], columns[1][i], columns[2][i])
	}
	p := problem.New(columns, target, tree.NewOpSet(tree.Add, tree.Sub, tree.Mul, tree.Div, tree.Pow, tree.Sin), 40)
	device, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	s, err := New(p, device, Settings{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.breadth = b
	err = s.performNow(t.Context(), 16, nil, func(ctx context.Context, w *worker, task *task) error {
		s.choosePool(w, task)
		w.rows.fill(p, &w.view.columns, drawRows(p, &w.random, nil, scoutRows))
		if err := s.startScout(w, p.MaxSize); err != nil {
			return err
		} else if err := offer(w); err != nil {
			return err
		}
		err := w.fitQueue(ctx)
		if w.scouts.bestLoss() < nearlyExact {
			count++
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return count
}

func TestTheBestOfManyScansFindsTheSite(t *testing.T) {
	law := func(x, y, z float64) float64 { return x*y*(1+0.3*z*z) + 2/z + math.Sin(y) }
	insert := func(w *worker) error {
		w.fillLibrary(&w.library, scoutRows, librarySize)
		w.scans.Reset()
		w.insertions = w.insertions[:0]
		parent := form.SumOf(w.Free(1).Times(w.Variable(0)).Times(w.Variable(1)), w.Free(1).Times(w.Variable(2).To(-1, false)),
			w.Free(1).Times(w.Call(tree.Sin, form.SumOf(w.variableTerm(1)))))
		w.planInsertions(parent, 1)
		err := w.sample.device.Scan(t.Context(), &w.scans, &w.library.Library)
		if w.offerInsertions(); len(w.queue) != 1 {
			t.Errorf("a parent had %d children", len(w.queue))
		}
		return err
	}
	one, many := exactScouts(t, breadth{}, law, insert), exactScouts(t, cardBreadth, law, insert)
	if one > 4 || many < 9 {
		t.Errorf("one scan gave the law %d times, and many gave it %d times", one, many)
	}
}

func TestRestartsReachWhatDescentMisses(t *testing.T) {
	law := func(x, y, z float64) float64 { return y * math.Sin(6*x) }
	offer := func(w *worker) error {
		w.offer(form.SumOf(w.Free(1).Times(w.Variable(1)).Times(w.Call(tree.Sin, form.SumOf(w.Free(1).Times(w.Variable(0)))))))
		return nil
	}
	one, many := exactScouts(t, breadth{}, law, offer), exactScouts(t, breadth{restarts: 20}, law, offer)
	if one > 0 || many < 9 {
		t.Errorf("one start gave the law %d times, and many gave it %d times", one, many)
	}
}
