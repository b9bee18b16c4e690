package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/ga"
)

// registerBreeding adds the flags that compose a genetic algorithm or, if the
// options have a Strategy, an evolution strategy.
func registerBreeding(cmd *cobra.Command, o *ga.Options) {
	choice := func(value *string, name, usage string) { choiceFlag(cmd, value, name, usage, ga.Choices(name)...) }

	choice(&o.Engine, "engine", "search with the engine of this `NAME`: %s")
	countFlag(cmd, &o.Offspring, "offspring", "breed `N` children on each island in a generation")

	choice(&o.Selection, "selection", "choose parents by this `METHOD`: %s")
	countFlag(cmd, &o.TournamentSize, "tournament-size", "hold tournaments of `N`")
	numberFlag(cmd, &o.TournamentRate, "tournament-rate", "let the better of two win with this `CHANCE`")

	crossovers := slices.Clone(ga.Choices("crossover"))
	if o.Strategy != "" {
		crossovers = slices.DeleteFunc(crossovers, func(name string) bool { return name == "order" || name == "edge-assembly" })
		choice(&o.Strategy, "strategy", "use the strategy of this `NAME`: %s (default "+o.Strategy+")")
		numberFlag(cmd, &o.MutationRate, "mutation-rate", "mutate each child with this `CHANCE`")
		stepping := strings.Join(ga.StrategiesTaking("sigma"), " or ")
		positiveFlag(cmd, &o.Sigma, "sigma", "start "+stepping+" with steps of this `SHARE` of the range")
	} else {
		choice(&o.Mutation, "mutation", "mutate with this `OPERATOR`: %s")
		numberFlag(cmd, &o.MutationRate, "mutation-rate",
			"mutate with this `CHANCE`: for each gene in bit-flip, polynomial and gaussian, and otherwise for each child")
		numberFlag(cmd, &o.MutationIndex, "mutation-index", "the distribution `INDEX` of polynomial; larger means smaller steps")
		positiveFlag(cmd, &o.Sigma, "sigma", "the step of gaussian, or the first of self-adaptive, as a `SHARE` of the range")
		cmd.Flags().BoolVar(&o.NoLocalSearch, "no-local-search", false, "leave tours unimproved and knapsacks unrepaired")
	}
	choiceFlag(cmd, &o.Crossover, "crossover", "cross with this `OPERATOR`: %s", crossovers...)
	numberFlag(cmd, &o.CrossoverRate, "crossover-rate", "cross each pair with this `CHANCE`")
	numberFlag(cmd, &o.CrossoverIndex, "crossover-index",
		"the distribution `INDEX` of sbx; larger keeps children nearer their parents")

	choice(&o.Replacement, "replacement", "the `SCHEME`, in which parents compete with their children or give way: %s")
	choice(&o.Reduction, "reduction", "choose survivors by this `METHOD`: %s")
	countFlag(cmd, &o.ReductionSize, "reduction-size", "reduce in tournaments or dispar sets of `N`")
	countFlag(cmd, &o.SurvivingParents, "surviving-parents", "first reduce the parents to `N`")
	countFlag(cmd, &o.SurvivingOffspring, "surviving-offspring", "first reduce the children to `N`")
	optionalCountFlag(cmd, &o.Elites, "elites", "keep the best `N`, which may be 0")
	choice(&o.Elitism, "elitism", "the `KIND` of elitism: %s")

	countFlag(cmd, &o.MigrationInterval, "migration-interval", "migrate every `N` generations")
	optionalCountFlag(cmd, &o.Migrants, "migrants", "send `N` to the next island, which may be 0")
}
