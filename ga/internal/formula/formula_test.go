package formula

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

func scopeOf(values map[string]*Value) Scope {
	scope := Scope{Value: func(name string) (*Value, error) { return values[name], nil }}
	for name := range values {
		scope.Names = append(scope.Names, name)
	}
	slices.Sort(scope.Names)
	return scope
}

// At these genes x is 1 to 5, y is 6 and d is 30, 10.
var (
	genes = []float64{1, 2, 3, 4, 5, 6, 2, 0}
	small = scopeOf(map[string]*Value{
		"x": Genes(0, 5, nil), "y": Genes(5, 0, nil), "d": Genes(6, 2, []float64{10, 20, 30}), "w": Vector([]float64{5, 4, 3, 2, 1}), "n": Scalar(5),
	})
)

func compile(t *testing.T, scope Scope, objective string, constraints ...string) *Program {
	t.Helper()
	b := NewBuilder()
	value, err := b.Objective(objective, scope)
	if err != nil {
		t.Fatal(objective, err)
	}
	for _, constraint := range constraints {
		if _, err := b.Constrain(constraint, scope, 0); err != nil {
			t.Fatal(constraint, err)
		}
	}
	return b.Finish([]*Value{value})
}

func TestVectorsAreNumPys(t *testing.T) {
	for text, want := range map[string]float64{
		"x[0] + 10*x[-1] + 100*x[n - 2]":  451,
		"-x[1]^2":                         -4,
		"sum(x*w + y)":                    65,
		"prod(x[1::2]) + mean(x)":         11,
		"min(w - x) + max(max(x, 9))":     5,
		"sum(x[::-2]*[100, 10, 1,])":      531,
		"sum(x[3:0:-1]*[100, 10, 1])":     432,
		"sum(x[-2:99]) + sum(x[-99:1])":   10,
		"sum(x[1:][::2]) + sum(x[:])":     21,
		"(x*w + y)[1:][2]":                14,
		"sum(x*range(n)) + range(3,9)[1]": 44,
		"sum((x - mean(x))^2)":            10,
		"sum(w) + [1/4, pi][0] + w[1]":    19.25,
		"d[0] - sum(d[::-1]*x[:2])":       -40,
		"sum(x) + prod(x) - sum(x)":       120,
		"y":                               6,

		"sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)": 14814,
	} {
		if results, _, _ := compile(t, small, text).NewExact().Explain(genetic.Bytes(genes)); results[len(results)-1] != want {
			t.Errorf("%s: got %v, want %v", text, results, want)
		}
	}
}

func TestErrorsPointAtTheFault(t *testing.T) {
	// The fault follows the §.
	for marked, want := range map[string]string{
		"§x^2":                "wrap it in sum",
		"y §<= 1":             "an objective cannot be a comparison",
		"sum(x[1:] §- x)":     "vectors of 4 and 5",
		"sum(§max(x, d))":     "vectors of 5 and 2",
		"x§[5]":               "use 0 to 4",
		"x§[-6]":              "outside a vector of 5",
		"x§[y]":               "depends on no variable",
		"x§[0.5]":             "a whole number",
		"y§[0]":               "only a vector",
		"sum(x§[3:2])":        "is empty",
		"sum(x§[::0])":        "cannot step by 0",
		"§sum(y)":             "needs a vector",
		"§sum(x, x)":          "takes one vector",
		"sum(§[y, 1])":        "only constant numbers",
		"sum(§range(0))":      "a range holds",
		"sum(§range(1e12))":   "a range holds",
		"y + sum(§log(w-1))":  "no finite value",
		"sum(x§[1:)":          "add a ]",
		"x§[1:":               "add a ]",
		"x[§]":                "unexpected",
		"y§]":                 "never opened",
		"§summ(x)":            "did you mean sum?",
		"§sum":                "write sum(...)",
		"(y §> 1)*2":          "cannot stand in brackets",
		"if y ≥ 1 §and y < 2": "a constraint of its own",
		"if y ≥ 1 §≠ 2":       "cannot be held to !=",
		"if y + 1§":           "needs a comparison",
		"if x §<= d":          "vectors of 5 and 2",
	} {
		marked, isConstraint := strings.CutPrefix(marked, "if ")
		before, after, _ := strings.Cut(marked, "§")
		_, err := NewBuilder().Objective(before+after, small)
		if isConstraint {
			_, err = NewBuilder().Constrain(before+after, small, 0)
		}
		fault, _ := errors.AsType[*formulas.Error](err)
		if fault == nil || fault.Text != before+after || fault.Position != utf8.RuneCountInString(before)+1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", marked, err, want)
		}
	}
}

func TestScoresDoNotDependOnTheBatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, length := range []int{2, 33, tileRows, 2*tileRows + 7} {
		p := compile(t, scopeOf(map[string]*Value{"x": Genes(0, length, nil), "i": Scalar(float64(length))}),
			"sum(range(i)*sin(x - mean(x))) + min(x) - max(x[::-1]) + prod(1 + x/i)", "x[1:] >= x[:-1]")
		var genomes, narrow []genetic.Genome
		var wants []genetic.Score
		for range groupGenomes + 44 {
			x, want, mean, product := make([]float64, length), genetic.Score{}, 0.0, 1.0
			for i := range x {
				x[i] = float64(random.Float32())
				mean, product = mean+x[i]/float64(length), product*(1+x[i]/float64(length))
			}
			for i := range x {
				want.Objective += float64(i) * math.Sin(x[i]-mean)
				want.Violation += max(0, x[max(i-1, 0)]-x[i])
			}
			want.Objective += slices.Min(x) - slices.Max(x) + product
			genomes, narrow, wants = append(genomes, genetic.Bytes(x)), append(narrow, genetic.Bytes(genetic.Convert[float32](x))), append(wants, want)
		}
		for arithmetic, genomes := range map[run.Math][]genetic.Genome{run.Double: genomes, run.Fast: narrow} {
			problem, scores, alone := genetic.Problem{Math: arithmetic}, make([]genetic.Score, len(genomes)), make([]genetic.Score, 1)
			p.Serve(&problem)
			score, exact, slack := problem.NewScorer(), p.NewExact(), 1e-6*float64(length*length)
			if allocations := testing.AllocsPerRun(1, func() { score(genomes, scores) }); allocations != 0 {
				t.Errorf("%v allocations in %v", allocations, arithmetic)
			}
			for i, want := range wants {
				if score(genomes[i:i+1], alone); alone[0] != scores[i] || math.Abs(scores[i].Objective-want.Objective) > slack || math.Abs(scores[i].Violation-want.Violation) > slack {
					t.Fatalf("length %d in %v: got %v and %v, want %v", length, arithmetic, scores[i], alone[0], want)
				}
				if arithmetic != run.Double {
					continue
				}
				if results, slacks, violation := exact.Explain(genomes[i]); results[len(results)-1] != scores[i].Objective || violation != scores[i].Violation || len(slacks) != length-1 {
					t.Fatalf("length %d: got %v and %v, want %v", length, results, violation, scores[i])
				}
			}
		}
	}
}

func TestPassesAreFew(t *testing.T) {
	for text, want := range map[string][2]int{
		"sum(x^2 + 10 - 10*cos(2*pi*x))": {1, 6},
		"sum(x/sqrt(range(1, n + 1)))":   {1, 1},
		"sum(x)*sum(x)":                  {2, 2},
	} {
		if p := compile(t, small, text); len(p.passes) != want[0] || len(p.code)-1 != want[1] {
			t.Errorf("%s: got %d passes of %d instructions, want %v", text, len(p.passes), len(p.code)-1, want)
		}
	}
}

func TestCardRefusesWhatItCannotHold(t *testing.T) {
	sums, deep := "y", "y"
	for i := range genetic.MostResults {
		sums += fmt.Sprintf(" + sum(x + %d)", i)
	}
	for range genetic.MostSlots + 1 {
		deep = "(" + deep + " + " + deep + ")"
	}
	for text, want := range map[string]string{sums: "257 sums", deep: "9 values waiting"} {
		var problem genetic.Problem
		if compile(t, small, text).Serve(&problem); problem.Card.Refusal == nil || !strings.Contains(problem.Card.Refusal.Error(), want) {
			t.Errorf("got %v, want %q", problem.Card.Refusal, want)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		"sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)", "0 ≤ x[::-2]*[1, 2, 3] < y == mean(d)", "max(range(2, n)*(x + w)[-3:9:1])[0]", "prod(d[n-4:])/min(x, y", "x[",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		b := NewBuilder()
		labels, constraintErr := b.Constrain(text, small, 0)
		value, objectiveErr := b.Objective(text, small)
		for _, err := range []error{constraintErr, objectiveErr} {
			fault, _ := errors.AsType[*formulas.Error](err)
			if err != nil && (fault == nil || fault.Position < 1 || fault.Position > utf8.RuneCountInString(text)+1 || !strings.Contains(err.Error(), "; ")) {
				t.Fatalf("got %v", err)
			}
		}
		if objectiveErr != nil {
			value = Scalar(0)
		} else if constraintErr == nil {
			t.Fatal("it is both an objective and a constraint")
		}
		if _, slacks, _ := b.Finish([]*Value{value}).NewExact().Explain(genetic.Bytes(genes)); constraintErr == nil && len(slacks) != len(labels) {
			t.Errorf("got %d slacks for %d labels", len(slacks), len(labels))
		}
	})
}
