package ga

import (
	"cmp"
	"fmt"

	"github.com/gpreg/gpreg/internal/genetic"
)

// selfAdaptiveES is Schwefel's (mu + lambda) evolution strategy, in which each gene carries its own step size.
type selfAdaptiveES struct{ composed }

func (selfAdaptiveES) traits() traits {
	return traits{name: "self-adaptive", phrase: "a self-adaptive evolution strategy", isComposed: true}
}

// No other evolution strategy calls a C file's own crossover and mutation, or takes every flag.
func (selfAdaptiveES) suitability(_ *Options, p *genetic.Problem) suitability {
	if p.Own.Cross != nil || p.Own.Mutate != nil {
		return bestSuited
	}
	return lastResort
}

func (selfAdaptiveES) setDefaults(o *Options, p *genetic.Problem) {
	const childrenPerParent = 7 // Step sizes need this much selection in order to adapt.
	o.chooseOperators(p, genetic.Uniform, genetic.SelfAdaptive, random)
	if p.Maximized != nil {
		o.chooseNSGA2()
	}
	fillIn(&o.Replacement, plus)
	o.chooseComposedEngine()
	if o.Offspring != 0 {
		fillIn(&o.Population, max(o.Offspring/childrenPerParent, 1))
	}
	fillIn(&o.Population, (o.costlyPopulation(p)+childrenPerParent-1)/childrenPerParent)
	o.choosePopulation(p, cmp.Or(p.Advice.Population, usualPopulation))
	fillIn(&o.Offspring, childrenPerParent*o.Population)
	if crossover := o.crossover(); crossover != genetic.NoCrossover && crossover != genetic.SBX {
		fillIn(&o.CrossoverRate, new(1.0))
	}
	o.chooseSurvival()
	o.chooseRates(p)
}

func (s selfAdaptiveES) newPlan(j *job) (*genetic.Plan, error) {
	if mutation := j.mutation(); mutation != genetic.SelfAdaptive && mutation != genetic.OwnMutation {
		return nil, fmt.Errorf("--strategy %s has its own mutation; for --mutation %s, use gpreg ga",
			j.Strategy, j.Mutation)
	}
	return s.composed.newPlan(j)
}
