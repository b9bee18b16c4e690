//go:build cuda && linux

package ga_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gpukernels"
)

func needCard(t *testing.T) {
	t.Helper()
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	holdCard()
}

// cardFormula defines a problem. Its objectives are separated by semicolons, and its variables by spaces.
func cardFormula(t *testing.T, objectives, variables string, d problems.Definition) ga.Problem {
	t.Helper()
	needCard(t)
	for text := range strings.SplitSeq(objectives, ";") {
		d.Objectives = append(d.Objectives, problems.Objective{Expression: text, Maximize: len(d.Objectives) == 1})
	}
	for text := range strings.FieldsSeq(variables) {
		variable, err := problems.ParseVariable(text)
		if err != nil {
			t.Fatal(err)
		}
		d.Variables = append(d.Variables, variable)
	}
	instance, err := problems.Define(d)
	if err != nil {
		t.Fatal(err)
	}
	return instance.Problem
}

func cardFile(t *testing.T, text string) ga.Problem {
	t.Helper()
	needCard(t)
	instance, err := problems.Compile(t.Context(), problems.CFile{Name: "my.c", Text: text, Input: []byte("a,b\n1,2\n3,5\n"), InputName: "my.csv"})
	if err != nil {
		t.Fatal(err)
	}
	return instance.Problem
}

func searchOn(t *testing.T, device string, problem ga.Problem, options ga.Options) ([]ga.Run, []ga.Member) {
	t.Helper()
	var members []ga.Member
	if options.Device, options.Seed = device, 7; options.Limits.Generations == 0 {
		options.Limits.Generations = map[bool]int{true: 3, false: 12}[testing.Short()]
	}
	options.OnMember = func(m ga.Member) error { members = append(members, m); return nil }
	result, err := ga.Optimize(t.Context(), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Runs, members
}

// matchHost needs a problem whose scores have no rounding that could differ.
func matchHost(t *testing.T, problem ga.Problem, cases map[string]ga.Options) {
	t.Helper()
	for name, options := range cases {
		t.Run(name, func(t *testing.T) {
			want, wantMembers := searchOn(t, "cpu", problem, options)
			got, gotMembers := searchOn(t, "cuda", problem, options)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("the card's runs are\n%.400v\nand the host's\n%.400v", fmt.Sprint(got), fmt.Sprint(want))
			}
			if len(wantMembers) == 0 || !reflect.DeepEqual(gotMembers, wantMembers) {
				t.Error("the final populations differ")
			}
		})
	}
}

// ownShapes share out the work in one block, in several, and in a block for each island.
func ownShapes(strategy, arithmetic string) map[string]ga.Options {
	return map[string]ga.Options{
		arithmetic + " alone":      {Strategy: strategy, Math: arithmetic, Engine: "generational", Population: 13, Runs: 3},
		arithmetic + " demeBlocks": {Strategy: strategy, Math: arithmetic, Engine: "generational", Population: 1101},
		arithmetic + " islands":    {Strategy: strategy, Math: arithmetic, Population: 21, Islands: 3, MigrationInterval: 2, Runs: 2},
		arithmetic + " remote":     {Strategy: strategy, Math: arithmetic, Engine: "master-slave", Population: 37},
	}
}

func TestCardBreedsFormulasOfBitsAsHostDoes(t *testing.T) {
	d := problems.Definition{Constraints: []string{"sum(b*range(150)) <= 4000", "b[:20] + b[20:40] <= 1"}, Guess: []string{"b=0"}}
	problem := cardFormula(t, "sum(b[1:]*b[:-1]) - sum(b*range(150))", "b[150]=binary", d)
	matchHost(t, problem, ownShapes("", "fast"))
	matchHost(t, problem, map[string]ga.Options{"dispar": {Engine: "dispar", Population: 40}})
	matchHost(t, cardFormula(t, "sum(b[1:]*b[:-1])", "b[33000]=binary", problems.Definition{}), map[string]ga.Options{"long": {Population: 5, Limits: ga.Limits{Generations: 2}}})
	matchHost(t, cardFormula(t, "sum(b); sum(b*range(40)); b[3]", "b[40]=binary", problems.Definition{}), map[string]ga.Options{"several": {Population: 30}})
}

func TestCardDiffersAsHostDoes(t *testing.T) {
	d := problems.Definition{Constraints: []string{"n[0] >= 2"}, Guess: []string{"x=0.5", "n=3"}}
	problem := cardFormula(t, "max(max(abs(x - 1)), max(abs(n))/4)", "x[18]=-4:4 n[3]=-7:8:int", d)
	for _, arithmetic := range []string{"fast", "ieee", "double"} {
		matchHost(t, problem, ownShapes("de", arithmetic))
	}
	matchHost(t, cardFormula(t, "max(abs(x))", "x[1030]=-4:4", problems.Definition{}), map[string]ga.Options{"long": {Strategy: "de", Population: 5, Math: "fast"}})
	matchHost(t, cardFormula(t, "abs(n) + floor(abs(x))", "x=-4:4 n=-7:8:int", problems.Definition{}), map[string]ga.Options{
		"restarts":         {Strategy: "de", Population: 9, Runs: 2, Limits: ga.Limits{Generations: 70}},
		"restarts of many": {Strategy: "de", Population: 600, Limits: ga.Limits{Generations: 34}},
		"solved":           {Strategy: "de", Population: 6, Runs: 5, Target: new(0.0), Limits: ga.Limits{Generations: 40}},
	})
}

// In float64, rounding is most unlikely to change a choice.
func TestCardFollowsHostOnReals(t *testing.T) {
	needCard(t)
	builtIn, err := problems.New("rastrigin", problems.Options{Size: 11})
	if err != nil {
		t.Fatal(err)
	}
	formula := cardFormula(t, "sum((x - 1)^2)", "x[11]=-5:5", problems.Definition{Guess: []string{"x=1.5"}})
	for name, c := range map[string]struct {
		ga.Problem
		ga.Options
	}{
		"built in":      {builtIn.Problem, ga.Options{Strategy: "de", Population: 300}},
		"formula":       {formula, ga.Options{Engine: "generational", Population: 50}},
		"self-adaptive": {formula, ga.Options{Strategy: "self-adaptive", Population: 10}},
		"cma":           {formula, ga.Options{Strategy: "cma"}},
		"own operators": {cardFile(t, ownReals+ownRealOperators), ga.Options{Engine: "generational", Population: 51}},
	} {
		c.Math, c.Limits.Generations = "double", 4
		_, want := searchOn(t, "cpu", c.Problem, c.Options)
		_, got := searchOn(t, "cuda", c.Problem, c.Options)
		if len(got) == 0 || !slices.EqualFunc(got, want, func(a, b ga.Member) bool { return math.Abs(a.Fitness-b.Fitness) < 1e-6 }) {
			t.Errorf("%s: the card has %.300v, and the host %.300v", name, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
}

const (
	ownBits = `BITS(70); MAXIMIZE; CONSTRAINTS(1);
real fitness(const gene *x) { int sum = 0; for (int i = 0; i < SIZE; i++) sum += bit(x, i) * (i + DATA(i % ROWS, 1)); return sum; }
void constraints(const gene *x, real *g) { g[0] = bit(x, 69) + bit(x, 68) + INPUT[0] - 'b'; }
void initialize(gene *x, Random *r) { x[below(r, 3)] = ~0u; }
void mutate(gene *x, Random *r) { int i = below(r, SIZE); set_bit(x, i, uniform(r) < 0.75); }
void crossover(gene *child, const gene *mother, const gene *father, Random *r) { int w = below(r, 3); child[w] = mother[w] | (father[w] & random_bits(r)); }
`
	// Its fitness never ends unless it is given a permutation.
	ownOrders = `PERMUTATION(23);
real fitness(const gene *x) { volatile int at = x[1], sum = 0; while (at != 1) sum += abs(x[at] - at), at = x[at]; return sum - x[0]; }
void initialize(gene *x, Random *r) { x[below(r, SIZE)] = 99; }
void mutate(gene *x, Random *r) { int i = below(r, SIZE); x[i] = below(r, SIZE); }
void crossover(gene *child, const gene *mother, const gene *father, Random *r) { for (int i = below(r, SIZE); i < SIZE; i++) child[i] = father[i]; }
`
	ownReals = `REALS(13, -4, 4); INTEGERS(2);
real fitness(const gene *x) { real most = 0; for (int i = 0; i < SIZE; i++) most = fmax(most, fabs(x[i] - 1)); return most; }
void initialize(gene *x, Random *r) { x[below(r, SIZE)] = 9; }
`
	ownRealOperators = `
void mutate(gene *x, Random *r) { int i = below(r, SIZE); x[i] += normal(r); }
void crossover(gene *child, const gene *mother, const gene *father, Random *r) { real u = uniform(r); for (int i = 0; i < SIZE; i++) child[i] += u * (father[i] - mother[i]); }
`
	ownTradeOff = `BITS(40); OBJECTIVES(2);
void objectives(const gene *x, real *f) { f[0] = f[1] = 0; for (int i = 0; i < SIZE; i++) f[bit(x, i)] += bit(x, i) ? i : 3; }
`
)

func TestCardRunsCFilesAsHostDoes(t *testing.T) {
	bits, orders := cardFile(t, ownBits), cardFile(t, ownOrders)
	matchHost(t, bits, ownShapes("", "fast"))
	matchHost(t, bits, map[string]ga.Options{"built-in operators": {Math: "fast", Population: 301, Crossover: "uniform", Mutation: "bit-flip"}})
	matchHost(t, orders, ownShapes("", "double"))
	matchHost(t, orders, map[string]ga.Options{"built-in operators": {Population: 31, Crossover: "order", Mutation: "swap"}})
	matchHost(t, cardFile(t, ownReals), ownShapes("de", "fast"))
	matchHost(t, cardFile(t, ownReals), ownShapes("de", "double"))
	matchHost(t, cardFile(t, ownTradeOff), map[string]ga.Options{"several": {Population: 30}})
}

// Some orders of this file are infeasible, and some have no fitness.
const ownSchedule = `PERMUTATION(9); CONSTRAINTS(1);
real fitness(const gene *x) { int sum = 0; for (int i = 1; i < SIZE; i++) sum += (7*x[i-1] + x[i]*x[i] + i) % 23; return x[4] == 4 ? NAN : sum; }
void constraints(const gene *x, real *g) { g[0] = x[0] + x[8] - 5; }
`

func TestCardAnnealsAsHostDoes(t *testing.T) {
	problem, rounds := cardFile(t, ownSchedule), ga.Limits{Generations: 300}
	matchHost(t, problem, map[string]ga.Options{
		"default":    {Runs: 3, Limits: rounds},
		"odd":        {Engine: "annealing", Population: 3, Offspring: 15, Math: "fast", Limits: rounds},
		"demeBlocks": {Engine: "annealing", Population: 1101, Limits: ga.Limits{Generations: 80}},
		"solved":     {Runs: 3, Target: new(40.0), Limits: rounds},
		"insert":     {Population: 31, Mutation: "insert", MutationRate: new(0.9)},
		"swap":       {Population: 31, Mutation: "swap", MutationRate: new(0.9)},
		"inversion":  {Population: 31, Mutation: "inversion", MutationRate: new(0.9)},
	})

	want, _ := searchOn(t, "cpu", problem, ga.Options{Limits: rounds})
	first, second := ga.Options{Limits: ga.Limits{Generations: 101}}, ga.Options{Limits: rounds}
	first.Journal.OnCheckpoint = func(saved []byte) { second.Journal.Resume = slices.Clone(saved) }
	searchOn(t, "cpu", problem, first)
	if got, _ := searchOn(t, "cuda", problem, second); second.Journal.Resume == nil || !reflect.DeepEqual(got, want) {
		t.Errorf("resumed on the card it gave %v, and on the host alone %v", got, want)
	}
}

func TestCardResumesOwnProblems(t *testing.T) {
	formula := cardFormula(t, "sum(x^2 - cos(5*x))", "x[9]=-5:5", problems.Definition{})
	for _, problem := range []ga.Problem{formula, cardFile(t, ownReals)} {
		for _, strategy := range []string{"", "de"} {
			options := ga.Options{Strategy: strategy, Math: "fast", Population: 24, Limits: ga.Limits{Generations: 40}}
			want, wantMembers := searchOn(t, "cuda", problem, options)
			first, second := options, options
			first.Limits.Generations, first.Journal.OnCheckpoint = 20, func(saved []byte) { second.Journal.Resume = slices.Clone(saved) }
			searchOn(t, "cuda", problem, first)
			if got, gotMembers := searchOn(t, "cuda", problem, second); second.Journal.Resume == nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotMembers, wantMembers) {
				t.Errorf("strategy %q: 20 and 20 generations gave %v, and 40 gave %v", strategy, got, want)
			}
		}
	}
}

// A fault spoils the card for its whole process, so the test runs again in another.
func TestCardBlamesAFaultOnTheFile(t *testing.T) {
	const inChild = "GPREG_TEST_FAULT"
	if needCard(t); os.Getenv(inChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	problem := cardFile(t, "REALS(2, 1, 2);\nreal fitness(const gene *x) { return DATA((long long)(x[0] * 1e13), 0); }")
	_, err := ga.Optimize(t.Context(), problem, ga.Options{Device: "cuda", Population: 8, Limits: ga.Limits{Generations: 2}})
	if text := fmt.Sprint(err); !errors.Is(err, ga.ErrFailing) || strings.Count(text, "my.c crashed") != 1 || !strings.Contains(text, "--device cpu") || strings.Contains(text, "bug") {
		t.Errorf("got %v", err)
	}
}
