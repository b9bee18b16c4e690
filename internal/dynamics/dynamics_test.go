package dynamics

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func steps(count int, from, to float64) []float64 {
	return floats.Span(make([]float64, count), from, to)
}

func sampled(times []float64, f func(float64) float64) (values []float64) {
	for _, t := range times {
		values = append(values, f(t))
	}
	return values
}

func rowsFrom(first, count int) (rows []int) {
	for i := range count {
		rows = append(rows, first+i)
	}
	return rows
}

func TestSplit(t *testing.T) {
	for name, c := range map[string]struct {
		times  []float64
		groups []int
		want   [][]int
	}{
		"restart":      {[]float64{0, 1, 2, 0, 1}, nil, [][]int{{0, 1, 2}, {3, 4}}},
		"interleaved":  {[]float64{0, 0, 1, 1, 2}, []int{0, 1, 0, 1, 0}, [][]int{{0, 2, 4}, {1, 3}}},
		"long jump":    {append(steps(12, 0, 11), 100, 101), nil, [][]int{rowsFrom(0, 12), {12, 13}}},
		"missing rows": {append(steps(12, 0, 11), 15, 16), nil, [][]int{rowsFrom(0, 14)}},
	} {
		if got, repeated := Split(c.times, c.groups); repeated >= 0 || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v (%v), want %v", name, got, repeated, c.want)
		}
	}
	if _, repeated := Split([]float64{0, 1, 1, 2}, nil); repeated != 2 {
		t.Errorf("a repeated time gave row %d", repeated)
	}
}

func TestRatesOfCleanMotion(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		times     []float64
		tolerance float64
	}{
		"even":     {steps(200, 0, 10), 1e-8},
		"short":    {steps(UsualRows, 0, 1), 1e-6},
		"shortest": {steps(LeastRows, 0, 1), 0.1},
		"uneven":   {sampled(steps(200, 0, 10), func(t float64) float64 { return t + 0.04*rng.Float64() }), 1e-8},
		"widening": {sampled(steps(200, -3, 2), math.Exp), 1e-5},
	} {
		values := sampled(c.times, math.Sin)
		m := Estimate(c.times, values, [][]int{rowsFrom(0, len(values))})
		if miss := floats.Distance(m.Rates, sampled(c.times, math.Cos), math.Inf(1)); !(miss < c.tolerance) || !slices.Equal(m.Values, values) {
			t.Errorf("%s: the rates miss by %v, with a reach of %d", name, miss, m.Reach)
		}
	}
}

func TestRatesAtAnyMagnitude(t *testing.T) {
	for _, c := range []struct{ origin, tick, size float64 }{{1.7e9, 1, 1}, {0, 1e-15, 1e-20}, {0, 1e12, 1e30}} {
		times := sampled(steps(100, 0, 99), func(i float64) float64 { return c.origin + c.tick*i })
		m := Estimate(times, sampled(steps(100, 0, 99), func(i float64) float64 { return c.size * math.Exp(i/50) }), [][]int{rowsFrom(0, 100)})
		if got, want := m.Rates[50], c.size*math.E/50/c.tick; !(math.Abs(got/want-1) < 1e-9) {
			t.Errorf("%v: got %v, want %v", c, got, want)
		}
	}
}

func TestTrajectoriesDoNotMix(t *testing.T) {
	first, second := steps(40, 0, 2), steps(LeastRows, 0, 3)
	values := slices.Concat(sampled(first, func(t float64) float64 { return 3 * t }), sampled(second, func(t float64) float64 { return 100 - t*t }))
	want := slices.Concat(slices.Repeat([]float64{3}, 40), sampled(second, func(t float64) float64 { return -2 * t }))
	if m := Estimate(slices.Concat(first, second), values, [][]int{rowsFrom(0, 40), rowsFrom(40, LeastRows)}); !floats.EqualApprox(m.Rates, want, 1e-9) {
		t.Errorf("got %v", m.Rates)
	}
}

func TestNoiseIsSmoothedAndItsEffectKnown(t *testing.T) {
	const rows, noise = 2000, 0.01
	rng, times := rand.New(rand.NewPCG(1, 1)), steps(rows, 0, 40)
	m := Estimate(times, sampled(times, func(t float64) float64 { return math.Sin(t) + noise*rng.NormFloat64() }), [][]int{rowsFrom(0, rows)})
	margin := Margin(m.Reach, rows)
	rmse := func(got []float64, f func(float64) float64) float64 {
		return floats.Distance(got[margin:rows-margin], sampled(times, f)[margin:rows-margin], 2) / math.Sqrt(float64(rows-2*margin))
	}
	// Central differences would miss by 0.35.
	if miss := rmse(m.Rates, math.Cos); !m.IsSmoothed() || miss > 0.01 || m.Error < miss/2 || m.Error > 2*miss {
		t.Errorf("the rates miss by %v, and are said to miss by %v", miss, m.Error)
	}
	if miss := rmse(m.Values, math.Sin); miss > noise/3 {
		t.Errorf("the values miss by %v", miss)
	}
}
