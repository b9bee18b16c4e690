package problem

import (
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

func TestOnlyALongAndFlatFormulaIsExactByChance(t *testing.T) {
	for _, c := range []struct {
		formula string
		rows    int
		want    bool
	}{
		{"4 - tanh(3000*sin(17.3*x))", 8, true},
		{"4 - tanh(3000*sin(17.3*x))", 40, false},
		{"2 + 3*step(x - 5.5)", 10, false},
		{"3.1*max(x - 5.5, 0)^1.7*exp(-0.3*x)", 12, false},
		{"3.1*x^3*exp(-9*x)/(1 + 0.7*sqrt(x))", 6, false},
	} {
		parsed, err := formulas.Parse(c.formula, []string{"x"})
		if err != nil {
			t.Fatal(err)
		}
		var x, y []float64
		for i := range c.rows {
			x = append(x, float64(i+1))
			y = append(y, parsed.Eval(x[i:]))
		}
		var arena form.Arena
		p := New([][]float64{x}, y, tree.AllOps(), 80)
		if got := p.MayBeExactByChance(parsed, p.Measure(arena.FromTree(parsed))); got != c.want {
			t.Errorf("%s on %d rows: got %v", c.formula, c.rows, got)
		}
	}
}
