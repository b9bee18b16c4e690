package ga

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
)

// setDefaults fills in what the user left open. An option that does not apply
// stays as it was given, so that checkUnused can tell.
func (j *job) setDefaults() {
	j.strategy.setDefaults(&j.Options, j.problem)
	fillIn(&j.Engine, masterSlave)
	fillIn(&j.Runs, 1)
	if j.Engine == islands {
		fillIn(&j.Islands, usualIslands)
	}
	fillIn(&j.Islands, 1)
	if j.Islands > 1 {
		fillIn(&j.MigrationInterval, usualMigrationInterval)
		fillIn(&j.Migrants, new(j.migrants()))
	}
	if !math.IsInf(j.problem.Goal, 0) {
		fillIn(&j.Target, new(signed(j.problem, j.problem.Goal)))
	}
}

func fillIn[T comparable](option *T, usual T) { *option = cmp.Or(*option, usual) }

const (
	usualPopulation, islandPopulation    = 512, 64
	usualIslands, usualMigrationInterval = 16, 50
)

// signed turns an objective into a fitness, and back.
func signed(p *genetic.Problem, value float64) float64 {
	if p.Maximize {
		return 0 - value
	}
	return value
}

func (o *Options) crossover() genetic.Crossover {
	return genetic.Crossover(slices.Index(crossoverNames[:], o.Crossover))
}

func (o *Options) mutation() genetic.Mutation {
	return genetic.Mutation(slices.Index(mutationNames[:], o.Mutation))
}

// assembles reports whether the crossover is edge assembly (EAX).
func (o *Options) assembles() bool { return o.crossover() == genetic.EdgeAssembly }

func (o *Options) impliesIslands() bool {
	return o.Islands > 1 || o.Migrants != nil || o.MigrationInterval != 0
}

// These list the operators that suit each kind of genome, the default first.
var (
	crossoversOf = map[genetic.Kind][]genetic.Crossover{
		genetic.Bits:        {genetic.Uniform, genetic.OnePoint, genetic.TwoPoint, genetic.NoCrossover},
		genetic.Reals:       {genetic.SBX, genetic.Blend, genetic.Arithmetic, genetic.Uniform, genetic.NoCrossover},
		genetic.Permutation: {genetic.Order, genetic.EdgeAssembly, genetic.NoCrossover},
	}
	mutationsOf = map[genetic.Kind][]genetic.Mutation{
		genetic.Bits:        {genetic.BitFlip, genetic.OneBit, genetic.NoMutation},
		genetic.Reals:       {genetic.Polynomial, genetic.Gaussian, genetic.SelfAdaptive, genetic.NoMutation},
		genetic.Permutation: {genetic.Inversion, genetic.Swap, genetic.Insert, genetic.NoMutation},
	}
)

// chooseOperators fills in a strategy's usual operators, unless the problem has its own.
func (o *Options) chooseOperators(p *genetic.Problem, crossover genetic.Crossover, mutation genetic.Mutation, selection string) {
	if p.Own.Cross != nil {
		crossover = genetic.OwnCrossover
	}
	if p.Own.Mutate != nil {
		mutation = genetic.OwnMutation
	}
	fillIn(&o.Crossover, crossoverNames[crossover])
	if o.assembles() {
		// Edge assembly replaces a parent only by a better child, so it needs variety more than pressure.
		mutation, selection = genetic.NoMutation, pairs
	}
	if o.TournamentSize != 0 || o.TournamentRate != nil {
		selection = tournament
	}
	fillIn(&o.Mutation, mutationNames[mutation])
	fillIn(&o.Selection, selection)
}

// chooseEngine fills in the usual engine, unless the options ask for islands.
func (o *Options) chooseEngine(usual string) {
	if o.impliesIslands() {
		usual = islands
	}
	fillIn(&o.Engine, usual)
}

// chooseComposedEngine fills in the engine that the operators and the reduction call for.
func (o *Options) chooseComposedEngine() {
	switch {
	case o.Engine == dispar:
		fillIn(&o.Reduction, dispar)
	case o.assembles():
		fillIn(&o.Engine, masterSlave)
	case o.Reduction == dispar:
		o.chooseEngine(dispar)
	}
	o.chooseEngine(generational)
}

// choosePopulation fills in the usual population, unless evaluations are costly or there are islands.
func (o *Options) choosePopulation(p *genetic.Problem, usual int) {
	if o.Engine == islands {
		usual = islandPopulation
	}
	o.Population = cmp.Or(o.Population, o.costlyPopulation(p), usual)
}

// costlyPopulation leaves a small budget enough generations to learn in. It is 0 if evaluations are cheap.
func (o *Options) costlyPopulation(p *genetic.Problem) int {
	const least, most, generations = 8, 100, 12
	if !p.IsCostly() {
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
	return batch.RoundUp(population, max(p.Advice.AtOnce, 1))
}

// chooseSurvival fills in the elites, the number of children and the reduction, once the population is known.
func (o *Options) chooseSurvival() {
	if o.Population > 1 && o.Elitism != "" {
		fillIn(&o.Elites, new(1))
	}
	fillIn(&o.Elites, new(0))
	if *o.Elites > 0 {
		fillIn(&o.Elitism, strong)
	}
	switch places := o.Population - *o.Elites; {
	case o.Offspring != 0:
	case o.Replacement == plus:
		o.Offspring = o.Population - o.strongElites()
	case o.Reduction != "" || o.SurvivingOffspring != 0:
		o.Offspring = 2 * places
	default:
		o.Offspring = places
	}
	if o.Replacement == plus || o.Offspring > o.Population-*o.Elites {
		o.Reduction = cmp.Or(o.Reduction, best)
	}
	if o.Reduction == tournament {
		o.ReductionSize = cmp.Or(o.ReductionSize, 4)
	}
}

func (o *Options) chooseRates(p *genetic.Problem) {
	// Where parents survive, a bold child costs nothing. Where they do not, it undoes their progress.
	crossoverIndex, mutationIndex := 20.0, 20.0
	if p.Maximized != nil {
		crossoverIndex = 15 // as is usual for NSGA-II
	} else if o.Replacement == plus {
		crossoverIndex, mutationIndex = 2, 5
	}
	if o.Selection == tournament {
		fillIn(&o.TournamentSize, 2)
		fillIn(&o.TournamentRate, new(1.0))
	}
	switch o.crossover() {
	case genetic.NoCrossover:
	case genetic.EdgeAssembly:
		fillIn(&o.CrossoverRate, new(1.0))
	case genetic.SBX:
		fillIn(&o.CrossoverIndex, &crossoverIndex)
		fallthrough
	default:
		fillIn(&o.CrossoverRate, new(0.9))
	}
	switch mutation := o.mutation(); {
	case mutation == genetic.NoMutation:
	case mutation.IsPerGene():
		fillIn(&o.MutationRate, new(min(1/float64(p.Length), 0.5)))
	case mutation == genetic.SelfAdaptive || mutation == genetic.OwnMutation:
		fillIn(&o.MutationRate, new(1.0))
	default:
		fillIn(&o.MutationRate, new(0.1))
	}
	switch o.mutation() {
	case genetic.Polynomial:
		fillIn(&o.MutationIndex, &mutationIndex)
	case genetic.Gaussian:
		fillIn(&o.Sigma, 0.1)
	case genetic.SelfAdaptive:
		// Steps grow readily, but ones that start wider than a function's ripples are slow to shrink.
		fillIn(&o.Sigma, 0.025)
	}
}
