package ga

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/cma"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// composes reports whether the search is made of the selection, operators and replacement that options name.
func (o *Options) composes() bool { return o.Strategy != covariance && o.Strategy != differential }

// foreignFlag returns an option that is set, and that a strategy which does not compose has no use for.
func (o *Options) foreignFlag(strategy string) string {
	isCMA := strategy == covariance
	for _, option := range []struct {
		flag  string
		isSet bool
	}{
		{"engine " + o.Engine, o.Engine == dispar || isCMA && o.Engine == islands},
		{"offspring", o.Offspring != 0}, {"selection", o.Selection != ""},
		{"tournament-size", isCMA && o.TournamentSize != 0}, {"tournament-rate", o.TournamentRate != nil},
		{"crossover", o.Crossover != ""}, {"crossover-rate", o.CrossoverRate != nil}, {"crossover-index", o.CrossoverIndex != nil},
		{"mutation", o.Mutation != ""}, {"mutation-rate", o.MutationRate != nil}, {"mutation-index", o.MutationIndex != nil},
		{"sigma", !isCMA && o.Sigma != 0}, {"no-local-search", o.NoLocalSearch},
		{"replacement", o.Replacement != ""}, {"reduction", o.Reduction != ""}, {"reduction-size", o.ReductionSize != 0},
		{"surviving-parents", o.SurvivingParents != 0}, {"surviving-offspring", o.SurvivingOffspring != 0},
		{"elites", o.Elites != nil}, {"elitism", o.Elitism != ""},
		{"islands", isCMA && o.Islands > 1}, {"migrants", isCMA && o.Migrants != nil}, {"migration-interval", isCMA && o.MigrationInterval != 0},
	} {
		if option.isSet {
			return option.flag
		}
	}
	return ""
}

// suitedStrategy is what auto stands for. Differential evolution is the surest in a given time, and copes with
// many minima and with integers. CMA-ES needs the fewest evaluations.
func (o *Options) suitedStrategy(p *genetic.Problem) string {
	switch {
	case p.Maximized != nil && p.Kind == genetic.Reals:
		return ""
	case p.Own.Cross != nil || p.Own.Mutate != nil:
		return selfAdaptive
	case p.Ledger != nil && 2*p.Integers <= p.Length && o.foreignFlag(covariance) == "":
		return covariance
	case o.foreignFlag(differential) == "" && cmp.Or(o.Population, leastDiffering) >= leastDiffering:
		return differential
	}
	return selfAdaptive
}

// leastDiffering is the smallest population of differential evolution.
const leastDiffering = 4

func (o *Options) chooseStrategy(p *genetic.Problem) {
	const mostDiffering, leaders = 256, 6
	if o.Engine == "" && o.impliesIslands() && o.Strategy == differential {
		o.Engine = islands
	}
	if o.Engine == islands {
		o.Islands, o.Population = cmp.Or(o.Islands, usualIslands), cmp.Or(o.Population, o.costlyPopulation(p), islandPopulation)
	}
	o.Islands = cmp.Or(o.Islands, 1)
	if o.Strategy == covariance {
		usual := cma.DefaultPopulation(p.Length)
		o.Engine, o.Population = cmp.Or(o.Engine, masterSlave), cmp.Or(o.Population, fillingWorkers(usual, p))
		o.Sigma = cmp.Or(o.Sigma, cma.DefaultSigma)
		return
	}
	o.Engine = cmp.Or(o.Engine, generational)
	o.Population = cmp.Or(o.Population, o.costlyPopulation(p), min(30+3*p.Length, mostDiffering))
	o.TournamentSize = cmp.Or(o.TournamentSize, min(leaders, o.Population))
	o.chooseMigration()
}

// costlyPopulation leaves a small budget enough generations to learn in. It is 0 if evaluations are cheap.
func (o *Options) costlyPopulation(p *genetic.Problem) int {
	const least, most, generations = 8, 100, 12
	if p.Ledger == nil {
		return 0
	}
	wanted := int64(8 + 3*p.Length + 12*len(p.Maximized))
	if o.Limits.Evaluations > 0 {
		wanted = min(wanted, o.Limits.Evaluations/generations)
	}
	return fillingWorkers(int(min(max(wanted, least), most)), p)
}

// fillingWorkers rounds a population up so that no worker is idle in its last round.
func fillingWorkers(population int, p *genetic.Problem) int {
	workers := max(p.Advice.AtOnce, 1)
	return (population + workers - 1) / workers * workers
}

// patience is how many generations without an improvement end a run with no limits.
func (j *job) patience() int {
	switch {
	case j.problem.Ledger != nil:
		return 40
	case j.problem.Maximized != nil:
		return 200
	case !j.composes(): // long enough for a restart to overtake the best
		return 2000 + 400*j.problem.Length
	}
	return cmp.Or(j.problem.Advice.Patience, 1000)
}

func (j *job) checkStrategy() error {
	if flag := j.foreignFlag(j.Strategy); flag != "" {
		return fmt.Errorf("--strategy %s has no use for --%s; leave one of them out", j.Strategy, flag)
	}
	switch {
	case j.Strategy == covariance && j.problem.Maximized != nil:
		return errors.New("CMA-ES takes one objective; leave out --strategy, or use de")
	case j.Strategy == covariance && j.Population < 2:
		return errors.New("CMA-ES needs a --population of 2 or more")
	case j.Strategy == differential && j.Population < leastDiffering:
		return fmt.Errorf("differential evolution needs a --population of %d or more", leastDiffering)
	case j.Islands == 1 && (j.Migrants != nil || j.MigrationInterval != 0):
		return errors.New("one island has no migrants; leave out --migrants and --migration-interval, or use --islands of 2 or more")
	}
	return cmp.Or(j.checkEngine(), j.checkMigrants())
}

// strategyPlan is the plan of a strategy that does not compose.
func (j *job) strategyPlan() *genetic.Plan {
	population := int32(j.Population)
	plan := &genetic.Plan{
		Length: int32(j.problem.Length), Integers: int32(j.problem.Integers), Parents: population, Offspring: population,
		Islands: int32(j.Islands), Migrants: int32(valueOf(j.Migrants)), Objectives: int32(len(j.problem.Maximized)),
	}
	if j.Strategy == covariance {
		plan.Swaps, plan.Sigma = true, float32(j.Sigma)
	} else {
		plan.Crossover, plan.TournamentSize = genetic.Differential, int32(j.TournamentSize)
		// With one objective, duels take the place of this stage.
		plan.StageCount, plan.Stages[0] = 1, genetic.Stage{Count: 2 * population, Keep: population, Groups: 1}
		if plan.Objectives == 0 {
			plan.Resolution = map[bool]float32{false: 2e-7, true: 1e-13}[j.problem.Math == run.Double]
		}
	}
	plan.Arrange(j.problem.GeneBytes())
	return plan
}

// unusedOperators warns of a C file's operators that the search passes over.
func (j *job) unusedOperators() []Warning {
	own := j.problem.Own
	if j.composes() || !slices.Contains([]bool{own.Cross != nil, own.Mutate != nil, own.Initialise != nil && j.Strategy == covariance}, true) {
		return nil
	}
	return []Warning{{"own_operators_unused", "--strategy " + j.Strategy + " has its own operators, and does not call those of the file; to use them, leave out --strategy, or use gpreg ga"}}
}
