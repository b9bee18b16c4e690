//go:build cuda && linux

package ga_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gpukernels"
)

// cardCase is a search to repeat on both devices. Its sizes choose how the card shares out the work.
type cardCase struct {
	problem string
	shape   problems.Options
	options ga.Options
}

// holdCard spares each search the opening of the card.
var holdCard = sync.OnceFunc(func() { gpukernels.OpenEarly(0) })

func (c cardCase) runOn(t *testing.T, device string) (*ga.Result, []ga.Member) {
	t.Helper()
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	holdCard()
	if text, ok := cardInputs[c.problem]; ok {
		c.shape.Input, c.shape.InputName = strings.NewReader(text), c.problem
	}
	instance, err := problems.New(c.problem, c.shape)
	if err != nil {
		t.Fatal(err)
	}
	var members []ga.Member
	c.options.Device, c.options.Seed = device, 7
	c.options.OnMember = func(m ga.Member) error { members = append(members, m); return nil }
	result, err := ga.Optimize(t.Context(), instance.Problem, c.options)
	if err != nil {
		t.Fatal(err)
	}
	return result, members
}

var cardInputs = func() map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	knapsack, tsp := "77 900\n", "TYPE: TSP\nDIMENSION: 45\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
	for range 77 {
		knapsack += fmt.Sprintf("%d.5 %d\n", random.IntN(100), 1+random.IntN(100))
	}
	for city := range 45 {
		tsp += fmt.Sprintln(city+1, random.IntN(1e7), random.IntN(1e7)) // so that lengths pass 2^24
	}
	return map[string]string{"knapsack": knapsack, "tsp": tsp}
}()

// cardBreedings cover selection and replacement. Each runs in one block and in several.
var cardBreedings = map[string]ga.Options{
	"generational":     {Engine: "generational"},
	"no elite":         {Engine: "generational", Elites: new(0), TournamentSize: 3, TournamentRate: new(0.8)},
	"roulette":         {Engine: "generational", Selection: "roulette"},
	"dispar":           {Engine: "dispar", Selection: "pairs"},
	"sorted":           {Engine: "generational", Replacement: "plus", Reduction: "best", Selection: "roulette"},
	"comma":            {Engine: "generational", Reduction: "tournament", Elites: new(3), Elitism: "weak"},
	"apart":            {Engine: "generational", Reduction: "best", SurvivingParents: 9, Offspring: 1301, SurvivingOffspring: 1200, Elites: new(2)},
	"islands":          {Islands: 3, MigrationInterval: 2, Migrants: new(3), Runs: 2},
	"islands of plus":  {Islands: 2, MigrationInterval: 3, Replacement: "plus"},
	"master and slave": {Engine: "master-slave", Runs: 2},
}

func TestCardMatchesHostExactly(t *testing.T) {
	odd := problems.Options{Size: 333}
	cases := map[string]cardCase{
		"one-point":    {"onemax", odd, ga.Options{Population: 51, Crossover: "one-point", Mutation: "one-bit"}},
		"one bit":      {"onemax", problems.Options{Size: 1}, ga.Options{Population: 1, Crossover: "two-point", Runs: 9}},
		"solved":       {"onemax", problems.Options{Size: 22}, ga.Options{Population: 300, Runs: 3}},
		"stagnant":     {"trap", problems.Options{Size: 8}, ga.Options{Population: 4, Runs: 9, Limits: ga.Limits{Stagnation: 2}}},
		"long":         {"onemax", problems.Options{Size: 40_001}, ga.Options{Population: 12, Crossover: "two-point"}},
		"long, dispar": {"onemax", problems.Options{Size: 33_000}, ga.Options{Population: 4, Engine: "dispar", Runs: 2}},
		"long, remote": {"onemax", problems.Options{Size: 33_000}, ga.Options{Population: 6, Engine: "master-slave"}},
		"wide islands": {"onemax", problems.Options{Size: 9000}, ga.Options{Population: 140, Islands: 2, MigrationInterval: 2}},
		"trap":         {"trap", problems.Options{Size: 210, BlockSize: 7}, ga.Options{Population: 128}},
		"knapsack":     {"knapsack", problems.Options{}, ga.Options{Population: 100}},
		"overloaded":   {"knapsack", problems.Options{}, ga.Options{Population: 400, NoLocalSearch: true, Selection: "roulette"}},
		"tours":        {"tsp", problems.Options{}, ga.Options{Population: 34, Engine: "generational"}},
		"raw tours":    {"tsp", problems.Options{}, ga.Options{Population: 300, NoLocalSearch: true, Mutation: "swap", MutationRate: new(0.5)}},
		"tour islands": {"tsp", problems.Options{}, ga.Options{Population: 8, Islands: 2, MigrationInterval: 2, MutationRate: new(1.0)}},
		"assembled":    {"tsp", problems.Options{}, ga.Options{Population: 20}},
	}
	for name, options := range cardBreedings {
		for _, options.Population = range []int{20, 1100} {
			cases[fmt.Sprint(name, " ", options.Population)] = cardCase{"onemax", odd, options}
		}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if c.options.Limits.Generations = 60; testing.Short() {
				c.options.Limits.Generations = 5
			}
			want, wantMembers := c.runOn(t, "cpu")
			got, gotMembers := c.runOn(t, "cuda")
			if !reflect.DeepEqual(got.Runs, want.Runs) {
				t.Errorf("the card's runs are\n%.300v\nand the host's\n%.300v", fmt.Sprint(got.Runs), fmt.Sprint(want.Runs))
			}
			if len(wantMembers) == 0 || !reflect.DeepEqual(gotMembers, wantMembers) {
				t.Error("the final populations differ")
			}
		})
	}
}

// With random parents, rounding can change no choice.
func TestCardVariesRealsAsHostDoes(t *testing.T) {
	for _, operators := range [][2]string{
		{"sbx", "polynomial"}, {"blend", "gaussian"}, {"arithmetic", "self-adaptive"}, {"uniform", "self-adaptive"}, {"none", "polynomial"},
	} {
		for arithmetic, tolerance := range map[string]float64{"fast": 1e-3, "ieee": 1e-4, "double": 1e-9} {
			t.Run(fmt.Sprint(operators, arithmetic), func(t *testing.T) {
				c := cardCase{"sphere", problems.Options{Size: 13, Genome: "mixed", Integers: 3, Bounds: &[2]float64{-4, 9}}, ga.Options{
					Engine: "generational", Population: 151, Selection: "random", Elites: new(0), Math: arithmetic,
					Crossover: operators[0], Mutation: operators[1], MutationRate: new(0.6), Limits: ga.Limits{Generations: 2},
				}}
				_, want := c.runOn(t, "cpu")
				_, got := c.runOn(t, "cuda")
				for _, member := range got {
					isTwin := func(other ga.Member) bool {
						return slices.EqualFunc(member.Values, other.Values, func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
					}
					if !slices.ContainsFunc(want, isTwin) || slices.Min(member.Values) < -4 || slices.Max(member.Values) > 9 {
						t.Fatalf("the host made nothing like %v", member.Values)
					}
				}
			})
		}
	}
}

// Members come in the order of the card's scores, with the fitness that the host gives them in float64.
func TestCardRanksByEachFunction(t *testing.T) {
	for _, function := range problems.List() {
		// The problems that are written as expressions have one genome, and no kernel of their own.
		hasKernel := function.Objectives == 1 && function.Name != "rotated-ellipsoid"
		for arithmetic, tolerance := range map[string]float64{"fast": 1e-4, "ieee": 1e-5, "double": 1e-12} {
			for genome, engine := range map[string]string{"real": "generational", "gray": "islands", "binary": "master-slave"} {
				if function.Genome != "real" || !hasKernel || testing.Short() && arithmetic != "fast" {
					continue
				}
				t.Run(fmt.Sprint(function.Name, " ", genome, " ", arithmetic), func(t *testing.T) {
					shape := problems.Options{Size: 22, Genome: genome, Shift: function.Name != "onemax-real"}
					c := cardCase{function.Name, shape, ga.Options{Engine: engine, Islands: 1, Population: 200, Math: arithmetic, Limits: ga.Limits{Generations: 1}}}
					result, members := c.runOn(t, "cuda")
					last := result.BestRun.Best.Fitness
					for place, member := range members {
						if !(member.Fitness >= last-tolerance*max(math.Abs(last), 10)) {
							t.Fatalf("member %d has fitness %v, after %v", place, member.Fitness, last)
						}
						last = member.Fitness
					}
				})
			}
		}
	}
}

// A run halts by the card's own score, so this checks its value as well as its order.
func TestCardSolvesRealFunctions(t *testing.T) {
	if testing.Short() {
		t.Skip("takes hundreds of generations")
	}
	for _, function := range []string{"sphere", "rastrigin", "ackley", "griewank", "schwefel"} {
		for _, strategy := range []string{"", "self-adaptive"} {
			c := cardCase{function, problems.Options{Size: 4, Shift: true}, ga.Options{Strategy: strategy, Target: new(0.1), Limits: ga.Limits{Generations: 3000}}}
			if result, _ := c.runOn(t, "cuda"); result.BestRun.Stopped != "solved" || result.BestRun.Generations == 3000 {
				t.Errorf("%s, strategy %q: %+v", function, strategy, result.BestRun)
			}
		}
	}
}

func TestCardNamedThriceKeepsTheRingOfIslands(t *testing.T) {
	for name, c := range map[string]cardCase{
		"bits":  {"onemax", problems.Options{Size: 999}, ga.Options{Islands: 8}},
		"tours": {"tsp", problems.Options{}, ga.Options{Islands: 3, Runs: 2, NoLocalSearch: true}},
		"steps": {"rastrigin", problems.Options{}, ga.Options{Islands: 5, Strategy: "self-adaptive"}},
		"de":    {"rastrigin", problems.Options{}, ga.Options{Islands: 4, Strategy: "de"}},
		"large": {"rastrigin", problems.Options{Size: 100}, ga.Options{Islands: 3, Population: 4096}},
	} {
		c.options.MigrationInterval, c.options.Limits = 3, ga.Limits{Generations: 20}
		once, want := c.runOn(t, "cuda:0")
		thrice, got := c.runOn(t, "cuda:0,0,0")
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(thrice.Runs, once.Runs) || thrice.Warnings != nil {
			t.Errorf("%s: got %v with %v, want %v", name, thrice.BestRun, thrice.Warnings, once.BestRun)
		}
	}
}
