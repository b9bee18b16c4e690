package ga_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

func TestBadOptionsNameTheRemedy(t *testing.T) {
	bits, reals := builtIn(t, "onemax", problems.Options{}), builtIn(t, "sphere", problems.Options{})
	for _, c := range []struct {
		problem ga.Problem
		options ga.Options
		want    string
	}{
		{ga.Problem{}, ga.Options{}, "no problem"},
		{bits, ga.Options{Engine: "steam"}, `unknown --engine "steam"; choose from generational`},
		{bits, ga.Options{Crossover: "sbx"}, "--crossover sbx does not suit a genome of bits; use uniform"},
		{reals, ga.Options{Mutation: "swap"}, "--mutation swap does not suit a genome of numbers; use polynomial"},
		{bits, ga.Options{Strategy: "self-adaptive"}, "use gpreg ga"},
		{reals, ga.Options{Strategy: "self-adaptive", Mutation: "gaussian"}, "has its own mutation"},
		{bits, ga.Options{Population: -1}, "--population must be from 1"},
		{bits, ga.Options{MutationRate: new(math.NaN())}, "--mutation-rate must be from 0 to 1"},
		{bits, ga.Options{Limits: ga.Limits{Generations: -1}}, "must be positive"},
		{bits, ga.Options{Population: 10, Elites: new(10)}, "--elites must be from 0 to 9"},
		{bits, ga.Options{Population: 10, Islands: 2, Migrants: new(6)}, "--migrants must be from 0 to 5"},
		{bits, ga.Options{Engine: "dispar", Islands: 2}, "use --engine islands"},
		{bits, ga.Options{Engine: "dispar", Reduction: "best"}, "use --engine generational"},
		{bits, ga.Options{Replacement: "comma", SurvivingParents: 2}, "use plus"},
		{bits, ga.Options{Population: 10, Offspring: 5, Replacement: "comma", Elites: new(2)}, "use --offspring 8 or more"},
		{bits, ga.Options{Population: 10, SurvivingOffspring: 4}, "use --surviving-offspring 9 or more"},
		{bits, ga.Options{Population: 10, Offspring: 5, SurvivingOffspring: 4}, "use --offspring 9 and --surviving-offspring 9 or more"},
		{bits, ga.Options{Engine: "dispar", Population: 64, ReductionSize: 3}, "sets of 3 cannot reduce 128 to 64; use --reduction-size 4"},
		{bits, ga.Options{Engine: "dispar", Population: 100, Offspring: 101}, "use --offspring 100"},
		{bits, ga.Options{Selection: "roulette", TournamentSize: 3}, "--tournament-size would have no effect"},
		{bits, ga.Options{NoLocalSearch: true}, "--no-local-search would have no effect"},
		{bits, ga.Options{Seed: math.MaxUint64 - 1, Runs: 3}, "use --seed 18446744073709551613 or less"},
	} {
		if err := c.options.Validate(c.problem); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestDefaultsSuitAnyPopulation(t *testing.T) {
	for _, s := range specimens() {
		problem := s.build(t)
		for _, engine := range ga.Choices("engine") {
			if engine == "annealing" { // It takes none of a specimen's operators.
				continue
			}
			for _, population := range []int{1, 2, 3, 67} {
				options := s.under(ga.Options{Engine: engine, Population: population})
				options.Limits.Generations = 1
				optimizeOnCPU(t, problem, options)
			}
		}
	}
}

func TestPopulationTooBigForMemoryIsRefused(t *testing.T) {
	_, err := ga.Optimize(t.Context(), builtIn(t, "onemax", problems.Options{Size: 1 << 28}), ga.Options{Device: "cpu", Population: 1 << 20})
	if err == nil || !strings.Contains(err.Error(), "needs 70.4 TB of memory") || !strings.Contains(err.Error(), "--population") {
		t.Errorf("got %v", err)
	}
}
