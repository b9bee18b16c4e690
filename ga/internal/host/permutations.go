package host

import (
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

// permutationOperators vary orders of the numbers from 0.
type permutationOperators struct {
	*genetic.Plan
	taken    []int32
	assemble func(child, mother, father []int32, seed uint64)
}

func newPermutationOperators(problem *genetic.Problem, plan *genetic.Plan, scratch []int32) *permutationOperators {
	o := &permutationOperators{Plan: plan, taken: scratch}
	if plan.Crossover == genetic.EdgeAssembly {
		o.assemble = problem.NewAssembler(plan.ImprovesFirst)
	}
	return o
}

// hasStaleTours reports whether edge assembly should begin afresh, having gained nothing for as long as it took to reach
// its best. A converged population takes only small parts of the tours that renew it, so it never leaves a deep basin.
func (d *deme) hasStaleTours(r *genetic.Record) bool {
	const leastWait = 60
	idle := r.Generation - r.Improved
	return d.Crossover == genetic.EdgeAssembly && d.ImprovesFirst && idle > 0 && idle%max(r.Improved, leastWait) == 0
}

func (o *permutationOperators) order(genome genetic.Genome) []int32 {
	return genetic.View[int32](genome)[:o.Length]
}

// span returns two positions in order, which may be the same.
func (o *permutationOperators) span(rng *genetic.RNG) (first, last int) {
	a, b := rng.Below(int(o.Length)), rng.Below(int(o.Length))
	return min(a, b), max(a, b)
}

func (o *permutationOperators) initialise(newborn []genetic.Individual) {
	for _, s := range newborn {
		order := o.order(s.Genome)
		for i := range order {
			other := s.RNG.Below(i + 1)
			order[i] = order[other]
			order[other] = int32(i)
		}
	}
}

func (o *permutationOperators) cross(families []genetic.Family) {
	for _, f := range families {
		first, last := o.span(&f.RNG)
		for twin, child := range f.Children {
			own, other := o.order(f.Parents[twin]), o.order(f.Parents[1-twin])
			if o.assemble != nil {
				o.assemble(o.order(child), own, other, f.RNG.Next64())
			} else {
				o.crossInOrder(o.order(child), own, other, first, last)
			}
		}
	}
}

// crossInOrder is order crossover (OX). It keeps own from first to last, and goes on round from there in other's order.
func (o *permutationOperators) crossInOrder(child, own, other []int32, first, last int) {
	clear(o.taken)
	for i := first; i <= last; i++ {
		child[i], o.taken[own[i]] = own[i], 1
	}
	next := last
	for _, part := range [...][]int32{other[last+1:], other[:last+1]} {
		for _, item := range part {
			if o.taken[item] == 0 {
				if next++; next == len(child) {
					next = 0
				}
				child[next] = item
			}
		}
	}
}

func (o *permutationOperators) mutate(children []genetic.Individual) {
	for _, s := range children {
		order := o.order(s.Genome)
		first, last := o.span(&s.RNG)
		switch o.Mutation {
		case genetic.Swap:
			order[first], order[last] = order[last], order[first]
		case genetic.Insert:
			carry(order[first:last+1], 1, s.RNG)
		default:
			slices.Reverse(order[first : last+1])
		}
	}
}

// carry takes a few items from one end of a part, which is drawn at random, to the other.
func carry(part []int32, count int, rng genetic.RNG) {
	var held [genetic.LongestBlock]int32
	if rest := len(part) - count; rng.Below(2) == 0 {
		copy(held[:], part[:count])
		copy(part, part[count:])
		copy(part[rest:], held[:])
	} else {
		copy(held[:], part[rest:])
		copy(part[count:], part)
		copy(part, held[:count])
	}
}
