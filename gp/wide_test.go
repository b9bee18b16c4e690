package gp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// wideTable has random features from 1 to 5.
func wideTable(rows, columns int, law func(x func(feature int) float64) float64) gp.Data {
	rng, data := rand.New(rand.NewPCG(5, 6)), gp.Data{Features: make([][]float64, columns)}
	for row := range rows {
		for j := range data.Features {
			data.Features[j] = append(data.Features[j], 1+4*rng.Float64())
		}
		data.Target = append(data.Target, law(func(j int) float64 { return data.Features[j][row] }))
	}
	return data
}

// sitesTable has the feature x, and then a category.
func sitesTable(rows, levels int, law func(x float64, site int) float64) gp.Data {
	rng, sites := rand.New(rand.NewPCG(7, 8)), gp.Category{First: 1, Levels: levels}
	data := gp.Data{Features: make([][]float64, 1+levels)}
	for row := range rows {
		x, site := 2*rng.Float64(), row%levels
		data.Features[0], sites.Codes, data.Target = append(data.Features[0], x), append(sites.Codes, float64(site)), append(data.Target, law(x, site))
	}
	data.Categories = []gp.Category{sites}
	return data
}

func featuresOf(t tree.Tree) []int {
	return slices.Compact(slices.Sorted(slices.Values(t.AppendVariables(nil, math.MaxInt))))
}

func TestWideTableGivesALawWithAFaintTerm(t *testing.T) {
	t.Parallel()
	data := wideTable(80, 3000, func(x func(int) float64) float64 { return x(77)*x(2500) + 0.01*x(1203) })
	result := fit(t, data, gp.Options{Islands: 4, Limits: gp.Limits{Generations: 30}})
	if got := featuresOf(result.Best.Tree); !slices.Equal(got, []int{77, 1203, 2500}) || result.Best.RMSE > 1e-12 {
		t.Errorf("got the features %v, and an RMSE of %g", got, result.Best.RMSE)
	}
}

func TestWideTableOfNoiseGivesAConstant(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 9))
		data := wideTable(30, 1500, func(func(int) float64) float64 { return rng.NormFloat64() })
		for _, feature := range data.Features {
			floats.AddConst(-3, feature) // A column that is centred on 0 needs no second constant to fit the noise.
		}
		if best := fit(t, data, gp.Options{Islands: 1, Limits: gp.Limits{Generations: 1}}).Best; best.Tree.Size() != 1 {
			t.Errorf("with seed %d, the best formula uses the features %v", seed, featuresOf(best.Tree))
		}
	}
}

func TestWideTableKeepsWhatTheUserNames(t *testing.T) {
	t.Parallel()
	data := wideTable(40, 600, func(x func(int) float64) float64 { return x(500) * math.Sin(x(599)) })
	guessed := data
	guessed.Guesses = []string{"2*x501*sin(x600)"}
	for _, c := range []struct {
		data    gp.Data
		options gp.Options
	}{{guessed, gp.Options{}}, {data, gp.Options{Template: "x501*f(x600)"}}, {data, gp.Options{Require: []string{"x600", "x501"}, Template: "f(x501, x600)"}}} {
		c.options.Islands, c.options.Limits = 2, gp.Limits{Generations: 3}
		if best := fit(t, c.data, c.options).Best; best.RMSE > 1e-12 {
			t.Errorf("with %+v, the RMSE is %g", c.options, best.RMSE)
		}
	}
}

func TestOneLevelOfManyIsATermAndNotStrays(t *testing.T) {
	t.Parallel()
	for _, levels := range []int{40, 600} {
		rng := rand.New(rand.NewPCG(1, 2))
		data := sitesTable(3*600, levels, func(x float64, site int) float64 {
			return 2*x + 5*map[bool]float64{true: 1}[site == 17] + 0.1*rng.NormFloat64()
		})
		result := fit(t, data, gp.Options{Islands: 4, Limits: gp.Limits{Generations: 4}})
		if got := featuresOf(result.Best.Tree); !slices.Equal(got, []int{0, 18}) || result.Best.Noise.Strays != nil {
			t.Errorf("%d levels: got the features %v, and the strays %v", levels, got, result.Best.Noise.Strays)
		}
		if scored, err := gp.Evaluate(data, result.Best); err != nil || math.Abs(scored.RMSE-0.1) > 0.01 {
			t.Errorf("%d levels: got an RMSE of %g, and %v", levels, scored.RMSE, err)
		}
	}
}

func TestRareLevelIsKeptInAnExactLaw(t *testing.T) {
	t.Parallel()
	data := sitesTable(6000, 1000, func(x float64, site int) float64 { return 3*x + 0.5*map[bool]float64{true: 1}[site == 417] })
	best := fit(t, data, gp.Options{Islands: 4, Limits: gp.Limits{Generations: 6}}).Best
	if got := featuresOf(best.Tree); !slices.Equal(got, []int{0, 418}) || best.RMSE > 1e-12 || best.Noise.Strays != nil {
		t.Errorf("got the features %v, an RMSE of %g and the strays %v", got, best.RMSE, best.Noise.Strays)
	}
}

// Checkpoints of version 1 knew a category only as a column for each level.
func TestCheckpointOfIndicatorsResumesWithACategory(t *testing.T) {
	t.Parallel()
	coded := sitesTable(120, 30, func(x float64, site int) float64 { return x * math.Sin(float64(site)) })
	dense := gp.Data{Features: slices.Clone(coded.Features), Target: coded.Target}
	for j := 1; j < len(dense.Features); j++ {
		dense.Features[j] = coded.Predict(gp.Formula{Tree: tree.Variable(j)})
	}
	var checkpoint []byte
	options := gp.Options{Islands: 2, Limits: gp.Limits{Generations: 1}}
	options.Journal.OnCheckpoint = func(saved []byte) { checkpoint = saved }
	fit(t, dense, options)
	options.Journal.Resume, options.Limits.Generations = checkpoint, 2
	if result := fit(t, coded, options); result.Generations != 2 {
		t.Errorf("got %d generations", result.Generations)
	}
	coded.Categories[0].Codes[0] = 1
	if _, err := gp.Fit(t.Context(), coded, options); err == nil {
		t.Error("other codes were taken for the same data")
	}
}

func TestFaultyCategoryIsRefused(t *testing.T) {
	for _, c := range []gp.Category{
		{First: 1, Levels: 2, Codes: []float64{0, 2}}, {First: 1, Levels: 2, Codes: []float64{0, 0.5}},
		{First: 1, Levels: 2, Codes: []float64{0}}, {First: 2, Levels: 2, Codes: []float64{0, 1}}, {First: 1, Levels: 1, Codes: []float64{0, 0}},
	} {
		data := gp.Data{Features: [][]float64{{1, 2}, nil, nil}, Target: []float64{3, 4}, Categories: []gp.Category{c}}
		if data.Validate() == nil {
			t.Errorf("%v was accepted", c)
		}
	}
}

func TestRefitWithNoiseReadsTheLevelsOfACategory(t *testing.T) {
	data := sitesTable(90, 30, func(x float64, site int) float64 {
		return 2*x + 5*map[bool]float64{true: 1}[site == 17] + 0.01*math.Sin(1000*x)
	})
	data.Target[4] += 50
	slope, step := tree.Variable(0).PushVar(31).Push(tree.Mul), tree.Variable(18).PushVar(32).Push(tree.Mul)
	formula := append(slope, step...).Push(tree.Add)
	refitted, err := gp.RefitWithNoise(t.Context(), data, formula, []gp.Constant{{Name: "a", Value: 1.8}, {Name: "b", Value: 4}})
	if err != nil {
		t.Fatal(err)
	}
	if got := []float64{refitted.Constants[0].Value, refitted.Constants[1].Value}; !isNear(got, []float64{2, 5}, 0.01) {
		t.Errorf("got %v", got)
	}
}
