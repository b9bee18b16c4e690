package gp

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/need"
)

// experiment measures a straight line in some way. Its constants are the truth that intervals must hold.
type experiment struct {
	rows    int
	loss    string
	measure func(rng *rand.Rand, d *Data, value float64) float64
	offset  float64 // of the line that the loss aims at
}

const trueSlope, trueOffset = 4, 1

func evenly(rng *rand.Rand, _ *Data, value float64) float64 { return value + 0.2*rng.NormFloat64() }

func inProportion(rng *rand.Rand, _ *Data, value float64) float64 {
	return value * math.Exp(0.05*rng.NormFloat64())
}

func withOutliers(rng *rand.Rand, d *Data, value float64) float64 {
	if rng.IntN(20) == 0 {
		value += 10 * rng.NormFloat64()
	}
	return evenly(rng, d, value)
}

// weighed draws weights, and errors whose variance falls as a power of them.
func weighed(power float64) func(*rand.Rand, *Data, float64) float64 {
	return func(rng *rand.Rand, d *Data, value float64) float64 {
		weight := math.Exp(4 * rng.Float64())
		d.Weights = append(d.Weights, weight)
		return value + 0.2*math.Pow(weight, -power/2)*rng.NormFloat64()
	}
}

// withBars draws error bars, and errors that are some multiple of them.
func withBars(times float64) func(*rand.Rand, *Data, float64) float64 {
	return func(rng *rand.Rand, d *Data, value float64) float64 {
		bar := 0.1 * math.Exp(2*rng.Float64())
		d.Sigmas = append(d.Sigmas, bar)
		return value + times*bar*rng.NormFloat64()
	}
}

func counted(rng *rand.Rand, _ *Data, value float64) float64 {
	return distuv.Poisson{Lambda: value, Src: rng}.Rand()
}

func classed(rng *rand.Rand, _ *Data, value float64) float64 {
	return distuv.Bernoulli{P: loss.Probability(value - 3), Src: rng}.Rand()
}

var experiments = map[string]experiment{
	"plain":                {rows: 10, measure: evenly},
	"inverse variances":    {rows: 25, measure: weighed(1)},
	"arbitrary weights":    {rows: 25, measure: weighed(0)},
	"error bars":           {rows: 10, measure: withBars(1)},
	"small error bars":     {rows: 20, measure: withBars(3)},
	"absolute":             {rows: 40, loss: "absolute", measure: withOutliers},
	"absolute, growing":    {rows: 60, loss: "absolute", measure: inProportion},
	"huber":                {rows: 30, loss: "huber", measure: withOutliers},
	"huber with bars":      {rows: 30, loss: "huber", measure: withBars(1)},
	"relative":             {rows: 30, loss: "relative", measure: inProportion},
	"log":                  {rows: 20, loss: "log", measure: inProportion},
	"quantile":             {rows: 80, loss: "quantile:0.8", measure: evenly, offset: 0.2 * 0.8416},
	"poisson":              {rows: 60, loss: "poisson", measure: counted},
	"logistic":             {rows: 100, loss: "logistic", measure: classed, offset: -3},
	"own":                  {rows: 30, loss: "abs(target - prediction)^1.5", measure: evenly},
	"own, of the log-odds": {rows: 100, loss: "log(1 + exp(prediction)) - target*prediction", measure: classed, offset: -3},
}

// line tabulates the true line from x = 0 to 1.
func (e experiment) line(rng *rand.Rand) Data {
	d := Data{Features: make([][]float64, 2), Loss: e.loss}
	for i := range e.rows {
		x := float64(i) / float64(e.rows-1)
		d.Features[0], d.Features[1] = append(d.Features[0], x), append(d.Features[1], 0)
		y := e.measure(rng, &d, trueSlope*x+trueOffset)
		d.Target = append(d.Target, y)
	}
	return d
}

var trials = flag.Int("trials", 60, "how many tables a test of standard errors draws")

// wantCoverage repeats a trial, which returns how many standard errors each estimate missed by, and what 95% allows.
func wantCoverage(t *testing.T, trial func(rng *rand.Rand) (misses []float64, allowed float64)) {
	t.Helper()
	rng, inside, count, squares := rand.New(rand.NewPCG(7, 7)), 0.0, 0.0, 0.0
	for range *trials {
		misses, allowed := trial(rng)
		for _, miss := range misses {
			if count, squares = count+1, squares+miss*miss; math.Abs(miss) <= allowed {
				inside++
			}
		}
	}
	// So few trials cannot tell 95% from 100%, but the misses' size shows errors that are too wide.
	size := math.Sqrt(squares / count)
	if t.Logf("coverage %.3f", inside/count); inside/count < 0.88 || !(size > 0.75) {
		t.Errorf("%.3f of the intervals held the truth, and the usual miss was %.2f standard errors", inside/count, size)
	}
}

func missesOf(r *Refitted, truth ...float64) (misses []float64, allowed float64) {
	for j, c := range r.Constants {
		misses = append(misses, (c.Value-truth[j])/c.StdErr)
	}
	if r.Scatter == nil {
		return misses, 1.96
	}
	return misses, r.Scatter.Reach(0.95)
}

func TestStandardErrorsHoldTheTruthUnderEveryLoss(t *testing.T) {
	need.Time(t)
	line := overXY(t, "a*x + b", "a", "b")
	for name, e := range experiments {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantCoverage(t, func(rng *rand.Rand) ([]float64, float64) {
				r, err := refitFrom(t.Context(), e.line(rng), line, []Constant{{Value: trueSlope}, {Value: trueOffset}}, finalRounds)
				if err != nil {
					t.Fatal(err)
				}
				return missesOf(r, trueSlope, trueOffset+e.offset)
			})
		})
	}
}

// drifting draws errors that are each correlated by 0.8 with the last.
func drifting() func(*rand.Rand, *Data, float64) float64 {
	last := 0.0
	return func(rng *rand.Rand, d *Data, value float64) float64 {
		if last = 0.8*last + 0.6*rng.NormFloat64(); len(d.Target) == 0 {
			last = rng.NormFloat64()
		}
		return value + 0.2*last
	}
}

func withSlip(rng *rand.Rand, d *Data, value float64) float64 {
	if len(d.Target) == 20 {
		return 10 * value
	}
	return evenly(rng, d, value)
}

// repeated measures each row of a table several times, with a little more error.
func repeated(rng *rand.Rand, d Data, times int, deviation float64) Data {
	var rows []int
	for row := range d.Target {
		rows = append(rows, slices.Repeat([]int{row}, times)...)
	}
	d = d.pick(rows)
	for i := range d.Target {
		d.Target[i] += deviation * rng.NormFloat64()
	}
	return d
}

func TestStandardErrorsHoldTheTruthUnderInferredNoise(t *testing.T) {
	need.Time(t)
	line := overXY(t, "a*x + b", "a", "b")
	for name, table := range map[string]func(*rand.Rand) Data{
		"even":    experiment{rows: 15, measure: evenly}.line,
		"growing": experiment{rows: 60, measure: inProportion}.line,
		"a slip":  experiment{rows: 25, measure: withSlip}.line,
		"drift":   experiment{rows: 200, measure: drifting()}.line,
		"repeats": func(rng *rand.Rand) Data {
			return repeated(rng, experiment{rows: 16, measure: evenly}.line(rng), 6, 0.02)
		},
		"loose repeats": func(rng *rand.Rand) Data {
			return repeated(rng, experiment{rows: 16, measure: evenly}.line(rng), 6, 0.2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantCoverage(t, func(rng *rand.Rand) ([]float64, float64) {
				r, err := RefitWithNoise(t.Context(), table(rng), line, []Constant{{Value: 3}, {Value: 2}})
				if err != nil {
					t.Fatal(err)
				}
				return missesOf(r, trueSlope, trueOffset)
			})
		})
	}
}

func TestStandardErrorsOfGroupsHoldTheTruthUnderDrift(t *testing.T) {
	line, e := overXY(t, "a*x + b", "a", "b"), experiment{rows: 240, measure: drifting()}
	wantCoverage(t, func(rng *rand.Rand) ([]float64, float64) {
		data := e.line(rng)
		for i := range data.Target {
			data.Groups = append(data.Groups, i%3)
			data.Target[i] += float64(i % 3)
		}
		r, err := RefitWithNoise(t.Context(), data, line, []Constant{{Value: 3}, {PerGroup: []float64{1, 2, 3}}})
		if err != nil {
			t.Fatal(err)
		}
		slope, offsets := r.Constants[0], r.Constants[1]
		misses := []float64{(slope.Value - trueSlope) / slope.StdErr, (offsets.PerGroup[2] - 3) / offsets.PerGroupStdErr[2]}
		return misses, r.Scatter.Reach(0.95)
	})
}

// With a standard normal x, both constants of a line have the standard error noise/sqrt(n), for the n rows that were fitted.
func TestAssessMatchesTheoryOnShortAndLongTables(t *testing.T) {
	line := overXY(t, "a*x + b", "a", "b")
	for _, c := range []struct{ rows, fitted int }{{2000, 2000}, {50_000, 50_000}, {50_000, 5000}} {
		data := noisyLine(c.rows)
		fit, err := refitFrom(t.Context(), data, line, []Constant{{Value: 3}, {Value: 5}}, finalRounds)
		if err != nil {
			t.Fatal(err)
		}
		fit.Noise = &Noise{FittedRows: c.fitted}
		got, err := Assess(data, line, fit.Constants, fit.Formula)
		if err != nil {
			t.Fatal(err)
		}
		for j, constant := range got.Constants {
			fromRoot, want := math.Hypot(got.CovarianceRoot[0][j], got.CovarianceRoot[1][j]), 0.1/math.Sqrt(float64(c.fitted))
			if !(math.Abs(constant.StdErr/want-1) < 0.05 && math.Abs(fromRoot/constant.StdErr-1) < 1e-9) {
				t.Errorf("%v: got %+v and %v from the root, want %v", c, constant, fromRoot, want)
			}
		}
	}
}

func TestRoundingAddsItsShiftToTheStandardError(t *testing.T) {
	data, line := noisyLine(2000), overXY(t, "a*x + 5", "a")
	fit, err := refitFrom(t.Context(), data, line, []Constant{{Value: 3}}, finalRounds)
	if err != nil {
		t.Fatal(err)
	}
	best := fit.Constants[0]
	got, err := Assess(data, line, []Constant{{Value: best.Value + 2*best.StdErr}}, fit.Formula)
	if want := math.Sqrt(5) * best.StdErr; err != nil || !(math.Abs(got.Constants[0].StdErr/want-1) < 0.01) {
		t.Errorf("got %+v, %v; want an error of %v", got, err, want)
	}
}

func TestStandardErrorsScaleWithTheTarget(t *testing.T) {
	const unit = 1e200
	data, line := experiments["log"].line(rand.New(rand.NewPCG(1, 1))), overXY(t, "a*x + b", "a", "b")
	usual, _ := Assess(data, line, []Constant{{Value: trueSlope}, {Value: trueOffset}}, Formula{})
	floats.Scale(unit, data.Target)
	huge, _ := Assess(data, line, []Constant{{Value: trueSlope * unit}, {Value: trueOffset * unit}}, Formula{})
	if ratio := huge.Constants[0].StdErr / usual.Constants[0].StdErr; !(math.Abs(ratio/unit-1) < 1e-9) {
		t.Errorf("the error is %v times as large", ratio)
	}
}
