package tour

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func euclidean(points [][2]float64) *Map {
	return NewMap(len(points), func(i, j int) int32 {
		return int32(math.Hypot(points[i][0]-points[j][0], points[i][1]-points[j][1]) + 0.5)
	})
}

// scattered puts cities about random centres, up to spread away.
func scattered(random *rand.Rand, cities, centres int, spread float64) *Map {
	points := make([][2]float64, cities)
	for i := range points {
		points[i] = [2]float64{1e5 * random.Float64(), 1e5 * random.Float64()}
		if i >= centres {
			centre := points[i%centres]
			points[i] = [2]float64{centre[0] + spread*random.Float64(), centre[1] + spread*random.Float64()}
		}
	}
	return euclidean(points)
}

// arbitrary has distances below limit that obey no triangle inequality.
func arbitrary(random *rand.Rand, cities int, limit int32) *Map {
	table := make([]int32, cities*cities)
	for i := range table {
		table[i] = random.Int32N(limit)
	}
	return NewMap(cities, func(i, j int) int32 { return table[min(i, j)*cities+max(i, j)] })
}

func eachMap(t *testing.T, check func(t *testing.T, m *Map, random *rand.Rand)) {
	for _, n := range []int{1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 30, 64} {
		random := rand.New(rand.NewPCG(1, uint64(n)))
		for _, c := range []struct {
			kind string
			m    *Map
		}{
			{"uniform", scattered(random, n, n, 0)},
			{"clustered", scattered(random, n, 4, 500)},
			{"duplicated", scattered(random, n, 5, 0)},
			{"tied", arbitrary(random, n, 3)},
			{"huge", arbitrary(random, n, math.MaxInt32)},
		} {
			t.Run(fmt.Sprint(c.kind, n), func(t *testing.T) { check(t, c.m, random) })
		}
	}
}

func randomTour(random *rand.Rand, cities int) []int32 {
	tour := make([]int32, cities)
	for i, city := range random.Perm(cities) {
		tour[i] = int32(city)
	}
	return tour
}

func improvedTour(m *Map, random *rand.Rand) []int32 {
	tour := randomTour(random, m.Cities)
	m.Improve(tour, make([]int32, m.Cities))
	return tour
}

func checkPermutation(t *testing.T, tour []int32) {
	t.Helper()
	for i, city := range slices.Sorted(slices.Values(tour)) {
		if city != int32(i) {
			t.Fatalf("%v is not a permutation", tour)
		}
	}
}

func TestNeighboursAreNearestFirstThenByIndex(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map, _ *rand.Rand) {
		for city := range int32(m.Cities) {
			var others []int32
			for other := range int32(m.Cities) {
				if other != city {
					others = append(others, other)
				}
			}
			slices.SortStableFunc(others, func(a, b int32) int { return cmp.Compare(m.distance(city, a), m.distance(city, b)) })
			if got := m.neighbours(city); !slices.Equal(got, others[:m.Near]) {
				t.Fatalf("city %d: got %v, want the first of %v", city, got, others)
			}
		}
	})
}

func TestSweepFindsNeighboursOrDeclines(t *testing.T) {
	const cities = 400
	random := rand.New(rand.NewPCG(1, 1))
	for _, m := range []*Map{scattered(random, cities, cities, 0), scattered(random, cities, 9, 50), scattered(random, cities, 5, 0)} {
		nearest := make([]shortlist, cities)
		if !m.sweep(nearest) {
			t.Fatal("it declined distances in a plane")
		}
		for city, list := range nearest {
			for k, want := range m.nearDistances[city*maxNear:][:maxNear] {
				if got := m.distance(int32(city), list.cities[k]); got > int64(want)+1 || list.cities[k] == int32(city) {
					t.Fatalf("neighbour %d of city %d is %d, at %d; want one at %d", k, city, list.cities[k], got, want)
				}
			}
		}
	}
	if arbitrary(random, cities, 100_000).sweep(make([]shortlist, cities)) {
		t.Error("it trusted distances that obey no triangle inequality")
	}
}

func TestLengthClosesTheTourIn64Bits(t *testing.T) {
	m := NewMap(3, func(i, j int) int32 { return math.MaxInt32 - int32(i+j) })
	if got, want := m.Length([]int32{2, 0, 1}), int64(3*math.MaxInt32-6); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestLargeMapWorksWithoutATable(t *testing.T) {
	// On a ring road the shortest tour goes once round.
	const cities = maxTabulated + 1
	m := NewMap(cities, func(i, j int) int32 { return int32(min(max(i-j, j-i), cities-max(i-j, j-i))) })
	if m.Distances != nil {
		t.Fatal("the distances are tabulated")
	}
	mother, father, child := make([]int32, cities), make([]int32, cities), make([]int32, cities)
	for i := range mother {
		mother[i], father[i] = int32(i), int32(i)
	}
	slices.Reverse(mother[100:900])
	new(Assembler).Cross(m, child, mother, father, 1)
	m.Improve(mother, father)
	if m.Length(child) != cities || m.Length(mother) != cities {
		t.Errorf("crossing gave %d and improving %d, want %d", m.Length(child), m.Length(mother), cities)
	}
}

func BenchmarkNewMap(b *testing.B) {
	for _, cities := range []int{1000, 10000} {
		b.Run(fmt.Sprint(cities), func(b *testing.B) {
			for b.Loop() {
				scattered(rand.New(rand.NewPCG(1, 1)), cities, cities, 0)
			}
		})
	}
}
