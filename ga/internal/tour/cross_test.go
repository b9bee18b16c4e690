package tour

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCrossGivesAShorterTourOrTheMother(t *testing.T) {
	var reused Assembler
	eachMap(t, func(t *testing.T, m *Map, random *rand.Rand) {
		mother, child, again := randomTour(random, m.Cities), make([]int32, m.Cities), make([]int32, m.Cities)
		for seed := range uint64(60) {
			father := [][]int32{randomTour(random, m.Cities), improvedTour(m, random), mother}[seed%3]
			reused.Cross(m, child, mother, father, seed)
			checkPermutation(t, child)
			if m.Length(child) >= m.Length(mother) && !slices.Equal(child, mother) {
				t.Fatalf("%v is no shorter than its mother %v", child, mother)
			}
			if new(Assembler).Cross(m, again, mother, father, seed); !slices.Equal(again, child) {
				t.Fatalf("a new assembler gave %v, not %v", again, child)
			}
			copy(mother, child)
		}
	})
}

func TestCrossRenewsOneOfTwoEqualParents(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	m := scattered(random, 200, 200, 0)
	tour, child := improvedTour(m, random), make([]int32, m.Cities)
	turned := slices.Concat(tour[50:], tour[:50])
	for renews, want := range map[bool]int{false: 0, true: 1} {
		a, renewed := Assembler{Renews: renews}, 0
		for _, parents := range [][2][]int32{{tour, turned}, {turned, tour}, {tour, tour}} {
			a.Cross(m, child, parents[0], parents[1], 1)
			checkPermutation(t, child)
			if m.Length(child) != m.Length(tour) {
				renewed++
			}
			if m.Length(child) > m.Length(tour)*6/5 {
				t.Errorf("a new tour of %d is far longer than %d", m.Length(child), m.Length(tour))
			}
		}
		if renewed != want {
			t.Errorf("with Renews %v, %d children are new, want %d", renews, renewed, want)
		}
	}
}

func sharedEdges(tour []int32, links []link) (shared int) {
	for i, city := range tour {
		if links[city].has(tour[(i+1)%len(tour)]) {
			shared++
		}
	}
	return shared
}

func TestOffspringKeepsTrueAccounts(t *testing.T) {
	eachMap(t, func(t *testing.T, m *Map, random *rand.Rand) {
		if m.Cities < 4 {
			return
		}
		finder, o := newCycleFinder(m.Cities), newOffspring(m.Cities)
		for seed := range uint64(20) {
			mother, father := randomTour(random, m.Cities), improvedTour(m, random)
			o.reset(m, mother, father)
			finder.reset(o.links, o.father, seed)
			check := func(cycles ...cycle) {
				o.trade(cycles)
				for len(o.roots) > 1 {
					o.joinSmallest()
				}
				tour := o.appendLoop(nil, 0)
				checkPermutation(t, tour)
				gain, inherited := m.Length(mother)-m.Length(tour), sharedEdges(tour, o.father)-sharedEdges(mother, o.father)
				if len(tour) != m.Cities || o.gain != gain || o.inherited != inherited {
					t.Fatalf("%v claims to gain %d with %d edges, but gains %d with %d", tour, o.gain, o.inherited, gain, inherited)
				}
			}
			var all []cycle
			for c := finder.next(); c != nil; c = finder.next() {
				all = append(all, c)
				check(c)
				check(all...)
			}
			if sharedEdges(father, o.links) != m.Cities {
				t.Fatalf("all the cycles of %v do not make it %v", mother, father)
			}
		}
	})
}

func TestCrossingSolvesWhatImprovingDoesNot(t *testing.T) {
	// The shortest tour of a grid with an even side takes only single steps.
	const side, step, population = 16, 100, 30
	var points [][2]float64
	for i := range side * side {
		points = append(points, [2]float64{float64(i / side * step), float64(i % side * step)})
	}
	m, random := euclidean(points), rand.New(rand.NewPCG(1, 1))
	isShortest := func(tour []int32) bool { return m.Length(tour) == side*side*step }
	var tours [][]int32
	for range population {
		tours = append(tours, improvedTour(m, random))
	}
	if slices.ContainsFunc(tours, isShortest) {
		t.Fatal("the grid is too easy")
	}
	var a Assembler
	for seed := range uint64(50 * population) {
		child := make([]int32, m.Cities)
		a.Cross(m, child, tours[seed%population], tours[random.IntN(population)], seed)
		if tours[seed%population] = child; isShortest(child) {
			return
		}
	}
	t.Error("the shortest tour was not found")
}

func TestCrossAllocatesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	m := scattered(random, 1500, 50, 500)
	mother, father, child := randomTour(random, m.Cities), randomTour(random, m.Cities), make([]int32, m.Cities)
	var a Assembler
	a.Cross(m, child, mother, mother, 0)
	if allocations := testing.AllocsPerRun(5, func() { a.Cross(m, child, mother, father, random.Uint64()) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkCross(b *testing.B) {
	for _, cities := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(cities), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			m := scattered(random, cities, cities, 0)
			mother, father, child := improvedTour(m, random), improvedTour(m, random), make([]int32, cities)
			var a Assembler
			for b.Loop() {
				a.Cross(m, child, mother, father, random.Uint64())
			}
		})
	}
}
