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

// At these genes x is 1 to 5, y is 6, d is 30, 10, k is 2 and p is 2, 0, 1.
var (
	genes = []float64{1, 2, 3, 4, 5, 6, 2, 0, 2, 0, 1}
	small = scopeOf(map[string]*Value{
		"x": Genes(0, 5, nil), "y": Genes(5, 0, nil), "d": Genes(6, 2, []float64{10, 20, 30}), "w": Vector([]float64{5, 4, 3, 2, 1}), "n": Scalar(5),
		"k": BoundedGenes(6, 0, 0, 2, true), "p": BoundedGenes(8, 3, 0, 2, true), "A": Matrix([]float64{1, 2, 3, 40, 50, 60, 700, 800, 900}, 3),
		"tall": Matrix(slices.Repeat([]float64{1, 10}, 600), 2),
	})
)

func compile(t *testing.T, scope Scope, objective string, constraints ...string) *Program {
	t.Helper()
	value, err := Objective(objective, scope)
	if err != nil {
		t.Fatal(objective, err)
	}
	var slacks []*Value
	for _, constraint := range constraints {
		links, err := Comparisons(constraint, scope)
		if err != nil {
			t.Fatal(constraint, err)
		}
		slacks = append(slacks, links[0].Slack(0))
	}
	return Compile([]*Value{value}, slacks)
}

func TestVectorsAreNumPys(t *testing.T) {
	for text, want := range map[string]float64{
		"x[0] + 10*x[-1] + 100*x[n - 2]":  451,
		"-x[1]^2":                         -4,
		"sum(x*w + y)":                    65,
		"prod(x[1::2]) + mean(x)":         11,
		"min(w - x) + max(max(x, 9))":     5,
		"max(1, x[3], 2, 0)*min(7, 5, 6)": 20,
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

		"w[k] + 10*w[k + 1] + 100*w[k - 3]":               123,
		"x[k] + 10*(x*w)[2*k] + len(x)":                   58,
		"A[k, 0] + A[0, k] + A[k, k - 1] + A[1][2]":       1563,
		"sum(A[p[:-1], p[1:]]) + A[p[-1], p[0]]":          762,
		"sum(A[range(3), p])":                             843,
		"sum(A*A[p][:, p].T)":                             1*900 + 2*3 + 3*60 + 40*700 + 50*1 + 60*40 + 700*800 + 800*2 + 900*50,
		"x[p] @ [100, 10, 1] + x[p][p][0]":                314,
		"x[[4, 0]] @ [y, 1]":                              31,
		"x[:3] @ A @ x[:3]":                               15654,
		"sum((A @ x[:3])[::-2]*[1, 10])":                  5140,
		"(A @ A)[0, 1] + (A @ exp(0*x[2:]))[k]":           4902,
		"sum(A[:, 1]) + sum(A[1, 1:]) + sum(A[:2, :1])":   1003,
		"max(A - x[:3]) + mean([[y, 1], [2, 3]])":         900,
		"sum(A[k]) + sum(A[:, k])":                        3363,
		"sum(tall[:9] @ x[:2]) + sum(tall[:5] @ (d + 1))": 894,
		"sum(tall @ x[:2]) + len(tall)":                   13200,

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
		"x§[y]":               "declare it as in k=0:4:int",
		"x§[k + 3]":           "goes from 3 to 5",
		"sum(x§[:k])":         "depends on no variable",
		"x§[0, 1]":            "only a matrix",
		"sum(A §@ x)":         "a matrix of 3 by 3 and a vector of 5",
		"sum(A §* x)":         "give them one shape",
		"y §@ x":              "use *",
		"sum(x§.weight)":      "only a --table",
		"sum(A§[p, p[1:]])":   "vectors of 3 and 2",
		"x§[0.5]":             "a whole number",
		"y§[0]":               "only a vector",
		"sum(x§[3:2])":        "is empty",
		"sum(x§[::0])":        "cannot step by 0",
		"§sum(y)":             "needs a vector",
		"§sum(x, x)":          "takes one vector",
		"sum(§[x, 1])":        "only vectors of one length",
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
		"§where(y > 1, 2, 3)": "step(a - b)",
		"if y ≥ 1 §and y < 2": "a constraint of its own",
		"if y ≥ 1 §≠ 2":       "cannot be held to !=",
		"if y + 1§":           "needs a comparison",
		"if x §<= d":          "vectors of 5 and 2",
	} {
		marked, isConstraint := strings.CutPrefix(marked, "if ")
		before, after, _ := strings.Cut(marked, "§")
		_, err := Objective(before+after, small)
		if isConstraint {
			_, err = Comparisons(before+after, small)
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

func TestLongSumsBecomeDotProducts(t *testing.T) {
	random, x := rand.New(rand.NewPCG(5, 6)), make([]float64, 40)
	for i := range x {
		x[i] = random.NormFloat64()
	}
	scope := scopeOf(map[string]*Value{"x": Genes(0, len(x), nil)})
	for range 50 {
		text := "3"
		for range 60 {
			form := []string{"+ 2*X", "- X*3", "- X", "- 4*(X - 1)", "+ (X + 2)*5", "- (1 - (X - 7))", "+ sin(X)", "- 2*(1 - X)"}[random.IntN(8)]
			text += strings.ReplaceAll(form, "X", fmt.Sprintf("x[%d]", random.IntN(len(x))))
		}
		v, _ := Objective(text, scope)
		gathered := asDot(v)
		got, _, _ := Compile([]*Value{v, gathered}, nil).NewExact().Explain(genetic.Bytes(x))
		if math.Abs(got[0]-got[1]) > 1e-11 || gathered.size >= v.size {
			t.Fatalf("%s: got %v, in %d parts for %d", text, got, gathered.size, v.size)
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

// matchTape checks that a scalar's tape has the value that its program has, if that is finite.
func matchTape(t *testing.T, value *Value) *Function {
	t.Helper()
	budget := 1
	f := Functions(value, &budget)[0]
	want, _, _ := Compile([]*Value{value}, nil).NewExact().Explain(genetic.Bytes(genes))
	if got := f.At(genes, new(Scratch)); math.Abs(got-want[0]) > 1e-6*(1+math.Abs(got)) && genetic.IsFinite(want) {
		t.Errorf("the tape has %v, and the program %v", got, want[0])
	}
	return f
}

func TestGradientsAreThoseOfDifferences(t *testing.T) {
	for text, isLinear := range map[string]bool{
		"mean(x*w) - y/3 + sum(A @ x[2:]) - x[0]": true, "prod(x)/y + max(x)^y": false, "x[p] @ sin(x[:3])*sqrt(y) + A[k, p[1]]": false,
	} {
		value, _ := Objective(text, small)
		f, s := matchTape(t, value), new(Scratch)
		slopes := make([]float64, len(f.Genes))
		if at := f.Gradient(genes, slopes, s); (f.Slopes != nil) != isLinear {
			t.Errorf("%s: got the slopes %v", text, f.Slopes)
		} else {
			for i, gene := range f.Genes {
				moved := slices.Clone(genes)
				moved[gene] += 1e-7
				if want := (f.At(moved, s) - at) / 1e-7; gene < 6 && math.Abs(slopes[i]-want) > 1e-4*(1+math.Abs(want)) {
					t.Errorf("%s: gene %d has a slope of %v, want %v", text, gene, slopes[i], want)
				}
			}
		}
	}
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{
		"sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)", "0 ≤ x[::-2]*[1, 2, 3] < y == mean(d)", "max(range(2, n)*(x + w)[-3:9:1])[0]", "prod(d[n-4:])/min(x, y", "x[", "sum(A[p][:, ::2].T @ A.T[k, p])", "max([x[p], w[p + 1]][:, k]*[[y, 1], [k, n]])", "(A*y)[p, -k][k - 2] + len(A[1:])",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		links, constraintErr := Comparisons(text, small)
		value, objectiveErr := Objective(text, small)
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
		var labels []string
		var leads []*Value
		for _, link := range links {
			labels, leads = append(labels, link.Labels()...), append(leads, link.Lead)
		}
		matchTape(t, value)
		if _, slacks, _ := Compile([]*Value{value}, leads).NewExact().Explain(genetic.Bytes(genes)); constraintErr == nil && len(slacks) != len(labels) {
			t.Errorf("got %d slacks for %d labels", len(slacks), len(labels))
		}
	})
}
