package tour

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// shorterByOneMove tries every 2-opt and Or-opt move, and returns a shorter tour or nil.
func shorterByOneMove(m *Map, tour []int32) []int32 {
	length := m.Length(tour)
	for start := range tour {
		turned := slices.Concat(tour[start:], tour[:start])
		for count := 1; count < len(tour); count++ {
			head, rest := turned[:count], turned[count:]
			reversed := slices.Clone(head)
			slices.Reverse(reversed)
			moves := [][]int32{slices.Concat(reversed, rest)}
			for at := 1; at < len(rest) && count <= maxSegment; at++ {
				moves = append(moves, slices.Concat(rest[:at], head, rest[at:]), slices.Concat(rest[:at], reversed, rest[at:]))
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

func TestImproveReachesALocalOptimum(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map, random *rand.Rand) {
		for range 1 + 300/m.Cities {
			start := randomTour(random, m.Cities)
			tour := slices.Clone(start)
			m.Improve(tour, make([]int32, m.Cities))
			checkPermutation(t, tour)
			if m.Length(tour) > m.Length(start) {
				t.Fatalf("%v became the longer %v", start, tour)
			}
			if shorter := shorterByOneMove(m, tour); shorter != nil {
				t.Fatalf("%v stopped at %v, one move from %v", start, tour, shorter)
			}
			if m.Improve(start, randomTour(random, m.Cities)); !slices.Equal(start, tour) {
				t.Fatalf("other scratch gave %v, not %v", start, tour)
			}
		}
	})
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
