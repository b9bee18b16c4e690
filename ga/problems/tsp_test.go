package problems

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
)

// solveFile runs a search on the CPU over the text of an instance.
func solveFile(t *testing.T, name, file string, options ga.Options) ga.Run {
	t.Helper()
	instance, err := New(name, Options{Input: strings.NewReader(file), InputName: "instance"})
	if err != nil {
		t.Fatal(err)
	}
	options.Device, options.Seed = "cpu", 1
	result, err := ga.Optimize(t.Context(), instance.Problem, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.BestRun
}

// town is cities whose labels count from 1.
type town [][2]float64

func randomTown(cities, side int) (places town) {
	random := rand.New(rand.NewPCG(uint64(cities), uint64(side)))
	for range cities {
		places = append(places, [2]float64{float64(random.IntN(side)), float64(random.IntN(side))})
	}
	return places
}

func (places town) distance(a, b int) float64 {
	return math.Round(math.Hypot(places[a][0]-places[b][0], places[a][1]-places[b][1]))
}

// solve checks that the result is a tour from city 1, and as long as it claims.
func (places town) solve(t *testing.T, options ga.Options) ga.Run {
	t.Helper()
	file := fmt.Appendf(nil, "DIMENSION: %d\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n", len(places))
	var labels []int
	for i, place := range places {
		file, labels = fmt.Appendln(file, i+1, place[0], place[1]), append(labels, i+1)
	}
	result := solveFile(t, "tsp", string(file), options)
	tour, length := result.Best.Tour, 0.0
	if !slices.Equal(slices.Sorted(slices.Values(tour)), labels) || tour[0] != 1 {
		t.Fatalf("%v is not a tour from city 1", tour)
	}
	for i, label := range tour {
		length += places.distance(label-1, tour[(i+1)%len(tour)]-1)
	}
	if length != result.Best.Fitness {
		t.Fatalf("%v has length %v, not %v", tour, length, result.Best.Fitness)
	}
	return result
}

// shortest is Held and Karp's dynamic programme. paths[set][last] goes from city 0 through a set.
func (places town) shortest() float64 {
	n := len(places)
	paths, best := make([][]float64, 1<<n), math.Inf(1)
	for set := 1; set < len(paths); set += 2 {
		paths[set] = slices.Repeat([]float64{math.Inf(1)}, n)
		paths[1][0] = 0
		for last := 1; last < n; last++ {
			for previous := 0; previous < n && set>>last&1 != 0; previous++ {
				paths[set][last] = min(paths[set][last], paths[set&^(1<<last)][previous]+places.distance(previous, last))
			}
		}
	}
	for last, length := range paths[len(paths)-1] {
		best = min(best, length+places.distance(last, 0))
	}
	return best
}

func TestSmallToursAreShortestAndEndByThemselves(t *testing.T) {
	for _, cities := range []int{1, 2, 3, 4, 5, 9, 14} {
		for _, side := range []int{1, 3, 1000} { // The small sides make cities coincide.
			places := randomTown(cities, side)
			for _, engine := range []string{"", "dispar"} {
				result := places.solve(t, ga.Options{Engine: engine})
				if want := places.shortest(); result.Best.Fitness != want || result.Stopped != "stagnation" {
					t.Errorf("%v, engine %q: got %v and %s, want %v", places, engine, result.Best.Fitness, result.Stopped, want)
				}
			}
		}
	}
}

func TestTourOfAGridTakesSingleSteps(t *testing.T) {
	const side, step = 20, 100
	var places town
	for i := range side * side {
		places = append(places, [2]float64{float64(i / side * step), float64(i % side * step)})
	}
	result := places.solve(t, ga.Options{Target: new(float64(side * side * step)), Limits: ga.Limits{Generations: 100}})
	if result.Stopped != "solved" {
		t.Errorf("got %v, want %v", result.Best.Fitness, side*side*step)
	}
}

func TestConvergedToursKeepImprovingOnAnyThreads(t *testing.T) {
	places := randomTown(300, 10_000)
	search := func(threads, generations int) ga.Run {
		return places.solve(t, ga.Options{Population: 4, Threads: threads, Limits: ga.Limits{Generations: generations}})
	}
	early, late := search(1, 50), search(1, 400)
	if late.Best.Fitness >= early.Best.Fitness {
		t.Errorf("the search stuck at %v", early.Best.Fitness)
	}
	if shared := search(3, 400); !reflect.DeepEqual(shared, late) {
		t.Errorf("three threads gave %v, and one %v", shared, late)
	}
}

func TestTourKeepsTheLabelsOfItsFile(t *testing.T) {
	const file = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n30 3 4\n7 0 0\n8 3 0\n12 0 4\n"
	tour := solveFile(t, "tsp", file, ga.Options{}).Best.Tour
	if !slices.Equal(tour, []int{7, 8, 30, 12}) && !slices.Equal(tour, []int{7, 12, 30, 8}) {
		t.Errorf("got %v", tour)
	}
}
