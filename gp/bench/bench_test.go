package bench_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gpreg/gpreg/gp/bench"
	"github.com/gpreg/gpreg/internal/need"
)

func TestWorkloadsReportTheRatesThatApply(t *testing.T) {
	need.Time(t)
	for name, hasGPops := range map[string]bool{"arith": true, "trig": true, "law": false, "noisy": false, "weighted": false, "huber": false} {
		results, err := bench.Run(t.Context(), bench.Options{Workloads: []string{name}, Rows: []int{40}, Device: "cpu", Time: time.Nanosecond})
		if err != nil || len(results) != 1 {
			t.Fatalf("%s: got %v, %v", name, results, err)
		}
		r := results[0]
		if r.Workload != name || r.Rows != 40 || !(r.TreesPerSecond > 0) || math.IsNaN(r.GPops) == hasGPops || math.IsNaN(r.GPopsWithTransfers) == hasGPops {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestInterruptEndsEveryWorkload(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, workload := range bench.Workloads() {
		results, err := bench.Run(ctx, bench.Options{Workloads: []string{workload.Name}, Rows: []int{40}, Device: "cpu"})
		if len(results) > 0 || !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v, %v", workload.Name, results, err)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for flag, options := range map[string]bench.Options{
		"--workload": {Workloads: []string{"none"}},
		"--rows":     {Rows: []int{0}},
		"--threads":  {Threads: -1},
		"--time":     {Time: -time.Second},
	} {
		if _, err := bench.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("got %v, want an error about %s", err, flag)
		}
	}
}

func TestSweepComparesEachPointWithOneCore(t *testing.T) {
	results, err := bench.Run(t.Context(), bench.Options{Workloads: []string{"population"}, Device: "cpu", Threads: 2, Time: time.Nanosecond})
	if err != nil || len(results) != 10 {
		t.Fatalf("got %v, %v", results, err)
	}
	core, all := results[2], results[3]
	if core.Workload != "population/1024/one-core" || core.Threads != 1 || core.SpeedUp != 1 ||
		all.Baseline != core.Workload || all.Population != 1024 || all.SpeedUp != all.GPopsWithTransfers/core.GPopsWithTransfers {
		t.Errorf("got %+v and %+v", core, all)
	}
}
