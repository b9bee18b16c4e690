// Package pareto ranks and measures points that have several objectives.
// Points lie flat, m numbers to each. They are finite, and every objective is minimised.
package pareto

import (
	"slices"
	"sort"
)

// entry is a point's index with a number to order it by.
type entry struct {
	key   float64
	index int
}

func byKey(a, b entry) int {
	switch {
	case a.key < b.key:
		return -1
	case a.key > b.key:
		return 1
	}
	return a.index - b.index
}

// resized returns a slice of a length, whose contents are stale.
func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

// layering is non-dominated sorting: it puts points into fronts.
type layering struct {
	points []float64
	m      int

	order  []entry // lexicographic, so that no point is dominated by a later one
	fronts []int   // of each point, from 0
	repeat []bool  // whether an earlier point is equal

	floors []float64 // the least second objective of each front
	tree   tree
}

func (l *layering) point(i int) []float64 { return l.points[i*l.m : (i+1)*l.m] }

func (l *layering) sort(points []float64, m int) {
	count := len(points) / m
	l.points, l.m, l.floors = points, m, l.floors[:0]
	l.order, l.fronts, l.repeat = resized(l.order, count), resized(l.fronts, count), resized(l.repeat, count)
	for i := range l.order {
		l.order[i] = entry{points[i*m], i}
	}
	slices.SortFunc(l.order, func(a, b entry) int {
		if a.key == b.key {
			if order := slices.Compare(l.point(a.index), l.point(b.index)); order != 0 {
				return order
			}
		}
		return byKey(a, b)
	})
	if m > 2 {
		l.tree.build(points, m)
	}
	last := -1
	for _, e := range l.order {
		i := e.index
		l.repeat[i] = last >= 0 && slices.Equal(l.point(i), l.point(last))
		switch {
		case l.repeat[i]:
			l.fronts[i] = l.fronts[last]
		case m > 2:
			l.fronts[i] = l.tree.add(i)
		default:
			l.fronts[i] = l.addToFloors(points[i*m+m-1])
		}
		last = i
	}
}

// addToFloors returns the first front that does not dominate the next point of two objectives.
func (l *layering) addToFloors(second float64) int {
	front := sort.Search(len(l.floors), func(f int) bool { return l.floors[f] > second })
	if front == len(l.floors) {
		l.floors = append(l.floors, second)
	}
	l.floors[front] = second
	return front
}

// Front returns the indexes of the distinct points that no other dominates, ordered by the first objective.
func Front(points []float64, m int) []int {
	var l layering
	l.sort(points, m)
	var front []int
	for _, e := range l.order {
		if l.fronts[e.index] == 0 && !l.repeat[e.index] {
			front = append(front, e.index)
		}
	}
	return front
}
