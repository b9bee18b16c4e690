package gp_test

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/need"
)

// measured reads a law of x at evenly spaced settings. measure gives a reading from the true value.
func measured(law string, rows int, low, high float64, measure func(rng *rand.Rand, value float64) float64) gp.Data {
	t, err := formulas.Parse(law, names)
	if err != nil {
		panic(err)
	}
	rng, data := rand.New(rand.NewPCG(3, 4)), gp.Data{Features: make([][]float64, 1)}
	for i := range rows {
		x := low + (high-low)*float64(i)/float64(rows-1)
		data.Features[0], data.Target = append(data.Features[0], x), append(data.Target, measure(rng, t.Eval([]float64{x})))
	}
	return data
}

func evenNoise(deviation float64) func(*rand.Rand, float64) float64 {
	return func(rng *rand.Rand, value float64) float64 { return value + deviation*rng.NormFloat64() }
}

func measuredFit(t *testing.T, data gp.Data) (best gp.Formula, text string) {
	t.Helper()
	best = fit(t, data, gp.Options{Islands: 4, Limits: gp.Limits{Generations: 4}}).Best
	return best, formulas.Format(best.Tree, names)
}

func isNear(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance*math.Abs(b) })
}

func TestShortTableGivesItsStandardCurve(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		law, name  string
		high       float64
		parameters []float64
	}{
		{"7.3*(exp(-0.21*x) - exp(-1.7*x))", "Bateman", 12, []float64{7.3, 0.21, 1.7}},
		{"0.0037*x/(260 + x)", "Michaelis-Menten", 1500, []float64{0.0037, 260}},
	} {
		best, text := measuredFit(t, measured(c.law, 13, 0, c.high, evenNoise(0.012*c.parameters[0])))
		if best.Curve != c.name || !isNear(best.Symbolic.Parameters(), c.parameters, 0.15) {
			t.Errorf("%s came back as %s, named %q", c.law, text, best.Curve)
		}
	}
}

// With a slope of 2 the curve is also a ratio of quadratics with two terms left out, in which nobody sees its midpoint.
func TestDoseResponseWithARoundSlopeKeepsItsName(t *testing.T) {
	t.Parallel()
	rng, data := rand.New(rand.NewPCG(5, 6)), gp.Data{Features: make([][]float64, 1)}
	for i := range 96 {
		dose := math.Ldexp(0.25, i%12)
		data.Features[0] = append(data.Features[0], dose)
		data.Target = append(data.Target, 5+90/(1+dose*dose/144)+3*rng.NormFloat64())
	}
	if best, text := measuredFit(t, data); best.Curve != "four-parameter logistic" {
		t.Errorf("got %s, named %q", text, best.Curve)
	}
}

func TestEveryTrialOfADoseCounts(t *testing.T) {
	t.Parallel()
	data := gp.Data{Features: make([][]float64, 1), Loss: "logistic"}
	for dose, hits := range []int{2, 7, 19, 32, 38} {
		for trial := range 40 {
			data.Features[0], data.Target = append(data.Features[0], float64(dose)), append(data.Target, 0)
			if trial < hits {
				data.Target[len(data.Target)-1] = 1
			}
		}
	}
	if _, text := measuredFit(t, data); !regexp.MustCompile(`^1\.4\d*\*x - 3\.0\d*$`).MatchString(text) {
		t.Errorf("got %s", text)
	}
}

func TestTallyCountsItsTrials(t *testing.T) {
	t.Parallel()
	data := gp.Data{
		Features: [][]float64{{0, 0, 1, 1, 2, 2, 3, 3, 4, 4}}, Target: []float64{1, 0, 1, 0, 1, 0, 1, 0, 1, 0},
		Weights: []float64{2, 38, 7, 33, 19, 21, 32, 8, 38, 2}, Loss: "logistic",
	}
	if _, text := measuredFit(t, data); !regexp.MustCompile(`^1\.4\d*\*x - 3[.\d]*$`).MatchString(text) {
		t.Errorf("got %s", text)
	}
}

func TestTallyOfThreeClassesCountsItsTrials(t *testing.T) {
	t.Parallel()
	data := gp.Data{
		Features: [][]float64{{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4}},
		Target:   []float64{0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1},
		Weights:  []float64{30, 8, 2, 24, 10, 6, 15, 10, 15, 6, 10, 24, 2, 8, 30}, Loss: "logistic",
	}
	if _, text := measuredFit(t, data); !regexp.MustCompile(`^0\.9\d*\*x - 2\.6\d*$`).MatchString(text) {
		t.Errorf("got %s", text)
	}
}

func TestCurvesOverTimestampsHaveAnOrigin(t *testing.T) {
	need.Time(t)
	t.Parallel()
	for law, name := range map[string]string{
		"3 + 0.002*(x - 1.6e9)":            "straight line",
		"20 + 60*exp(-(x - 1.6e9)/900)":    "exponential approach to a plateau",
		"9 + 5*sin((x - 1.6e9)/200 + 1.1)": "sine wave with offset",
	} {
		if best, text := measuredFit(t, measured(law, 60, 1.6e9, 1.6e9+4000, evenNoise(0.3))); best.Curve != name {
			t.Errorf("%s came back as %s, named %q", law, text, best.Curve)
		}
	}
}

func TestSlipInALevelColumnIsAStray(t *testing.T) {
	t.Parallel()
	data := measured("7", 12, 1, 12, evenNoise(0))
	data.Target[4] = 70
	if best, text := measuredFit(t, data); text != "7" || !slices.Equal(best.Noise.Strays, []int{4}) {
		t.Errorf("got %s, with %+v", text, best.Noise)
	}
}

func TestErrorsThatGrowWithTheValueAreWeighed(t *testing.T) {
	t.Parallel()
	data := table("exp(x)*exp(y)", 200, 0.03, [2]float64{-4, 4}, [2]float64{-4, 4})
	for _, column := range data.Features {
		for i, x := range column {
			column[i] = math.Exp(x)
		}
	}
	best, text := measuredFit(t, data)
	if text != "x*y" || best.Noise.Power != 1 || best.Noise.Strays != nil {
		t.Errorf("got %s, with %+v", text, best.Noise)
	}
	if got := best.Symbolic.Parameters(); !slices.Equal(got, []float64{1}) {
		t.Errorf("the coefficient that was rounded to 1 must keep its error, but the parameters are %v", got)
	}
	if data.Loss = "squared"; fit(t, data, gp.Options{Islands: 2, Limits: gp.Limits{Generations: 1}}).Best.Noise != nil {
		t.Error("the noise was inferred though the loss was named")
	}
}

func TestStraysAreNamedAndLeftOut(t *testing.T) {
	need.Time(t)
	t.Parallel()
	for _, c := range []struct {
		rows   int
		strays map[int]float64 // the factor of each
	}{
		{20, map[int]float64{6: 10}}, {20, map[int]float64{19: 1e30}}, {90, map[int]float64{0: 10, 31: 0, 70: 0.1}},
		{10, map[int]float64{2: 10, 7: 10}}, {80, map[int]float64{40: 0, 41: 0, 42: 0, 43: 0, 44: 0}},
	} {
		data := measured("4.4 + 1.37*x", c.rows, 1, 9, evenNoise(0.2))
		var want []int
		for row, factor := range c.strays {
			data.Target[row], want = data.Target[row]*factor, append(want, row)
		}
		best, text := measuredFit(t, data)
		if slices.Sort(want); !slices.Equal(best.Noise.Strays, want) || !isNear(best.Symbolic.Parameters(), []float64{1.37, 4.4}, 0.06) {
			t.Errorf("with strays at %v, got %s and %+v", want, text, best.Noise)
		}
	}
}

func TestStraysOfALongTableAreAllFound(t *testing.T) {
	need.Time(t)
	t.Parallel()
	data, want := table("x + 2*y", 140_000, 0.001, ordinary, ordinary), []int(nil)
	for row := 500; row < len(data.Target); row += 10_000 {
		data.Target[row], want = 100*data.Target[row], append(want, row)
	}
	best := fit(t, data, gp.Options{Islands: 2, MaxSize: 9, Limits: gp.Limits{Generations: 2}}).Best
	if text := formulas.Format(best.Tree, names); text != "x + 2*y" || !slices.Equal(best.Noise.Strays, want) {
		t.Errorf("got %s, with strays at %v", text, best.Noise.Strays)
	}
}

func TestNarrowPeakIsNotStrays(t *testing.T) {
	t.Parallel()
	best, text := measuredFit(t, measured("2 + 9*exp(-((x - 37.3)/1.4)^2)", 100, 0, 100, evenNoise(0.1)))
	if best.Noise.Strays != nil || best.Curve != "Gaussian peak with baseline" {
		t.Errorf("got %s, with %+v", text, best.Noise)
	}
}

func TestSkewedErrorsDoNotBiasTheFit(t *testing.T) {
	t.Parallel()
	// A tenth of the rows have a further cause, which the table lacks.
	best, text := measuredFit(t, measured("3*x", 600, 0, 10, func(rng *rand.Rand, value float64) float64 {
		if value += 0.3 * rng.NormFloat64(); rng.IntN(10) == 0 {
			value += 4 + 4*rng.Float64()
		}
		return value
	}))
	if got := best.Tree.Eval([]float64{5}); math.Abs(got-15.6) > 0.25 {
		t.Errorf("%s gives %g for a mean of 15.6, with %+v", text, got, best.Noise)
	}
}

func TestRareEventsKeepTheirMean(t *testing.T) {
	t.Parallel()
	for _, chance := range []float64{0.05, 0.3} {
		data := measured("10 + x", 800, 0, 10, func(rng *rand.Rand, value float64) float64 {
			if rng.Float64() > chance {
				return 0
			}
			return value * rng.ExpFloat64()
		})
		if best, text := measuredFit(t, data); !isNear([]float64{best.Tree.Eval([]float64{5})}, []float64{15 * chance}, 0.35) || best.R2 < -0.01 {
			t.Errorf("with a chance of %g, got %s and %+v", chance, text, best.Noise)
		}
	}
}

func drifting(deviation, correlation float64) func(*rand.Rand, float64) float64 {
	last := 0.0
	return func(rng *rand.Rand, value float64) float64 {
		last = correlation*last + math.Sqrt(1-correlation*correlation)*rng.NormFloat64()
		return value + deviation*last
	}
}

func TestDriftIsNoWaveAndHidesNone(t *testing.T) {
	t.Parallel()
	best, text := measuredFit(t, measured("20 - 0.37*x", 150, 0, 40, drifting(0.8, 0.85)))
	if best.Curve != "straight line" || math.Abs(best.Noise.Drift-0.85) > 0.15 {
		t.Errorf("a line came back as %s, with %+v", text, best.Noise)
	}
	best, text = measuredFit(t, measured("20 + 3*sin(0.7*x + 1)", 150, 0, 40, drifting(0.4, 0.85)))
	if best.Curve != "sine wave with offset" {
		t.Errorf("a wave came back as %s, with %+v", text, best.Noise)
	}
}

func TestRepeatsCountOnceIfTheyShareTheirError(t *testing.T) {
	t.Parallel()
	repeated := func(law string, own, shared float64) gp.Data {
		settings, rng := table(law, 14, shared, ordinary, ordinary), rand.New(rand.NewPCG(5, 5))
		data := gp.Data{Features: make([][]float64, 2)}
		for row := range 14 * 8 {
			for j, column := range settings.Features {
				data.Features[j] = append(data.Features[j], column[row/8])
			}
			data.Target = append(data.Target, settings.Target[row/8]+own*rng.NormFloat64())
		}
		return data
	}
	if best, text := measuredFit(t, repeated("30", 0.2, 0.1)); !best.Tree.IsConstant() || best.Noise.Shared < 0.9 {
		t.Errorf("settings with no effect gave %s, with %+v", text, best.Noise)
	}
	// The slope is too faint for 14 readings to show.
	if best, text := measuredFit(t, repeated("30 + 0.45*x", 1, 0)); best.Tree.Uses(0) != 1 || best.Noise.Shared != 0 {
		t.Errorf("independent repeats gave %s, with %+v", text, best.Noise)
	}
}

func TestDigitsOfAWideTargetAreItsNoise(t *testing.T) {
	t.Parallel()
	data := measured("exp(-2*x)", 41, 0, 20, func(_ *rand.Rand, value float64) float64 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
		return rounded
	})
	if best, text := measuredFit(t, data); text != "exp(-2*x)" || !best.Noise.IsRounding || best.Symbolic.Parameters() != nil {
		t.Errorf("got %s, with %+v and the parameters %v", text, best.Noise, best.Symbolic.Parameters())
	}
}

func TestNoisySlopeIsNotRounded(t *testing.T) {
	t.Parallel()
	best, text := measuredFit(t, measured("5 + 1.04*x", 15, 0, 10, evenNoise(0.6)))
	if slope := best.Symbolic.Parameters()[0]; best.Curve != "straight line" || slope == 1 {
		t.Errorf("got %s", text)
	}
}

func TestTwoRowsShowNoLaw(t *testing.T) {
	if best, text := measuredFit(t, gp.Data{Features: [][]float64{{1, 3}}, Target: []float64{2, 7}}); best.Tree.Size() > 3 {
		t.Errorf("got %s", text)
	}
}

func TestRivalsAreWeighedAndToldApart(t *testing.T) {
	t.Parallel()
	// Few noisy rows on the rising part cannot show how the curve levels off.
	data := measured("10*x/(4 + x)", 9, 0.5, 8, evenNoise(0.25))
	result := fit(t, data, gp.Options{Islands: 4, Limits: gp.Limits{Generations: 4}})
	if len(result.Rivals) == 0 {
		t.Fatal("there are no rivals")
	}
	total, last := result.Weight, result.Weight
	gap := func(x float64) (sum float64) {
		for _, rival := range result.Rivals {
			sum += rival.Weight * math.Pow(rival.Tree.Eval([]float64{x})-result.Best.Tree.Eval([]float64{x}), 2)
		}
		return sum
	}
	for _, rival := range result.Rivals {
		if rival.Weight > last || rival.Weight < result.Weight/20 {
			t.Errorf("%s has the weight %g, after %g", formulas.Format(rival.Tree, names), rival.Weight, last)
		}
		total, last = total+rival.Weight, rival.Weight
	}
	next := result.NextSetting[0]
	if math.Abs(total-1) > 1e-12 || next < 0.5 || next > 8 || gap(next) < gap(2) || gap(next) < gap(5) {
		t.Errorf("the weights add up to %g, and the next setting is %g", total, next)
	}
	if exact := fit(t, table("x*y", 30, 0, ordinary, ordinary), gp.Options{}); exact.Rivals != nil || exact.Weight != 1 {
		t.Errorf("an exact law has the rivals %v", exact.Rivals)
	}
}

func TestPoleThatTheDataDemandsIsLocated(t *testing.T) {
	t.Parallel()
	result := fit(t, measured("2/(x - 3.14)", 40, 0, 6, evenNoise(0.01)), gp.Options{Islands: 4, Limits: gp.Limits{Generations: 5}})
	if len(result.Warnings) != 1 || result.Warnings[0].Code != "pole" || !regexp.MustCompile(`x1 = 3\.1[34]`).MatchString(result.Warnings[0].Message) {
		t.Errorf("%s has the warnings %v", formulas.Format(result.Best.Tree, names), result.Warnings)
	}
}

func TestSearchThatInferredItsNoiseResumesOnlyAsSuch(t *testing.T) {
	t.Parallel()
	data := table("x*y^3", 80, 0.05, ordinary, ordinary)
	data.Target[9] *= -10
	var checkpoint []byte
	options := gp.Options{Device: "cpu", Seed: 2, Islands: 2, Limits: gp.Limits{Generations: 6}}
	unbroken := fit(t, data, options)
	options.Limits.Generations, options.Journal.OnCheckpoint = 3, func(saved []byte) { checkpoint = saved }
	fit(t, data, options)
	options.Limits.Generations, options.Journal = 6, gp.Journal{Resume: checkpoint}
	resumed := fit(t, data, options)
	if !slices.Equal(resumed.Best.Tree, unbroken.Best.Tree) || resumed.Evaluations != unbroken.Evaluations || !slices.Equal(resumed.Best.Noise.Strays, []int{9}) {
		t.Errorf("resumed: %v\nunbroken: %v", resumed.Best, unbroken.Best)
	}
	data.Loss = "squared"
	if _, err := gp.Fit(t.Context(), data, options); err == nil || !strings.Contains(err.Error(), "--loss squared") {
		t.Errorf("under another loss, the error is %v", err)
	}
}
