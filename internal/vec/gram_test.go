package vec

import (
	"math"
	"slices"
	"testing"
)

func TestGram(t *testing.T) { forEachSet(t, testGram, testGram) }

func testGram[T Float](t *testing.T, k *Kernels[T]) {
	const before = 0.5
	unit, _ := limits[T]()
	random := newRandom()
	for _, rows := range []int{Block, 9 * Block} {
		x := uniform[T](random, 70, rows, -1, 2)
		operands := make([]Operand[T], len(x))
		for i := range x {
			x[i], _ = guarded(x[i], i%8)
			operands[i] = Column(x[i])
		}
		for _, count := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 23, 64} {
			// What lies past the columns must not be read as an index.
			columns := slices.Repeat([]uint32{math.MaxUint32}, count+4)[:count]
			for i := range columns {
				columns[i] = random.Uint32N(uint32(len(x)))
			}
			padded := (count + 3) / 4 * 4
			stride := padded + count%2*4
			sums, intact := guarded(repeat[float64](before, stride*stride), 1)
			k.Gram(sums, stride, operands, columns, rows)
			if !intact() || !slices.Equal(sums[padded*stride:], repeat[float64](before, (stride-padded)*stride)) {
				t.Errorf("%d columns: wrote out of bounds", count)
			}
			for i, first := range columns {
				for j, second := range columns[:i+1] {
					want, size := before, before
					for row := range rows {
						term := float64(x[first][row]) * float64(x[second][row])
						want, size = want+term, size+math.Abs(term)
					}
					if got := sums[i*stride+j]; !(math.Abs(got-want) <= 32*unit*size) {
						t.Fatalf("%d columns, %d rows: entry %d,%d = %v, want %v", count, rows, i, j, got, want)
					}
				}
			}
		}
	}
}

func TestGramConfinesNaN(t *testing.T) { forEachSet(t, testGramConfinesNaN, testGramConfinesNaN) }

func testGramConfinesNaN[T Float](t *testing.T, k *Kernels[T]) {
	const stride = 8
	for bad := range 7 {
		operands := []Operand[T]{Column(repeat[T](1, Block)), Column(repeat(T(math.NaN()), Block))}
		columns, sums := make([]uint32, 7), make([]float64, stride*stride)
		columns[bad] = 1
		k.Gram(sums, stride, operands, columns, Block)
		for i := range columns {
			for j := range i + 1 {
				if got := sums[i*stride+j]; math.IsNaN(got) != (i == bad || j == bad) {
					t.Errorf("with NaN in column %d, entry %d,%d = %v", bad, i, j, got)
				}
			}
		}
	}
}
