package ga_test

import (
	"slices"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/genetic"
)

// oneGeneration returns, best first, the fitness of a first population, of its
// children, which are as good as random, and of the survivors.
func oneGeneration(t *testing.T, options ga.Options) (parents, children, survivors []float64) {
	var scored []float64
	problem := intercepted(builtIn(t, "onemax-real", problems.Options{Size: 9}), func(_ *genetic.Problem, _ genetic.Genome, score *genetic.Score) {
		scored = append(scored, score.Objective)
	})
	options.Selection, options.Mutation, options.MutationRate, options.Sigma = "random", "gaussian", new(1.0), 0.2
	options.Math, options.Threads, options.Limits.Generations = "double", 1, 1
	_, members := optimizeOnCPU(t, problem, options)
	for _, m := range members {
		survivors = append(survivors, m.Fitness)
	}
	return bestOf(options.Population, scored[:options.Population]), bestOf(options.Offspring, scored[options.Population:]), survivors
}

func bestOf(count int, groups ...[]float64) []float64 {
	return slices.Sorted(slices.Values(slices.Concat(groups...)))[:count]
}

func TestReplacementKeepsWhomItShould(t *testing.T) {
	for name, c := range map[string]struct {
		options ga.Options
		want    func(parents, children []float64) []float64
	}{
		"plus": {ga.Options{Offspring: 7, Replacement: "plus", Reduction: "best"},
			func(p, c []float64) []float64 { return bestOf(10, p, c) }},
		"comma": {ga.Options{Offspring: 13, Replacement: "comma", Elites: new(0)},
			func(p, c []float64) []float64 { return c[:10] }},
		"swapped": {ga.Options{Offspring: 10, Replacement: "comma", Elites: new(0)},
			func(p, c []float64) []float64 { return c }},
		"one elite": {ga.Options{Offspring: 9, Replacement: "comma", Elites: new(1)},
			func(p, c []float64) []float64 { return bestOf(10, p[:1], c) }},
		"strong elites": {ga.Options{Offspring: 40, Replacement: "comma", Elites: new(3)},
			func(p, c []float64) []float64 { return bestOf(10, p[:3], c[:7]) }},
		"weak elites": {ga.Options{Offspring: 40, Replacement: "comma", Elites: new(3), Elitism: "weak"},
			func(p, c []float64) []float64 { return bestOf(10, c[:7], bestOf(3, p, c[7:])) }},
		"apart": {ga.Options{Offspring: 12, SurvivingParents: 7, SurvivingOffspring: 3, Reduction: "best"},
			func(p, c []float64) []float64 { return bestOf(10, p[:7], c[:3]) }},
		"apart and together": {ga.Options{Offspring: 12, SurvivingParents: 2, SurvivingOffspring: 9, Reduction: "best", Elites: new(1)},
			func(p, c []float64) []float64 { return bestOf(10, p[:1], bestOf(9, p[1:3], c[:9])) }},
	} {
		for seed := range uint64(10) {
			c.options.Population, c.options.Seed = 10, seed
			parents, children, got := oneGeneration(t, c.options)
			if want := c.want(parents, children); !slices.Equal(got, want) {
				t.Errorf("%s, seed %d:\ngot  %.2f\nwant %.2f", name, seed, got, want)
			}
		}
	}
}

func TestRandomReductionsMakeNoClones(t *testing.T) {
	for name, c := range map[string]struct {
		options ga.Options
		certain int // how many of the best must survive
	}{
		"dispar":      {ga.Options{Engine: "dispar", ReductionSize: 8}, 4},
		"tournament":  {ga.Options{Reduction: "tournament", ReductionSize: 2}, 0},
		"weak elites": {ga.Options{Reduction: "tournament", ReductionSize: 2, Elites: new(3), Elitism: "weak"}, 3},
	} {
		for seed := range uint64(10) {
			c.options.Population, c.options.Offspring, c.options.Replacement, c.options.Seed = 64, 64, "plus", seed
			parents, children, got := oneGeneration(t, c.options)
			all := bestOf(128, parents, children)
			if len(slices.Compact(slices.Clone(got))) != 64 || !slices.Equal(got[:c.certain], all[:c.certain]) {
				t.Errorf("%s, seed %d: got %.2f", name, seed, got)
			}
			if slices.Equal(got, all[:64]) || got[32] >= all[64] {
				t.Errorf("%s, seed %d: the pressure is too high or too low: %.2f", name, seed, got)
			}
		}
	}
}

func TestBestTravelsOneIslandAtEachMigration(t *testing.T) {
	problem := builtIn(t, "sphere", problems.Options{})
	for generations, want := range map[int]int{3: 1, 4: 2, 7: 3, 20: 5} {
		result, members := optimizeOnCPU(t, problem, ga.Options{
			Islands: 5, Population: 4, MigrationInterval: 3, Migrants: new(1), Replacement: "plus",
			Crossover: "none", Mutation: "none", Limits: ga.Limits{Generations: generations},
		})
		reached := map[int]bool{}
		for _, m := range members {
			if m.Fitness == result.BestRun.Best.Fitness {
				reached[m.Island] = true
			}
		}
		if len(reached) != want {
			t.Errorf("after %d generations the best is on %v", generations, reached)
		}
	}
}

func TestRatesDecideHowManyChildrenAreNew(t *testing.T) {
	const population = 4000
	for _, c := range []struct {
		options ga.Options
		share   float64
	}{
		{ga.Options{Crossover: "none", Mutation: "none"}, 0},
		{ga.Options{Crossover: "uniform", CrossoverRate: new(0.7), Mutation: "none"}, 0.7},
		{ga.Options{Crossover: "none", Mutation: "one-bit", MutationRate: new(0.2)}, 0.2},
		{ga.Options{Crossover: "none", Mutation: "bit-flip", MutationRate: new(0.0)}, 0},
		{ga.Options{Crossover: "none", Mutation: "bit-flip"}, 0.632}, // 1 - 1/e
	} {
		seen := map[string]bool{}
		problem := intercepted(builtIn(t, "onemax", problems.Options{}), func(_ *genetic.Problem, genome genetic.Genome, _ *genetic.Score) {
			seen[string(genome)] = true
		})
		c.options.Population, c.options.Offspring, c.options.Threads, c.options.Limits.Generations = population, population, 1, 1
		optimizeOnCPU(t, problem, c.options)
		if got := float64(len(seen))/population - 1; got < 0.93*c.share || got > 1.07*c.share {
			t.Errorf("%s and %s: %.3f are new, want %v", c.options.Crossover, c.options.Mutation, got, c.share)
		}
	}
}
