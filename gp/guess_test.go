package gp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/gp"
)

// The guesses are laws that a brief search would miss, or under noise would think too long.
var hardLaws = []string{
	"sin(x*y + z)/(1.3 + cos(x*z)) + 5",
	"x*y + 0.01*sin(7*z) + 0.02*cos(5*x)",
	"exp(-x/y)*log(z + x^1.5) + tanh(y - z) + 2",
	"gauss(x - y)*z + share(y, z)",
}

func TestResultIsNeverWorseThanItsGuess(t *testing.T) {
	for i := range 6 {
		eachSeed(t, fmt.Sprint("guess", i), func(t *testing.T, rng *rand.Rand) {
			law := oneOf(rng, hardLaws...)
			data := randomTable(rng, law, 30+rng.IntN(60), oneOf(rng, 1, 1, 1, 2), oneOf(rng, 0, 0.05))
			guess := formulaOf(law)
			options := brief(rng, gp.Options{Define: ownOperators, MaxSize: guess.Written.Size() + oneOf(rng, 0, 10)})
			options.Limits.Generations, options.Positive = 1, rng.IntN(2) == 0 && isPositive()(data, guess) == nil && law != hardLaws[0]
			if data.Loss, data.Guesses = oneOf(rng, weighableLosses...), []string{"x + 1", law}; rng.IntN(4) == 0 {
				data.Units = mechanical
				options.MaxSize = 40
			}
			result := fit(t, data, options)
			if bar := meanLoss(data, result.Loss, guess); result.Best.Loss > bar*(1+1e-9)+1e-14 {
				t.Errorf("under %s, %s has a loss of %v, and the guess %s has %v", result.Loss, spell(result.Best), result.Best.Loss, law, bar)
			}
			checkFront(t, data, result)
		})
	}
}

func hasWarning(result *gp.Result, code string) bool {
	return slices.ContainsFunc(result.Warnings, func(w gp.Warning) bool { return w.Code == code })
}

func TestGuessThatBreaksARuleIsOnlyAStart(t *testing.T) {
	eachSeed(t, "broken", func(t *testing.T, rng *rand.Rand) {
		data := randomTable(rng, "x*y - 3", 50, 1, 0)
		data.Guesses = []string{"x*y - 3"}
		result := fit(t, data, brief(rng, gp.Options{Positive: true, MaxSize: 12}))
		if checkFront(t, data, result, rule{name: "positive", check: isPositive()}); !hasWarning(result, "guess_breaks_rules") {
			t.Errorf("got the warnings %v", result.Warnings)
		}
	})
}

func TestGuessWorksOnColumnsFarFromOne(t *testing.T) {
	eachSeed(t, "scaled", func(t *testing.T, rng *rand.Rand) {
		data := randomTable(rng, "3e-9*sin(1.3*x*y + z)/(1.4 + cos(x))", 80, 1, 0)
		for i := range data.Target {
			data.Features[0][i] *= 1e7
		}
		data.Guesses = []string{"2.8e-9*sin(1.29e-7*x*y + z)/(1.5 + cos(1.01e-7*x))"}
		if best := fit(t, data, brief(rng, gp.Options{})).Best; !(math.Abs(1-best.R2) < 1e-12) {
			t.Errorf("the guess was not tuned: got %s", spell(best))
		}
	})
}

func TestImpossibleRulesAreNamed(t *testing.T) {
	for name, c := range map[string]struct {
		units   []string
		options gp.Options
		hardest []string // any of them
	}{
		"no room":     {nil, gp.Options{Require: names, MaxSize: 3}, []string{"--require"}},
		"too dear":    {nil, gp.Options{Costs: []string{"constant=9", "variable=9"}, MaxCost: 5, Rising: []string{"x"}}, []string{"--max-cost"}},
		"either":      {nil, gp.Options{Costs: []string{"z=20"}, MaxCost: 15, Require: []string{"z"}}, []string{"--max-cost", "--require"}},
		"no time":     {[]string{"m", "m", "kg", "s"}, gp.Options{DimensionlessConstants: true, Positive: true}, []string{"--dimensionless-constants"}},
		"in template": {nil, gp.Options{Template: "f(x) + g(y)", Require: []string{"z"}, Exponents: "1:2"}, []string{"--require"}},
		"no value":    {nil, gp.Options{Template: "f(x) + log(-y)"}, []string{"--template"}},
		"fixed part":  {nil, gp.Options{Template: "f(x) + sin(sin(y))", MaxNesting: []string{"sin:sin=0"}}, []string{"--max-nesting"}},
	} {
		eachSeed(t, name, func(t *testing.T, rng *rand.Rand) {
			data, options := randomTable(rng, "x*y + z", 40, 1, 0.01), brief(rng, c.options)
			data.Units, options.Limits.Generations = c.units, 1
			if result := fit(t, data, options); len(result.Broken) != 1 || !slices.Contains(c.hardest, result.Broken[0]) {
				t.Errorf("%s is said to break %v", spell(result.Best), result.Broken)
			}
		})
	}
}

func TestBadKnowledgeIsRefused(t *testing.T) {
	for cause, spoil := range map[string]func(d *gp.Data, o *gp.Options){
		"a value for every row": func(d *gp.Data, _ *gp.Options) { d.Groups = []int{} },
		"every weight is 0":     func(d *gp.Data, _ *gp.Options) { d.Weights = make([]float64, 4) },
		"group 1 has no rows":   func(d *gp.Data, _ *gp.Options) { d.Groups, d.Weights = []int{0, 0, 1, 1}, []float64{1, 1, 0, 0} },
		"row 2: the guess has no value": func(d *gp.Data, _ *gp.Options) {
			d.Guesses, d.Weights = []string{"1/((x - 1)*(x - 3))"}, []float64{0, 1, 1, 1}
		},
		"size 6 with the numbers": func(d *gp.Data, o *gp.Options) {
			d.Guesses, d.Units, o.MaxSize = []string{"sin(x)"}, []string{"m", "s"}, 5
		},
		"falls without end":        func(d *gp.Data, _ *gp.Options) { d.Loss = "target - prediction" },
		"unknown unit":             func(d *gp.Data, _ *gp.Options) { d.Units = []string{"m", "furlong"} },
		"needs the columns' units": func(_ *gp.Data, o *gp.Options) { o.DimensionlessConstants = true },
		"no unknown function":      func(_ *gp.Data, o *gp.Options) { o.Template = "c()*x" },
	} {
		data := gp.Data{Features: [][]float64{{1, 2, 3, 4}}, Target: []float64{1, 4, 9, 16}, Names: names[:1]}
		options := gp.Options{Device: "cpu", Limits: gp.Limits{Generations: 1}}
		spoil(&data, &options)
		if _, err := gp.Fit(t.Context(), data, options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
