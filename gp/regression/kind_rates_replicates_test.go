package regression_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp/regression"
)

func repeating(times []float64, count int) []float64 {
	return slices.Sorted(slices.Values(slices.Repeat(times, count)))
}

// The constant, its error and the noise are those of SciPy's curve_fit on the same 15 rows.
func TestReplicatesAreFittedAsReadingsOfOneTrajectory(t *testing.T) {
	const csv = "t,x\n0,10.1\n0,9.8\n0,10.3\n1,6.2\n1,5.9\n1,5.8\n2,3.5\n2,3.9\n2,3.6\n3,2.4\n3,2.3\n3,2.0\n5,0.7\n5,0.9\n5,1.0\n"
	const rate, stdErr, deviation = 0.504845, 0.01063, 0.1911
	options := regression.EvalOptions{Options: regression.Options{Kinds: map[string]string{"ode": "t"}}, Refit: true}
	given, err := regression.PrepareFormula(t.Context(), "x' = -k*x", regression.NewSource("s.csv", strings.NewReader(csv)), options)
	if err != nil {
		t.Fatal(err)
	}
	refitted, err := given.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, m := range map[string]*model.Model{"eval": refitted, "fit": fitRates(t, csv, regression.Options{}, 2)} {
		checkRate(t, m, "-0.5*x", 0.01)
		c, path := m.Best.Constants[0], m.Trajectory
		if math.Abs(math.Abs(c.Value)-rate) > stdErr/50 || math.Abs(float64(c.StdErr)/stdErr-1) > 0.01 ||
			math.Abs(path.Noise.Deviation/deviation-1) > 0.01 || len(path.Runs) != 1 || len(path.Runs[0].Times) != 15 {
			t.Errorf("%s gives %+v, with errors of %v in %d runs", name, c, path.Noise.Deviation, len(path.Runs))
		}
	}
}

func TestReplicatesDoNotHideTheOrder(t *testing.T) {
	t.Parallel()
	e := experiment{rates: "y; -1.4*x", starts: [][]float64{{2, 0}}, times: repeating(evenly(40, 15), 3), noise: 0.02, hidesY: true}
	if parts := fitRates(t, e.csv(t, 1), regression.Options{}, 1).Parts(); len(parts) != 2 {
		t.Errorf("the equation is of the first order: %s", parts[0].Best.Text)
	} else {
		checkRate(t, parts[1], "-1.4*x", 0.01)
	}
}
