package ga

import (
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// differentialEvolution is self-adaptive DE/current-to-pbest/1/bin, with restarts. Its children are made in
// ga/internal/host/differential.go and in gpukernels/cuda/differential.cuh.
type differentialEvolution struct{}

func (differentialEvolution) traits() traits {
	return traits{
		name: "de", phrase: "differential evolution", leastPopulation: 4, restarts: true,
		flags: []string{"tournament-size", "engine islands", "islands", "migrants", "migration-interval"},
	}
}

// Differential evolution is the surest in a given time, and copes with many minima and with integers.
func (s differentialEvolution) suitability(o *Options, _ *genetic.Problem) suitability {
	if t := s.traits(); t.refusedFlag(o) == "" && (o.Population == 0 || o.Population >= t.leastPopulation) {
		return wellSuited
	}
	return unsuited
}

// differentialTournament is how many parents usually compete to lead a child.
const differentialTournament = 6

func usualDifferentialPopulation(p *genetic.Problem) int { return min(30+3*p.Length, 256) }

func (differentialEvolution) setDefaults(o *Options, p *genetic.Problem) {
	o.chooseEngine(generational)
	o.choosePopulation(p, usualDifferentialPopulation(p))
	fillIn(&o.TournamentSize, min(differentialTournament, o.Population))
}

func (differentialEvolution) newPlan(j *job) (*genetic.Plan, error) {
	plan := j.basicPlan()
	plan.Offspring, plan.Crossover, plan.TournamentSize = plan.Parents, genetic.Differential, int32(j.TournamentSize)
	// This stage serves several objectives. With one, each child competes only with its own parent.
	plan.StageCount, plan.Stages[0] = 1, newStage(0, 2*j.Population, j.Population, 0)
	if plan.Objectives == 0 {
		plan.Resolution = map[bool]float32{false: 2e-7, true: 1e-13}[j.problem.Math == run.Double]
	}
	return plan, nil
}
