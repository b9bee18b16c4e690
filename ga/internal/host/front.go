package host

import (
	"slices"

	"github.com/gpreg/gpreg/ga/internal/pareto"
	"github.com/gpreg/gpreg/internal/genetic"
)

// grader is the scratch memory of NSGA-II.
type grader struct {
	sorter         pareto.Sorter
	feasible, line []int // slots
	points, grades []float64
}

// gather finds the feasible individuals among the first count positions, and their objectives.
func (d *deme) gather(side, count int) {
	d.feasible, d.points = d.feasible[:0], d.points[:0]
	for position := range count {
		slot := d.Slot(side, position)
		objectives := genetic.ObjectivesOf(d.Genome(slot), int(d.Objectives))
		if !genetic.IsFinite(objectives) {
			d.Scores[slot] = genetic.Worst()
		}
		if d.Scores[slot].Violation == 0 {
			d.feasible, d.points = append(d.feasible, slot), append(d.points, objectives...)
		}
	}
}

// grade scores the feasible individuals by front and crowding, so that the one comparison serves NSGA-II too.
func (d *deme) grade(r *genetic.Record, count int) {
	d.gather(d.Side(r.Generation), count)
	if len(d.feasible) == 0 {
		return
	}
	d.grades = slices.Grow(d.grades[:0], len(d.feasible))[:len(d.feasible)]
	d.sorter.Grade(d.points, int(d.Objectives), min(int(d.Parents), len(d.feasible)), d.grades)
	for i, slot := range d.feasible {
		d.Scores[slot].Objective = d.grades[i]
	}
}

// recordFront counts as an improvement a lesser violation, or a front whose hypervolume is the best so far.
func (d *deme) recordFront(r *genetic.Record) {
	const interval, leastGain = 10, 1e-4
	side, m := d.Side(r.Generation), int(d.Objectives)
	if r.Best.Violation > 0 {
		d.recordBest(r, side, int(d.Parents))
	}
	if r.Generation%interval != 0 {
		return
	}
	d.gather(side, int(d.Parents))
	var front []float64
	for _, i := range pareto.Front(d.points, m) {
		front = append(front, d.points[i*m:][:m]...)
	}
	if front == nil {
		return
	}
	room := genetic.View[float64](d.Memory[d.FrontAt:])
	former := room[1:][:int(room[0])]
	reference := pareto.ReferenceOf(slices.Concat(former, front), m)
	before, _ := pareto.Hypervolume(former, reference)
	if now, _ := pareto.Hypervolume(front, reference); now > before*(1+leastGain) {
		room[0], r.Improved = float64(copy(room[1:], front)), r.Generation
	}
}
