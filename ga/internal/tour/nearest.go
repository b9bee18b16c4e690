package tour

import (
	"cmp"
	"slices"
)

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
