package gp

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// longTable draws rows of a law over x and y in [1, 3], and u and v in [-1, 1]. measure adds the noise.
func longTable(t *testing.T, law string, rows int, measure func(rng *rand.Rand, value float64) float64) Data {
	d := Data{Features: make([][]float64, 4), Names: []string{"x", "y", "u", "v"}}
	parsed, err := formulas.Parse(law, d.Names)
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(7, 7))
	for range rows {
		row := []float64{1 + 2*rng.Float64(), 1 + 2*rng.Float64(), 2*rng.Float64() - 1, 2*rng.Float64() - 1}
		for j, x := range row {
			d.Features[j] = append(d.Features[j], x)
		}
		d.Target = append(d.Target, measure(rng, parsed.Eval(row)))
	}
	return d
}

// These operators have no waves, whose periodograms would take most of a test's time.
var waveless = tree.NewOpSet(tree.Add, tree.Sub, tree.Mul, tree.Div, tree.Pow, tree.Exp)

func withUnitNoise(rng *rand.Rand, value float64) float64 { return value + rng.NormFloat64() }

func checkFaintTerm(t *testing.T, device string) {
	// The second term stands 12 deviations clear on all rows, and 1.4 on those that the plain search has.
	const law = "4.3*x/y + 0.095*u*v"
	data := longTable(t, law, 140_000, withUnitNoise)
	for row := 0; row < len(data.Target); row += 5000 {
		data.Target[row] = -9999
	}
	options := Options{Operators: waveless, Device: device, Islands: 2, Seed: 1, Limits: Limits{Generations: 12}}
	result, err := Fit(t.Context(), data, options)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := formulas.Parse(law, data.Names)
	if best := result.Best; !form.SameSkeleton(best.Tree, want) || best.Noise.FittedRows != len(data.Target) {
		t.Errorf("got %s, fitted to %d rows", formulas.Format(best.Tree, data.Names), best.Noise.FittedRows)
	}
}

func TestFaintTermOfALongTableIsFoundAmongStrays(t *testing.T) {
	need.Time(t)
	t.Parallel()
	checkFaintTerm(t, "cpu")
}

func TestStandardCurveKeepsItsNameOnAllRows(t *testing.T) {
	t.Parallel()
	data := longTable(t, "1.37 + 27.3/(1 + exp(-5.27*(x - 1.83)))", 70_000, withUnitNoise)
	data.Features, data.Names = data.Features[:1], data.Names[:1]
	options := Options{Operators: waveless, Device: "cpu", Islands: 2, Seed: 1, Limits: Limits{Generations: 1}}
	result, err := Fit(t.Context(), data, options)
	if err != nil {
		t.Fatal(err)
	}
	if best := result.Best; best.Curve == "" || best.Noise.FittedRows != len(data.Target) {
		text := formulas.Format(best.Tree, data.Names)
		t.Errorf("got %s, named %q and fitted to %d rows", text, best.Curve, best.Noise.FittedRows)
	}
}

// newLong returns the search of a long table.
func newLong(t *testing.T, data Data) *longEngine {
	b, _ := backend.Open(run.Device{Kind: run.CPU}, run.Fast, 2, false)
	j, err := newJob(t.Context(), []Data{data}, Options{Operators: waveless, Islands: 2, Seed: 3})
	if err != nil {
		t.Fatal(err)
	} else if err := j.targets[0].start(t.Context(), b, j.Options, j.Seed); err != nil {
		t.Fatal(err)
	}
	e := j.targets[0].engine.(*longEngine)
	t.Cleanup(e.Close)
	return e
}

func stepTo(t *testing.T, e *longEngine, generations int) {
	if _, err := (run.Loop{Limits: Limits{Generations: generations}}).Run(t.Context(), e); err != nil {
		t.Fatal(err)
	}
}

func TestSampleGrowsAndResumesAsIfUnbroken(t *testing.T) {
	need.Time(t)
	t.Parallel()
	data := longTable(t, "4.3*x/y + 0.15*u^2", 40_000, withUnitNoise)
	unbroken, cut, resumed := newLong(t, data), newLong(t, data), newLong(t, data)
	unbroken.Stride, cut.Stride = growthFactor, growthFactor
	stepTo(t, unbroken, 9)
	if unbroken.Stride != 1 || unbroken.condensed == nil {
		t.Fatalf("the search has one row in %d, and %d condensed generations", unbroken.Stride, unbroken.Generations)
	}
	stepTo(t, cut, 7)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_ = cut.Step(ended)
	snapshot, err := cut.Snapshot()
	if err = cmp.Or(err, resumed.Restore(snapshot)); err != nil || cut.condensed == nil {
		t.Fatal(err, cut.Generations)
	}
	stepTo(t, resumed, 9)
	if resumed.Status() != unbroken.Status() || !reflect.DeepEqual(resumed.Finalists(), unbroken.Finalists()) {
		t.Errorf("resumed: %v\nunbroken: %v", resumed.Status(), unbroken.Status())
	}
}

// In a log, a feature and the error may both wander slowly, and so agree by chance over very many rows.
func TestNoiseAndDriftAreNoFaintSignal(t *testing.T) {
	t.Parallel()
	for _, wander := range []float64{0, 0.3} {
		data, rng := longTable(t, "4.3*x/y", 30_000, withUnitNoise), rand.New(rand.NewPCG(8, 8))
		var level, bias float64
		for row := range data.Target {
			if row%100 == 0 {
				level, bias = rng.Float64(), wander*rng.NormFloat64()
			}
			data.Features[2][row] = math.Round(8 * level)
			data.Target[row] += bias
		}
		e := newLong(t, data)
		if stepTo(t, e, 6); e.Leaders == nil || e.Generations > 0 {
			t.Errorf("a wander of %v gave %d leaders and %d condensed generations", wander, len(e.Leaders), e.Generations)
		}
	}
}
