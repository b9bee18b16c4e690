//go:build cuda && linux

package gpukernels

import (
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/conformance"
	"github.com/gpreg/gpreg/internal/run"
)

func open(t *testing.T, math run.Math) Evaluator {
	t.Helper()
	if _, err := Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	e, err := NewEvaluator(0, math)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

func TestConformance(t *testing.T) {
	for math, accuracy := range []conformance.Accuracy{
		run.Fast: conformance.CardFast, run.IEEE: conformance.Float32, run.Double: conformance.Float64,
	} {
		t.Run(run.Math(math).String(), func(t *testing.T) {
			t.Parallel()
			conformance.Suite{Evaluator: open(t, run.Math(math)), Accuracy: accuracy}.Run(t)
		})
	}
}

// A small budget stands in for a batch and a table too big for the card.
func TestSplittingChangesNothing(t *testing.T) {
	trees, rows := conformance.RandomProblem(140_000, 60)
	programs := conformance.Compile(trees...)
	e := open(t, run.Fast).(*evaluator[float32])
	measure := func(wantResident int) ([]batch.Score, []float64) {
		loaded, err := e.Load(rows)
		if err != nil {
			t.Fatal(err)
		}
		defer loaded.Release()
		if resident := loaded.(*sample[float32]).resident; resident != wantResident {
			t.Fatalf("%d tiles are resident, want %d", resident, wantResident)
		}
		scores, values := make([]batch.Score, len(trees)), make([]float64, len(trees)*rows.Len())
		if err := errors.Join(loaded.Loss(t.Context(), programs, batch.Scaled, scores), loaded.Values(t.Context(), programs, values)); err != nil {
			t.Fatal(err)
		}
		return scores, values
	}
	wantScores, wantValues := measure(137)
	e.budget = budget{residentBytes: 1500 << 10, bufferBytes: 20 << 10, launchWork: 1}
	scores, values := measure(64)
	if !slices.Equal(scores, wantScores) {
		t.Error("the scores changed")
	}
	if !slices.EqualFunc(values, wantValues, func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
		t.Error("the values changed")
	}
}
