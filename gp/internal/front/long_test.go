package front

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func finalistsOf(t *testing.T, losses map[string]float64) (finalists []archive.Finalist) {
	arena := form.Arena{Signs: make([]form.Sign, 2)}
	for text, loss := range losses {
		parsed, err := formulas.Parse(text, []string{"a", "b"})
		if err != nil {
			t.Fatal(err)
		}
		finalists = append(finalists, archive.Finalist{Form: form.Pack(nil, arena.FromTree(parsed)), Loss: loss})
	}
	return bySize(finalists)
}

func TestLongTableIsConfirmedOnAllRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	a, b, y := make([]float64, 4*polish.SingleRows), make([]float64, 4*polish.SingleRows), make([]float64, 4*polish.SingleRows)
	for i := range y {
		a[i], b[i] = 3+random.Float64(), 1+random.Float64()
		y[i] = math.Log(a[i]-b[i]) + 0.01*random.NormFloat64()
	}
	finalists := finalistsOf(t, map[string]float64{"log(a - b)": 2e-3, "0.5*a - 0.5*b - 0.3": 0.02})
	build := func() (*problem.Problem, []Formula, Formula) {
		p := problem.New([][]float64{a, b}, y, tree.AllOps(), 30)
		found := NewSelector(p.Thinned(SelectorRows), run.Fast, run.NewPool(2)).Build(t.Context(), p, finalists, time.Time{})
		front, best := found.Formulas, found.Best
		for _, f := range front {
			if want := rmse(p, squaredError(p, 0, p.Predict(f.Fitted))); !(math.Abs(f.RMSE-want) <= 1e-9*want) {
				t.Errorf("%v has rmse %v, and on all rows %v", f.Tree, f.RMSE, want)
			}
		}
		return p, front, front[best]
	}
	p, _, best := build()
	if best.RMSE > 0.0101 {
		t.Errorf("the best is %v", best)
	}
	if hurried := WithinTime(p, finalists, 0); len(hurried) != 1 || hurried[0].Loss != 2e-3 {
		t.Errorf("in a hurry, the finalists are %v", hurried)
	}

	// The last of these rows is at the end of no range, so the sample lacks it, and it has no logarithm.
	a[0], b[0], a[1], b[1], a[2], b[2] = 2, 0.5, 4.5, 2.6, 2.2, 2.5
	if _, front, _ := build(); len(front) < 2 {
		t.Errorf("the front is only %v", front)
	}
}

func TestLateFrontKeepsTheLeadAndLeavesOutTheRest(t *testing.T) {
	var x, y []float64
	for i := range 300 {
		x = append(x, 1+float64(i)/100)
		y = append(y, 3*x[i]*x[i]+2*math.Sin(5*x[i]))
	}
	p := problem.New([][]float64{x, x}, y, tree.AllOps(), 30)
	finalists := finalistsOf(t, map[string]float64{"3*a^2": 0.02, "3*a^2 + 2*sin(5*a)": 1e-20, "12*a - 11": 0.05})
	build := func(deadline time.Time) *Front {
		return NewSelector(p, run.Fast, run.NewPool(1)).Build(t.Context(), p, finalists, deadline)
	}
	whole, late := build(time.Time{}), build(time.Unix(1, 0))
	if len(whole.Formulas) < 3 || len(late.Formulas) != 2 || late.Formulas[late.Best].RMSE > 1e-9 {
		t.Errorf("got %d formulas in time, and %d when late, with an RMSE of %g", len(whole.Formulas), len(late.Formulas), late.Formulas[late.Best].RMSE)
	}
}
