package ga

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/pareto"
	"github.com/gpreg/gpreg/internal/genetic"
)

// chooseNSGA2 fills in the settings that make a composed strategy rank by Pareto front and crowding.
func (o *Options) chooseNSGA2() {
	fillIn(&o.Engine, masterSlave)
	fillIn(&o.Replacement, plus)
	fillIn(&o.Reduction, nsga2)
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
		return fmt.Errorf("NSGA-II has one population, which it reduces itself; leave out --islands, and use --engine %s",
			masterSlave)
	case j.strategy.traits().isComposed && !j.leavesSurvivalToNSGA2():
		return errors.New("NSGA-II chooses the survivors itself; " +
			"leave out --replacement, --reduction, --elites and --surviving-parents or -offspring")
	case j.Reference != nil && len(j.Reference) != objectives:
		return fmt.Errorf("--reference has %d numbers; give one for each of the %d objectives",
			len(j.Reference), objectives)
	case !genetic.IsFinite(j.Reference):
		return errors.New("--reference must be finite")
	}
	return nil
}

func (o *Options) leavesSurvivalToNSGA2() bool {
	return o.Replacement == plus && o.Reduction == nsga2 && cmp.Or(o.SurvivingParents, o.SurvivingOffspring, *o.Elites) == 0
}

// minimised appends objectives to points, negating any that are maximised. Doing that twice gives them back.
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

// paretoFront returns the feasible solutions that no other dominates, best first by the first objective.
func (j *job) paretoFront(solutions []Solution) (front []Solution) {
	solutions = slices.DeleteFunc(solutions, func(s Solution) bool { return s.Violation != 0 })
	for _, i := range pareto.Front(j.pointsOf(solutions), len(j.problem.Maximized)) {
		front = append(front, solutions[i])
	}
	return front
}

func (s *search) frontOf(index int) ([]Solution, error) {
	var solutions []Solution
	for _, m := range s.modelledFront(index) {
		solutions = append(solutions, s.solutionOf(m.Genome, m.Score))
	}
	memory, err := s.backend.Read(index, 0, s.plan.Bytes)
	if err != nil {
		return nil, err
	}
	deme, side, count := s.plan.Deme(memory), s.plan.Side(max(s.records[index].Generation, 0)), s.Population
	if s.problem.IsCostly() { // The children of a generation that was cut short cost too much to drop.
		count = s.plan.Slots()
	}
	solutions = append(solutions, s.costlyFront...)
	for position := range count {
		if slot := deme.Slot(side, position); deme.Scores[slot].Violation == 0 {
			solutions = append(solutions, s.solutionOf(deme.Genome(slot), deme.Scores[slot]))
		}
	}
	return s.paretoFront(solutions), nil
}

// measureFronts merges the runs' fronts, and measures all from one reference point.
func (j *job) measureFronts(result *Result) {
	var all []Solution
	for _, r := range result.Runs {
		all = append(all, r.Front...)
	}
	result.MaximizeEach, result.Front, result.Reference = j.problem.Maximized, j.paretoFront(all), j.Reference
	if result.Reference == nil {
		result.Reference = j.problem.Reference
	}
	if result.Front == nil {
		return
	}
	if result.Reference == nil {
		result.Reference = j.minimised(nil, pareto.ReferenceOf(j.pointsOf(result.Front), len(result.MaximizeEach)))
	}
	reference := j.minimised(nil, result.Reference)
	volume, isExact := pareto.Hypervolume(j.pointsOf(result.Front), reference)
	result.Hypervolume = volume
	if !isExact {
		result.warn("hypervolume_estimated", "the hypervolume of so many objectives and points is an estimate")
	}
	if volume == 0 {
		result.warn("hypervolume_zero", "no solution is better than the reference point %g in every objective, so the "+
			"hypervolume is 0; give a --reference with a poor value for each objective, in their order", result.Reference)
	}
	for i := range result.Runs {
		result.Runs[i].Hypervolume, _ = pareto.Hypervolume(j.pointsOf(result.Runs[i].Front), reference)
	}
}
