package front_test

import (
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

var names = []string{"x", "y", "t"}

// bestOf builds a front from the given finalists, on rows of a law with added noise.
func bestOf(t *testing.T, law string, noise float64, finalists ...string) string {
	t.Helper()
	parse := func(formula string) tree.Tree {
		parsed, err := formulas.Parse(formula, names)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	rng, truth := rand.New(rand.NewPCG(1, 1)), parse(law)
	features, target := make([][]float64, len(names)), make([]float64, 200)
	for i := range target {
		row := []float64{1 + rng.Float64(), 3 + 2*rng.Float64(), 3 * rng.Float64()}
		for j, x := range row {
			features[j] = append(features[j], x)
		}
		target[i] = truth.Eval(row) + noise*rng.NormFloat64()
	}
	arena := form.Arena{Signs: make([]form.Sign, len(names))}
	var entries []archive.Finalist
	for _, formula := range finalists {
		entries = append(entries, archive.Finalist{Form: form.Pack(nil, arena.FromTree(parse(formula)))})
	}
	p := problem.New(features, target, tree.AllOps(), 60)
	found := front.NewSelector(p, run.Double, run.NewPool(1)).Build(t.Context(), p, entries, time.Time{})
	return formulas.Format(found.Formulas[found.Best].Tree, names)
}

func TestExactFormulasArePolishedToTheirPlainestSpelling(t *testing.T) {
	for finalist, want := range map[string]string{
		"6.2832*x^0.5001/y^0.4999":            "2*pi*sqrt(x/y)",
		"0.434294*log(x + y)":                 "log10(x + y)",
		"8.6859*log(x/y)":                     "20*log10(x/y)",
		"t + cos(x + 0.570796)":               "t - sin(x - 1)",
		"(log(0.00001*y) + 14.5129)^2":        "(log(y) + 3)^2",
		"sqrt(x*(x + y*(y/x - 2*cos(t))))":    "sqrt(x^2 - y*(2*x*cos(t) - y))",
		"1000*sin(0.001*x)*y":                 "x*y",
		"5.0500001*x + 0.0000001*y + 0.89801": "5.05*x + 0.898",
	} {
		if got := bestOf(t, want, 0, finalist); got != want {
			t.Errorf("%s became %s, want %s", finalist, got, want)
		}
	}
}

func TestSmallestExactSpellingIsBest(t *testing.T) {
	const want = "9/(3 - x*y) - 2"
	if got := bestOf(t, want, 0, "1/(1/(x*y) - 1/3) + 1", "-9/(x*y - 3) - 2"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPoleBetweenTheRowsLoses(t *testing.T) {
	// The pole is even true of the rows, but too faint to be told from an outlier.
	const pole = "x*y + 0.0005/(t - 1.5)"
	if got := bestOf(t, pole, 0.1, "x*y", pole); got != "x*y" {
		t.Errorf("got %s, want x*y", got)
	}
}

func TestLineThatTheSearchDroppedIsBest(t *testing.T) {
	got := bestOf(t, "1.6*y + 2.1", 0.5, "0.2*y^2 + 5.2")
	if !regexp.MustCompile(`^1\.\d+\*y \+ [12][.\d]*$`).MatchString(got) {
		t.Errorf("got %s, want the line", got)
	}
}
