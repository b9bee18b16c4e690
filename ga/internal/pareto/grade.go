package pareto

import (
	"math"
	"slices"
)

// Sorter grades populations for NSGA-II. The zero value is ready, and once warm it allocates nothing.
type Sorter struct {
	layering
	ends    []int // of each front among the members
	members []int // the points, front by front

	links []link    // for each point and objective
	spans []float64 // half the extent of the front in each objective
	queue []entry
}

// link is a point's neighbours along one objective, or -1 at an end.
type link struct{ below, above int }

// Grade gives each point a grade, of which less is better. Its whole part is the point's front, from 0,
// and its fraction grows with crowding. The best keep survive: the front that they cut is thinned one
// point at a time, repeats first, and those that are left are graded by the crowding among themselves.
func (s *Sorter) Grade(points []float64, m, keep int, grades []float64) {
	s.sort(points, m)
	s.group()
	count := len(s.order)
	s.links, s.spans = resized(s.links, count*m), resized(s.spans, m)
	start := 0
	for front, end := range s.ends {
		members, surplus := s.members[start:end], 0
		if start < keep && keep < end {
			surplus = end - keep
		}
		s.gradeFront(members, float64(front), surplus, grades)
		start = end
	}
}

// group lists the members of each front, in lexicographic order.
func (s *Sorter) group() {
	s.ends, s.members = resized(s.ends, len(s.order)), resized(s.members, len(s.order))
	clear(s.ends)
	for _, front := range s.fronts {
		s.ends[front]++
	}
	if empty := slices.Index(s.ends, 0); empty >= 0 {
		s.ends = s.ends[:empty]
	}
	start := 0
	for front, size := range s.ends {
		s.ends[front], start = start, start+size
	}
	for _, e := range s.order {
		end := &s.ends[s.fronts[e.index]]
		s.members[*end] = e.index
		*end++
	}
}

// gradeFront gives fractions up to a half to those that stay, and more to the surplus.
func (s *Sorter) gradeFront(members []int, front float64, surplus int, grades []float64) {
	drop := func(i int) {
		grades[i] = front + 0.5 + 0.5*float64(surplus)/float64(len(members))
		surplus = max(surplus-1, 0)
	}
	s.queue = resized(s.queue, len(s.order))[:0]
	for _, i := range members {
		if s.repeat[i] {
			drop(i)
		} else {
			s.queue = append(s.queue, entry{index: i})
		}
	}
	s.chain()
	if surplus > 0 {
		for at, e := range s.queue {
			s.queue[at].key = s.worth(e.index)
		}
		for at := len(s.queue) / 2; at >= 0; at-- {
			sink(s.queue, at)
		}
	}
	for surplus > 0 {
		// Worth only grows as neighbours go, so the heap need be right only at its top.
		top, last := &s.queue[0], len(s.queue)-1
		if worth := s.worth(top.index); worth > top.key {
			top.key = worth
		} else {
			drop(top.index)
			s.unchain(top.index)
			*top, s.queue = s.queue[last], s.queue[:last]
		}
		sink(s.queue, 0)
	}
	for _, e := range s.queue {
		grades[e.index] = front + 0.25/(1+s.crowding(e.index))
	}
}

// chain links the points of the queue along each objective.
func (s *Sorter) chain() {
	for k := range s.m {
		for at, e := range s.queue {
			s.queue[at].key = s.points[e.index*s.m+k]
		}
		if k > 0 {
			slices.SortFunc(s.queue, byKey)
		}
		below := -1
		for _, e := range s.queue {
			s.links[e.index*s.m+k] = link{below, -1}
			if below >= 0 {
				s.links[below*s.m+k].above = e.index
			}
			below = e.index
		}
		s.spans[k] = s.queue[len(s.queue)-1].key/2 - s.queue[0].key/2
	}
}

func (s *Sorter) unchain(i int) {
	for k, l := range s.links[i*s.m : (i+1)*s.m] {
		if l.below >= 0 {
			s.links[l.below*s.m+k].above = l.above
		}
		if l.above >= 0 {
			s.links[l.above*s.m+k].below = l.below
		}
	}
}

// gap returns how far apart two points are in an objective, as a share of the front. Halves cannot overflow.
func (s *Sorter) gap(below, above, k int) float64 {
	if below < 0 || above < 0 {
		return math.Inf(1)
	}
	return (s.points[above*s.m+k]/2 - s.points[below*s.m+k]/2) / s.spans[k]
}

// crowding returns Deb's crowding distance.
func (s *Sorter) crowding(i int) (distance float64) {
	for k, l := range s.links[i*s.m : (i+1)*s.m] {
		if s.spans[k] > 0 {
			distance += s.gap(l.below, l.above, k)
		}
	}
	return distance
}

// worth returns what is lost with a point. With two objectives that is the area that it alone
// dominates, which unlike crowding also tells how far forward it lies.
func (s *Sorter) worth(i int) float64 {
	distance := s.crowding(i)
	if s.m != 2 || math.IsInf(distance, 1) {
		return distance
	}
	return s.gap(i, s.links[2*i].above, 0) * s.gap(i, s.links[2*i+1].above, 1)
}

// sink moves an entry down a heap whose least is on top. container/heap would allocate.
func sink(heap []entry, at int) {
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && byKey(heap[child+1], heap[child]) < 0 {
			child++
		}
		if byKey(heap[at], heap[child]) < 0 {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}
