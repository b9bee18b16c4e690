package tree_test

import (
	"slices"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/tree"
)

func TestTiedParametersMoveTogether(t *testing.T) {
	// k*x^2 + k/a, with the parameters numbered out of order and with a gap.
	k, a := tree.Parameter(4, 3), tree.Parameter(1, 6)
	square := tree.Call(tree.Pow, tree.Variable(0), tree.Constant(2))
	formula := tree.Call(tree.Add, tree.Call(tree.Mul, k, square), tree.Call(tree.Div, k, a)).Renumbered()
	if got := formula.Parameters(); !slices.Equal(got, []float64{3, 6}) {
		t.Errorf("the parameters are %v", got)
	}
	if got := formula.WithParameters([]float64{1, 4}).Eval([]float64{3}); got != 9.25 {
		t.Errorf("with other values it gives %v", got)
	}
	named := formula.ParametersToVariables(1)
	if got := named.Eval([]float64{3, 1, 4}); got != 9.25 {
		t.Errorf("with variables it gives %v", got)
	}
	if back := named.VariablesToParameters(1, []float64{3, 6}); !slices.Equal(back, formula) {
		t.Errorf("it came back as %v", back)
	}
	if got := formula.Unmarked(); got.Parameters() != nil || got.Eval([]float64{3}) != 27.5 {
		t.Errorf("unmarked, it is %v", got)
	}
}

func TestTheNumbersOfALawsFormAreNotFittable(t *testing.T) {
	parsed, err := formulas.Parse("3*pi*x^2 + x^(1/2) + x^-1.5 + x^0.7 + 4^(5*x) + max(x - 6, 0) + min(0, x) + max(x, 7)", []string{"x"})
	if err != nil {
		t.Fatal(err)
	}
	var got []float64
	for _, i := range parsed.FittableNumbers() {
		got = append(got, parsed[i].Value)
	}
	if want := []float64{3, 0.7, 4, 5, 6, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
