package host

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/internal/genetic"
)

// scoredDeme returns a deme at generation 0 whose slots have the objectives in order.
func scoredDeme(plan genetic.Plan, objectives []float64) *deme {
	plan.Arrange(1)
	d := &deme{Deme: plan.Deme(genetic.Allocate(plan.Bytes))}
	for slot, objective := range objectives {
		if d.Scores[slot] = (genetic.Score{Objective: objective}).OrWorst(); !plan.Swaps {
			d.Order(0)[slot] = int32(slot)
		}
	}
	return d
}

func newGenome(bytes int) genetic.Genome { return genetic.Allocate(genetic.Align(int64(bytes))) }

func testRNG(i int) genetic.RNG { return genetic.NewRNG(1, 0, i) }

// checkCounts fails if counts would come from the weights less than once in 10,000 tries.
func checkCounts(t *testing.T, name string, counts, weights []float64) {
	t.Helper()
	var total, weight, statistic, cells float64
	for i, count := range counts {
		total, weight = total+count, weight+weights[i]
	}
	for i, count := range counts {
		if want := total * weights[i] / weight; want > 0 {
			statistic, cells = statistic+(count-want)*(count-want)/want, cells+1
		} else if count > 0 {
			t.Errorf("%s: %d came up %v times, and should never", name, i, count)
		}
	}
	if p := (distuv.ChiSquared{K: cells - 1}).Survival(statistic); !(p > 1e-4) {
		t.Errorf("%s: chi-squared is %.1f, with a chance of %.2g", name, statistic, p)
	}
}

func evenly(n int) []float64 {
	weights := make([]float64, n)
	fill(weights, 1)
	return weights
}

func checkNear(t *testing.T, name string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		t.Errorf("%s is %.4g, want %.4g", name, got, want)
	}
}
