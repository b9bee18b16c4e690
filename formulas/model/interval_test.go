package model

import (
	_ "embed"
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

// withCovariance was saved before a model described its noise.
//
//go:embed testdata/version1_covariance.json
var withCovariance string

func withNoise(noise string) string {
	return strings.Replace(withCovariance, `"front"`, `"noise": `+noise+`, "front"`, 1)
}

// boundsOn returns the predictions for a short file, and their intervals.
func boundsOn(t *testing.T, m *Model, iv *Interval, file string) (values, lower, upper []float64) {
	t.Helper()
	data, err := m.NewReader("f.csv", strings.NewReader(file), datasets.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	for batch, err := range iv.Predict(t.Context(), data) {
		if err != nil {
			t.Fatal(err)
		}
		values = batch.Values
		lower, upper = iv.Bounds(batch, 0)
	}
	return values, lower, upper
}

func mustBound(t *testing.T, model, file string, share float64) (values, lower, upper []float64) {
	t.Helper()
	m := mustRead(t, model)
	iv, err := m.NewInterval(m.Best, share)
	if err != nil {
		t.Fatal(err)
	}
	return boundsOn(t, m, iv, file)
}

func TestAModelWithoutItsNoiseKeepsItsIntervals(t *testing.T) {
	_, lower, upper := mustBound(t, withCovariance, "x\n0.5\n20\n", 0.95)
	for i, want := range [][2]float64{{0.4867694610155337, 0.5962689011771383}, {2.034951462158198, 2.159837010603097}} {
		if !(math.Abs(lower[i]-want[0]) < 1e-12 && math.Abs(upper[i]-want[1]) < 1e-12) {
			t.Errorf("got %v to %v, want %v", lower[i], upper[i], want)
		}
	}
	// Held-out rows that miss by 10 drown the constants' uncertainty. Student's t is 2.16037 for 13 degrees of freedom.
	values, _, upper := mustBound(t, strings.Replace(withCovariance, "0.016025408885255735", "10", 1), "x\n4\n", 0.95)
	if margin := upper[0] - values[0]; !(math.Abs(margin-21.6037) < 1e-3) {
		t.Errorf("the margin is %v", margin)
	}
	m := mustRead(t, strings.Replace(withCovariance, `"best"`, `"loss": "absolute", "best"`, 1))
	if _, err := m.NewInterval(m.Best, 0.95); err == nil || !strings.Contains(err.Error(), "--refit") {
		t.Errorf("got %v", err)
	}
}

func TestARowsOwnErrorBarSetsItsInterval(t *testing.T) {
	model := strings.Replace(withNoise(`{"deviation": 1, "typical_sigma": 20}`), `"best"`, `"sigma": "bar", "best"`, 1)
	for file, bars := range map[string][]float64{"x,bar\n4,5\n4,\n4,-1\n": {5, 20, 20}, "x\n4\n": {20}} {
		values, _, upper := mustBound(t, model, file, 0.95)
		for row, bar := range bars {
			if got := (upper[row] - values[row]) / 1.959964; !(math.Abs(got/bar-1) < 1e-4) {
				t.Errorf("row %d of %q has a deviation of %v, want %v", row, file, got, bar)
			}
		}
	}
}

func TestStoredQuantilesSkewAnInterval(t *testing.T) {
	model := withNoise(`{"deviation": 100, "degrees_of_freedom": 500, "quantiles": [[0.05, -1], [0.5, -0.3], [0.95, 2]]}`)
	values, lower, upper := mustBound(t, model, "x\n4\n", 0.9)
	if !(math.Abs(lower[0]-values[0]+100) < 0.01 && math.Abs(upper[0]-values[0]-200) < 0.01) {
		t.Errorf("got %v to %v around %v", lower, upper, values)
	}
	if _, below, above := mustBound(t, model, "x\n4\n", 0.999); !(below[0] < lower[0]-100 && above[0] > upper[0]+100) {
		t.Errorf("beyond the stored shares, got %v to %v", below, above)
	}
}

func TestDamagedNoiseIsRefused(t *testing.T) {
	for _, noise := range []string{
		`{"deviation": -1}`, `{"degrees_of_freedom": 1e-300}`, `{"quantiles": [[0.5, 0]]}`, `{"quantiles": [[0.1, 1], [0.9, -1]]}`,
		`{"quantiles": [[0.1, -1], [7, 1]]}`, `{"growths": [{"weight": -1}]}`, `{"deviation": "large"}`,
	} {
		if _, err := Read("m.json", strings.NewReader(withNoise(noise))); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: got %v", noise, err)
		}
	}
}
