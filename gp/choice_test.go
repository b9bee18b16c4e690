package gp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/tree"
)

// wideNames are x, y and z, and then enough for a hundred columns.
var wideNames = func() []string {
	all := slices.Clone(names)
	for len(all) < 100 {
		all = append(all, fmt.Sprint("c", len(all)))
	}
	return all
}()

// briefFit runs a short guided search, checks its front, and returns the best formula's text.
func briefFit(t *testing.T, data gp.Data, generations int) (*gp.Result, string) {
	t.Helper()
	result := fit(t, data, gp.Options{Islands: 2, Limits: gp.Limits{Generations: generations}})
	var texts []string
	for i, formula := range result.Front {
		text := formulas.FormatRounded(formula.Tree, wideNames, 4)
		if i == 0 && formula.Tree.Size() != 1 || i > 0 && formula.RMSE >= result.Front[i-1].RMSE && !hasStrays(result) || slices.Contains(texts, text) {
			t.Errorf("%s is out of place on the front, after %q", text, texts)
		}
		texts = append(texts, text)
	}
	return result, formulas.Format(result.Best.Tree, wideNames)
}

// hasStrays is true if the front is ordered by its errors on only some of the rows.
func hasStrays(result *gp.Result) bool {
	return result.Best.Noise != nil && result.Best.Noise.Strays != nil
}

func TestPureNoiseGivesAConstant(t *testing.T) {
	need.Time(t)
	for _, columns := range []int{1, 10, 100} {
		for _, rows := range []int{20, 200} {
			result, best := briefFit(t, table("5", rows, 0.2, slices.Repeat([][2]float64{ordinary}, columns)...), 4)
			if result.Best.Tree.Root().Op != tree.Const {
				t.Errorf("%d rows of %d columns: %s", rows, columns, best)
			}
		}
	}
}

func TestFivePointsOfALineGiveTheLine(t *testing.T) {
	data := gp.Data{Features: [][]float64{{1, 2, 3, 4, 5}}, Target: []float64{9.33, 11.56, 13.95, 16.16, 18.52}}
	if _, best := briefFit(t, data, 6); !regexp.MustCompile(`^2\.\d+\*x \+ [67][.\d]*$`).MatchString(best) {
		t.Errorf("got %s", best)
	}
}

func TestRoundingIsNotFitted(t *testing.T) {
	data := table("2.718*x*y/z^2", 300, 0, ordinary, ordinary, ordinary)
	for _, column := range append(data.Features, data.Target) {
		for i, x := range column {
			column[i], _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 4, 64), 64)
		}
	}
	if _, best := briefFit(t, data, 6); !regexp.MustCompile(`^2\.71\d+\*x\*y/z\^2$`).MatchString(best) {
		t.Errorf("got %s", best)
	}
}

func TestBestOfSmoothNoisyDataHasNoPole(t *testing.T) {
	data := table("3 + x*exp(-x/2)", 40, 0.03, [2]float64{0, 8})
	data.Target[7] += 0.8 // a narrow pole could explain this outlier
	result, best := briefFit(t, data, 10)
	low, high := slices.Min(data.Features[0]), slices.Max(data.Features[0])
	for x := low; x < high; x += 1e-4 {
		if y := result.Best.Tree.Eval([]float64{x}); !(y > 2 && y < 5) {
			t.Fatalf("%s is %g at %g", best, y, x)
		}
	}
}

func TestFunctionThatActsAsALineIsRemoved(t *testing.T) {
	result, best := briefFit(t, table("700*y*sin(x/100)", 200, 0.01, ordinary, ordinary), 5)
	if result.Best.Tree.Size() != 5 || result.Best.R2 < 0.999 {
		t.Errorf("got %s, want a multiple of x*y", best)
	}
}

func TestThreeColumnsAreFoundAmongAHundred(t *testing.T) {
	data := table("x*y + 3/z", 300, 0, slices.Repeat([][2]float64{ordinary}, 100)...)
	for j, place := range []int{17, 58, 91} {
		data.Features[j], data.Features[place] = data.Features[place], data.Features[j]
	}
	if _, best := briefFit(t, data, 30); best != "c17*c58 + 3/c91" {
		t.Errorf("got %s", best)
	}
}

func TestLongTable(t *testing.T) {
	result, best := briefFit(t, table("x*y + 3/z", 200_000, 0, ordinary, ordinary, ordinary), 10)
	if best != "x*y + 3/z" || result.Stopped != "solved" {
		t.Errorf("got %s, stopped by %s", best, result.Stopped)
	}
}

func TestTargetsAtTheEdgesOfFloat64(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		for _, test := range []struct {
			law     string
			span    [2]float64
			maxSize int
		}{
			{"1.7e308*x", [2]float64{-1, 1}, 0},
			{"1.7e308 - 1e306*x", ordinary, 0},
			{"-3.4e307*x", ordinary, 0},
			{"1e-320*x", ordinary, 0},
			{"1e9 + 1e-5*x", ordinary, 0},
			{"x", [2]float64{1e4, 5e4}, 3},
		} {
			options := gp.Options{Engine: engine, MaxSize: test.maxSize, Islands: 2, Population: 100, Limits: gp.Limits{Generations: 4}}
			data := table(test.law, 60, 0, test.span)
			result := fit(t, data, options)
			best := formulas.Format(result.Best.Tree, names)
			printed, err := formulas.Parse(best, names)
			if err != nil {
				t.Fatal(err)
			}
			if !(result.Best.R2 > 0.999) || printed.Size() > 7 {
				t.Errorf("%s was fitted by %s, with R2 %g", test.law, best, result.Best.R2)
			}
			for i, y := range data.Target {
				got := printed.Eval([]float64{data.Features[0][i]})
				if result.Stopped == "solved" && !(math.Abs(got-y) <= 1e-10*math.Abs(y)+2*math.SmallestNonzeroFloat64) {
					t.Errorf("%s is said to be solved by %s, which gives %g for %g", test.law, best, got, y)
					break
				}
			}
		}
	})
}

func TestAFewRandomScoresAreNotSolved(t *testing.T) {
	need.Time(t)
	rng := rand.New(rand.NewPCG(1, 1))
	for range 4 {
		data := gp.Data{Features: make([][]float64, 4)}
		for range 8 {
			for j := range data.Features {
				data.Features[j] = append(data.Features[j], rng.Float64())
			}
			data.Target = append(data.Target, float64(1+rng.IntN(3)))
		}
		result := fit(t, data, gp.Options{Seed: 1, Limits: gp.Limits{Generations: 8}})
		if best := result.Best; best.R2 > 0.999 || result.Stopped == "solved" {
			t.Errorf("the scores %v were fitted by %s", data.Target, formulas.Format(best.Tree, names))
		}
	}
}
