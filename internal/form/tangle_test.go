package form_test

import (
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/form"
)

func TestTangle(t *testing.T) {
	names := []string{"a", "b", "c", "d", "t"}
	for text, want := range map[string]int{
		"2*a + 3*log(t) - 4*b*c/d + 5":          0,
		"(a + 0.8*b + 0.5*c)*log(t)/d":          2,
		"a*exp(-0.3*(t - 4)^2) + max(b - c, 0)": 0,
		"log(a)*log(b)*(t - 3)":                 1,
		"abs(a + (b - 2)^2)":                    1,
		"a*b*c*d/t":                             2,
		"(a + b + c)*(d + t)":                   2,
		"tanh(a + b + c + d)":                   1,
		"a + sin(2*t)":                          1,
		"log(a + exp(b))":                       1,
		"a*(b + log(t))":                        1,
		"sin(a + b*c + tanh(d + t)) + 1/(a + sqrt(b^2 + 1))": 9,
	} {
		parsed, err := formulas.Vocabulary{Variables: names}.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		arena := form.Arena{Signs: make([]form.Sign, len(names))}
		s := arena.FromTree(parsed)
		if arena.Simplify(&s); form.Tangle(s) != want {
			t.Errorf("%s has a tangle of %d, want %d", text, form.Tangle(s), want)
		}
	}
}
