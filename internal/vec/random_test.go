package vec

import "testing"

func TestRandom(t *testing.T) { forEachSet(t, testRandom, testRandom) }

func testRandom[T Float](t *testing.T, k *Kernels[T]) {
	const counter, key, guard = 0xfffffff0, 12345, -1
	for _, rows := range []int{Block, 5 * Block} {
		memory := make([]T, rows+2)
		memory[0], memory[rows+1] = guard, guard
		k.Random(memory[1:rows+1], counter, key)
		for i, got := range memory[1 : rows+1] {
			if want := Fraction[T](Hash(counter+uint32(i)*HashStep, key)); got != want || got <= 0 || got >= 1 {
				t.Fatalf("draw %d is %v, want %v", i, got, want)
			}
		}
		if memory[0] != guard || memory[rows+1] != guard {
			t.Errorf("%d rows: wrote outside the slice", rows)
		}
	}
}
