package dynamics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRowsThatShareATimeAreSortedIntoRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	decay := func(start, time float64) float64 { return start*math.Exp(-time/5) + 0.02*random.NormFloat64() }
	const refused = 0
	for name, c := range map[string]struct {
		row        func(i int) (time, value float64)
		rows, lost int
		runs       int
	}{
		"replicates": {func(i int) (float64, float64) { return float64(i / 3), decay(10, float64(i/3)) }, 36, 0, 1},
		"an outlier among them": {func(i int) (float64, float64) {
			if i == 17 {
				return float64(i / 3), 30
			}
			return float64(i / 3), decay(10, float64(i/3))
		}, 36, 0, 1},
		"a coarse clock": {func(i int) (float64, float64) { return math.Floor(float64(i) / 3.3), decay(10, float64(i)/10) }, 150, 0, 1},
		"runs that start again": {func(i int) (float64, float64) {
			return float64(i % 20 / 2), decay(10, float64(i%20/2))
		}, 40, 0, 2},
		"runs end to end": {func(i int) (float64, float64) { return float64(i - i/8), decay(10, float64(i%8)) }, 24, 0, 3},
		"interleaved runs": {func(i int) (float64, float64) {
			return float64(i / 3), decay(float64(5+4*(i%3)), float64(i/3))
		}, 36, 0, 3},
		"interleaved runs that lack a row": {func(i int) (float64, float64) {
			return float64(i / 3), decay(float64(5+4*(i%3)), float64(i/3))
		}, 36, 10, refused},
	} {
		var times, values []float64
		for i := range c.rows {
			if time, value := c.row(i); i == 0 || i != c.lost {
				times, values = append(times, time), append(values, value)
			}
		}
		labels, mixed := Untangle(times, nil, [][]float64{values}, nil, nil)
		var runs [][]int
		if mixed == nil {
			runs, _ = Split(times, labels)
		}
		isUneven := func(rows []int) bool { return len(rows) != len(runs[0]) }
		if len(runs) != c.runs || slices.ContainsFunc(runs, isUneven) {
			t.Errorf("%s: the runs are %v, and should be %d of one length", name, runs, c.runs)
		}
	}
}

func TestManyReplicatesAreCondensedToTheirMeans(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(1, 1)), []int{900, 1, 40, 300, 2, 1, 500}
	var times, values, means []float64
	for i, count := range counts {
		sum := 0.0
		for range count {
			y := math.Pow(2, float64(i)) + random.NormFloat64()
			times, values, sum = append(times, float64(i)), append(values, y), sum+y
		}
		means = append(means, sum/float64(count))
	}
	run := Run{End: len(times)}
	s := &Series{Times: times, Runs: []Run{run}, States: []State{{Measured: values}}}
	s.Variables = []Variable{{Values: Estimate(times, values, [][]int{run.Rows()}).Values}}
	short, _ := s.Condensed(100, 1)
	if len(short.Times) != len(counts) {
		t.Fatalf("the times are %v", short.Times)
	}
	for i, y := range short.States[0].Measured {
		if weight := short.Weight(0, i); math.Abs(y-means[i]) > 1e-9 || weight != float64(counts[i]) {
			t.Errorf("row %d has %v with a weight of %v, and should have %v and %d", i, y, weight, means[i], counts[i])
		}
	}
}
