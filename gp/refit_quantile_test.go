package gp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// The quantile q of n normal draws has a standard error of sqrt(q(1 - q)/n) over the density there.
func TestQuantilesHaveTheirKnownStandardErrors(t *testing.T) {
	const rows = 4000
	rng, data := rand.New(rand.NewPCG(1, 1)), gp.Data{Features: [][]float64{make([]float64, rows)}}
	for range rows {
		data.Target = append(data.Target, rng.NormFloat64())
	}
	for name, share := range map[string]float64{"absolute": 0.5, "quantile:0.5": 0.5, "quantile:0.9": 0.9} {
		data.Loss = name
		got, err := gp.Refit(t.Context(), data, tree.Variable(1), []gp.Constant{{Name: "c", Value: 1, Low: math.Inf(-1), High: math.Inf(1)}})
		if err != nil {
			t.Fatal(err)
		}
		want := math.Sqrt(share*(1-share)/rows) / distuv.UnitNormal.Prob(distuv.UnitNormal.Quantile(share))
		if stdErr := got.Constants[0].StdErr; !(math.Abs(stdErr/want-1) < 0.15) {
			t.Errorf("%s: got %g, want %g", name, stdErr, want)
		}
	}
}
