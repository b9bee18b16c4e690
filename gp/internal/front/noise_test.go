package front_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func TestFewBadRowsDoNotExcuseARoughFormula(t *testing.T) {
	// The approximation is close everywhere but in the first few rows, which hold nearly all of its error.
	rng := rand.New(rand.NewPCG(3, 2))
	x, target := make([]float64, 1000), make([]float64, 1000)
	for i := range x {
		x[i] = 100 * rng.Float64()
		target[i] = math.Asinh(x[i])
	}
	approximation, err := formulas.Parse("0.19662/(x^2 + 0.29812) + 0.49987*log(x^2 + 0.071645) + 0.69418", []string{"x"})
	if err != nil {
		t.Fatal(err)
	}
	arena := form.Arena{Signs: make([]form.Sign, 1)}
	finalists := []archive.Finalist{{Form: form.Pack(nil, arena.FromTree(approximation))}}
	p := problem.New([][]float64{x}, target, tree.AllOps(), 60)
	p.InfersNoise = true
	found := front.NewSelector(p, run.Double, run.NewPool(1)).Build(t.Context(), p, finalists, time.Time{})
	best := found.Formulas[found.Best]
	if best.RMSE > 1e-3 {
		t.Errorf("got %s, with an RMSE of %v", formulas.Format(best.Tree, []string{"x"}), best.RMSE)
	}
}

func TestSpikeThroughAStrayLoses(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, target := make([]float64, 1000), make([]float64, 1000)
	for i := range x {
		x[i] = float64(1+i*617%1000) / 100
		target[i] = 3*x[i]*x[i] + 0.1*rng.NormFloat64()
		if x[i] == 4 {
			target[i] += 1.5
		}
	}
	// An engine that weighs every row ranks all the formulas with the spike first.
	const spike = " + 1.5*exp(-200000*(x - 4)^2)"
	arena := form.Arena{Signs: make([]form.Sign, 1)}
	var finalists []archive.Finalist
	for i, text := range []string{"3*x^2" + spike, "3*x^2 + 0.001" + spike, "3*x^2 + 0.001*x" + spike, "3*x^2"} {
		parsed, err := formulas.Parse(text, []string{"x"})
		if err != nil {
			t.Fatal(err)
		}
		loss := []float64{1.2e-6, 1.2e-6, 1.2e-6, 1.5e-6}[i]
		finalists = append(finalists, archive.Finalist{Form: form.Pack(nil, arena.FromTree(parsed)), Loss: loss})
	}
	p := problem.New([][]float64{x}, target, tree.AllOps(), 60)
	p.InfersNoise = true
	lead, _ := front.NewSelector(p, run.Double, run.NewPool(1)).Lead(t.Context(), finalists)
	if lead.Tree.Size() > 5 || len(lead.Noise.Strays) != 1 {
		t.Errorf("got %s, with the strays %v", formulas.Format(lead.Tree, []string{"x"}), lead.Noise.Strays)
	}
}
