package synth

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas"
)

// columns draws 20,000 rows, all of which must have a value.
func columns(t *testing.T, table Table, formula, variables string) [][]float64 {
	t.Helper()
	var names []string
	for text := range strings.FieldsSeq(variables) {
		v, err := ParseVariable(text)
		if err != nil {
			t.Fatal(text, err)
		}
		table.Variables, names = append(table.Variables, v), append(names, v.Name)
	}
	var err error
	if table.Formula, err = formulas.Parse(formula, names); err == nil {
		err = table.Prepare()
	}
	if err != nil {
		t.Fatal(formula, err)
	}
	all := make([][]float64, len(names)+1)
	for range 20_000 {
		for j, value := range table.Next() {
			all[j] = append(all[j], value)
		}
	}
	if table.Skipped > 0 {
		t.Fatalf("%s has no value on %d rows", formula, table.Skipped)
	}
	return all
}

func TestBenchmarksHaveValuesThroughout(t *testing.T) {
	for _, b := range Benchmarks() {
		columns(t, Table{}, b.Formula, b.Variables)
	}
}

func TestVariablesFillTheirRanges(t *testing.T) {
	for text, want := range map[string][3]float64{ // the least, the mean and the greatest
		"x=-5:7": {-5, 1, 7}, "x=-1:2:int": {-1, 0.5, 2}, "x=8,10,15": {8, 11, 15}, "x=1:100:log": {1, 99 / math.Log(100), 100},
	} {
		x := columns(t, Table{}, "x", text)[0]
		for i, got := range []float64{slices.Min(x), stat.Mean(x, nil), slices.Max(x)} {
			if math.Abs(got-want[i]) > (want[2]-want[0])/100 || got < want[0] || got > want[2] {
				t.Errorf("%s: got %g, want %g", text, got, want[i])
			}
		}
	}
	for _, text := range strings.Fields("x =1 x= sin=1 2x=1 x=1: x=2:1 x=0:1:log x=0.5:2:int x=0:1e30:int x=0:1:lin x=0:1: x=0:1:int:2 x=1,,2 x=nan x=0:inf x=0:2:0.5 x=1:99:int:log x[2]=0:1 lambda=1") {
		if _, err := ParseVariable(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func TestNoiseHasItsSizeAndMovesNoVariable(t *testing.T) {
	clean := columns(t, Table{}, "x", "x=0:6")
	for kind, want := range map[string]float64{Spread: 0.1 * math.Sqrt(3), Relative: 0.1 * math.Sqrt(12), Absolute: 0.1} {
		noisy := columns(t, Table{Noise: 0.1, NoiseKind: kind}, "x", "x=0:6")
		for i := range noisy[1] {
			noisy[1][i] -= clean[1][i]
		}
		if got := stat.StdDev(noisy[1], nil); math.Abs(got/want-1) > 0.03 || !slices.Equal(noisy[0], clean[0]) {
			t.Errorf("%s: got a deviation of %g, want %g", kind, got, want)
		}
	}
}
