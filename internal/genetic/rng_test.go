package genetic

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// checkCounts fails if counts would come from the shares less than once in 10,000 tries.
func checkCounts(t *testing.T, name string, counts, shares []float64) {
	t.Helper()
	var total, statistic float64
	for _, count := range counts {
		total += count
	}
	for i, count := range counts {
		statistic += math.Pow(count-total*shares[i], 2) / (total * shares[i])
	}
	if p := (distuv.ChiSquared{K: float64(len(counts) - 1)}).Survival(statistic); !(p > 1e-4) {
		t.Errorf("%s: chi-squared is %.1f, with a chance of %.2g", name, statistic, p)
	}
}

func TestAnyDrawCanBeMadeWithoutThoseBefore(t *testing.T) {
	start := NewRNG(1, 2, 3)
	rng := start
	for i := range 100 {
		skipped := start.Skip(i)
		if want := rng.Next(); start.At(i) != want || skipped.Next() != want {
			t.Fatalf("draw %d differs", i)
		}
	}
}

func TestNeighbouringRNGAreIndependent(t *testing.T) {
	const sides = 8
	for name, pair := range map[string]func(i int) (a, b RNG){
		"draws":               func(i int) (a, b RNG) { return NewRNG(1, 0, 0).Skip(2 * i), NewRNG(1, 0, 0).Skip(2*i + 1) },
		"seeds":               func(i int) (a, b RNG) { return NewRNG(1, 0, i), NewRNG(2, 0, i) },
		"generations":         func(i int) (a, b RNG) { return NewRNG(1, 0, i+1), NewRNG(1, 1, i) },
		"indexes":             func(i int) (a, b RNG) { return NewRNG(1, 0, 2*i), NewRNG(1, 0, 2*i+1) },
		"forks":               func(i int) (a, b RNG) { return NewRNG(1, 0, i).Fork(0), NewRNG(1, 0, i).Fork(1) },
		"fork and its source": func(i int) (a, b RNG) { return NewRNG(1, 0, i), NewRNG(1, 0, i).Fork(0) },
	} {
		counts, shares := make([]float64, sides*sides), make([]float64, sides*sides)
		for i := range shares {
			shares[i] = 1.0 / (sides * sides)
		}
		for i := range 50_000 {
			a, b := pair(i)
			counts[sides*a.Below(sides)+b.Below(sides)]++
		}
		checkCounts(t, name, counts, shares)
	}
}

func TestChancesOfZeroAndOneAreCertain(t *testing.T) {
	rng := NewRNG(1, 0, 0)
	for range 10_000 {
		if rng.Happens(ChanceOf(0)) || !rng.Happens(ChanceOf(1)) {
			t.Fatal("a certainty failed")
		}
	}
}

func TestGapsAreGeometric(t *testing.T) {
	for rate, edges := range map[float64][]int{
		0.5:   {0, 1, 2, 3, 5, 8},
		0.02:  {0, 1, 2, 10, 31, 64, 200},
		0.001: {0, 1, 100, 511, 512, 1000, SegmentGenes},
	} {
		gaps, rng := GapsOf(rate), NewRNG(1, 0, 0)
		counts, shares := make([]float64, len(edges)), make([]float64, len(edges))
		for i, edge := range edges {
			if shares[i] = math.Pow(1-rate, float64(edge)); i > 0 {
				shares[i-1] -= shares[i]
			}
		}
		for range 100_000 {
			gap, bin := rng.Gap(&gaps), len(edges)-1
			for edges[bin] > gap {
				bin--
			}
			counts[bin]++
		}
		checkCounts(t, "gaps", counts, shares)
	}
}
