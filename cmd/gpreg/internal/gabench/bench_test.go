package gabench_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/gabench"
	"github.com/gpreg/gpreg/internal/need"
)

func TestSearchThatRunsOutOfTimeHasOnlyARate(t *testing.T) {
	results, err := gabench.Run(t.Context(), gabench.Options{Workloads: []string{"solve", "rastrigin"}, Device: "cpu", Threads: 1, Time: time.Nanosecond})
	if err != nil || len(results) != 2 {
		t.Fatalf("got %v, %v", results, err)
	}
	for i, population := range []int{1000, 960} {
		if r := results[i]; r.Population != population || !(r.EvaluationsPerSecond > 0) || !math.IsNaN(r.SecondsToSolve) {
			t.Errorf("got %+v", r)
		}
	}
}

func TestOwnWorkloadHasEachFormAndMethod(t *testing.T) {
	need.Time(t)
	need.Program(t, "cc")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	results, err := gabench.Run(t.Context(), gabench.Options{Workloads: []string{"own"}, Device: "cpu", Time: time.Nanosecond})
	var names []string
	for _, r := range results {
		if names = append(names, r.Workload); r.Math != "fast" || !(r.EvaluationsPerSecond > 0) {
			t.Errorf("got %+v", r)
		}
	}
	if want := "own/built-in/ga own/expression/ga own/c/ga own/built-in/de own/expression/de own/c/de"; err != nil || strings.Join(names, " ") != want {
		t.Errorf("got %q, %v", names, err)
	}
}

func TestInterruptEndsTheMeasurements(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if results, err := gabench.Run(ctx, gabench.Options{Device: "cpu"}); len(results) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestUnknownWorkloadIsRefused(t *testing.T) {
	if _, err := gabench.Run(t.Context(), gabench.Options{Workloads: []string{"none"}}); err == nil || !strings.Contains(err.Error(), "onemax") {
		t.Errorf("got %v", err)
	}
}
