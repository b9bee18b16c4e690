package loss

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

func measureOf(t *testing.T, text string, target ...float64) Measure {
	t.Helper()
	l, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return Measure{Loss: l, Target: target}
}

func isNear(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"": "squared", " huber ": "huber", "huber: 0.5": "huber:0.5", "quantile": "quantile:0.5", "(target-prediction)**4": "(target - prediction)^4",
	} {
		if l, err := Parse(text); err != nil || l.String() != want {
			t.Errorf("%q reads as %v (%v), want %s", text, l, err, want)
		}
	}
	for text, cause := range map[string]string{
		"hubber": "huber", "quantile:90": "between 0 and 1", "quantile:": "between 0 and 1", "huber:0": "above 0", "huber:nan": "above 0",
		"log:2": "takes no number", "target^2": "use both", "abs(target - y)": "y",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, want %q", text, err, cause)
		}
	}
}

func TestMean(t *testing.T) {
	// The targets are 1 and 8, the predictions 2 and 4, and the weights 3 and 1.
	for text, rows := range map[string][2]float64{
		"squared": {1, 16}, "absolute": {1, 4}, "huber:2": {0.5, 6}, "relative": {1, 0.25}, "quantile:0.9": {0.1, 3.6},
		"log": {math.Ln2 * math.Ln2, math.Ln2 * math.Ln2}, "poisson": {2 - 2*math.Ln2, 16*math.Ln2 - 8}, "target/prediction": {0.5, 2},
	} {
		m := measureOf(t, text, 1, 8)
		m.Weights = []float64{3, 1}
		if got, want := m.Mean([]float64{2, 4}), (3*rows[0]+rows[1])/4; !isNear(got, want, 1e-14) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
	if got := measureOf(t, "logistic", 1, 0, 0).Mean([]float64{math.Log(3), math.Log(3), 900}); !isNear(got, (math.Log(16.0/3)+900)/3, 1e-14) {
		t.Errorf("logistic is %v", got)
	}
	for _, text := range []string{"log", "poisson"} {
		if got := measureOf(t, text, 1, 8).Mean([]float64{-1, 4}); !math.IsNaN(got) {
			t.Errorf("%s of a negative prediction is %v", text, got)
		}
	}
}

func TestCheckNamesTheFirstBadRow(t *testing.T) {
	with := func(weights, sigmas []float64) Measure {
		return Measure{Target: []float64{1, 2, 3}, Weights: weights, Sigmas: sigmas}
	}
	for cause, m := range map[string]Measure{
		"divides": measureOf(t, "relative", 1, 0, 0), "above 0": measureOf(t, "log", 1, 0), "counts": measureOf(t, "poisson", 0, -1),
		"0 and 1": measureOf(t, "logistic", 1, 2), "no value": measureOf(t, "(sqrt(target) - prediction)^2", 1, -4),
		"weight is -1": with([]float64{0, -1, 1}, nil), "weight is NaN": with([]float64{1, math.NaN(), 1}, nil),
		"error bar is 0": with([]float64{0, 1, 1}, []float64{0, 0, 1}),
	} {
		var row *RowError
		if err := m.Check(); !errors.As(err, &row) || row.Row != 1 || !strings.Contains(row.Cause, cause) {
			t.Errorf("got %v, want %q in row 1", err, cause)
		}
	}
}

// levels has the best constant for the targets 1, 2, 4, 8 and 64.
var levels = map[string]float64{
	"squared": 15.8, "poisson": 15.8, "absolute": 4, "quantile:0.7": 8, "quantile:0.3": 2, "log": math.Pow(2, 2.4),
	"relative": (1 + 1./2 + 1./4 + 1./8 + 1./64) / (1 + 1./4 + 1./16 + 1./64 + 1./4096),
	"huber:5":  5, // (1 + 2 + 4 + 8 + 5)/4

	"(target - prediction)^2 + 7":         15.8,
	"prediction - target*log(prediction)": 15.8,
	// These have the prediction on another scale, and the last outside the targets' range.
	"exp(prediction) - target*prediction": math.Log(15.8),
	"(target/100 - prediction)^2":         0.158,
}

func TestLevelIsTheBestConstant(t *testing.T) {
	for text, want := range levels {
		if got := measureOf(t, text, 1, 2, 4, 8, 64).BestConstant(); !isNear(got, want, 1e-6) {
			t.Errorf("%s gives %v, want %v", text, got, want)
		}
	}
	// Among these targets the loss overflows.
	if got := measureOf(t, "exp(prediction) - target*prediction", 1000, 3000).BestConstant(); !isNear(got, math.Log(2000), 1e-6) {
		t.Errorf("got %v, want log(2000)", got)
	}
	classes := slices.Repeat([]float64{1, 1, 1, 0}, 1000)
	for _, text := range []string{"logistic", "log(1 + exp(prediction)) - target*prediction"} {
		if got := measureOf(t, text, classes...).BestConstant(); !isNear(got, math.Log(3), 1e-3) {
			t.Errorf("%s gives %v, want log(3)", text, got)
		}
	}
}

func TestIRLSReachesTheBestConstant(t *testing.T) {
	for text, want := range levels {
		m, level := measureOf(t, text, 1, 2, 4, 8, 64), 3.0
		predict := func() []float64 { return slices.Repeat([]float64{level}, 5) }
		converged := m.MinimiseByIRLS(500, 1e-14, Model{
			Parameters:    func() []float64 { return []float64{level} },
			SetParameters: func(values []float64) { level = values[0] },
			Predict:       predict,
			Solve: func(target, weights []float64) []float64 {
				level = Measure{Target: target, Weights: weights}.average(func(i int) float64 { return target[i] })
				return predict()
			},
		})
		if !converged || !isNear(level, want, 1e-4) {
			t.Errorf("%s gives %v, want %v", text, level, want)
		}
	}
}

func TestHuberTurnsAtTheUsualResidual(t *testing.T) {
	// Normal quantiles of deviation 2, of which the largest is then made wild.
	m := measureOf(t, "huber")
	for i := range 1000 {
		m.Target = append(m.Target, 2*math.Sqrt2*math.Erfinv((float64(i)+0.5)/500-1))
	}
	m.Target[999] = 1e6
	if got := m.WithHuberDelta(make([]float64, 1000)).Parameter; !isNear(got, 2*1.345, 0.01) {
		t.Errorf("it turns at %v", got)
	}
}

func TestShareOfALossOnAnotherScaleIsThatOfTheVariance(t *testing.T) {
	// The best predictions are 2, 4 and 6 times the size. Their variance is 8/3, and the mean squared miss here is 1/3.
	for _, size := range []float64{1, 1e-9, 1e9} {
		f := NewMisfit(measureOf(t, "(2*target - prediction)^2", size, 2*size, 3*size))
		if got := f.Share([]float64{2 * size, 5 * size, 6 * size}); !isNear(got, 1.0/8, 1e-6) {
			t.Errorf("at a size of %v, got %v", size, got)
		}
	}
}

func TestShareGrowsAsTheSquareOfTheErrors(t *testing.T) {
	for _, text := range []string{"squared", "absolute", "huber", "quantile:0.8", "log", "poisson", "abs(target - prediction)^3 + 1"} {
		m := measureOf(t, text, 10, 20, 40, 80, 90)
		f, off := NewMisfit(m), func(by float64) []float64 { return Shifted(m.Target, by) }
		if got := f.Share(slices.Repeat([]float64{f.Level}, 5)); got != 1 {
			t.Errorf("%s: the best constant has a share of %v", text, got)
		}
		if got := f.Share(off(0.03)) / f.Share(off(0.01)); !isNear(got, 9, 0.01) {
			t.Errorf("%s: thrice the errors have %v times the share", text, got)
		}
	}
}
