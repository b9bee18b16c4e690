package outcome

import (
	"fmt"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/problem"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/repeat"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/spell"
)

// savedSettings records what a search used under the names of its flags, as lists where a flag repeats.
func savedSettings(spec *problem.Spec, shape problems.Options, o ga.Options) repeat.Settings {
	if spec.NumbersOnly {
		o.Mutation, o.MutationIndex = "", nil // The strategy decides them, and es has no such flags.
	}
	s := repeat.Settings{
		"input": spec.Input, "objectives": shape.Objectives, "genome": shape.Genome, "shift": shape.Shift, "bits": shape.Bits,
		"integers": shape.Integers, "block_size": shape.BlockSize, "iterations": shape.Iterations, "holder": shape.Holder,

		"var": spec.Variables, "constraint": spec.Constraints, "set": spec.Set, "guess": spec.Guess, "let": spec.Let,
		"tolerance": spec.Tolerance, "exec": spec.Exec, "jobs": spec.Jobs, "exec_timeout": spec.Timeout.Seconds(),

		"strategy": o.Strategy, "engine": o.Engine, "population": o.Population, "offspring": o.Offspring,
		"selection": o.Selection, "tournament_size": o.TournamentSize, "tournament_rate": o.TournamentRate,
		"crossover": o.Crossover, "crossover_rate": o.CrossoverRate, "crossover_index": o.CrossoverIndex,
		"mutation": o.Mutation, "mutation_rate": o.MutationRate, "mutation_index": o.MutationIndex,
		"sigma": o.Sigma, "no_local_search": o.NoLocalSearch,
		"replacement": o.Replacement, "reduction": o.Reduction, "reduction_size": o.ReductionSize, "elites": o.Elites,
		"surviving_parents": o.SurvivingParents, "surviving_offspring": o.SurvivingOffspring, "elitism": o.Elitism,
		"islands": o.Islands, "migration_interval": o.MigrationInterval, "migrants": o.Migrants,

		"runs": o.Runs, "target_fitness": o.Target,
	}
	if shape.Bounds != nil {
		s["bounds"] = fmt.Sprint(spell.Number(shape.Bounds[0]), ":", spell.Number(shape.Bounds[1]))
	}
	add := func(flag, value string) {
		earlier, _ := s[flag].([]string)
		s[flag] = append(earlier, value)
	}
	for _, objective := range spec.Objectives {
		add(goalOf(objective), objective.Expression)
	}
	for _, m := range spec.Models {
		add("model", m.Name+"="+m.Path)
	}
	for _, t := range spec.Tables {
		add("table", t.Name+"="+t.Path)
	}
	return s.WithLimits(o.Limits)
}

func goalOf(objective problems.Objective) string {
	if objective.Maximize {
		return "maximize"
	}
	return "minimize"
}
