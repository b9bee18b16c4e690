package vec

import (
	"math"
	"testing"
)

var sumNames = [...]string{"squared error", "sum", "squares", "cross"}

func allSums[T Float](k *Kernels[T], f, y, w []T, shift T) [len(sumNames)]T {
	sum, squares, cross := k.Moments(f, y, w, shift)
	return [...]T{k.SquaredError(f, y, w), sum, squares, cross}
}

func TestSums(t *testing.T) { forEachSet(t, testSums, testSums) }

func testSums[T Float](t *testing.T, k *Kernels[T]) {
	const shift = 0.75
	unit, _ := limits[T]()
	random := newRandom()
	for _, rows := range []int{Block, 3 * Block, 16 * Block} {
		columns := uniform[T](random, 3, rows, -1, 3)
		for i := range columns {
			columns[i], _ = guarded(columns[i], i+1)
		}
		for which := 0; which < 8; which += 2 { // f is never repeated
			operands, x := shorten(columns, which)
			var want, size [len(sumNames)]float64
			for row := range rows {
				f, y, w := float64(x[0][row]), float64(x[1][row]), float64(x[2][row])
				d := f - shift
				for i, term := range []float64{w * (f - y) * (f - y), w * d, w * d * d, w * d * y} {
					want[i] += term
					size[i] += math.Abs(term)
				}
			}
			for i, got := range allSums(k, operands[0], operands[1], operands[2], shift) {
				if !(math.Abs(float64(got)-want[i]) <= 16*unit*size[i]) {
					t.Errorf("%s of %d rows with repeated operands %03b = %v, want %v", sumNames[i], rows, which, got, want[i])
				}
			}
		}
	}
}

func TestSumsHideNothing(t *testing.T) { forEachSet(t, testSumsHideNothing, testSumsHideNothing) }

func testSumsHideNothing[T Float](t *testing.T, k *Kernels[T]) {
	const rows = 2 * Block
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		for operand := range 3 {
			for row := range rows {
				x := [][]T{make([]T, rows), make([]T, rows), make([]T, rows)} // even a weight of zero
				x[operand][row] = T(bad)
				for i, got := range allSums(k, x[0], x[1], x[2], 0) {
					ignoresY := sumNames[i] == "sum" || sumNames[i] == "squares"
					if isFinite(float64(got)) && !(operand == 1 && ignoresY) {
						t.Fatalf("%s hides %v in row %d of operand %d", sumNames[i], bad, row, operand)
					}
				}
			}
		}
	}
}
