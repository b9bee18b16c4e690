package remote

import (
	"bytes"
	"math"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/gp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOrderCarriesTablesWhole(t *testing.T) {
	features := [][]float64{{1, 2, 3}, {0, 0, math.SmallestNonzeroFloat64}}
	sent := Order{Tables: []gp.Data{
		{Features: features, Target: []float64{4, 5, 6}, Names: []string{"a", "b"}, Groups: []int{0, 1, 0}, Loss: "huber", Weights: []float64{1, 0, 2}},
		{Features: features, Target: []float64{7, 8, 9}, Sigmas: []float64{1, 1, 3}, Units: []string{"m", "s", "kg"}, Guesses: []string{"a"}, Noise: 0.5},
	}}
	var wire bytes.Buffer
	check(t, sent.write(&wire))
	got, err := readOrder(bytes.NewReader(wire.Bytes()))
	if err != nil || !reflect.DeepEqual(got, sent) || !sharesFeatures(got.Tables, 1) {
		t.Errorf("got %+v, %v", got, err)
	}
	wire.Bytes()[wire.Len()-1]++
	if _, err := readOrder(&wire); err == nil {
		t.Error("a changed number went unnoticed")
	}
}

func TestOrderCarriesCategories(t *testing.T) {
	features := [][]float64{{1, 2, 3}, nil, nil}
	table := func(categories []gp.Category) gp.Data {
		return gp.Data{Features: features, Target: []float64{4, 5, 6}, Categories: categories}
	}
	shared, other := []gp.Category{{First: 1, Levels: 2, Codes: []float64{0, 1, 0}}}, []gp.Category{{First: 1, Levels: 2, Codes: []float64{1, 1, 0}}}
	sent := Order{Tables: []gp.Data{table(shared), table(shared), table(other)}}
	var wire bytes.Buffer
	check(t, sent.write(&wire))
	if got, err := readOrder(&wire); err != nil || !reflect.DeepEqual(got, sent) || !sharesFeatures(got.Tables, 1) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOrderOfSparseColumnsIsSmall(t *testing.T) {
	const rows, levels = 4000, 100
	table := gp.Data{Target: make([]float64, rows)}
	for level := range levels {
		column := make([]float64, rows)
		for row := level; row < rows; row += levels {
			column[row] = 1
		}
		table.Features = append(table.Features, column)
	}
	var wire bytes.Buffer
	if check(t, Order{Tables: []gp.Data{table}}.write(&wire)); wire.Len() > 8*rows {
		t.Errorf("it has %d bytes, which is more than one column of numbers", wire.Len())
	}
}
