package anova

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/internal/run"
)

// fitTo fits a signal under unit noise, over a skewed, a rare binary and three uniform variables.
func fitTo(t *testing.T, threads int, signal func(x []float64) float64) (m *Model, missed float64) {
	const rows = sliceRows + 4321
	rng, pool := rand.New(rand.NewPCG(1, 1)), run.NewPool(threads)
	columns, means, target := make([][]float64, 5), make([]float64, rows), make([]float64, rows)
	for row := range rows {
		x := []float64{math.Exp(9 * rng.Float64()), math.Floor(0.98 + rng.Float64()), rng.Float64(), rng.Float64(), rng.Float64()}
		for j := range x {
			columns[j] = append(columns[j], x[j])
		}
		means[row] = signal(x)
		target[row] = means[row] + rng.NormFloat64()
	}
	r := Residuals{Rows: rows, Independent: rows, At: func(row int) (float64, float64) { return target[row], 1 }}
	for _, column := range columns {
		r.Variables = append(r.Variables, NewBins(column[:2000]).Encode(column, pool.All))
	}
	m, err := Fit(t.Context(), pool, r)
	if err != nil {
		t.Fatal(err)
	}
	var misses, squares float64
	for row, mean := range means {
		miss := m.At(r.Variables, row) - mean
		misses, squares = misses+miss*miss, squares+mean*mean
	}
	return m, misses / squares
}

func TestFaintSignalsAreRecovered(t *testing.T) {
	for name, signal := range map[string]func(x []float64) float64{
		"skewed": func(x []float64) float64 { return 0.2 * math.Sin(math.Log(x[0])) },
		"rare":   func(x []float64) float64 { return 1 - x[1] },
		"pair":   func(x []float64) float64 { return 2.5 * (x[2] - 0.5) * (x[4] - 0.5) },
		"triple": func(x []float64) float64 { return 12 * (x[2] - 0.5) * (x[3] - 0.5) * (x[4] - 0.5) },
	} {
		if m, missed := fitTo(t, 2, signal); m.Nats < 300 || missed > 0.2 {
			t.Errorf("%s: %.0f nats of evidence, and %.2f of the signal is missed", name, m.Nats, missed)
		}
	}
}

func TestNoiseIsNoEvidenceOnAnyThreads(t *testing.T) {
	none := func([]float64) float64 { return 0 }
	one, _ := fitTo(t, 1, none)
	if many, _ := fitTo(t, 3, none); one.Nats > 3 || !reflect.DeepEqual(one, many) {
		t.Errorf("one thread finds %v nats, and three %v", one.Nats, many.Nats)
	}
}
