package gp_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/tree"
)

// firstPursuit ends a search once it has scanned for places.
var firstPursuit = gp.Options{Seed: 1, Islands: 1, Limits: gp.Limits{Generations: 3}}

func TestPeaksKinksAndStepsAreFoundAndWrittenAsInATextbook(t *testing.T) {
	need.Time(t)
	for law, span := range map[string][2]float64{
		"0.63*y + 31*exp(-((x - 1980)/6.3)^2) + 4.3":                  {1950, 2020},
		"y + 8.3/(1 + ((x - 41)/2.7)^2) + 5.7/(1 + ((x - 48)/1.7)^2)": {20, 70},
		"0.71*y + 5.3*exp(-0.17*x) + 9.4*exp(-1.3*x)":                 {0, 12},
		"1.3*y + 2.7*max(1970 - x, 0) + 4.3":                          {1950, 2020},
		"1.3*y + 2.7*sqrt(max(x - 4.3, 0)) + 6.3":                     {0, 12},
		"1.3*y*max(8.3 - x, 0)^1.7":                                   {0, 12},
		"y + 2.7*tanh(1.3*(x - 3.3)) + 4.3*tanh(2.3*(x - 8.3))":       {0, 12},
		"min(1.3*x + 0.71*y, 9.3)":                                    {0, 12},
		"0.23*x + 1.7*y + 7.3*step(x - 40) + 3.3":                     {0, 100},
	} {
		best := fit(t, table(law, 200, 0.0005, span, ordinary), firstPursuit).Best.Tree
		checkSpelling(t, best, law)
	}
}

// checkSpelling compares a formula with a law, to two digits and in any order of terms.
func checkSpelling(t *testing.T, formula tree.Tree, law string) {
	t.Helper()
	wanted, _ := formulas.Parse(law, names)
	got, want := formulas.FormatRounded(formula, names, 2), formulas.FormatRounded(wanted, names, 2)
	for term := range strings.SplitSeq(want, " + ") {
		if !strings.Contains(got, term) || len(got) != len(want) {
			t.Errorf("%s was written %s", law, formulas.Format(formula, names))
			return
		}
	}
}

func TestAWaveThatIsClippedAtZeroIsNotTakenForNoise(t *testing.T) {
	need.Time(t)
	const law = "4.7*max(sin(6.3*x) - 0.23, 0)"
	data := table(law, 400, 0.002, [2]float64{0, 8})
	checkSpelling(t, fit(t, data, gp.Options{Seed: 1, Limits: gp.Limits{Generations: 15}}).Best.Tree, law)
}

func TestImitationsAreWrittenAsWhatTheyImitate(t *testing.T) {
	for imitation, law := range map[string]string{
		"y + 7.3*sin(0.25*x)^40":                     "y + 7.3*exp(-((x - 6.3)/0.89)^2)",
		"y + 12/(4 - step(x - 5))":                   "y + step(x - 5) + 3",
		"y + 1.9*sqrt(1 - cos(2.6*x))":               "y + 2.7*abs(sin(1.3*x))",
		"y + 2.7*tanh(1.3*x - 5.6)":                  "y + 2.7*tanh(1.3*(x - 4.3))",
		"((8*x + 20*y + max(-5*x, -21.5))^2)^0.5003": "3*x + 20*y + 5*max(x - 4.3, 0)",
		"y + 2.7*sqrt((x - 4.3)^2)":                  "y + 2.7*abs(x - 4.3)",
		"y + 18/(x*(x - 8.6) + 21.38)":               "y + 6.2/(1 + ((x - 4.3)/1.7)^2)",
	} {
		data := table(law, 100, 0.002, [2]float64{0, 12}, ordinary)
		data.Names, data.Guesses = names[:2], []string{imitation}
		checkSpelling(t, fit(t, data, gp.Options{Islands: 1, Limits: gp.Limits{Generations: 1}}).Best.Tree, law)
	}
}

func TestScannedOperatorsFollowTheOptions(t *testing.T) {
	data := table("y + 3*max(x - 2, 0)", 60, 0.01, ordinary, ordinary)
	for _, scanned := range []tree.OpSet{0, operators(t, "abs")} {
		options := firstPursuit
		options.Operators, options.ScanOperators = gp.DefaultOperators(), scanned
		result := fit(t, data, options)
		for _, formula := range result.Front {
			checkOperators(t, formula.Tree, options.Operators|scanned, true)
		}
		if best := formulas.Format(result.Best.Tree, names); scanned != 0 && !strings.Contains(best, "abs") {
			t.Errorf("with abs, the best formula is %s", best)
		}
	}
}

func TestRefitPlacesAStepAndGivesItsError(t *testing.T) {
	data := table("x + 3*step(x - 2.5)", 200, 0.01, ordinary)
	formula, _ := formulas.Parse("x + h*step(x - c)", []string{"x", "h", "c"})
	result, err := gp.Refit(t.Context(), data, formula, []gp.Constant{{Name: "h", Value: 1}, {Name: "c", Value: 4}})
	if err != nil {
		t.Fatal(err)
	}
	if h, c := result.Constants[0], result.Constants[1]; math.Abs(h.Value-3) > 0.02 || c.Value != 2.5 ||
		!(c.StdErr > 0 && c.StdErr < 0.05) || result.Warnings != nil {
		t.Errorf("got %+v, with the warnings %v", result.Constants, result.Warnings)
	}
}
