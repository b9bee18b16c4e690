package tour

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// shorterByOneMove tries every 2-opt and Or-opt move that begins by joining a city
// to a neighbour for less than it saves, and returns a shorter tour or nil.
func shorterByOneMove(m *Map, tour []int32) []int32 {
	length := m.Length(tour)
	isPromising := func(a, c int32, saving int64) bool {
		return m.distance(a, c) < saving && slices.Contains(m.neighbours(a), c)
	}
	for start := range tour {
		turned := slices.Concat(tour[start:], tour[:start])
		for count := 1; count < len(tour)-1; count++ {
			head, rest := turned[:count], turned[count:]
			before, first, last, after := rest[len(rest)-1], head[0], head[count-1], rest[0]
			reversed := slices.Clone(head)
			slices.Reverse(reversed)
			var moves [][]int32
			if isPromising(before, last, m.distance(before, first)) {
				moves = append(moves, slices.Concat(reversed, rest))
			}
			saving := m.distance(before, first) + m.distance(last, after) - m.distance(before, after)
			for at := 1; at < len(rest) && count <= min(maxSegment, len(tour)-3); at++ {
				if isPromising(first, rest[at-1], saving) {
					moves = append(moves, slices.Concat(rest[:at], head, rest[at:]))
				}
				if isPromising(first, rest[at], saving) {
					moves = append(moves, slices.Concat(rest[:at], reversed, rest[at:]))
				}
			}
			for _, moved := range moves {
				if m.Length(moved) < length {
					return moved
				}
			}
		}
	}
	return nil
}

func TestImproveSettlesOnALocalOptimum(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map, random *rand.Rand) {
		for range 1 + 300/m.Cities {
			tour := randomTour(random, m.Cities)
			for start := []int32(nil); !slices.Equal(start, tour); {
				start = slices.Clone(tour)
				m.Improve(tour, make([]int32, m.Cities))
				checkPermutation(t, tour)
				if m.Length(tour) >= m.Length(start) && !slices.Equal(start, tour) {
					t.Fatalf("%v became %v, which is no shorter", start, tour)
				}
			}
			if shorter := shorterByOneMove(m, tour); shorter != nil {
				t.Fatalf("%v is one move from %v", tour, shorter)
			}
		}
	})
}

func TestImproveIgnoresWhatScratchHolds(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map, random *rand.Rand) {
		tour := randomTour(random, m.Cities)
		again := slices.Clone(tour)
		m.Improve(tour, make([]int32, m.Cities))
		if m.Improve(again, randomTour(random, m.Cities)); !slices.Equal(again, tour) {
			t.Errorf("other scratch gave %v, not %v", again, tour)
		}
	})
}

func TestImproveUncrossesEdgesBetweenClusters(t *testing.T) {
	// The cities at each corner of a square have only each other for neighbours.
	const side, each = 1000, maxNear + 2
	var points [][2]float64
	var tour []int32
	for city := range 4 * each {
		corner := city / each
		points, tour = append(points, [2]float64{float64(corner % 2 * side), float64(corner / 2 * side)}), append(tour, int32(city))
	}
	m := euclidean(points)
	if m.Improve(tour, make([]int32, m.Cities)); m.Length(tour) != 4*side {
		t.Errorf("got %d, want %d", m.Length(tour), 4*side)
	}
}

func TestRebuiltToursAreShortAndDiffer(t *testing.T) {
	const cities = 500
	random := rand.New(rand.NewPCG(1, 1))
	m := scattered(random, cities, cities, 0)
	var tours [2][]int32
	for i := range tours {
		s := localSearch{Map: m, tour: randomTour(random, cities), state: make([]int32, cities)}
		for position, city := range s.tour {
			s.state[city] = int32(position) << 1
		}
		length, wasScrambled := m.Length(s.tour), s.isScrambled()
		s.rebuild()
		checkPermutation(t, s.tour)
		if !wasScrambled || s.isScrambled() || m.Length(s.tour) > length/8 {
			t.Errorf("a random tour of %d, scrambled: %v, was rebuilt to %d", length, wasScrambled, m.Length(s.tour))
		}
		tours[i] = s.tour
	}
	links := make([]link, cities)
	if setLinks(links, tours[0]); sharedEdges(tours[1], links) > cities*2/3 {
		t.Errorf("the tours share %d of %d edges", sharedEdges(tours[1], links), cities)
	}
}

func TestImproveAllocatesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	m := scattered(random, 100, 4, 500)
	start, tour, scratch := randomTour(random, 100), make([]int32, 100), make([]int32, 100)
	if allocations := testing.AllocsPerRun(3, func() { copy(tour, start); m.Improve(tour, scratch) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkImprove(b *testing.B) {
	for _, cities := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(cities), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			m := scattered(random, cities, cities, 0)
			for b.Loop() {
				improvedTour(m, random)
			}
		})
	}
}
