package ga_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/internal/run"
)

// ordering is a problem of which the search knows only that it is a permutation.
func ordering(t *testing.T, n int, score func(order []int32) genetic.Score) ga.Problem {
	p := genetic.Problem{Kind: genetic.Permutation, Length: n, Goal: math.Inf(-1), Math: run.Double}
	p.NewScorer = func() genetic.Scorer {
		return func(genomes []genetic.Genome, scores []genetic.Score) {
			for i, g := range genomes {
				scores[i] = score(genetic.View[int32](g)[:n])
			}
		}
	}
	p.Solution = func(g genetic.Genome) (s ga.Solution) {
		for _, item := range genetic.View[int32](g)[:n] {
			s.Tour = append(s.Tour, int(item))
		}
		if sorted := slices.Compact(slices.Sorted(slices.Values(s.Tour))); len(sorted) != n || sorted[n-1] != n-1 {
			t.Errorf("%v is not a permutation", s.Tour)
		}
		scored := score(genetic.View[int32](g)[:n])
		s.Fitness, s.Violation = scored.Objective, scored.Violation
		return s
	}
	return genetic.NewHandle(run.Double, func(run.Math) (*genetic.Problem, error) { return new(p), nil })
}

// queens counts the attacks between queens in different rows and columns. It is nearly all plateaus.
func queens(order []int32) (s genetic.Score) {
	var rising, falling [128]int8
	for row, column := range order {
		up, down := &rising[row+int(column)], &falling[row-int(column)+len(order)]
		s.Objective += float64(*up + *down)
		*up, *down = *up+1, *down+1
	}
	return s
}

// Each problem is made so that its optimum is known.
func TestAnnealingSolvesEachKindOfOrdering(t *testing.T) {
	need.Time(t)
	const n, side = 25, 5
	random := rand.New(rand.NewPCG(1, 2))
	var durations, weights [n]float64
	var byRatio []int32
	for job := range int32(n) {
		durations[job], weights[job], byRatio = 1+random.Float64(), 1+random.Float64(), append(byRatio, job)
	}
	completion := func(order []int32) (s genetic.Score) {
		now := 0.0
		for _, job := range order {
			now += durations[job]
			s.Objective += weights[job] * now
		}
		return s
	}
	// Smith's rule orders the jobs best.
	slices.SortFunc(byRatio, func(a, b int32) int { return int(1e9 * (durations[a]/weights[a] - durations[b]/weights[b])) })
	steps := func(a, b int32) float64 { return math.Abs(float64(a/side-b/side)) + math.Abs(float64(a%side-b%side)) }
	// Each pair of neighbours in a grid is wired together, and no wire can be shorter than 1.
	wiring := func(places []int32) (s genetic.Score) {
		for i := range side * (side - 1) {
			across := i/(side-1)*side + i%(side-1)
			s.Objective += steps(places[i], places[i+side]) + steps(places[across], places[across+1])
		}
		return s
	}
	path := func(order []int32) (s genetic.Score) {
		for i := 1; i < n; i++ {
			s.Objective += steps(order[i-1], order[i])
		}
		return s
	}
	for name, c := range map[string]struct {
		score func([]int32) genetic.Score
		want  float64
	}{
		"schedule":   {completion, completion(byRatio).Objective + 1e-9},
		"assignment": {wiring, 2 * side * (side - 1)},
		"path":       {path, n - 1},
		"plateaus":   {queens, 0},
		"tiny scale": {func(o []int32) genetic.Score { return genetic.Score{Objective: 0x1p-80 * wiring(o).Objective} }, 0x1p-80 * 40},
		"tie-break": {func(o []int32) genetic.Score {
			return genetic.Score{Objective: wiring(o).Objective + 1e-9*completion(o).Objective}
		}, 40.5},
		"cliffs and holes": {func(o []int32) genetic.Score {
			return genetic.Score{Objective: wiring(o).Objective + map[int32]float64{1: math.MaxFloat64, 2: math.NaN()}[o[0]%4]}
		}, 40},
		// Only one order in 10^24 is feasible, and the objective leads away from those.
		"constraints": {func(o []int32) genetic.Score {
			return genetic.Score{Objective: -path(o).Objective, Violation: wiring(o).Objective - 40}
		}, 0},
	} {
		options := ga.Options{Runs: 2, Target: &c.want, Limits: ga.Limits{Evaluations: 2_000_000}}
		result, _ := optimizeOnCPU(t, ordering(t, n, c.score), options)
		for _, r := range result.Runs {
			if r.Stopped != "solved" || result.Settings.Engine != "annealing" {
				t.Errorf("%s: %s gave %+v, want %v", name, result.Settings.Engine, r, c.want)
			}
		}
	}
}

func TestAnnealingOfFewItemsEndsByItself(t *testing.T) {
	for n, want := range []float64{0, 1, 1, 0} {
		if result, _ := optimizeOnCPU(t, ordering(t, n+1, queens), ga.Options{}); result.BestRun.Best.Fitness != want ||
			result.BestRun.Stopped != "stagnation" {
			t.Errorf("%d queens: got %+v", n+1, result.BestRun)
		}
	}
}

func TestAnnealingRepeatsAloneOnAnyThreadsAndWhenResumed(t *testing.T) {
	problem := ordering(t, 12, func(order []int32) genetic.Score {
		return genetic.Score{Objective: queens(order).Objective + float64(order[3])/7, Violation: float64(order[0] % 3)}
	})
	for _, chains := range []int{2, 1001} {
		options := ga.Options{Engine: "annealing", Population: chains, Runs: 2, Threads: 3, Limits: ga.Limits{Generations: 120}}
		_, want := optimizeOnCPU(t, problem, options)

		options.Seed, options.Runs, options.Threads = 1, 1, 1
		options.Journal.OnCheckpoint = func(saved []byte) { options.Journal.Resume = slices.Clone(saved) }
		var got []ga.Member
		for _, options.Limits.Generations = range []int{1, 37, 90, 120} {
			_, got = optimizeOnCPU(t, problem, options)
			options.Engine, options.Population = "", 0
		}
		if !reflect.DeepEqual(got, want[chains:]) {
			t.Errorf("%d chains: got %.300v, want %.300v", chains, fmt.Sprint(got), fmt.Sprint(want[chains:]))
		}
	}
}

func TestOptionsOfBreedingKeepTheGeneticAlgorithm(t *testing.T) {
	problem, old := ordering(t, 9, queens), ga.Options{Engine: "dispar", Limits: ga.Limits{Generations: 1}}
	resumed := ga.Options{Limits: ga.Limits{Generations: 2}}
	old.Journal.OnCheckpoint = func(saved []byte) { resumed.Journal.Resume = slices.Clone(saved) }
	optimizeOnCPU(t, problem, old)
	for _, options := range []ga.Options{resumed, {Population: 20}, {Mutation: "insert"}, {Islands: 2}, {Elites: new(0)}} {
		options.Limits.Generations = 2
		result, _ := optimizeOnCPU(t, problem, options)
		if method := options.Method(t.Context(), problem); result.Settings.Crossover != "order" || method != "a genetic algorithm" {
			t.Errorf("got %s, with %+v", method, result.Settings)
		}
	}
	if method := (ga.Options{}).Method(t.Context(), problem); method != "simulated annealing" {
		t.Errorf("the default is %s", method)
	}
}

func TestAnnealingRefusesWhatItWouldIgnore(t *testing.T) {
	orders := ordering(t, 9, queens)
	for want, c := range map[string]struct {
		ga.Problem
		ga.Options
	}{
		"--engine annealing has no use for --mutation": {orders, ga.Options{Mutation: "swap"}},
		"--engine annealing has no use for --islands":  {orders, ga.Options{Islands: 2}},
		"a multiple of --population":                   {orders, ga.Options{Population: 4, Offspring: 6}},
		"this genome is bits":                          {builtIn(t, "onemax", problems.Options{}), ga.Options{}},
		"this genome is numbers":                       {builtIn(t, "sphere", problems.Options{}), ga.Options{Strategy: "auto"}},
	} {
		if c.Engine = "annealing"; !strings.Contains(fmt.Sprint(c.Validate(c.Problem)), want) {
			t.Errorf("got %v, want %q", c.Validate(c.Problem), want)
		}
	}
}
