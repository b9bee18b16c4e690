//go:build cuda && linux

package gpukernels

import (
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/conformance"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
)

func open(t testing.TB, math run.Math) Evaluator {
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
	e.budget = budget{residentBytes: 1600 << 10, bufferBytes: 100 << 10, launchWork: 1}
	scores, values := measure(64)
	if !slices.Equal(scores, wantScores) {
		t.Error("the scores changed")
	}
	if !slices.EqualFunc(values, wantValues, func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
		t.Error("the values changed")
	}
}

func TestSplittingModelsChangesNothing(t *testing.T) {
	e := open(t, run.Fast).(*evaluator[float32])
	rows, fits, scans, library := conformance.RandomModels(1500, 40)
	loaded, err := e.Load(rows)
	if err != nil {
		t.Fatal(err)
	}
	defer loaded.Release()
	_, splitFits, splitScans, _ := conformance.RandomModels(1500, 40)
	err = errors.Join(loaded.Fit(t.Context(), fits), loaded.Scan(t.Context(), scans, library))
	e.budget.bufferBytes, e.budget.launchWork = 200<<10, 3e6
	if err = errors.Join(err, loaded.Fit(t.Context(), splitFits), loaded.Scan(t.Context(), splitScans, library)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(fits, splitFits) || !reflect.DeepEqual(scans, splitScans) {
		t.Error("the results changed")
	}
}

// The conformance suite has a long sample too. These models are large enough to spill their tapes.
func TestLongFitMatchesTheCPUWhereverItsRowsAre(t *testing.T) {
	measure := func(e batch.Evaluator) *batch.Fits {
		rows, fits, _, _ := conformance.RandomModels(70_000, 40)
		fits.Steps = 0
		loaded, err := e.Load(rows)
		if err != nil {
			t.Fatal(err)
		}
		defer loaded.Release()
		if err := loaded.Fit(t.Context(), fits); err != nil {
			t.Fatal(err)
		}
		return fits
	}
	e := open(t, run.Double).(*evaluator[float64])
	resident, onCPU := measure(e), measure(rpn.NewEvaluator(run.Double, run.NewPool(run.Threads(0))))
	for i, want := range onCPU.Errors {
		if got := resident.Errors[i]; got != want && !(math.Abs(got-want) < 1e-6*want) {
			t.Errorf("model %d has the error %g, and on the CPU %g", i, got, want)
		}
	}
	e.budget.residentBytes = 1
	if !reflect.DeepEqual(measure(e), resident) {
		t.Error("the results changed when the rows were sent for each pass")
	}
}

// Islands load, use and release samples at once, and so pass memory to each other.
func TestLanesDoNotDisturbEachOther(t *testing.T) {
	e := open(t, run.Fast)
	island := func(rowCount int) (*batch.Fits, *batch.Scans, error) {
		rows, fits, scans, library := conformance.RandomModels(rowCount, 10)
		loaded, err := e.Load(rows)
		if err != nil {
			return nil, nil, err
		}
		defer loaded.Release()
		return fits, scans, errors.Join(loaded.Scan(t.Context(), scans, library), loaded.Fit(t.Context(), fits))
	}
	var islands sync.WaitGroup
	for i := range 64 {
		rowCount := 30 + 17*i
		wantFits, wantScans, wantErr := island(rowCount)
		islands.Go(func() {
			for range 5 {
				fits, scans, err := island(rowCount)
				if err = errors.Join(err, wantErr); err != nil || !reflect.DeepEqual(fits, wantFits) || !reflect.DeepEqual(scans, wantScans) {
					t.Errorf("on %d rows the results changed, with error %v", rowCount, err)
				}
			}
		})
	}
	islands.Wait()
}

func TestFitNeedsAResidentSample(t *testing.T) {
	e := open(t, run.Fast).(*evaluator[float32])
	e.budget.residentBytes = 1
	rows, fits, _, _ := conformance.RandomModels(100, 1)
	loaded, err := e.Load(rows)
	if err != nil {
		t.Fatal(err)
	}
	defer loaded.Release()
	if err := loaded.Fit(t.Context(), fits); err == nil || !strings.Contains(err.Error(), "--device cpu") {
		t.Errorf("got %v, want advice", err)
	}
}

func BenchmarkModels(b *testing.B) {
	const models = 4096
	e := open(b, run.Fast)
	for _, rowCount := range []int{32, 256, 2048} {
		rows, fits, scans, library := conformance.RandomModels(rowCount, models)
		loaded, err := e.Load(rows)
		if err != nil {
			b.Fatal(err)
		}
		start := slices.Clone(fits.Constants)
		measure := func(name string, request func() error) {
			b.Run(fmt.Sprintf("%s/%d rows", name, rowCount), func(b *testing.B) {
				for b.Loop() {
					if err := request(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.N*models)/b.Elapsed().Seconds(), "models/s")
			})
		}
		measure("fit", func() error { copy(fits.Constants, start); return loaded.Fit(b.Context(), fits) })
		measure("scan", func() error { return loaded.Scan(b.Context(), scans, library) })
		loaded.Release()
	}
}

func TestBaselineAgreesWithTheInterpreter(t *testing.T) {
	e := open(t, run.Fast)
	for _, rowCount := range []int{8, 200, 5000} {
		trees, rows := conformance.RandomProblem(rowCount, 300)
		score := func(loaded batch.Sample, err error) []batch.Score {
			scores := make([]batch.Score, len(trees))
			if err != nil {
				t.Fatal(err)
			}
			defer loaded.Release()
			if err := loaded.Loss(t.Context(), conformance.Compile(trees...), batch.Unscaled, scores); err != nil {
				t.Fatal(err)
			}
			return scores
		}
		want := score(e.Load(rows))
		for _, warps := range []int{1, 4} {
			for i, got := range score(e.LoadByBlock(rows, warps)) {
				if loss := want[i].Loss; !(math.Abs(got.Loss-loss) <= 1e-4*loss) && min(got.Loss, loss) < 1e30 {
					t.Errorf("%d rows, %d warps, tree %d: got %g, want %g", rowCount, warps, i, got.Loss, loss)
				}
			}
		}
	}
}
