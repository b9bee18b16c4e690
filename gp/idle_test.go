package gp_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/gp"
)

func TestRequiredVariableWithNoEffectIsNamed(t *testing.T) {
	for _, c := range []struct {
		law    string
		noise  float64
		isIdle bool
	}{{"x*y", 0, true}, {"2*x", 0.01, true}, {"x*y + 1e-6*z", 0, false}, {"2*x + 0.1*z", 0.01, false}} {
		rng := rand.New(rand.NewPCG(1, 1))
		result, err := gp.Fit(t.Context(), randomTable(rng, c.law, 60, 1, c.noise), brief(rng, gp.Options{Require: []string{"x", "z"}, MaxSize: 9}))
		if err != nil {
			t.Fatal(err)
		}
		if hasWarning(result, "required_has_no_effect") != c.isIdle {
			t.Errorf("%s with noise %v: got %v", c.law, c.noise, result.Warnings)
		}
	}
}
