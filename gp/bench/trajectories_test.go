package bench_test

import (
	"testing"

	"github.com/gpreg/gpreg/gp/bench"
)

// BenchmarkTrajectories is for profiling the CPU's fitting of systems.
func BenchmarkTrajectories(b *testing.B) {
	for b.Loop() {
		results, err := bench.Run(b.Context(), bench.Options{Workloads: []string{"trajectories"}, Device: "cpu", Threads: 1})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(results[len(results)-1].TrajectoriesPerSecond, "trajectories/s")
	}
}
