package formulas

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/tree"
)

func TestPrecedenceIsPythons(t *testing.T) {
	for text, want := range map[string]float64{
		"-x^2":         -4,
		"-2^2":         -4,
		"x^y^x":        512,
		"x**-1*y":      1.5,
		"x^-x^x":       0.0625,
		"z - y - x":    -1,
		"z/x/x":        1,
		"x + y*z":      14,
		"+x - -y":      5,
		" 1.5E+1\t+.5": 15.5,
		"min(x, y)*pi": 2 * math.Pi,
	} {
		if got := mustParse(t, text).Eval([]float64{2, 3, 4}); got != want {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestStepMayNameAVariableOrAnOwnOperator(t *testing.T) {
	const text = "step + 10*step(step - 3)"
	variables := []string{"step"}
	parsed, err := Parse(text, variables)
	if err != nil || parsed.Eval([]float64{2}) != 2 || parsed.Eval([]float64{3}) != 13 || Format(parsed, variables) != text {
		t.Errorf("got %v, %v", parsed, err)
	}
	own, err := Define([]string{"step(x)=2*x"})
	if err != nil || own.Hidden() != tree.NewOpSet(tree.Step) {
		t.Fatalf("got %v, %v", own, err)
	}
	if parsed, err = (Vocabulary{[]string{"x"}, own}).Parse("step(x)"); err != nil || own.Expand(parsed).Eval([]float64{4}) != 8 {
		t.Errorf("got %v, %v", parsed, err)
	}
}

func TestSignFoldsIntoNumber(t *testing.T) {
	want := tree.Call(tree.Mul, tree.Constant(-2), tree.Variable(0))
	if got := mustParse(t, "-2*x"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestErrorsGivePlaceAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		" ":                               "the formula is empty",
		"x +":                             "position 4: the formula ends too soon",
		"2x":                              `position 2: an operator is missing before "x"`,
		"x*(y + 1":                        "position 3: this bracket is never closed",
		"x)":                              "position 2: this bracket was never opened",
		"x % 2":                           `position 3: unexpected "%"`,
		"x * / y":                         `position 5: unexpected "/"`,
		"1.2.3":                           `"1.2.3" is not a finite number`,
		"1e999":                           `"1e999" is not a finite number`,
		"X":                               "did you mean x?",
		"speed":                           "choose from x, y, z, pi",
		"sqr(x)":                          `unknown function "sqr"; did you mean sqrt?`,
		"x(y)":                            "write x*(...)",
		"sin x":                           "write sin(...)",
		"log(x, 2)":                       "log takes one argument, not 2",
		"max(x)":                          "max takes two arguments, not 1",
		strings.Repeat("(", 1e6):          "nested more than",
		strings.Repeat("-", 1e6):          "nested more than",
		strings.Repeat("x + ", 1e5) + "x": "more than 4096 parts",
	} {
		if _, err := Parse(text, xyz); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.20q): got %v, want %q", text, err, want)
		}
	}
}
