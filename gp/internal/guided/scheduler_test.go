package guided

import (
	"context"
	"errors"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func TestLateTasksGiveOneResultHoweverTheyAreRun(t *testing.T) {
	need.Time(t)
	const generations = 9
	x, y := make([]float64, 40), make([]float64, 40)
	for i := range x {
		x[i], y[i] = float64(i)/10, math.Sin(float64(i*i*i))+float64(i)/15
	}
	p := problem.New([][]float64{x}, y, tree.NewOpSet(tree.Add, tree.Sub, tree.Mul, tree.Div), 15)
	open := func(threads int) *Search {
		b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, threads, false)
		s, err := New(p, b, Settings{Islands: 5, Seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		return s
	}
	search := func(threads int, between func(*Search) *Search) *Search {
		s := open(threads)
		for s.status.Generations < generations {
			if err := s.Step(t.Context()); err != nil {
				t.Fatal(err)
			}
			s = between(s)
		}
		return s
	}
	want := search(1, func(s *Search) *Search { return s })
	if len(want.scheduler.frozenStates()) < 2 {
		t.Fatal("no task is more than a generation late, so nothing is tested")
	}
	for name, between := range map[string]func(*Search) *Search{
		"on more threads": func(s *Search) *Search { return s },
		"paused":          func(s *Search) *Search { s.Pause(); return s },
		"cut short": func(s *Search) *Search {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			if s.status.Generations < generations {
				if err := s.Step(ctx); err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Fatal(err)
				}
			}
			return s
		},
		"restored": func(s *Search) *Search {
			snapshot, err := s.Snapshot()
			s.Pause()
			next := open(3)
			if err = errors.Join(err, next.Restore(snapshot)); err != nil {
				t.Fatal(err)
			}
			return next
		},
	} {
		if got := search(8, between); got.status != want.status || !reflect.DeepEqual(got.archive.Members, want.archive.Members) {
			t.Errorf("%s: got %+v, want %+v", name, got.status, want.status)
		}
	}
}
