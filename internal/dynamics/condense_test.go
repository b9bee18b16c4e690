package dynamics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func seriesOf(times, measured []float64) *Series {
	m := Estimate(times, measured, [][]int{rowsFrom(0, len(times))})
	return &Series{
		Times: times, Runs: []Run{{End: len(times)}}, Time: -1,
		States: []State{{Measured: measured}}, Variables: []Variable{{Values: m.Values, Slopes: m.Rates}},
	}
}

func TestCondensedRowsAreUnbiasedAndKnowTheirWeights(t *testing.T) {
	const noise = 0.02
	random, times := rand.New(rand.NewPCG(1, 1)), steps(20_000, 0, 60)
	short, _ := seriesOf(times, sampled(times, func(t float64) float64 { return math.Sin(t) + noise*random.NormFloat64() })).Condensed(300, 3)
	squares := 0.0
	for i, time := range short.Times {
		squares += short.Weight(0, i) * math.Pow((short.States[0].Measured[i]-math.Sin(time))/noise, 2)
	}
	if mean := squares / float64(len(short.Times)); len(short.Runs) != 1 || len(short.Times) > 450 || mean < 0.8 || mean > 1.3 {
		t.Errorf("%d rows in %d runs have a mean squared error of %v variances", len(short.Times), len(short.Runs), mean)
	}
}

func TestCondensingKeepsASpikeAndLeavesCleanRowsAlone(t *testing.T) {
	spike := func(t float64) float64 { return math.Exp(-400 * (t - 5) * (t - 5)) }
	times := steps(2001, 0, 10)
	short, rows := seriesOf(times, sampled(times, spike)).Condensed(100, 3)
	inside := slices.DeleteFunc(slices.Clone(short.Times), func(t float64) bool { return math.Abs(t-5) > 0.08 })
	if len(rows) > 150 || len(inside) < 20 || !slices.Equal(short.States[0].Measured, sampled(short.Times, spike)) {
		t.Errorf("%d rows are left, with %d in the spike", len(rows), len(inside))
	}
}

func TestASeriesOfManyCyclesIsCutToWindows(t *testing.T) {
	times := steps(20_000, 0, 6000)
	short, rows := seriesOf(times, sampled(times, math.Sin)).Condensed(300, 3)
	if len(short.Runs) != 3 || len(rows) != 300 || rows[0] != 0 || rows[299] != len(times)-1 {
		t.Errorf("the runs are %v", short.Runs)
	}
}
