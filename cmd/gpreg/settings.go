package main

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/run"
)

// savedSettings are the flags that, with an outcome's problem, seed, device and
// math, repeat its search. Those that do not apply are left out.
type savedSettings map[string]any

func newSavedSettings(problem *problemFlags, shape problems.Options, o ga.Options) savedSettings {
	var bounds string
	if shape.Bounds != nil {
		bounds = fmt.Sprint(number(shape.Bounds[0]), ":", number(shape.Bounds[1]))
	}
	if problem.numbersOnly {
		o.Mutation, o.MutationIndex = "", nil // The strategy decides them, and es has no such flags.
	}
	settings := savedSettings{
		"input": problem.input, "objectives": shape.Objectives, "genome": shape.Genome, "bounds": bounds, "shift": shape.Shift, "bits": shape.Bits,
		"integers": shape.Integers, "block_size": shape.BlockSize, "iterations": shape.Iterations, "holder": shape.Holder,

		"strategy": o.Strategy, "engine": o.Engine, "population": o.Population, "offspring": o.Offspring,
		"selection": o.Selection, "tournament_size": o.TournamentSize, "tournament_rate": o.TournamentRate,
		"crossover": o.Crossover, "crossover_rate": o.CrossoverRate, "crossover_index": o.CrossoverIndex,
		"mutation": o.Mutation, "mutation_rate": o.MutationRate, "mutation_index": o.MutationIndex,
		"sigma": o.Sigma, "no_local_search": o.NoLocalSearch,
		"replacement": o.Replacement, "reduction": o.Reduction, "reduction_size": o.ReductionSize,
		"surviving_parents": o.SurvivingParents, "surviving_offspring": o.SurvivingOffspring, "elites": o.Elites, "elitism": o.Elitism,
		"islands": o.Islands, "migration_interval": o.MigrationInterval, "migrants": o.Migrants,

		"runs": o.Runs, "target_fitness": o.Target,
	}
	problem.own.addSettings(settings)
	return settings.with(o.Limits)
}

func newFitSettings(o gp.Options) savedSettings {
	list := func(items []string) string { return strings.Join(items, ",") }
	return savedSettings{
		"engine": o.Engine, "ops": o.Operators.String(), "max_size": o.MaxSize, "population": o.Population, "islands": o.Islands,
		"cost": list(o.Costs), "max_cost": o.MaxCost, "max_nesting": list(o.MaxNesting), "max_argument": list(o.MaxArgument), "exponents": o.Exponents,
		"require": list(o.Require), "positive": o.Positive, "bounds": o.Bounds, "rising": list(o.Rising), "falling": list(o.Falling),
		"dimensionless_constants": o.DimensionlessConstants,
	}.with(o.Limits)
}

func (s savedSettings) with(l run.Limits) savedSettings {
	s["time"], s["generations"], s["evaluations"], s["stagnation"] = l.Time.Seconds(), l.Generations, l.Evaluations, l.Stagnation
	maps.DeleteFunc(s, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
	return s
}
