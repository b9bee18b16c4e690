package ga_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

var methods = []string{"", "self-adaptive", "de", "cma", "portfolio"}

func defined(t *testing.T, d problems.Definition, variables ...string) ga.Problem {
	t.Helper()
	for _, text := range variables {
		v, err := problems.ParseVariable(text)
		if err != nil {
			t.Fatal(err)
		}
		d.Variables = append(d.Variables, v)
	}
	instance, err := problems.Define(d)
	if err != nil {
		t.Fatal(err)
	}
	return instance.Problem
}

func minimising(expressions ...string) (d problems.Definition) {
	for _, expression := range expressions {
		d.Objectives = append(d.Objectives, problems.Objective{Expression: expression})
	}
	return d
}

func TestStrategiesFollowAValley(t *testing.T) {
	problem := builtIn(t, "rosenbrock", problems.Options{Size: 8})
	for _, strategy := range []string{"de", "cma", "portfolio"} {
		result, _ := optimizeOnCPU(t, problem, ga.Options{Strategy: strategy, Runs: 3, Seed: 1, Limits: ga.Limits{Evaluations: 300_000}})
		for _, r := range result.Runs {
			if r.Stopped != "solved" || math.Abs(r.Best.Values[7]-1) > 1e-3 {
				t.Errorf("%s: got %+v", strategy, r)
			}
		}
	}
}

func TestStrategyGivesOneResultAloneBesideOthersAndOnAnyThreads(t *testing.T) {
	// It is small enough that both restart, and CMA-ES's runs then differ in population.
	problem := defined(t, minimising("1 + sum(x^2 - 3*cos(9*x)) + (n - 2)^2"), "x[2]=-5:5", "n=0:5:int")
	for _, strategy := range []string{"de", "cma", "portfolio"} {
		options := ga.Options{Strategy: strategy, Population: 12, Runs: 3, Threads: 3, Limits: ga.Limits{Evaluations: 9000}}
		together, _ := optimizeOnCPU(t, problem, options)
		for _, want := range together.Runs {
			options.Seed, options.Runs, options.Threads = want.Seed, 1, 1
			if alone, _ := optimizeOnCPU(t, problem, options); !reflect.DeepEqual(alone.BestRun, want) || want.Evaluations < 9000 {
				t.Errorf("%s: got %+v, want %+v", strategy, alone.BestRun, want)
			}
		}
	}
}

func TestDifferentialEvolutionRestartsOnceItHasConverged(t *testing.T) {
	var spreads []float64
	options := ga.Options{Strategy: "de", Population: 10, Limits: ga.Limits{Generations: 400}}
	options.Journal.OnGeneration = func(g ga.Generation) { spreads = append(spreads, g.Worst-g.Best) }
	result, _ := optimizeOnCPU(t, defined(t, minimising("1 + x^2"), "x=-5:5"), options)
	converged := slices.IndexFunc(spreads, func(spread float64) bool { return spread < 1e-13 })
	if converged < 0 || slices.Max(spreads[converged:]) < 1 || result.BestRun.Best.Fitness > 1+1e-12 {
		t.Errorf("it converged at generation %d, and ended with %+v", converged, result.BestRun)
	}
}

func TestEveryMethodScoresOnlyValidPointsAndStartsFromTheGuess(t *testing.T) {
	for _, strategy := range methods {
		var mu sync.Mutex
		var points [][]float64
		problem := defined(t, problems.Definition{Guess: []string{"x=0.25", "n=7", "d=10"}, Outputs: []string{"f"}, Function: func(v, outputs []float64) error {
			mu.Lock()
			defer mu.Unlock()
			points, outputs[0] = append(points, slices.Clone(v)), v[0]-v[1]+math.Abs(v[2]-9.5)
			return nil
		}}, "x=0:1", "n=1:9:int", "d=8,10,13")
		result, _ := optimizeOnCPU(t, problem, ga.Options{Strategy: strategy, Population: 20, Threads: 1, Limits: ga.Limits{Generations: 150}})
		if !slices.Equal(points[0], []float64{0.25, 7, 10}) || !slices.Equal(result.BestRun.Best.Values, []float64{0, 9, 10}) {
			t.Errorf("%q began at %v and ended at %v", strategy, points[0], result.BestRun.Best.Values)
		}
		for _, v := range points {
			if v[0] < 0 || v[0] > 1 || v[1] != math.Round(v[1]) || v[1] < 1 || v[1] > 9 || !slices.Contains([]float64{8, 10, 13}, v[2]) {
				t.Fatalf("%q tried %v", strategy, v)
			}
		}
	}
}

func TestFailureKeepsTheBestSoFar(t *testing.T) {
	for _, strategy := range methods {
		for _, good := range []int{3, 90} {
			calls, least, fault := 0, math.Inf(1), errors.New("the licence has lapsed")
			problem := defined(t, problems.Definition{Outputs: []string{"f"}, Function: func(v, outputs []float64) error {
				if calls++; calls == good+1 {
					return fault
				}
				if outputs[0] = v[0] * v[0]; calls <= good {
					least = min(least, outputs[0])
				}
				return nil
			}}, "x=1:5")
			result, err := ga.Optimize(t.Context(), problem, ga.Options{Strategy: strategy, Population: 10, Threads: 1, Device: "cpu"})
			if !errors.Is(err, ga.ErrFailing) || !errors.Is(err, fault) || result.BestRun.Stopped != "failure" || result.BestRun.Best.Fitness != least {
				t.Errorf("%q after %d: got %+v, %v, want a fitness of %v", strategy, good, result, err, least)
			}
		}
	}
}

func TestCancellingStopsAUsersFunctionWithinItsFirstGeneration(t *testing.T) {
	for _, strategy := range methods {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		problem := defined(t, problems.Definition{Outputs: []string{"f"}, Function: func(v, outputs []float64) error {
			if calls, outputs[0] = calls+1, v[0]; calls == 2 {
				cancel()
			}
			return nil
		}}, "x=1:5")
		result, err := ga.Optimize(ctx, problem, ga.Options{Strategy: strategy, Population: 50, Threads: 1, Device: "cpu"})
		if cancel(); err != nil || result.BestRun.Stopped != "interrupt" || calls > 4 || result.BestRun.Best.Fitness != result.BestRun.Best.Values[0] {
			t.Errorf("%q: got %+v, %v after %d calls", strategy, result, err, calls)
		}
	}
}

func TestSearchInFloat32EndsFeasibleInFloat64(t *testing.T) {
	d := minimising("-x - y")
	d.Constraints = []string{"x^2 + y^2 - 1.3 <= 0", "0.3*x - 0.1 <= 0"}
	result, _ := optimizeOnCPU(t, defined(t, d, "x=0:2", "y=0:2"), ga.Options{Strategy: "de", Math: "fast", Runs: 8, Limits: ga.Limits{Generations: 300}})
	for _, r := range result.Runs {
		if x, y := r.Best.Values[0], r.Best.Values[1]; x*x+y*y > 1.3 || 0.3*x > 0.1 || math.Abs(x+y-1.0/3-math.Sqrt(1.3-1.0/9)) > 1e-5 {
			t.Errorf("got %+v", r.Best)
		}
	}
}

func TestFrontIsFeasibleUndominatedAndOnTheTrueOne(t *testing.T) {
	// The true front has y = 0, and x from 0.2 to 1.
	d := problems.Definition{
		Objectives:  []problems.Objective{{Expression: "x^2 + y^2"}, {Expression: "x - y^2", Maximize: true}},
		Constraints: []string{"x >= 0.2"},
	}
	enclosed := (1-0.04)*0.2 + (0.8 - (1-0.008)/3)
	for _, strategy := range []string{"", "auto", "de", "self-adaptive"} {
		options := ga.Options{Strategy: strategy, Runs: 2, Reference: []float64{1, 0}, Limits: ga.Limits{Generations: 80}}
		result, _ := optimizeOnCPU(t, defined(t, d, "x=0:1", "y=-1:1"), options)
		for i, s := range result.Front {
			x, y := s.Values[0], s.Values[1]
			if x < 0.2 || math.Abs(y) > 0.1 || math.Abs(s.Objectives[1]-(x-y*y)) > 1e-12 {
				t.Fatalf("%q: %+v is not on the front", strategy, s)
			}
			if before := result.Front[max(i-1, 0)].Objectives; i > 0 && (s.Objectives[0] <= before[0] || s.Objectives[1] <= before[1]) {
				t.Fatalf("%q: %v follows %v", strategy, s.Objectives, before)
			}
		}
		if got := result.Hypervolume; got > enclosed || got < 0.98*enclosed || got < result.Runs[1].Hypervolume || result.Runs[1].Hypervolume < 0.97*enclosed {
			t.Errorf("%q: the hypervolume is %v, and %v for one run; want nearly %v", strategy, got, result.Runs[1].Hypervolume, enclosed)
		}
	}
}

func TestFrontStopsImproving(t *testing.T) {
	result, _ := optimizeOnCPU(t, defined(t, minimising("x^2", "(x - 2)^2"), "x=-9:9"), ga.Options{Population: 20})
	if r := result.BestRun; r.Stopped != "stagnation" || r.Generations > 3000 || len(r.Front) != 20 {
		t.Errorf("it ended by %s at generation %d, with %d solutions", r.Stopped, r.Generations, len(r.Front))
	}
}

func TestOptionsThatAStrategyWouldIgnoreAreRefused(t *testing.T) {
	one, two := builtIn(t, "sphere", problems.Options{}), builtIn(t, "zdt1", problems.Options{})
	for _, c := range []struct {
		problem ga.Problem
		options ga.Options
		want    string
	}{
		{one, ga.Options{Strategy: "de", Crossover: "sbx"}, "no use for --crossover"},
		{one, ga.Options{Strategy: "de", Sigma: 0.1}, "no use for --sigma"},
		{one, ga.Options{Strategy: "de", Population: 3}, "--population of 4"},
		{one, ga.Options{Strategy: "cma", Population: 1}, "--population of 2"},
		{one, ga.Options{Strategy: "cma", Islands: 4}, "no use for --islands"},
		{one, ga.Options{Reduction: "nsga2"}, "several objectives"},
		{one, ga.Options{Reference: []float64{1}}, "several objectives"},
		{one, ga.Options{Crossover: "own"}, "needs a C file"},
		{two, ga.Options{Strategy: "cma"}, "one objective"},
		{two, ga.Options{Strategy: "portfolio"}, "one objective"},
		{two, ga.Options{Islands: 2}, "one population"},
		{two, ga.Options{Replacement: "comma"}, "survivors itself"},
		{two, ga.Options{Target: new(1.0)}, "--target-fitness"},
		{two, ga.Options{Reference: []float64{1}}, "each of the 2"},
	} {
		if err := c.options.Validate(c.problem); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.options, err, c.want)
		}
	}
}
