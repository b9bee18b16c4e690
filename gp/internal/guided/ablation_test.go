package guided

import (
	"math"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func TestEveryMoveHasItsOwnNameAndBit(t *testing.T) {
	if distinct := slices.Compact(slices.Sorted(slices.Values(moveNames))); len(distinct) != len(moveNames) || len(distinct) > mostMoves {
		t.Errorf("%d moves have %d names, and a moveSet holds %d", len(moveNames), len(distinct), mostMoves)
	}
}

func TestOnlyTheFirstScoutsRunWithEveryMoveOff(t *testing.T) {
	x, y := make([]float64, 20), make([]float64, 20)
	for i := range x {
		x[i], y[i] = float64(i), math.Sin(float64(i*i))
	}
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	s, err := New(problem.New([][]float64{x}, y, tree.AllOps(), 15), b, Settings{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	ctx, ablation, _ := WithAblation(t.Context(), moveNames)
	for range 3 {
		if err := s.Step(ctx); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range ablation.Counts() {
		if want := map[string]int64{"scout": 2, "fresh-scout": 2}[c.Move]; c.Tries != want {
			t.Errorf("%s was tried %d times, want %d", c.Move, c.Tries, want)
		}
	}
}
