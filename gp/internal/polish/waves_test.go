package polish

import (
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func TestWavesAreWrittenAsATextbookWould(t *testing.T) {
	names := []string{"t"}
	for _, c := range []struct {
		found, want string
		noise       float64
	}{
		{"2.37*sin(-17.3*t - 229.04)", "2.37*sin(17.3*t - 0.296)", 1e-4},
		{"-2.37*sin(17.3*t - 0.613)", "2.37*cos(17.3*t + 0.958)", 1e-4},
		{"2.37*sin(17.3*t + 7.853982)", "2.37*cos(17.3*t)", 1e-4},
		{"2.37*sin(17.3*t - 1.5708)", "-2.4*cos(17*t)", 0.2},
		{"1.9*sin(17.3*t) + 0.83*cos(17.3*t)", "2.07*sin(17.3*t + 0.412)", 1e-4},
		{"1.3*sin(41.7*t) + 0.37*sin(44.6*t) + 0.37*sin(38.8*t)", "0.74*(cos(2.9*t) + 1.76)*sin(41.7*t)", 1e-4},
		{
			"1.7*(sin(7.3*t + 0.2) + 2.3)*(sin(7.3*t + 1.1) + 3.1)",
			"8.29*sin(7.3*t + 0.579) + 0.85*sin(14.6*t - 0.271) + 12.6", 1e-4,
		},
		{"3*sin(t - 4)", "3*sin(t - 4)", 0},
	} {
		found, err := formulas.Parse(c.found, names)
		if err != nil {
			t.Fatal(err)
		}
		rng, x, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 200), make([]float64, 200)
		for i := range x {
			x[i] = 9 * rng.Float64()
			y[i] = found.Eval(x[i:i+1]) + c.noise*rng.NormFloat64()
		}
		var arena form.Arena
		p := New(problem.New([][]float64{x}, y, tree.AllOps(), 80), run.Fast, run.NewPool(1))
		for f := range p.Versions(archive.Finalist{Form: form.Pack(nil, arena.FromTree(found)), Loss: c.noise * c.noise}) {
			digits := 3
			if c.noise > 0.1 {
				digits = 2
			}
			if got := formulas.FormatRounded(f.Tree, names, digits); got != c.want {
				t.Errorf("%s is written %s, want %s", c.found, got, c.want)
			}
			break
		}
	}
}
