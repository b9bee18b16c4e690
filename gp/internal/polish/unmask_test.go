package polish

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func TestASteepCurveInALongApproximationIsWrittenAsAStep(t *testing.T) {
	const rest, noise = "1.3*sin(7.3*x) + 2.7*exp(-3.1*(x - 5.3)^2) + 0.37*x + 6.3 + ", 0.15
	names := []string{"x", "z"}
	for _, steep := range []string{"1.7*tanh(4000*z - 4400)", "1.7*tanh(7.7*z^61 - 2580)", "1.7*tanh(-9000/z^3 + 6762)"} {
		found, err := formulas.Parse(rest+steep, names)
		if err != nil {
			t.Fatal(err)
		}
		rng, x, z, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 200), make([]float64, 200), make([]float64, 200)
		for i := range x {
			x[i], z[i] = 10*rng.Float64(), 0.105+0.01*float64(i)
			y[i] = found.Eval([]float64{x[i], z[i]}) + noise*rng.NormFloat64()
		}
		table := problem.New([][]float64{x, z}, y, tree.AllOps(), 80)
		table.Scanned = tree.NewOpSet(tree.Step)
		var arena form.Arena
		finalist := archive.Finalist{Form: form.Pack(nil, arena.FromTree(found)), Loss: 0.004}
		for f := range New(table, run.Fast, run.NewPool(1)).Versions(finalist) {
			if got := formulas.Format(f.Tree, names); !strings.Contains(got, "step(z - 1.1)") {
				t.Errorf("with %s, the formula is written %s", steep, got)
			}
			break
		}
	}
}
