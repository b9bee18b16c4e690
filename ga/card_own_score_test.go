//go:build cuda && linux

package ga_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// formulaWriter writes random formulas of some vectors, each with 90 elements. It takes the forms in turn, so none is missed.
type formulaWriter struct {
	*rand.Rand
	vectors []string
	turn    int
}

var formulaForms = strings.Fields(`(A+B) sin(A) (A-B) cos(A) (A*B) tan(A/9) (A/(B^2+1)) asin(tanh(A)/2) ((2+sin(A))^cos(B)) acos(sin(A)/2) min(A,B) atan(A)
	max(A,B) sinh(sin(A)) (2/(3+cos(A))) cosh(cos(A)) (3-A) exp(-abs(A)) log(1+A^2) (2^sin(A)) log10(2+abs(A)) sqrt(1+abs(A)) erf(A) floor(A/7+0.4321) step(A-0.4321) (-A) (sin(A)^3) ((2+cos(A))^-2)`)

// write returns a vector of some length, or a scalar for 0.
func (w *formulaWriter) write(depth, length int) string {
	name, from := w.vectors[w.IntN(len(w.vectors))], []int{0, 0, 4, 1, 7}[w.IntN(5)]
	switch {
	case depth > 0 && w.IntN(4) == 0:
		fold := []string{"sum(%s)/9", "mean(%s)", "prod(1 + sin(%s)/9)", "min(%s)", "max(%s)"}[w.IntN(5)]
		folded := "(" + fmt.Sprintf(fold, w.write(depth-1, []int{2, 8, 9, 33, 40}[w.IntN(5)])) + ")"
		return "(" + w.write(depth-1, length) + " + " + folded + ")"
	case depth > 0:
		w.turn++
		return strings.NewReplacer("A", w.write(depth-1, length), "B", w.write(depth-1, length*w.IntN(2))).Replace(formulaForms[w.turn%len(formulaForms)])
	case length == 0:
		return fmt.Sprintf("%s[%d]", name, w.IntN(90))
	}
	return []string{
		fmt.Sprintf("%s[%d:%d]", name, from, from+length), fmt.Sprintf("%s[%d:%d]", name, 90-length, 90),
		fmt.Sprintf("%s[%d:%d:2]", name, from, from+2*length), fmt.Sprintf("%s[%d:%d:-1]", name, from+length, from),
	}[w.IntN(4)]
}

// scoreOnBoth returns the settled scores, and then any objectives, of some random genomes.
func scoreOnBoth(t *testing.T, handle ga.Problem, arithmetic run.Math) (card, host []float64) {
	t.Helper()
	const count = 9
	problem, err := genetic.Open(handle, arithmetic)
	if err != nil {
		t.Fatal(err)
	}
	plan := &genetic.Plan{Length: int32(problem.Length), Parents: count, Offspring: count, Objectives: int32(len(problem.Maximized))}
	plan.Arrange(problem.GeneBytes())
	random, genomes := rand.New(rand.NewPCG(3, 4)), make([]genetic.Genome, count)
	for i := range genomes {
		genomes[i] = genetic.Allocate(plan.Stride)
		for gene := range problem.Length {
			if problem.Kind == genetic.Bits {
				genomes[i][gene/8] |= byte(random.IntN(2) << (gene % 8))
			} else if x := problem.Low[gene] + random.Float64()*(problem.High[gene]-problem.Low[gene]); gene < problem.Integers {
				problem.SetGene(genomes[i], gene, math.Round(x))
			} else {
				problem.SetGene(genomes[i], gene, x)
			}
		}
	}
	scores := make([]genetic.Score, count)
	numbers := func() (all []float64) {
		for i, score := range scores {
			objectives := genetic.ObjectivesOf(genomes[i], len(problem.Maximized))
			if score = score.OrWorst(); score == genetic.Worst() {
				clear(objectives)
			}
			all = slices.Concat(all, []float64{score.Objective, score.Violation}, objectives)
			clear(objectives)
		}
		return all
	}
	problem.NewScorer()(genomes, scores)
	host = numbers()
	breeder, err := gpukernels.NewBreeder(0, problem, plan)
	if err != nil {
		t.Fatal(err)
	}
	defer breeder.Close()
	if err := breeder.Score(genomes, scores); err != nil {
		t.Fatal(err)
	}
	return numbers(), host
}

func matchScores(t *testing.T, name string, problem ga.Problem) {
	t.Helper()
	for arithmetic, tolerance := range map[run.Math]float64{run.Fast: 5e-3, run.IEEE: 1e-3, run.Double: 1e-10} {
		got, want := scoreOnBoth(t, problem, arithmetic)
		if !slices.ContainsFunc(want, func(x float64) bool { return x != 0 && !math.IsInf(x, 0) }) {
			t.Errorf("%s has no score to compare", name)
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool {
			return a == b || math.Abs(a-b) <= tolerance*max(min(math.Abs(a), math.Abs(b)), 1)
		}) {
			t.Errorf("%s in %v: the card has\n%v\nand the host\n%v", name, arithmetic, got, want)
		}
	}
}

func TestCardScoresRandomFormulas(t *testing.T) {
	w := formulaWriter{Rand: rand.New(rand.NewPCG(1, 2))}
	set := []string{"w=" + strings.Repeat("0.5,-1.25,2,", 29) + "1,2,3"}
	for i := range map[bool]int{true: 3, false: 12}[testing.Short()] {
		variables := "n[90]=-3:3:int x[90]=-2:2 d[90]=0.5,1.5,4 k[90]=0.01:3:log"
		if w.vectors = []string{"x", "x", "n", "d", "k", "w"}; i%3 == 2 {
			variables, w.vectors = "b[90]=binary", []string{"b", "b", "w"}
		}
		objectives := w.write(4, 0) + " + w[0]"
		for range i % 4 {
			objectives += ";" + w.write(4, 0)
		}
		constraints := []string{w.write(2, 33) + " <= " + w.vectors[0] + "[0]", w.write(3, 0) + " > " + w.vectors[0] + "[1]"}
		matchScores(t, fmt.Sprint(objectives, constraints), cardFormula(t, objectives, variables, problems.Definition{Set: set, Constraints: constraints}))
	}
}

func TestCardHidesNoFailureInAFormula(t *testing.T) {
	// Each has one element that is not finite, in about half of the genomes.
	for _, fold := range []string{"sum(V)", "prod(V)", "min(V)", "max(-V)", "x[0]; min(V)"} {
		text := strings.ReplaceAll(fold, "V", "(1/(1 + n*floor(range(20)/19)) + 0*x)")
		matchScores(t, text, cardFormula(t, text, "n=-1:0:int x[20]=0:1", problems.Definition{}))
	}
	matchScores(t, "a slack", cardFormula(t, "sum(x)", "n=-1:0:int x[20]=0:1", problems.Definition{Constraints: []string{"1/(1 + n) >= x"}}))

	deep := "x"
	for i := range genetic.MostSlots - 1 {
		deep = fmt.Sprintf("sin(x + %d) - (%s)*cos(x)", i, deep)
	}
	matchScores(t, deep, cardFormula(t, "sum("+deep+")", "x[20]=0:1", problems.Definition{}))
}
