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
func shortest(n int, distance func(from, to int) float64) float64 {
	paths, best := make([][]float64, 1<<n), math.Inf(1)
	for set := 1; set < len(paths); set += 2 {
		paths[set] = slices.Repeat([]float64{math.Inf(1)}, n)
		paths[1][0] = 0
		for last := 1; last < n; last++ {
			for previous := 0; previous < n && set>>last&1 != 0; previous++ {
				paths[set][last] = min(paths[set][last], paths[set&^(1<<last)][previous]+distance(previous, last))
			}
		}
	}
	for last, length := range paths[len(paths)-1] {
		best = min(best, length+distance(last, 0))
	}
	return best
}

func TestSmallToursAreShortestAndEndByThemselves(t *testing.T) {
	for _, cities := range []int{1, 2, 3, 4, 5, 9, 14} {
		for _, side := range []int{1, 3, 1000} { // The small sides make cities coincide.
			places := randomTown(cities, side)
			for _, engine := range []string{"", "dispar"} {
				result := places.solve(t, ga.Options{Engine: engine})
				if want := shortest(cities, places.distance); result.Best.Fitness != want || result.Stopped != "stagnation" {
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

func TestStaleToursBeginAfreshAndTheBestIsKept(t *testing.T) {
	places, shortestMember := randomTown(200, 10_000), math.Inf(1)
	options := ga.Options{Population: 16}
	stale := places.solve(t, options)
	options.Limits.Generations = stale.Generations + 1
	options.OnMember = func(m ga.Member) error {
		shortestMember = min(shortestMember, m.Fitness)
		return nil
	}
	if fresh := places.solve(t, options); fresh.Best.Fitness != stale.Best.Fitness || shortestMember <= stale.Best.Fitness {
		t.Errorf("%v was followed by %v, and members from %v", stale.Best.Fitness, fresh.Best.Fitness, shortestMember)
	}
}

func TestTourKeepsTheLabelsOfItsFile(t *testing.T) {
	const file = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n30 3 4\n7 0 0\n8 3 0\n12 0 4\n"
	tour := solveFile(t, "tsp", file, ga.Options{}).Best.Tour
	if !slices.Equal(tour, []int{7, 8, 30, 12}) && !slices.Equal(tour, []int{7, 12, 30, 8}) {
		t.Errorf("got %v", tour)
	}
}

func TestToursOfAMatrixAreShortestInEitherDirection(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial, n := range []int{2, 3, 4, 5, 8, 8, 11, 11, 13, 13, 13, 13} {
		matrix, file := make([][]float64, n), "from"
		for from := range n {
			file += fmt.Sprint(",town ", from)
		}
		for from := range n {
			matrix[from], file = make([]float64, n), fmt.Sprint(file, "\ntown ", from)
			for to := range n {
				switch {
				case from == to:
				case to < from && trial%4 == 3:
					matrix[from][to] = matrix[to][from]
				case to > from+1 && from > 0 && random.IntN(4) == 0:
					matrix[from][to] = 1e12 // There is no way.
				default:
					matrix[from][to] = random.Float64()
				}
				file += fmt.Sprint(",", matrix[from][to])
			}
		}
		best, length := solveFile(t, "tsp", file, ga.Options{}).Best, 0.0
		for i, label := range best.Tour {
			if length += matrix[label-1][best.Tour[(i+1)%n]-1]; best.Names[i] != fmt.Sprint("town ", label-1) {
				t.Errorf("the tour %v has the names %q", best.Tour, best.Names)
			}
		}
		want := shortest(n, func(from, to int) float64 { return matrix[from][to] })
		if len(best.Tour) != n || math.Abs(length-want) > 1e-9 || math.Abs(best.Fitness-want) > 1e-9 {
			t.Errorf("%v is %v long and claims %v, and the shortest is %v, in\n%s", best.Tour, length, best.Fitness, want, file)
		}
	}
}

// Tolls for leaving and entering a city add the same to every tour, so the shortest is still the grid's.
func TestAsymmetricTourOfAGridTakesSingleSteps(t *testing.T) {
	const side, step, n = 10, 100, 100
	var places town
	for i := range n {
		places = append(places, [2]float64{float64(i / side * step), float64(i % side * step)})
	}
	want := float64(n * step)
	file := fmt.Appendf(nil, "TYPE: ATSP\nDIMENSION: %d\nEDGE_WEIGHT_TYPE: EXPLICIT\n"+
		"EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n", n)
	for from := range n {
		for to := range n {
			file = fmt.Appendln(file, places.distance(from, to)+float64(from*37%50+to*11%40))
		}
		want += float64(from*37%50 + from*11%40)
	}
	if got := solveFile(t, "tsp", string(file), ga.Options{Target: &want}).Best.Fitness; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
