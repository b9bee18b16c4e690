package gp_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

var names = []string{"x", "y", "z"}

// table draws rows of a law over x, y and z, each uniform in its own range, and
// adds noise as a share of the target.
func table(law string, rows int, noise float64, ranges ...[2]float64) gp.Data {
	t, err := formulas.Parse(law, names)
	if err != nil {
		panic(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	data := gp.Data{Features: make([][]float64, len(ranges))}
	row := make([]float64, len(ranges))
	for range rows {
		for j, bounds := range ranges {
			row[j] = bounds[0] + (bounds[1]-bounds[0])*rng.Float64()
			data.Features[j] = append(data.Features[j], row[j])
		}
		data.Target = append(data.Target, t.Eval(row)*(1+noise*rng.NormFloat64()))
	}
	return data
}

var ordinary = [2]float64{1, 5}

func fit(t *testing.T, data gp.Data, options gp.Options) *gp.Result {
	t.Helper()
	if options.Device == "" {
		options.Device = "cpu"
	}
	result, err := gp.Fit(t.Context(), data, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func eachEngine(t *testing.T, test func(t *testing.T, engine string)) {
	for _, engine := range gp.Engines() {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	data := table("x*sin(y) + z/x", 300, 0.05, ordinary, ordinary, ordinary)
	eachEngine(t, func(t *testing.T, engine string) {
		options := gp.Options{Engine: engine, Seed: 7, Islands: 3, Threads: 1, Limits: gp.Limits{Generations: 4}}
		found := func() *gp.Result {
			result := fit(t, data, options)
			result.Settings = gp.Options{}
			return result
		}
		one := found()
		options.Threads = 8
		if eight := found(); !reflect.DeepEqual(one, eight) {
			t.Errorf("one thread gave %v, and eight gave %v", one, eight)
		}
		options.Seed++
		if other := found(); reflect.DeepEqual(one, other) {
			t.Error("another seed gave the same result")
		}
	})
}

func TestFrontIsOrderedWithinTheSizeLimitAndTrueToItsText(t *testing.T) {
	data := table("exp(x*1e9) + log(y)*z", 200, 0.05, [2]float64{1e-9, 3e-9}, [2]float64{1e7, 1e9}, ordinary)
	eachEngine(t, func(t *testing.T, engine string) {
		for _, maxSize := range []int{1, 3, 6, 20} {
			result := fit(t, data, gp.Options{Engine: engine, MaxSize: maxSize, Islands: 2, Limits: gp.Limits{Generations: 3}})
			if first := result.Front[0].Tree; first.Size() != 1 || maxSize > 3 && len(result.Front) < 2 {
				t.Errorf("the front up to size %d is %v", maxSize, result.Front)
			}
			for i, formula := range result.Front {
				text := formulas.Format(formula.Tree, names)
				printed, err := formulas.Parse(text, names)
				if err != nil {
					t.Fatal(err)
				}
				squares := 0.0
				for row, y := range data.Target {
					squares += math.Pow(printed.Eval([]float64{data.Features[0][row], data.Features[1][row], data.Features[2][row]})-y, 2)
				}
				if rmse := math.Sqrt(squares / 200); printed.Size() > maxSize || !(math.Abs(rmse-formula.RMSE) < 1e-9*rmse) {
					t.Errorf("%s has size %d and error %g; reported %g", text, printed.Size(), rmse, formula.RMSE)
				}
				if i > 0 && (formula.RMSE >= result.Front[i-1].RMSE || printed.Size() <= result.Front[i-1].Tree.Size()) {
					t.Errorf("%s does not improve on the formula before it", text)
				}
			}
		}
	})
}

func TestSimpleLawsAreSolvedAtAnyMagnitude(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		for law, data := range map[string]gp.Data{
			"ordinary":  table("3*x*y + 2", 100, 0, ordinary, ordinary),
			"extreme":   table("x/y", 100, 0, [2]float64{1e-31, 1e-30}, [2]float64{1e30, 1e31}),
			"timestamp": table("(x - 1700000000)*y", 100, 0, [2]float64{1700000000, 1700000100}, ordinary),
		} {
			result := fit(t, data, gp.Options{Engine: engine, Limits: gp.Limits{Generations: 50}})
			if result.Stopped != "solved" || !(result.Best.R2 > 1-1e-12) {
				t.Errorf("%s: %s, stopped by %s", law, formulas.Format(result.Best.Tree, names), result.Stopped)
			}
		}
	})
}

func TestConstantTarget(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		for _, rows := range []int{1, 50} {
			result := fit(t, table("0.1", rows, 0, ordinary), gp.Options{Engine: engine})
			if text := formulas.Format(result.Best.Tree, names); text != "0.1" || result.Stopped != "solved" {
				t.Errorf("%d rows: %s, stopped by %s", rows, text, result.Stopped)
			}
		}
	})
}

func TestInterruptGivesTheResultSoFar(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string) {
		ctx, cancel := context.WithCancel(t.Context())
		options := gp.Options{Engine: engine, Device: "cpu", OnProgress: func(gp.Progress) { cancel() }}
		result, err := gp.Fit(ctx, table("x*y", 100, 0.1, ordinary, ordinary), options)
		if err != nil || result.Stopped != "interrupt" || result.Best.R2 < 0.5 {
			t.Errorf("got %+v, %v", result, err)
		}
	})
}

func TestBadInputIsRefused(t *testing.T) {
	good := table("x", 3, 0, ordinary)
	for want, test := range map[string]struct {
		data    gp.Data
		options gp.Options
	}{
		"no rows":      {},
		"has 1 rows":   {data: gp.Data{Features: [][]float64{{1}}, Target: []float64{1, 2}}},
		"NaN in row 1": {data: gp.Data{Features: [][]float64{{1, 2}}, Target: []float64{1, math.NaN()}}},
		"--engine":     {good, gp.Options{Engine: "steam"}},
		"--ops":        {good, gp.Options{Operators: tree.NewOpSet(tree.Var)}},
		"--max-size":   {good, gp.Options{MaxSize: -1}},
		"--population": {good, gp.Options{Engine: "classic", Population: 5, Islands: 3}},
		"--device":     {good, gp.Options{Device: "cuda:99"}},
		"--math":       {good, gp.Options{Math: "slow"}},
	} {
		if _, err := gp.Fit(t.Context(), test.data, test.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
