package ga

import (
	"cmp"

	"github.com/gpreg/gpreg/internal/genetic"
)

// geneticAlgorithm is the search of options that name no strategy. With several objectives it is NSGA-II.
type geneticAlgorithm struct{ composed }

func (geneticAlgorithm) traits() traits {
	return traits{phrase: "a genetic algorithm", isComposed: true}
}

func (geneticAlgorithm) suitability(_ *Options, p *genetic.Problem) suitability {
	if p.Maximized != nil {
		return bestSuited
	}
	return unsuited
}

func (s geneticAlgorithm) setDefaults(o *Options, p *genetic.Problem) {
	const frontPopulation = 100
	crossover := cmp.Or(p.Advice.Crossover, crossoversOf[p.Kind][0])
	if p.NewAssembler != nil && !o.NoLocalSearch && (o.Engine == masterSlave || o.Engine == "" && !o.impliesIslands()) {
		crossover = genetic.EdgeAssembly
	}
	o.chooseOperators(p, crossover, mutationsOf[p.Kind][0], tournament)
	if p.Maximized != nil {
		o.chooseNSGA2()
		o.Population = cmp.Or(o.Population, o.costlyPopulation(p), frontPopulation)
	}
	fillIn(&o.Replacement, s.usualReplacement(o, p))
	if o.Replacement == plus && o.Engine != generational {
		fillIn(&o.Reduction, dispar)
	}
	o.chooseComposedEngine()
	o.choosePopulation(p, cmp.Or(p.Advice.Population, usualPopulation))
	// Where children replace their parents outright, only an elite keeps the best.
	if o.Population > 1 && o.Replacement == comma && o.Selection != pairs && o.Reduction == "" {
		fillIn(&o.Elites, new(1))
	}
	o.chooseSurvival()
	o.chooseRates(p)
}

func (geneticAlgorithm) usualReplacement(o *Options, p *genetic.Problem) string {
	switch {
	case o.SurvivingParents != 0 || o.Engine == dispar:
		return plus
	case o.Engine == generational || o.assembles():
		return comma
	case p.Kind == genetic.Bits && p.Improve == nil && o.Reduction == "":
		return cmp.Or(p.Advice.Replacement, comma)
	}
	return plus
}
