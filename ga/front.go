package ga

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/host"
	"github.com/gpreg/gpreg/ga/internal/pareto"
	"github.com/gpreg/gpreg/internal/genetic"
)

// chooseFront fills in NSGA-II's usual settings.
func (o *Options) chooseFront(p *genetic.Problem) {
	const population, crossoverIndex, mutationIndex = 100, 15.0, 20.0
	fillIn(&o.Engine, masterSlave)
	fillIn(&o.Replacement, plus)
	fillIn(&o.Reduction, nsga2)
	if o.Strategy == "" {
		fillIn(&o.Population, o.costlyPopulation(p))
		fillIn(&o.Population, population)
	}
	if o.crossover() == genetic.SBX {
		fillIn(&o.CrossoverIndex, new(crossoverIndex))
	}
	if o.mutation() == genetic.Polynomial {
		fillIn(&o.MutationIndex, new(mutationIndex))
	}
}

func (j *job) checkFront() error {
	objectives := len(j.problem.Maximized)
	switch {
	case objectives == 0 && j.Reduction == nsga2:
		return fmt.Errorf("--reduction %s is for several objectives; leave it out", nsga2)
	case objectives == 0 && j.Reference != nil:
		return errors.New("--reference is for several objectives; leave it out")
	case objectives == 0:
		return nil
	case j.Target != nil:
		return errors.New("several objectives have no one fitness to reach; leave out --target-fitness")
	case j.Islands > 1 || j.Engine == dispar:
		return fmt.Errorf("NSGA-II has one population, which it reduces itself; leave out --islands, and use --engine %s", masterSlave)
	case j.composes() && (j.Replacement != plus || j.Reduction != nsga2 || j.SurvivingParents != 0 || j.SurvivingOffspring != 0 || *j.Elites != 0):
		return errors.New("NSGA-II chooses the survivors itself; leave out --replacement, --reduction, --elites and --surviving-parents or -offspring")
	case j.Reference != nil && len(j.Reference) != objectives:
		return fmt.Errorf("--reference has %d numbers; give one for each of the %d objectives", len(j.Reference), objectives)
	case !isFinite(j.Reference):
		return errors.New("--reference must be finite")
	}
	return nil
}

// minimised negates the objectives that are maximised, and so also undoes that.
func (j *job) minimised(points []float64, objectives []float64) []float64 {
	for k, x := range objectives {
		if j.problem.Maximized[k] {
			x = 0 - x
		}
		points = append(points, x)
	}
	return points
}

func (j *job) pointsOf(solutions []Solution) (points []float64) {
	for _, s := range solutions {
		points = j.minimised(points, s.Objectives)
	}
	return points
}

// undominated returns the front of feasible solutions, best first by the first objective.
func (j *job) undominated(solutions []Solution) (front []Solution) {
	for _, i := range pareto.Front(j.pointsOf(solutions), len(j.problem.Maximized)) {
		front = append(front, solutions[i])
	}
	return front
}

func (s *search) frontOf(index int) ([]Solution, error) {
	memory, err := s.habitat.Read(index, 0, s.plan.Bytes)
	if err != nil {
		return nil, err
	}
	deme, side, count := s.plan.Deme(memory), s.plan.Side(max(s.records[index].Generation, 0)), s.Population
	if s.problem.Ledger != nil { // The children of a generation that was cut short cost too much to drop.
		count = s.plan.Slots()
	}
	feasible := slices.Clone(s.paidFront)
	for position := range count {
		if slot := deme.Slot(side, position); deme.Scores[slot].Violation == 0 {
			if solution := s.solutionOf(deme.Genome(slot), deme.Scores[slot]); solution.Violation == 0 {
				feasible = append(feasible, solution)
			}
		}
	}
	return s.undominated(feasible), nil
}

// measureFronts merges the runs' fronts, and measures all from one reference point.
func (j *job) measureFronts(result *Result) {
	var all []Solution
	for _, r := range result.Runs {
		all = append(all, r.Front...)
	}
	result.MaximizeEach, result.Front, result.Reference = j.problem.Maximized, j.undominated(all), j.Reference
	if result.Reference == nil {
		result.Reference = j.problem.Reference
	}
	if result.Front == nil {
		return
	}
	if result.Reference == nil {
		result.Reference = j.minimised(nil, host.ReferenceOf(j.pointsOf(result.Front), len(result.MaximizeEach)))
	}
	reference, isExact := j.minimised(nil, result.Reference), false
	if result.Hypervolume, isExact = pareto.Hypervolume(j.pointsOf(result.Front), reference); !isExact {
		result.Warnings = append(result.Warnings, Warning{"hypervolume_estimated", "the hypervolume of so many objectives and points is an estimate"})
	}
	if result.Hypervolume == 0 {
		result.Warnings = append(result.Warnings, Warning{"hypervolume_zero", fmt.Sprintf(
			"no solution is better than the reference point %g in every objective, so the hypervolume is 0; give a --reference with a poor value for each objective, in their order", result.Reference)})
	}
	for i := range result.Runs {
		result.Runs[i].Hypervolume, _ = pareto.Hypervolume(j.pointsOf(result.Runs[i].Front), reference)
	}
}
