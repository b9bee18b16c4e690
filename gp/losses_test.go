package gp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// weightedQuantile returns the least value with so much of the weight at or below it.
func weightedQuantile(share float64, values, weights []float64) float64 {
	values, weights = slices.Clone(values), slices.Clone(weights)
	stat.SortWeighted(values, weights)
	return stat.Quantile(share, stat.Empirical, values, weights)
}

// bestSlopes has the minimum of each loss for c*x in closed form. The ratios are those of the target to x.
var bestSlopes = map[string]func(x, y, ratios []float64) float64{
	"squared":                    func(x, y, _ []float64) float64 { return floats.Dot(x, y) / floats.Dot(x, x) },
	"absolute":                   func(x, _, ratios []float64) float64 { return weightedQuantile(0.5, ratios, x) },
	"quantile:0.9":               func(x, _, ratios []float64) float64 { return weightedQuantile(0.9, ratios, x) },
	"quantile:0.2":               func(x, _, ratios []float64) float64 { return weightedQuantile(0.2, ratios, x) },
	"log":                        func(_, _, ratios []float64) float64 { return stat.GeometricMean(ratios, nil) },
	"poisson":                    func(x, y, _ []float64) float64 { return floats.Sum(y) / floats.Sum(x) },
	"abs(target - prediction)^1": func(x, _, ratios []float64) float64 { return weightedQuantile(0.5, ratios, x) },
	"relative": func(x, y, _ []float64) float64 {
		inverse := floats.DivTo(make([]float64, len(x)), x, y)
		return floats.Sum(inverse) / floats.Dot(inverse, inverse)
	},
}

// skewedLine is a slope times noise with a long tail, on which every loss has another optimum.
func skewedLine(rng *rand.Rand, rows int, slope float64) (data gp.Data, ratios []float64) {
	data = randomTable(rng, "x", rows, 1, 0)
	for i, x := range data.Features[0] {
		ratios = append(ratios, slope*(1+0.3*rng.ExpFloat64()))
		data.Target[i] = x * ratios[i]
	}
	return data, ratios
}

func lineOf(slope float64) gp.Formula {
	return gp.Formula{Tree: tree.Call(tree.Mul, tree.Constant(slope), tree.Variable(0))}
}

func TestSearchFindsTheOptimumOfEachLoss(t *testing.T) {
	for loss, best := range bestSlopes {
		eachSeed(t, loss, func(t *testing.T, rng *rand.Rand) {
			data, ratios := skewedLine(rng, 150, 13.7)
			data.Loss = loss
			result := fit(t, data, brief(rng, gp.Options{MaxSize: 3, Operators: tree.NewOpSet(tree.Mul)}))
			slope := best(data.Features[0], data.Target, ratios)
			if least := meanLoss(data, loss, lineOf(slope)); result.Best.Loss > 1.005*least {
				t.Errorf("%s has a loss of %v, and %v*x has %v", spell(result.Best), result.Best.Loss, slope, least)
			}
			checkFront(t, data, result)
		})
	}
}

func TestRefitFindsTheOptimumOfEachLossAtAnyMagnitude(t *testing.T) {
	for loss, best := range bestSlopes {
		eachSeed(t, loss, func(t *testing.T, rng *rand.Rand) {
			for _, size := range []float64{1, 1e-20, 1e20} {
				data, ratios := skewedLine(rng, 60, 3*size)
				data.Loss = loss
				result, err := gp.Refit(t.Context(), data, formulaOf("c1*x").Tree, []gp.Constant{{Name: "c", Value: size}})
				if err != nil {
					t.Fatal(err)
				}
				want := best(data.Features[0], data.Target, ratios)
				if got := result.Constants[0].Value; !(math.Abs(got/want-1) < 1e-4) || result.Warnings != nil {
					t.Errorf("got %v with %v, want %v", got, result.Warnings, want)
				}
			}
		})
	}
}

// misses returns the largest error of a formula against some true values, as a share of the largest of those.
func misses(data gp.Data, f gp.Formula, truth []float64) float64 {
	return floats.Distance(data.Predict(f), truth, math.Inf(1)) / floats.Norm(truth, math.Inf(1))
}

func TestRobustLossesSeePastOutliers(t *testing.T) {
	for _, loss := range []string{"huber", "huber:0.05", "absolute"} {
		eachSeed(t, loss, func(t *testing.T, rng *rand.Rand) {
			data := randomTable(rng, "2.5*x*y/z", 100, 1, 0.001)
			truth := slices.Clone(data.Target)
			for i, size := 0, oneOf(rng, 100, 1e5, 1e8); i < 6; i++ {
				data.Target[i] += size * (0.5 + rng.Float64())
			}
			data.Loss = loss
			if best := fit(t, data, brief(rng, gp.Options{})).Best; !gp.SameForm(best.Tree, formulaOf("x*y/z").Tree) || misses(data, best, truth) > 0.01 {
				t.Errorf("with outliers near %.1g, got %s", data.Target[0], spell(best))
			}
		})
	}
}

var weighableLosses = []string{"squared", "absolute", "huber", "huber:0.5", "relative", "log", "quantile:0.7", "poisson", "abs(target - prediction)^1.5"}

// weighedAndRepeated returns a table with whole weights, and the same with each row so many times.
func weighedAndRepeated(rng *rand.Rand, data gp.Data) (weighed, repeated gp.Data) {
	repeated = gp.Data{Features: make([][]float64, len(data.Features)), Names: names, Loss: data.Loss}
	for i, y := range data.Target {
		copies := rng.IntN(4)
		if y < data.Target[0] { // so that the weights move the optimum
			copies *= 3
		}
		data.Weights = append(data.Weights, float64(copies))
		for range copies {
			for j, x := range rowOf(data, i) {
				repeated.Features[j] = append(repeated.Features[j], x)
			}
			repeated.Target = append(repeated.Target, y)
		}
	}
	return data, repeated
}

func TestWeightsEqualRepeatedRows(t *testing.T) {
	for _, loss := range weighableLosses {
		eachSeed(t, loss, func(t *testing.T, rng *rand.Rand) {
			data, _ := skewedLine(rng, 50, 3)
			data.Loss = loss
			weighed, repeated := weighedAndRepeated(rng, data)
			var results [2]*gp.Refitted
			for i, data := range []gp.Data{weighed, repeated} {
				var err error
				if results[i], err = gp.Refit(t.Context(), data, formulaOf("c1*x^c2").Tree, []gp.Constant{startAt(2), startAt(1.2)}); err != nil {
					t.Fatal(err)
				}
			}
			if a, b := results[0], results[1]; math.Abs(a.Loss/b.Loss-1) > 1e-5 || misses(data, a.Formula, data.Predict(b.Formula)) > 2e-3 {
				t.Errorf("weights give %v with a loss of %v, and repeats %v with %v", a.Constants, a.Loss, b.Constants, b.Loss)
			}
		})
	}
}

func TestRowsOfNoWeightDoNotMisleadASearch(t *testing.T) {
	for _, loss := range []string{"squared", "huber", "log"} {
		eachSeed(t, loss, func(t *testing.T, rng *rand.Rand) {
			data := randomTable(rng, "2.5*x*y/z + 1", 90, 1, oneOf(rng, 0, 0.002))
			truth, junk := slices.Clone(data.Target), oneOf(rng, -999, 1e12)
			data.Loss, data.Weights = loss, slices.Repeat([]float64{1}, len(truth))
			for i := 0; i < len(truth); i += 3 {
				data.Weights[i], data.Target[i] = 0, junk
			}
			if best := fit(t, data, brief(rng, gp.Options{})).Best; !(misses(data, best, truth) < 0.01) {
				t.Errorf("with %v in those rows, got %s", junk, spell(best))
			}
		})
	}
}

func TestLogisticLossFindsTheOdds(t *testing.T) {
	eachSeed(t, "odds", func(t *testing.T, rng *rand.Rand) {
		data := randomTable(rng, "2*(x - y)", 400, 1, 0)
		for i, logOdds := range data.Target {
			data.Target[i] = math.Floor(rng.Float64() + 1/(1+math.Exp(-logOdds)))
		}
		data.Loss = "logistic"
		result := fit(t, data, brief(rng, gp.Options{MaxSize: 12}))
		if ofLaw := meanLoss(data, data.Loss, formulaOf("2*(x - y)")); math.Abs(result.Best.Loss-ofLaw) > 0.04 {
			t.Errorf("%s has a loss of %v, and the law %v", spell(result.Best), result.Best.Loss, ofLaw)
		}
		checkFront(t, data, result)
	})
}

func TestFiguresOfClassesAndErrorBars(t *testing.T) {
	// Of the six pairs of a 1 and a 0, four are in order and one is tied.
	classes := gp.Data{Features: [][]float64{{-2, -1, 1, 1, 3}}, Target: []float64{0, 1, 0, 1, 1}, Loss: "logistic"}
	if f, err := gp.Evaluate(classes, formulaOf("x")); err != nil || f.Accuracy != 0.6 || math.Abs(f.AUC-0.75) > 1e-15 {
		t.Errorf("got an accuracy of %v and an AUC of %v (%v)", f.Accuracy, f.AUC, err)
	}
	measured := gp.Data{Features: [][]float64{{1, 2, 3}}, Target: []float64{2, 2, 0}, Sigmas: []float64{0.5, 1, 3}}
	if f, err := gp.Evaluate(measured, formulaOf("x")); err != nil || f.ChiSquared != 5 {
		t.Errorf("got a chi-squared of %v (%v)", f.ChiSquared, err)
	}
	measured.Weights = []float64{2, 1, 0}
	if f, err := gp.Evaluate(measured, formulaOf("x")); err != nil || f.ChiSquared != 8 {
		t.Errorf("with weights, got a chi-squared of %v (%v)", f.ChiSquared, err)
	}
}
