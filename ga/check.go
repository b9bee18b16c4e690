package ga

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// The largest settings, far above real use, so that a slip of the keyboard gives a message.
const (
	mostIndividuals = 1 << 28
	mostDemes       = 1 << 20
	mostThreads     = 4096
	mostContestants = 4096
)

// Validate returns the first fault in the options, in terms of gpreg's flags.
func (o Options) Validate(problem Problem) error {
	_, err := o.prepare(problem)
	return err
}

// job is a problem with settings that suit it.
type job struct {
	Options
	strategy strategy
	problem  *genetic.Problem
	plan     *genetic.Plan

	evaluate genetic.Evaluator // scores migrants, and is made when the first ones arrive

	recorder   *run.Recorder
	resumed    *snapshot // the checkpoint's, until its wave begins
	isCutShort bool      // a cluster can make no more of its runs
	failure    error     // why a user's own code could not go on
}

func (o Options) prepare(handle Problem) (*job, error) {
	device, deviceErr := run.ParseDevice(o.Device)
	arithmetic, mathErr := run.ParseMath(o.Math)
	if err := cmp.Or(deviceErr, mathErr, o.checkNames(), o.checkRanges()); err != nil {
		return nil, err
	}
	if o.Math == "" {
		arithmetic = genetic.MathOf(handle)
	}
	problem, err := genetic.Open(handle, arithmetic)
	if problem == nil {
		return nil, cmp.Or(err, errors.New("there is no problem to optimise"))
	}
	o.Math = arithmetic.String()
	if o.Strategy == AutoStrategy && o.Sigma == 0 && problem.Kind == genetic.Permutation && problem.AsReals != nil {
		o.Strategy = "" // Moves on the order itself do better than any strategy on random keys.
	}
	if o.Strategy != "" && problem.AsReals != nil {
		problem = problem.AsReals()
	}
	j, err := newJob(o, problem)
	if errors.Is(err, errIndivisible) && o.Engine != dispar && o.Reduction == "" && o.ReductionSize == 0 {
		o.Reduction = best // The user did not ask for DISPAR, so the sizes need not suit it.
		j, err = newJob(o, problem)
	}
	if err == nil && j.idlesCards() && o.Islands == 0 && o.Engine == "" && j.Engine != annealing {
		// Each card gets an island as large as the single population would have been.
		o.Islands, o.Population = len(device.Cards), j.Population
		return newJob(o, problem)
	}
	return j, err
}

func newJob(o Options, problem *genetic.Problem) (j *job, err error) {
	if o.Strategy != "" && problem.Kind != genetic.Reals {
		return nil, fmt.Errorf("an evolution strategy needs real or integer genes, and this genome is %s; use gpreg ga",
			kindNames[problem.Kind])
	}
	j = &job{Options: o, problem: problem, recorder: &run.Recorder{}}
	j.strategy = j.chooseStrategy(problem)
	j.setDefaults()
	if problem.IsCostly() && j.Runs > 1 {
		return nil, errors.New("a command has one budget and one log, so it makes one run; " +
			"leave out --runs, and repeat it with other seeds")
	}
	if err := j.checkFront(); err != nil {
		return nil, err
	}
	isComposed := j.strategy.traits().isComposed
	if isComposed {
		err = cmp.Or(j.checkOperators(problem), j.checkEngine(), j.checkSizes())
	} else {
		err = j.checkTraits()
	}
	if err != nil {
		return nil, err
	}
	if j.plan, err = j.strategy.newPlan(j); err != nil {
		return nil, err
	}
	j.plan.Arrange(problem.GeneBytes())
	if isComposed {
		err = j.checkUnused(problem)
	}
	return j, err
}

func (o *Options) checkNames() error {
	for _, option := range [][2]string{
		{"strategy", o.Strategy}, {"engine", o.Engine}, {"selection", o.Selection}, {"crossover", o.Crossover},
		{"mutation", o.Mutation}, {"replacement", o.Replacement}, {"reduction", o.Reduction}, {"elitism", o.Elitism},
	} {
		flag, name := option[0], option[1]
		if name != "" && !slices.Contains(Choices(flag), name) {
			return fmt.Errorf("unknown --%s %q; choose from %s", flag, name, strings.Join(Choices(flag), ", "))
		}
	}
	return nil
}

func within[N int | float64](flag string, value *N, least, most N) error {
	if value != nil && !(*value >= least && *value <= most) {
		return fmt.Errorf("--%s must be from %v to %v", flag, least, most)
	}
	return nil
}

// withinIfSet is for an option whose zero is its default.
func withinIfSet[N int | float64](flag string, value, least, most N) error {
	if value == 0 {
		return nil
	}
	return within(flag, &value, least, most)
}

func (o *Options) checkRanges() error {
	const mostIndex = 10_000
	if o.Limits.Time < 0 || o.Limits.Generations < 0 || o.Limits.Evaluations < 0 || o.Limits.Stagnation < 0 {
		return errors.New("--time, --generations, --evaluations and --stagnation must be positive")
	}
	if last := math.MaxUint64 - uint64(max(o.Runs, 1)-1); o.Seed > last {
		return fmt.Errorf("the seeds of --runs %d would pass 2^64 - 1; use --seed %d or less", o.Runs, last)
	}
	return cmp.Or(
		withinIfSet("population", o.Population, 1, mostIndividuals),
		withinIfSet("offspring", o.Offspring, 1, mostIndividuals),
		withinIfSet("tournament-size", o.TournamentSize, 1, mostContestants),
		within("tournament-rate", o.TournamentRate, 0.5, 1),
		within("crossover-rate", o.CrossoverRate, 0, 1),
		within("crossover-index", o.CrossoverIndex, 0, mostIndex),
		within("mutation-rate", o.MutationRate, 0, 1),
		within("mutation-index", o.MutationIndex, 0, mostIndex),
		withinIfSet("sigma", o.Sigma, 1e-20, 1),
		withinIfSet("reduction-size", o.ReductionSize, 2, mostContestants),
		withinIfSet("islands", o.Islands, 1, mostDemes),
		withinIfSet("migration-interval", o.MigrationInterval, 1, math.MaxInt32),
		withinIfSet("runs", o.Runs, 1, mostDemes),
		within("target-fitness", o.Target, -math.MaxFloat64, math.MaxFloat64),
		withinIfSet("threads", o.Threads, 1, mostThreads),
	)
}

var kindNames = [...]string{genetic.Bits: "bits", genetic.Reals: "numbers", genetic.Permutation: "a permutation"}

func (o *Options) checkOperators(p *genetic.Problem) error {
	crossovers, mutations := crossoversOf[p.Kind], mutationsOf[p.Kind]
	if p.Own.Cross != nil {
		crossovers = append([]genetic.Crossover{genetic.OwnCrossover}, crossovers...)
	} else if o.crossover() == genetic.OwnCrossover {
		return errors.New("--crossover own needs a C file that has a crossover; add one, or leave the flag out")
	}
	if p.Own.Mutate != nil {
		mutations = append([]genetic.Mutation{genetic.OwnMutation}, mutations...)
	} else if o.mutation() == genetic.OwnMutation {
		return errors.New("--mutation own needs a C file that has a mutation; add one, or leave the flag out")
	}
	if o.assembles() && p.Kind == genetic.Permutation && p.NewAssembler == nil {
		return errors.New("edge assembly needs the distances of a tsp; use --crossover order")
	}
	return cmp.Or(
		checkSuits("crossover", o.crossover(), crossovers, crossoverNames[:], p.Kind),
		checkSuits("mutation", o.mutation(), mutations, mutationNames[:], p.Kind),
	)
}

func checkSuits[Op ~int32](flag string, chosen Op, suitable []Op, names []string, kind genetic.Kind) error {
	if slices.Contains(suitable, chosen) {
		return nil
	}
	var others []string
	for _, operator := range suitable[1:] {
		others = append(others, names[operator])
	}
	return fmt.Errorf("--%s %s does not suit a genome of %s; use %s, or else %s",
		flag, names[chosen], kindNames[kind], names[suitable[0]], strings.Join(others, ", "))
}

func (o *Options) checkEngine() error {
	switch {
	case o.assembles() && o.Engine != masterSlave:
		return fmt.Errorf("edge assembly runs only on the host; use --engine %s, or --crossover order", masterSlave)
	case o.Engine == dispar && o.Reduction != dispar:
		return fmt.Errorf("--engine %s has its own reduction; for --reduction %s, use --engine %s",
			dispar, o.Reduction, generational)
	case o.Islands > 1 && o.Engine != islands && o.Engine != masterSlave:
		return fmt.Errorf("--engine %s has one population; for --islands, use --engine %s", o.Engine, islands)
	}
	return nil
}

func (o *Options) checkMigrants() error {
	if err := within("migrants", o.Migrants, 0, o.Population/2); err != nil {
		return fmt.Errorf("%w, half of an island", err)
	}
	return nil
}

func (o *Options) checkSizes() error {
	if err := within("elites", o.Elites, 0, o.Population-1); err != nil {
		return fmt.Errorf("%w, below the population", err)
	}
	if err := o.checkMigrants(); err != nil {
		return err
	}
	if o.SurvivingParents != 0 && o.Replacement == comma {
		return errors.New("no parent survives under --replacement comma; use plus, or keep the best with --elites")
	}
	if o.Offspring > mostIndividuals {
		return fmt.Errorf("--population %d would have %d children, and the limit is %d; set --offspring",
			o.Population, o.Offspring, mostIndividuals)
	}
	return cmp.Or(
		withinIfSet("surviving-parents", o.SurvivingParents, 1, o.Population-o.strongElites()),
		withinIfSet("surviving-offspring", o.SurvivingOffspring, 1, o.Offspring),
	)
}

// checkUnused refuses an option that would be ignored.
func (o *Options) checkUnused(p *genetic.Problem) error {
	crossover, mutation := o.crossover(), o.mutation()
	hasSteps := mutation == genetic.Gaussian || mutation == genetic.SelfAdaptive
	reducesInSets := o.Reduction == tournament || o.Reduction == dispar
	for _, option := range []struct {
		flag          string
		isSet, isUsed bool
		needs         string
	}{
		{"tournament-size", o.TournamentSize != 0, o.Selection == tournament, "--selection tournament"},
		{"tournament-rate", o.TournamentRate != nil, o.Selection == tournament, "--selection tournament"},
		{"crossover-rate", o.CrossoverRate != nil, crossover != genetic.NoCrossover, "a --crossover"},
		{"crossover-index", o.CrossoverIndex != nil, crossover == genetic.SBX, "--crossover sbx"},
		{"mutation-rate", o.MutationRate != nil, mutation != genetic.NoMutation, "a --mutation"},
		{"mutation-index", o.MutationIndex != nil, mutation == genetic.Polynomial, "--mutation polynomial"},
		{"sigma", o.Sigma != 0, hasSteps, "--mutation gaussian or self-adaptive"},
		{"no-local-search", o.NoLocalSearch, p.Improve != nil, "a problem that has local search: tsp or knapsack"},
		{"reduction-size", o.ReductionSize != 0, reducesInSets, "--reduction dispar or tournament"},
		{"elitism", o.Elitism != "", *o.Elites > 0, "--elites of 1 or more"},
		{"migrants", o.Migrants != nil, o.Islands > 1, "--islands of 2 or more"},
		{"migration-interval", o.MigrationInterval != 0, o.Islands > 1, "--islands of 2 or more"},
	} {
		if option.isSet && !option.isUsed {
			return fmt.Errorf("--%s would have no effect; leave it out, or use %s", option.flag, option.needs)
		}
	}
	return nil
}
