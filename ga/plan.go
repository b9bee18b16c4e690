package ga

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/gpreg/gpreg/internal/genetic"
)

// valueOf returns an option's value, or zero if it does not apply.
func valueOf[T any](option *T) T { return *cmp.Or(option, new(T)) }

// basicPlan returns the sizes and settings that every strategy's plan has.
func (j *job) basicPlan() *genetic.Plan {
	return &genetic.Plan{
		Length: int32(j.problem.Length), Integers: int32(j.problem.Integers), Objectives: int32(len(j.problem.Maximized)),
		Parents: int32(j.Population), Offspring: int32(j.Offspring), Sigma: float32(j.Sigma),
		Islands: int32(j.Islands), Migrants: int32(valueOf(j.Migrants)),
	}
}

// composed gives a strategy that embeds it the plan of the selection, operators and replacement that the options name.
type composed struct{}

func (composed) newPlan(j *job) (*genetic.Plan, error) {
	plan := j.basicPlan()

	plan.Selection = map[string]genetic.Selection{roulette: genetic.Roulette, pairs: genetic.Pairs}[j.Selection]
	plan.TournamentSize = int32(max(j.TournamentSize, 1)) // Random selection is a tournament of one.
	plan.UpsetChance = genetic.ChanceOf(1 - *cmp.Or(j.TournamentRate, new(1.0)))

	plan.Crossover, plan.CrossoverChance = j.crossover(), genetic.ChanceOf(valueOf(j.CrossoverRate))
	plan.CrossoverPower = float32(1 / (valueOf(j.CrossoverIndex) + 1))

	plan.Mutation, plan.MutationChance = j.mutation(), genetic.ChanceOf(valueOf(j.MutationRate))
	plan.MutationPower = float32(1 / (valueOf(j.MutationIndex) + 1))
	// These are Schwefel's learning rates for step sizes.
	variables := float64(j.problem.Length)
	plan.CommonRate, plan.OwnRate = float32(1/math.Sqrt(2*variables)), float32(1/math.Sqrt(2*math.Sqrt(variables)))
	if plan.Mutation.IsPerGene() && *j.MutationRate > 0 {
		plan.MutationChance, plan.Gaps = genetic.ChanceOf(1), genetic.GapsOf(*j.MutationRate)
	}

	// Edge assembly leaves little for local search to do, and that would cost variety.
	plan.ImprovesFirst = j.problem.Improve != nil && !j.NoLocalSearch
	plan.ImprovesChildren = plan.ImprovesFirst && !(j.assembles() && plan.Mutation == genetic.NoMutation)

	places := j.Population - *j.Elites
	allChildrenSurvive := j.Offspring == places && cmp.Or(j.SurvivingOffspring, places) == places
	plan.Swaps = j.Replacement == comma && allChildrenSurvive && *j.Elites <= 1 && j.Elitism != weak
	if !plan.Swaps {
		stages, err := j.stages()
		if errors.Is(err, errIndivisible) {
			return nil, fmt.Errorf("%w; use %s", err, j.nearestDivisible())
		} else if err != nil {
			return nil, err
		}
		plan.StageCount = int32(copy(plan.Stages[:], stages))
	}
	return plan, nil
}

func (o *Options) strongElites() int {
	if o.Elitism == strong {
		return *o.Elites
	}
	return 0
}

// newStage returns a stage that keeps the best.
func newStage(from, count, keep, to int) genetic.Stage {
	return genetic.Stage{From: int32(from), Count: int32(count), Keep: int32(keep), To: int32(to), Groups: 1}
}

// stages builds the steps of replacement. Strong elites are set aside first. Parents and
// children are then reduced apart, if that is asked for, and together. Weak elites
// take the last places: they are the best of all who have none yet.
func (o *Options) stages() (stages []genetic.Stage, err error) {
	places, first := o.Population-*o.Elites, o.strongElites()
	reduce := func(from, count, keep, to int) {
		if count == keep && from == to || err != nil {
			return
		}
		stage := newStage(from, count, keep, to)
		switch {
		case count == keep:
			stage.Groups = int32(count) // all pass
		case o.Reduction == tournament:
			stage.Groups, stage.TournamentSize = 0, int32(o.ReductionSize)
		case o.Reduction == dispar:
			stage.Groups, err = disparGroups(count, keep, o.ReductionSize)
		}
		stages = append(stages, stage)
	}

	if first > 0 {
		stages = append(stages, newStage(0, o.Population, first, 0))
	}
	parents, children := 0, cmp.Or(o.SurvivingOffspring, o.Offspring)
	if o.Replacement == plus {
		parents = cmp.Or(o.SurvivingParents, o.Population-first)
		reduce(first, o.Population-first, parents, first)
	}
	if parents+children < places {
		var flags []string
		if o.Offspring < places-parents {
			flags = append(flags, fmt.Sprint("--offspring ", places-parents))
		}
		if o.SurvivingOffspring != 0 {
			flags = append(flags, fmt.Sprint("--surviving-offspring ", places-parents))
		}
		return nil, fmt.Errorf("only %d would be left for the %d places of the next generation; use %s or more",
			parents+children, places, strings.Join(flags, " and "))
	}
	if o.Replacement == comma && o.SurvivingOffspring == 0 {
		reduce(o.Population, o.Offspring, places, first)
	} else {
		reduce(o.Population, o.Offspring, children, first+parents)
		reduce(first, parents+children, places, first)
	}
	if o.Elitism == weak {
		stages = append(stages, newStage(places, o.Population+o.Offspring-places, *o.Elites, places))
	}
	return stages, err
}
