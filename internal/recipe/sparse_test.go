package recipe

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestColumnsThatMatterOutlastManyWithGaps(t *testing.T) {
	for name, law := range map[string]func(a, b float64) float64{
		"sum":     func(a, b float64) float64 { return 5*a + b },
		"product": func(a, b float64) float64 { return a * b },
	} {
		const columns, a, b = 40, 7, 31
		rng, file := rand.New(rand.NewPCG(1, 2)), ""
		for j := range columns {
			file += fmt.Sprintf("c%d,", j)
		}
		file += "y"
		for range 300 {
			var values [columns]float64
			cells := make([]string, columns)
			for j := range values {
				// The two that matter are the emptiest.
				if values[j] = 2*rng.Float64() - 1; rng.Float64() > map[bool]float64{true: 0.15, false: 0.08}[j == a || j == b] {
					cells[j] = fmt.Sprint(values[j])
				}
			}
			file += fmt.Sprint(" ", strings.Join(cells, ","), ",", law(values[a], values[b]))
		}
		d, err := train(t, file, Choice{})
		if err != nil {
			t.Fatal(err)
		}
		if names := Names(d.Variables); !slices.Contains(names, "c7") || !slices.Contains(names, "c31") || len(d.Target) < 100 {
			t.Errorf("%s: got %v in %d rows", name, names, len(d.Target))
		}
	}
}

func TestAGappyColumnDoesNotCostAClass(t *testing.T) {
	file := "x,z,kind"
	for row := range 30 {
		kind := 'a' + row%3
		file += fmt.Sprintf(" %d,%s,%c", row, map[bool]string{false: fmt.Sprint(row % 7)}[kind == 'c'], kind)
	}
	checkTraining(t, []trainingCase{{file, Choice{Targets: []string{"kind"}}, `kind[0 1 2 0 1 2...columns_dropped..."z" (10 of 30 rows)`}})
}
