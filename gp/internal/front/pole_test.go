package front

import (
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

func TestHasPole(t *testing.T) {
	// No row has a equal to b, but their ranges overlap.
	p := problem.New([][]float64{{1, 2, 3}, {2.5, 3, 4}, {0, 1, 1}}, []float64{1, 2, 3}, tree.AllOps(), 30)
	for text, want := range map[string]bool{
		"a/b": false, "1/(a - 5)": false, "1/(a^2 + (b - 3)^2)": false, "tan(a/2)": false, "(a - b)^2": false, "1/exp(a - b)": false,
		"1/(a - b)": true, "a/(b*(a - 2.2)^2)": true, "(a - 1.5)^-2": true, "tan(a)": true, "1/flag": true, "1/sqrt(abs(a - b))": true,
	} {
		parsed, err := formulas.Parse(text, []string{"a", "b", "flag"})
		if err != nil || HasPole(p, parsed) != want {
			t.Errorf("%s: want %v; %v", text, want, err)
		}
	}
}
