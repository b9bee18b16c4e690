package vec

import (
	"math"
	"slices"
	"testing"
)

// interleave lays parts out as Scan takes them.
func interleave[T Float](parts [][]T) []T {
	var all []T
	for group := range slices.Chunk(parts, ScanWidth) {
		for row := range group[0] {
			for _, part := range group {
				all = append(all, part[row])
			}
		}
	}
	return all
}

// wantedLeft is Scan's left, before its limits.
func wantedLeft[T Float](part []T, probes [][]T) float64 {
	sums := make([]float64, len(probes))
	for row, p := range part {
		sums[0] += float64(probes[0][row]) * float64(p) * float64(p)
		for k := 1; k < len(probes); k++ {
			sums[k] += float64(probes[k][row]) * float64(p)
		}
	}
	novel := sums[0]
	for _, known := range sums[2:] {
		novel -= known * known
	}
	return 1.00002 - sums[1]*sums[1]/(max(novel, 0)+1e-5*sums[0]+1e-30)
}

func TestScan(t *testing.T) { forEachSet(t, testScan, testScan) }

func testScan[T Float](t *testing.T, k *Kernels[T]) {
	const price = 0.25
	unit, _ := limits[T]()
	random := newRandom()
	for _, rows := range []int{Block, 5 * Block} {
		for count := 2; count <= 25; count++ {
			size := 1 / math.Sqrt(float64(rows)) // keeps every left within its limits
			probes := slices.Concat(uniform[T](random, 1, rows, 0.5, 2), uniform[T](random, count-1, rows, -size, size))
			parts := uniform[T](random, count%4*ScanWidth, rows, -1, 1)
			costs := uniform[T](random, 1, len(parts), 0, 9)[0]
			scores, intact := guarded(make([]T, len(parts)), 1)
			interleaved, _ := guarded(interleave(parts), 3)
			k.Scan(scores, costs, interleaved, slices.Concat(probes...), rows, count, price)
			if !intact() {
				t.Errorf("%d probes: wrote out of bounds", count)
			}
			for i, got := range scores {
				want := wantedLeft(parts[i], probes) * (1 + price*float64(costs[i]))
				if !(math.Abs(float64(got)-want) <= 64*unit) {
					t.Fatalf("%d probes, %d rows: part %d scores %v, want %v", count, rows, i, got, want)
				}
			}
		}
	}
}

func TestScanLimits(t *testing.T) { forEachSet(t, testScanLimits, testScanLimits) }

func testScanLimits[T Float](t *testing.T, k *Kernels[T]) {
	for name, c := range map[string]struct{ part, target, known, want float64 }{
		"a part of zeros":  {0, 1, 0, 1.00002},
		"just below zero":  {1, 1.002, 0, 1e-5},
		"far below zero":   {1, 1.01, 0, 1},
		"nothing novel":    {1, 0.001, 2, 0.90002},
		"NaN in the part":  {math.NaN(), 0.5, 0, 1},
		"an infinite part": {math.Inf(1), 0.5, 0.5, 1},
		"NaN in a probe":   {1, 0.001, math.NaN(), 1},
	} {
		probes := make([]T, 3*Block) // only their first rows count
		probes[0], probes[Block], probes[2*Block] = 1, T(c.target), T(c.known)
		scores := make([]T, ScanWidth)
		k.Scan(scores, repeat[T](2, ScanWidth), repeat(T(c.part), ScanWidth*Block), probes, Block, 3, 0.5)
		for _, got := range scores {
			if !(math.Abs(float64(got)/2-c.want) <= 1e-6) {
				t.Fatalf("%s: score %v, want %v", name, got, 2*c.want)
			}
		}
	}
}
