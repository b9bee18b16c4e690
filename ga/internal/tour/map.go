// Package tour has the operators that know about distances: local search and edge
// assembly crossover. A tour is a permutation of the cities, which count from 0.
package tour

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
