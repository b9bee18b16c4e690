package ga

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

// withDefaults fills in what the user left open. An option that does not apply
// stays as it was given, so that checkUnused can tell.
func (o Options) withDefaults(p *genetic.Problem) Options {
	o.Runs = cmp.Or(o.Runs, 1)
	if o.Strategy == auto {
		o.Strategy = o.suitedStrategy(p)
	}
	if o.composes() {
		if o.chooseOperators(p); p.Maximized != nil {
			o.chooseFront(p)
		}
		o.chooseEngine(p)
		o.chooseReplacement(p)
		o.chooseRates(p)
	} else {
		o.chooseStrategy(p)
	}
	if o.Target == nil && !math.IsInf(p.Goal, 0) {
		o.Target = new(signed(p, p.Goal))
	}
	return o
}

func fillIn[T comparable](option *T, usual T) { *option = cmp.Or(*option, usual) }

const usualIslands, islandPopulation = 16, 64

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

func (o *Options) assembles() bool { return o.crossover() == genetic.EdgeAssembly }

func (o *Options) impliesIslands() bool {
	return o.Islands > 1 || o.Migrants != nil || o.MigrationInterval != 0
}

// The operators that suit each kind of genome, the default first.
var (
	crossoversOf = map[genetic.Kind][]genetic.Crossover{
		genetic.Bits:        {genetic.Uniform, genetic.OnePoint, genetic.TwoPoint, genetic.NoCrossover},
		genetic.Reals:       {genetic.SBX, genetic.Blend, genetic.Arithmetic, genetic.Uniform, genetic.NoCrossover},
		genetic.Permutation: {genetic.Order, genetic.EdgeAssembly, genetic.NoCrossover},
	}
	mutationsOf = map[genetic.Kind][]genetic.Mutation{
		genetic.Bits:        {genetic.BitFlip, genetic.OneBit, genetic.NoMutation},
		genetic.Reals:       {genetic.Polynomial, genetic.Gaussian, genetic.SelfAdaptive, genetic.NoMutation},
		genetic.Permutation: {genetic.Inversion, genetic.Swap, genetic.NoMutation},
	}
)

func (o *Options) chooseOperators(p *genetic.Problem) {
	crossover, mutation, selection := cmp.Or(p.Advice.Crossover, crossoversOf[p.Kind][0]), mutationsOf[p.Kind][0], tournament
	switch {
	case o.Strategy != "":
		crossover, mutation, selection = genetic.Uniform, genetic.SelfAdaptive, random
	case p.NewAssembler != nil && !o.NoLocalSearch && (o.Engine == masterSlave || o.Engine == "" && !o.impliesIslands()):
		crossover = genetic.EdgeAssembly
	}
	if p.Own.Cross != nil {
		crossover = genetic.OwnCrossover
	}
	if p.Own.Mutate != nil {
		mutation = genetic.OwnMutation
	}
	if o.Crossover = cmp.Or(o.Crossover, crossoverNames[crossover]); o.assembles() {
		// It replaces a parent only by a better child, so it needs variety more than pressure.
		mutation, selection = genetic.NoMutation, pairs
	}
	if o.TournamentSize != 0 || o.TournamentRate != nil {
		selection = tournament
	}
	o.Mutation, o.Selection = cmp.Or(o.Mutation, mutationNames[mutation]), cmp.Or(o.Selection, selection)
}

// usualReplacement is what suits a problem when nothing that the user set implies otherwise.
func (o *Options) usualReplacement(p *genetic.Problem) string {
	switch {
	case o.SurvivingParents != 0 || o.Engine == dispar || o.Strategy != "":
		return plus
	case o.Engine == generational || o.assembles():
		return comma
	case p.Kind == genetic.Bits && p.Improve == nil && o.Reduction == "":
		return cmp.Or(p.Advice.Replacement, comma)
	}
	return plus
}

func (o *Options) chooseEngine(p *genetic.Problem) {
	o.Replacement = cmp.Or(o.Replacement, o.usualReplacement(p))
	if o.Engine == dispar || o.Engine != generational && o.Replacement == plus && o.Strategy == "" {
		o.Reduction = cmp.Or(o.Reduction, dispar)
	}
	switch {
	case o.Engine != "":
	case o.assembles():
		o.Engine = masterSlave
	case o.impliesIslands():
		o.Engine = islands
	case o.Reduction == dispar:
		o.Engine = dispar
	default:
		o.Engine = generational
	}
	if o.Engine == islands {
		o.Islands = cmp.Or(o.Islands, usualIslands)
	}
	o.Islands = cmp.Or(o.Islands, 1)
}

func (o *Options) chooseReplacement(p *genetic.Problem) {
	const childrenPerParent = 7 // what step sizes need in order to adapt
	switch {
	case o.Population != 0:
	case o.Strategy != "" && o.Offspring != 0:
		o.Population = max(o.Offspring/childrenPerParent, 1)
	case p.Ledger != nil && o.Strategy != "":
		o.Population = (o.costlyPopulation(p) + childrenPerParent - 1) / childrenPerParent
	case p.Ledger != nil:
		o.Population = o.costlyPopulation(p)
	case o.Engine == islands:
		o.Population = islandPopulation
	default:
		o.Population = cmp.Or(p.Advice.Population, 512)
	}
	if o.Elites == nil {
		// Reducing parents with their children keeps the best anyway, and an elite would stall step sizes.
		o.Elites = new(0)
		if o.Population > 1 && (o.Elitism != "" || o.Replacement == comma && o.Strategy == "" && o.Selection != pairs && o.Reduction == "") {
			o.Elites = new(1)
		}
	}
	if *o.Elites > 0 {
		o.Elitism = cmp.Or(o.Elitism, strong)
	}
	switch places := o.Population - *o.Elites; {
	case o.Offspring != 0:
	case o.Strategy != "":
		o.Offspring = childrenPerParent * o.Population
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
	o.chooseMigration()
}

func (o *Options) chooseMigration() {
	if o.Islands > 1 {
		o.MigrationInterval, o.Migrants = cmp.Or(o.MigrationInterval, 50), cmp.Or(o.Migrants, new(min(2, o.Population/2)))
	}
}

func (o *Options) chooseRates(p *genetic.Problem) {
	// Where parents survive, a bold child costs nothing. Where they do not, it undoes their progress.
	crossoverIndex, mutationIndex := 20.0, 20.0
	if o.Replacement == plus {
		crossoverIndex, mutationIndex = 2, 5
	}
	if o.Selection == tournament {
		o.TournamentSize, o.TournamentRate = cmp.Or(o.TournamentSize, 2), cmp.Or(o.TournamentRate, new(1.0))
	}
	switch o.crossover() {
	case genetic.NoCrossover:
	case genetic.SBX:
		o.CrossoverIndex, o.CrossoverRate = cmp.Or(o.CrossoverIndex, &crossoverIndex), cmp.Or(o.CrossoverRate, new(0.9))
	default:
		if o.assembles() || o.Strategy != "" {
			o.CrossoverRate = cmp.Or(o.CrossoverRate, new(1.0))
		}
		o.CrossoverRate = cmp.Or(o.CrossoverRate, new(0.9))
	}
	switch mutation := o.mutation(); {
	case mutation == genetic.NoMutation:
	case mutation.IsPerGene():
		o.MutationRate = cmp.Or(o.MutationRate, new(min(1/float64(p.Length), 0.5)))
	case mutation == genetic.SelfAdaptive || mutation == genetic.OwnMutation:
		o.MutationRate = cmp.Or(o.MutationRate, new(1.0))
	default:
		o.MutationRate = cmp.Or(o.MutationRate, new(0.1))
	}
	switch o.mutation() {
	case genetic.Polynomial:
		o.MutationIndex = cmp.Or(o.MutationIndex, &mutationIndex)
	case genetic.Gaussian:
		o.Sigma = cmp.Or(o.Sigma, 0.1)
	case genetic.SelfAdaptive:
		// Steps grow readily, but ones that start wider than a function's ripples are slow to shrink.
		o.Sigma = cmp.Or(o.Sigma, 0.025)
	}
}
