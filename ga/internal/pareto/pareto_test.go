package pareto

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// cloud returns random points. With few levels, many are equal in some objectives or in all.
func cloud(seed, count, m, levels int) []float64 {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(m)))
	points := make([]float64, count*m)
	for i := range points {
		points[i] = float64(random.IntN(levels))
	}
	return points
}

// shell returns points on the unit sphere, of which none dominates another.
func shell(seed, count, m int) []float64 {
	points := cloud(seed, count, m, 1<<30)
	for point := range slices.Chunk(points, m) {
		length := 0.0
		for _, value := range point {
			length = math.Hypot(length, value)
		}
		for k := range point {
			point[k] /= length
		}
	}
	return points
}

func rows(points []float64, m int) [][]float64 { return slices.Collect(slices.Chunk(points, m)) }

func plainFronts(points [][]float64) []int {
	fronts := make([]int, len(points))
	for isChanged := true; isChanged; {
		isChanged = false
		for i, p := range points {
			for j, q := range points {
				if fronts[i] <= fronts[j] && Covers(q, p) && !slices.Equal(p, q) {
					fronts[i], isChanged = fronts[j]+1, true
				}
			}
		}
	}
	return fronts
}

// survivors returns the indexes of the best keep, in the order of their grades.
func survivors(points []float64, m, keep int) (best []int) {
	grades := make([]float64, len(points)/m)
	new(Sorter).Grade(points, m, keep, grades)
	order := make([]entry, len(grades))
	for i, grade := range grades {
		order[i] = entry{grade, i}
	}
	slices.SortFunc(order, byKey)
	for _, e := range order[:keep] {
		best = append(best, e.index)
	}
	return best
}

func TestFronts(t *testing.T) {
	var sorter Sorter
	for seed := range 300 {
		m, count := 1+seed%5, seed%97
		points := cloud(seed, count, m, []int{1, 3, 8, 1000}[seed%4])
		all, grades := rows(points, m), make([]float64, count)
		sorter.Grade(points, m, seed%(count+2), grades)
		var want []int
		for i, front := range plainFronts(all) {
			if int(grades[i]) != front {
				t.Fatalf("seed %d: point %d of front %d has grade %v", seed, i, front, grades[i])
			}
			if front == 0 && !slices.ContainsFunc(all[:i], func(p []float64) bool { return slices.Equal(p, all[i]) }) {
				want = append(want, i)
			}
		}
		slices.SortFunc(want, func(i, j int) int { return slices.Compare(all[i], all[j]) })
		if got := Front(points, m); !slices.Equal(got, want) {
			t.Fatalf("seed %d: Front = %v, want %v", seed, got, want)
		}
	}
}

// plainWorth measures a point among those that are left, on the scale of all.
func plainWorth(all [][]float64, left []int, i int, isArea bool) float64 {
	distance, area := 0.0, 1.0
	for k, value := range all[i] {
		least, most, below, above := value, value, math.Inf(-1), math.Inf(1)
		for j, p := range all {
			least, most = min(least, p[k]), max(most, p[k])
			if slices.Contains(left, j) && p[k] < value {
				below = max(below, p[k])
			} else if slices.Contains(left, j) && p[k] > value {
				above = min(above, p[k])
			}
		}
		distance, area = distance+(above-below)/(most-least), area*(above-value)
	}
	if isArea {
		return area
	}
	return distance
}

func TestPruningGoesOneAtATime(t *testing.T) {
	const count, keep = 40, 15
	for seed := range 12 {
		m := 2 + seed%3
		points := shell(seed, count, m)
		all, left := rows(points, m), Front(points, m)
		for len(left) > keep {
			var worths []float64
			for _, i := range left {
				worths = append(worths, plainWorth(all, left, i, m == 2))
			}
			least := slices.Index(worths, slices.Min(worths))
			left = slices.Delete(left, least, least+1)
		}
		got := survivors(points, m, keep)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(left))) {
			t.Fatalf("seed %d: kept %v, want %v", seed, got, left)
		}
		for at := 1; at < keep; at++ {
			if plainWorth(all, left, got[at], false) > plainWorth(all, left, got[at-1], false) {
				t.Errorf("seed %d: survivor %d is less crowded than the one before", seed, at)
			}
		}
	}
}

func TestRepeatsGoFirst(t *testing.T) {
	points := []float64{0, 9, 0, 9, 1, 1.001, 1.001, 1, 9, 0, 9, 0, 9, 9}
	for keep, want := range map[int][]int{2: {0, 4}, 4: {0, 2, 3, 4}, 6: {0, 1, 2, 3, 4, 5}} {
		if got := slices.Sorted(slices.Values(survivors(points, 2, keep))); !slices.Equal(got, want) {
			t.Errorf("the best %d are %v, want %v", keep, got, want)
		}
	}
}

func TestExtremeScales(t *testing.T) {
	const huge, tiny = math.MaxFloat64, math.SmallestNonzeroFloat64
	for _, points := range [][]float64{{-huge, huge, 0, 0, huge, -huge}, {0, 2 * tiny, tiny, tiny, 2 * tiny, 0}, {-huge, 0, 0, -1, 1, -huge}} {
		if got := survivors(points, 2, 2); !slices.Equal(got, []int{0, 2}) {
			t.Errorf("of %v, kept %v and not the ends", points, got)
		}
	}
}

func TestGradeAllocatesNothing(t *testing.T) {
	for m := 2; m <= 4; m++ {
		var sorter Sorter
		points, grades := cloud(1, 200, m, 50), make([]float64, 200)
		if count := testing.AllocsPerRun(3, func() { sorter.Grade(points, m, 100, grades) }); count > 0 {
			t.Errorf("%d objectives: %v allocations", m, count)
		}
	}
}

func TestHypervolumeCountsCells(t *testing.T) {
	const side = 5
	for seed := range 180 {
		m := 1 + seed%6
		points := cloud(seed, seed%41, m, side+2) // some lie on the reference, or beyond it
		all, cell, want := rows(points, m), make([]float64, m), 0.0
		for code := range int(math.Pow(side, float64(m))) {
			for k := range cell {
				cell[k], code = float64(code%side), code/side
			}
			if slices.ContainsFunc(all, func(p []float64) bool { return Covers(p, cell) }) {
				want++
			}
		}
		if got, isExact := Hypervolume(points, slices.Repeat([]float64{side}, m)); got != want || !isExact {
			t.Fatalf("seed %d: got %v, exact %v; want %v", seed, got, isExact, want)
		}
	}
}

func TestEstimateIsNearTheVolume(t *testing.T) {
	points, reference := shell(1, 40, 5), []float64{1.1, 2, 1.1, 30, 1.1}
	want, _ := Hypervolume(points, reference)
	for i := range points {
		points[i] -= reference[i%5]
	}
	if got := estimate(rows(points, 5), 5); math.Abs(got/want-1) > 0.003 {
		t.Errorf("estimated %v for %v", got, want)
	}
}

func TestCostlyVolumesAreEstimated(t *testing.T) {
	const m = 12
	points, reference := shell(1, 100, m), slices.Repeat([]float64{1.1}, m)
	part, isPartExact := Hypervolume(points[:10*m], reference)
	whole, isExact := Hypervolume(points, reference)
	if !isPartExact || isExact || whole <= part || whole >= math.Pow(1.1, m) {
		t.Errorf("10 points give %v, exact %v, and 100 give %v, exact %v", part, isPartExact, whole, isExact)
	}
}
