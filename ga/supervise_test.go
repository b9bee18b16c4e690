package ga_test

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

func TestProgressIsReportedThroughASlowGeneration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		instance, err := problems.Define(problems.Definition{
			Variables: []problems.Variable{{Name: "x", High: 1}}, Outputs: []string{"cost"},
			Function: func(_, _ []float64) error { time.Sleep(time.Minute); return nil },
		})
		if err != nil {
			t.Fatal(err)
		}
		var reports []ga.Progress
		options := ga.Options{Population: 4, Threads: 1, Limits: ga.Limits{Generations: 1}}
		options.OnProgress = func(p ga.Progress) { reports = append(reports, p) }
		if _, err := ga.Optimize(t.Context(), instance.Problem, options); err != nil {
			t.Fatal(err)
		}
		if len(reports) < 4*60 {
			t.Fatalf("there were %d reports", len(reports))
		}
		if first := reports[0]; first.Elapsed != time.Second || first.Generations != 0 || !math.IsNaN(first.Fitness) {
			t.Errorf("the first report is %+v", first)
		}
	})
}
