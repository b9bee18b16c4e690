// Package tour has the operators that know about distances: local search and edge
// assembly crossover. A tour is a permutation of the cities, which count from 0.
package tour

import (
	"cmp"
	"slices"
)

const (
	// maxTabulated cities have 100 MB of distances.
	maxTabulated = 5000
	maxNear      = 10
)

// Map holds the distances between cities. It is read-only, so goroutines may share it.
type Map struct {
	Cities, Near int
	Distances    []int32 // Cities by Cities, or nil if there are too many
	Neighbours   []int32 // Cities by Near: nearest first

	nearDistances []int32 // to Neighbours, which spares the cache
	rowLength     int32   // of Distances
	compute       func(a, b int32) int64
}

// NewMap makes the map of one or more cities. distance must be symmetric, 0 from a
// city to itself, and safe to call from several goroutines.
func NewMap(cities int, distance func(i, j int) int32) *Map {
	m := &Map{Cities: cities, Near: min(cities-1, maxNear), rowLength: int32(cities)}
	m.compute = func(a, b int32) int64 { return int64(distance(int(a), int(b))) }
	if cities <= maxTabulated {
		m.Distances = make([]int32, cities*cities)
	}
	nearest := make([]shortlist, cities)
	if m.Distances != nil || !m.sweep(nearest) {
		m.measureAll(nearest)
	}
	for i := range nearest {
		m.Neighbours = append(m.Neighbours, nearest[i].cities[:m.Near]...)
		m.nearDistances = append(m.nearDistances, nearest[i].distances[:m.Near]...)
	}
	return m
}

// Length returns the length of a tour, back to its start.
func (m *Map) Length(tour []int32) int64 {
	length, previous := int64(0), tour[len(tour)-1]
	for _, city := range tour {
		length += m.distance(previous, city)
		previous = city
	}
	return length
}

// distance is only just small enough for the compiler to inline.
func (m *Map) distance(a, b int32) int64 {
	if m.Distances == nil {
		return m.compute(a, b)
	}
	return int64(m.Distances[a*m.rowLength+b])
}

func (m *Map) neighbours(city int32) []int32 {
	return m.Neighbours[int(city)*m.Near:][:m.Near]
}

// measureAll offers every city to every other, and fills in the table if there is one.
func (m *Map) measureAll(nearest []shortlist) {
	clear(nearest)
	for i := range m.Cities {
		for j := range i {
			d := int32(m.compute(int32(i), int32(j)))
			nearest[i].offer(int32(j), d)
			nearest[j].offer(int32(i), d)
			if m.Distances != nil {
				m.Distances[i*m.Cities+j], m.Distances[j*m.Cities+i] = d, d
			}
		}
	}
}

// sweep finds neighbours, to within the rounding of a distance, without measuring every
// pair: two cities are at least as far apart as their distances from a landmark differ.
// It returns false if it finds that this does not hold.
func (m *Map) sweep(nearest []shortlist) bool {
	const landmark, rounding = 0, 2
	type placed struct {
		city  int32
		reach int64 // from the landmark
	}
	line := make([]placed, m.Cities)
	for city := range int32(m.Cities) {
		line[city] = placed{city, m.compute(landmark, city)}
	}
	slices.SortStableFunc(line, func(a, b placed) int { return cmp.Compare(a.reach, b.reach) })
	for i, a := range line {
		list := &nearest[a.city]
		for offset, isOpen := 1, true; isOpen; offset++ {
			isOpen = false
			for j := i - offset; j <= i+offset; j += 2 * offset {
				if j < 0 || j >= len(line) {
					continue
				}
				if least := max(a.reach-line[j].reach, line[j].reach-a.reach); list.wants(int32(least)) {
					d := m.compute(a.city, line[j].city)
					if d+rounding < least {
						return false
					}
					list.offer(line[j].city, int32(d))
					isOpen = true
				}
			}
		}
	}
	return true
}

// shortlist keeps the nearest cities that it is offered, and the earlier of equals first.
type shortlist struct {
	count             int
	distances, cities [maxNear]int32
}

func (s *shortlist) wants(distance int32) bool {
	return s.count < maxNear || distance < s.distances[maxNear-1]
}

func (s *shortlist) offer(city, distance int32) {
	if !s.wants(distance) {
		return
	}
	s.count = min(s.count+1, maxNear)
	i := s.count - 1
	for ; i > 0 && s.distances[i-1] > distance; i-- {
		s.distances[i], s.cities[i] = s.distances[i-1], s.cities[i-1]
	}
	s.distances[i], s.cities[i] = distance, city
}
