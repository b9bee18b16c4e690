package host

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/internal/genetic"
)

// selections counts how often each parent is chosen for as many places as there are parents.
func selections(d *deme, firstSeed, seeds int) []float64 {
	counts := make([]float64, d.Parents)
	for seed := firstSeed; seed < firstSeed+seeds; seed++ {
		c := d.chooser(uint64(seed), 0)
		for i := range counts {
			counts[c.choose(i/2, i%2, genetic.NewRNG(uint64(seed), 0, i/2).Fork(genetic.SelectFork+i%2))]++
		}
	}
	return counts
}

// The formulas are 8.3 and 8.7 of Maitre's thesis, after Blickle and Thiele, and Motoki.
func TestTournamentsHaveThePredictedIntensityAndLossOfDiversity(t *testing.T) {
	const n, trials = 1000, 60
	objectives := make([]float64, n)
	for i := range objectives {
		objectives[i] = distuv.UnitNormal.Quantile((float64(i) + 0.5) / n)
	}
	for _, size := range []float64{2, 3, 4, 7, 10, 30} {
		d := scoredDeme(genetic.Plan{Parents: n, Swaps: true, TournamentSize: int32(size)}, objectives)
		var intensity, loss float64
		for trial := range trials {
			counts := selections(d, trial, 1)
			intensity -= stat.Mean(objectives, counts) / stat.PopStdDev(objectives, nil) / trials
			for _, count := range counts {
				if count == 0 {
					loss += 1.0 / (n * trials)
				}
			}
		}
		wantIntensity, wantLoss := math.Sqrt(2*(math.Log(size)-math.Log(math.Sqrt(4.14*math.Log(size))))), 0.0
		if size == 2 {
			wantIntensity = 1 / math.SqrtPi
		}
		for k := 1.0; k <= n; k++ {
			wantLoss += math.Pow(1-math.Pow(k/n, size)+math.Pow((k-1)/n, size), n) / n
		}
		checkNear(t, fmt.Sprint("the intensity of tournaments of ", size), intensity, wantIntensity, 0.03)
		checkNear(t, fmt.Sprint("the loss of diversity in tournaments of ", size), loss, wantLoss, 0.03)
	}
}

func TestBetterOfTwoWinsAStochasticTournamentAtItsRate(t *testing.T) {
	d := scoredDeme(genetic.Plan{Parents: 2, Swaps: true, TournamentSize: 2, UpsetChance: genetic.ChanceOf(0.2)}, []float64{1, 2})
	checkCounts(t, "wins", selections(d, 0, 20_000), []float64{0.25 + 0.5*0.8, 0.25 + 0.5*0.2})
}

func TestRouletteWeighsFromTheWorst(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct{ objectives, violations, weights []float64 }{
		"minimised":       {objectives: []float64{3, 10, 1, 7, 9}, weights: []float64{7, 0, 9, 3, 1}},
		"maximised":       {objectives: []float64{-103, -110, -101, -107}, weights: []float64{2, 9, 0, 6}},
		"of both signs":   {objectives: []float64{-4, 0, 4, 2}, weights: []float64{8, 4, 0, 2}},
		"equal":           {objectives: []float64{-5, -5, -5}, weights: evenly(3)},
		"zero":            {objectives: []float64{0, 0, 0}, weights: evenly(3)},
		"huge":            {objectives: []float64{-1.7e308, 0, 1.7e308}, weights: []float64{2, 1, 0}},
		"tiny":            {objectives: []float64{1e-300, 2e-300, 4e-300}, weights: []float64{3, 2, 0}},
		"some NaN":        {objectives: []float64{nan, 1, 2, 3, nan}, weights: []float64{0, 2, 1, 0, 0}},
		"all NaN":         {objectives: []float64{nan, nan, nan}, weights: evenly(3)},
		"some infeasible": {[]float64{-9, 1, 2, 3}, []float64{1, 0, 0, 0}, []float64{0, 2, 1, 0}},
		"all infeasible":  {[]float64{3, 2, 1}, []float64{1, 2, 5}, []float64{4, 3, 0}},
	} {
		d := scoredDeme(genetic.Plan{Parents: int32(len(c.objectives)), Swaps: true, Selection: genetic.Roulette, TournamentSize: 1}, c.objectives)
		for slot, violation := range c.violations {
			d.Scores[slot].Violation = violation
		}
		r := genetic.NewRecord(1, 0)
		d.recordBest(&r, 0, len(c.objectives))
		r.Generation = 0
		d.buildWheel(&r)
		checkCounts(t, name, selections(d, 0, 10_000), c.weights)
	}
}

func TestPairsUseEveryParentOnce(t *testing.T) {
	d := scoredDeme(genetic.Plan{Parents: 14, Swaps: true, Selection: genetic.Pairs}, nil)
	for seed := range 20 {
		for parent, count := range selections(d, seed, 1) {
			if count != 1 {
				t.Fatalf("seed %d: parent %d breeds %v times", seed, parent, count)
			}
		}
	}
}
