package gp_test

import (
	"slices"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
)

func TestAwkwardTablesGiveThePlainLaw(t *testing.T) {
	withZero := table("x^1.7", 40, 0, ordinary)
	withZero.Features[0][0], withZero.Target[0] = 0, 0
	for want, data := range map[string]gp.Data{
		"x^1.7":                        withZero,
		"20*exp(-0.002*(x - 1.7e9))":   timed("20*exp(-(x - 1700000000)/500)"),
		"0.025*(x - 1.7e9) + 12.34567": timed("(x - 1700000000)/40 + 12.34567"),
	} {
		result := fit(t, data, gp.Options{Islands: 4, Limits: gp.Limits{Generations: 8}})
		parsed, err := formulas.Parse(want, names)
		if err != nil {
			t.Fatal(err)
		}
		if best := result.Best; best.Tree.Size() > parsed.Size() || !(best.RMSE < 1e-12) {
			t.Errorf("got %s with an error of %g, want %s", formulas.Format(best.Tree, names), best.RMSE, want)
		}
	}
}

func timed(law string) gp.Data { return table(law, 40, 0, [2]float64{1700000000, 1700002000}) }

func TestCopiesOfRowsAreNoEvidence(t *testing.T) {
	x, y := []float64{1, 2, 3, 4, 5, 6}, []float64{12.8, 15.3, 16.9, 19.2, 20.7, 23.1}
	data := gp.Data{Features: [][]float64{slices.Repeat(x, 10)}, Target: slices.Repeat(y, 10)}
	if best := fit(t, data, gp.Options{Islands: 4, Limits: gp.Limits{Generations: 4}}).Best.Tree; best.Size() > 5 {
		t.Errorf("got %s, want a line", formulas.Format(best, names))
	}
}
