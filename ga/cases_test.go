package ga_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// specimen is a problem, operators for it, and its fitness in plain terms.
type specimen struct {
	name, problem string
	shape         problems.Options
	file          string
	options       ga.Options
	fitness       func(ga.Solution) float64
}

const (
	specimenCities = 23
	specimenItems  = 37
)

func cityAt(label int) (x, y float64) { return float64(label * 37 % 101), float64(label * label % 89) }

func itemAt(i int) (value, weight int) { return 1 + i*i%31, 1 + i*7%23 }

func specimens() []specimen {
	tour := fmt.Sprintf("TYPE: TSP\nDIMENSION: %d\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n", specimenCities)
	for label := 1; label <= specimenCities; label++ {
		x, y := cityAt(label)
		tour += fmt.Sprintln(label, x, y)
	}
	knapsack := fmt.Sprintln(specimenItems, 150)
	for i := range specimenItems {
		knapsack += fmt.Sprintln(itemAt(i))
	}
	ones := func(s ga.Solution) float64 { return float64(strings.Count(s.Bits, "1")) }
	squares := func(s ga.Solution) (total float64) {
		for _, x := range s.Values {
			total += x * x
		}
		return total
	}
	length := func(s ga.Solution) (total float64) {
		for i, label := range s.Tour {
			x, y := cityAt(label)
			nextX, nextY := cityAt(s.Tour[(i+1)%specimenCities])
			total += math.Round(math.Hypot(x-nextX, y-nextY))
		}
		return total
	}
	worth := func(s ga.Solution) (total float64) {
		for i, bit := range s.Bits {
			value, _ := itemAt(i)
			total += float64(value * int(bit-'0'))
		}
		return total
	}
	// The optimum is outside these, so genes press on a bound, which float32 cannot hold.
	numbers := func(genome string) problems.Options {
		return problems.Options{Size: 7, Genome: genome, Bounds: &[2]float64{0.7, 30.1}}
	}
	return []specimen{
		{"bits", "onemax", problems.Options{Size: 333}, "", ga.Options{}, ones},
		{"bits by one-point", "onemax", problems.Options{Size: 129}, "", ga.Options{Crossover: "one-point", Mutation: "one-bit"}, ones},
		{"reals", "sphere", numbers("real"), "", ga.Options{}, squares},
		{"doubles", "sphere", numbers("real"), "", ga.Options{Math: "double", Crossover: "blend", Mutation: "gaussian"}, squares},
		{"mixed", "sphere", numbers("mixed"), "", ga.Options{Crossover: "arithmetic", MutationRate: new(0.5)}, squares},
		{"integers", "sphere", numbers("integer"), "", ga.Options{Strategy: "self-adaptive"}, squares},
		{"strategy", "sphere", numbers("real"), "", ga.Options{Strategy: "self-adaptive"}, squares},
		{"gray", "sphere", numbers("gray"), "", ga.Options{Crossover: "two-point"}, squares},
		{"tour", "tsp", problems.Options{}, tour, ga.Options{Crossover: "order", Mutation: "swap", NoLocalSearch: true}, length},
		{"tour by insertion", "tsp", problems.Options{}, tour, ga.Options{Crossover: "none", Mutation: "insert", NoLocalSearch: true}, length},
		{"improved tour", "tsp", problems.Options{}, tour, ga.Options{Crossover: "order"}, length},
		{"knapsack", "knapsack", problems.Options{}, knapsack, ga.Options{}, worth},
		{"unrepaired knapsack", "knapsack", problems.Options{}, knapsack, ga.Options{NoLocalSearch: true}, worth},
	}
}

func (s specimen) build(t *testing.T) ga.Problem {
	if s.file != "" {
		s.shape.Input, s.shape.InputName = strings.NewReader(s.file), "instance"
	}
	return builtIn(t, s.problem, s.shape)
}

// under returns a scheme with the specimen's operators.
func (s specimen) under(scheme ga.Options) ga.Options {
	o := s.options
	scheme.Strategy, scheme.Math, scheme.NoLocalSearch = o.Strategy, o.Math, o.NoLocalSearch
	scheme.Crossover, scheme.Mutation, scheme.MutationRate = o.Crossover, o.Mutation, o.MutationRate
	scheme.Seed, scheme.Limits.Generations = 1, 12
	return scheme
}

// schemes are the engines and the kinds of replacement.
func schemes() map[string]ga.Options {
	return map[string]ga.Options{
		"generational":    {Engine: "generational", Population: 21, Offspring: 20, Replacement: "comma", Elites: new(1)},
		"without elites":  {Engine: "generational", Population: 21, Offspring: 21, Replacement: "comma", Elites: new(0), Selection: "random"},
		"master-slave":    {Engine: "master-slave", Population: 20, Offspring: 33, Replacement: "comma", Selection: "roulette"},
		"dispar":          {Engine: "dispar", Population: 16, Offspring: 48, Replacement: "plus"},
		"plus":            {Population: 9, Offspring: 5, Replacement: "plus", Reduction: "best", TournamentRate: new(0.7)},
		"tournaments":     {Population: 9, Offspring: 40, Replacement: "comma", Reduction: "tournament", ReductionSize: 2},
		"apart":           {Population: 12, Offspring: 20, SurvivingParents: 5, SurvivingOffspring: 8, Reduction: "tournament", Elites: new(2)},
		"weak elites":     {Population: 12, Offspring: 20, Replacement: "comma", Reduction: "dispar", Elites: new(2), Elitism: "weak"},
		"islands":         {Engine: "islands", Islands: 3, Population: 8, MigrationInterval: 5},
		"swapped islands": {Islands: 4, Population: 6, Offspring: 6, Replacement: "comma", Elites: new(0), MigrationInterval: 1, Migrants: new(3)},
	}
}

func builtIn(t *testing.T, name string, shape problems.Options) ga.Problem {
	t.Helper()
	instance, err := problems.New(name, shape)
	if err != nil {
		t.Fatal(err)
	}
	return instance.Problem
}

// optimizeOnCPU also returns the final populations.
func optimizeOnCPU(t *testing.T, problem ga.Problem, options ga.Options) (result *ga.Result, members []ga.Member) {
	t.Helper()
	options.Device = "cpu"
	options.OnMember = func(m ga.Member) error {
		members = append(members, m)
		return nil
	}
	result, err := ga.Optimize(t.Context(), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	return result, members
}

// intercepted returns a problem that shows a hook each score, which it may change. Use one thread.
func intercepted(problem ga.Problem, hook func(p *genetic.Problem, genome genetic.Genome, score *genetic.Score)) ga.Problem {
	return genetic.NewHandle(run.Fast, func(math run.Math) (*genetic.Problem, error) {
		p, err := genetic.Open(problem, math)
		if err != nil {
			return nil, err
		}
		newScorer := p.NewScorer
		p.NewScorer = func() genetic.Scorer {
			score := newScorer()
			return func(genomes []genetic.Genome, scores []genetic.Score) {
				score(genomes, scores)
				for i, genome := range genomes {
					hook(p, genome, &scores[i])
				}
			}
		}
		return p, nil
	})
}
