package gp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// enzymes is 60 rows of Michaelis-Menten kinetics in four batches, with the rates before their noise.
func enzymes(rng *rand.Rand, tops, halves [4]float64, noise float64) (data gp.Data, truth []float64) {
	data = gp.Data{Features: make([][]float64, 1), Names: names[:1]}
	for i := range 60 {
		g, substrate := i%4, 0.2*math.Pow(1.4, float64(i/4))
		truth = append(truth, tops[g]*substrate/(halves[g]+substrate))
		data.Features[0], data.Groups = append(data.Features[0], substrate), append(data.Groups, g)
		data.Target = append(data.Target, truth[i]+noise*rng.NormFloat64())
	}
	return data, truth
}

func TestMichaelisMentenComesBackFromFourBatches(t *testing.T) {
	for name, c := range map[string]struct {
		halves [4]float64
		own    int
	}{"apart": {[4]float64{0.8, 1.5, 3, 5}, 2}, "one half point": {[4]float64{2.3, 2.3, 2.3, 2.3}, 1}} {
		eachSeed(t, name, func(t *testing.T, rng *rand.Rand) {
			data, truth := enzymes(rng, [4]float64{10, 6, 14, 8}, c.halves, 0.1)
			best := fit(t, data, brief(rng, gp.Options{})).Best
			first := best.Tree.Substitute(1, slices.Repeat([]tree.Tree{tree.Constant(2.5)}, len(best.PerGroup)))
			isLaw := gp.SameForm(first, formulaOf("2*x/(x + 3)").Tree)
			if !isLaw || len(best.PerGroup) != c.own || misses(data, best, truth) > 0.02 {
				t.Errorf("got %s", spell(best))
			}
		})
	}
}

// parallelLines has two groups of one slope.
func parallelLines() gp.Data {
	return gp.Data{
		Features: [][]float64{{0, 1, 2, 0, 2, 4}, make([]float64, 6), make([]float64, 6)},
		Target:   []float64{1, 4, 4, 10, 13, 19}, Groups: []int{0, 0, 0, 1, 1, 1},
	}
}

func TestRefitOfGroupsMatchesAnalysisOfCovariance(t *testing.T) {
	// Within the groups, Sxx is 2 + 8, Sxy is 3 + 18, and Syy is 6 + 42.
	const slope, rss, variance = 2.1, 48 - 21*2.1, (48 - 21*2.1) / 3
	result, err := gp.Refit(t.Context(), parallelLines(), formulaOf("c1*x + c2").Tree, []gp.Constant{startAt(1), {PerGroup: []float64{0, 0}}})
	if err != nil {
		t.Fatal(err)
	}
	shared, own := result.Constants[0], result.Constants[1]
	for what, pair := range map[string][2]float64{
		"slope": {shared.Value, slope}, "its error": {shared.StdErr, math.Sqrt(variance / 10)},
		"first offset": {own.PerGroup[0], 3 - slope}, "second offset": {own.PerGroup[1], 14 - 2*slope},
		"first error":  {own.PerGroupStdErr[0], math.Sqrt(variance * (1.0/3 + 1.0/10))},
		"second error": {own.PerGroupStdErr[1], math.Sqrt(variance * (1.0/3 + 4.0/10))},
		"RSS":          {result.RSS, rss}, "AIC": {result.AIC, 6*math.Log(rss/6) + 2*3},
	} {
		wantNear(t, what, pair[0], pair[1])
	}
}

func TestRefitOfGroupsKeepsToBounds(t *testing.T) {
	// With the slope held at 1.5, each offset is its group's mean residual.
	constants := []gp.Constant{{Value: 1, Low: 0, High: 1.5}, {Value: 0, PerGroup: []float64{2, 2}, Low: 1, High: 20}}
	result, err := gp.Refit(t.Context(), parallelLines(), formulaOf("c1*x + c2").Tree, constants)
	if err != nil {
		t.Fatal(err)
	}
	wantNear(t, "slope", result.Constants[0].Value, 1.5)
	wantNear(t, "first offset", result.Constants[1].PerGroup[0], 1.5)
	wantNear(t, "second offset", result.Constants[1].PerGroup[1], 11)
	if len(result.Warnings) != 1 || result.Warnings[0].Code != "at_bound" || !math.IsNaN(result.Constants[0].StdErr) {
		t.Errorf("got %v with the warnings %v", result.Constants, result.Warnings)
	}
}

func TestRefitOfGroupsFindsTheOptimumOfEachLoss(t *testing.T) {
	for loss, best := range bestSlopes {
		eachSeed(t, loss, func(t *testing.T, rng *rand.Rand) {
			data, want := gp.Data{Features: make([][]float64, len(names)), Loss: loss}, []float64(nil)
			for g, slope := range []float64{3, 4, 40} {
				part, ratios := skewedLine(rng, 30, slope)
				for j, feature := range part.Features {
					data.Features[j] = append(data.Features[j], feature...)
				}
				data.Target, data.Groups = append(data.Target, part.Target...), append(data.Groups, slices.Repeat([]int{g}, len(ratios))...)
				want = append(want, best(part.Features[0], part.Target, ratios))
			}
			line := formulaOf("c1*x").Tree
			result, err := gp.Refit(t.Context(), data, line, []gp.Constant{{PerGroup: []float64{1, 1, 1}}})
			if err != nil {
				t.Fatal(err)
			}
			if least := meanLoss(data, loss, gp.Formula{Tree: line, PerGroup: [][]float64{want}}); !(math.Abs(result.Loss/least-1) < 1e-4) {
				t.Errorf("got %v with a loss of %v, want %v with %v", result.PerGroup, result.Loss, want, least)
			}
		})
	}
}
