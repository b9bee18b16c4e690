package bench

import (
	"testing"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/internal/run"
)

func TestTrajectoriesHaveARateForEachBatch(t *testing.T) {
	b, err := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 1, false)
	if err != nil {
		t.Fatal(err)
	}
	results, err := batches{2, 6}.measure(t.Context(), b, time.Nanosecond)
	if err != nil || len(results) != 2 {
		t.Fatalf("got %v, %v", results, err)
	}
	for i, r := range results {
		if r.Population != []int{2, 6}[i] || r.Rows != trajectoryNodes || !(r.TrajectoriesPerSecond > 0) {
			t.Errorf("got %+v", r)
		}
	}
}

// BenchmarkTrajectories is for profiling the CPU's fitting of systems.
func BenchmarkTrajectories(b *testing.B) {
	for b.Loop() {
		results, err := Run(b.Context(), Options{Workloads: []string{"trajectories"}, Device: "cpu", Threads: 1})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(results[len(results)-1].TrajectoriesPerSecond, "trajectories/s")
	}
}
