package vec

import (
	"slices"
	"testing"
)

const guardValue = 12345

// guarded returns a misaligned copy of values, and a check that nothing around
// it has changed.
func guarded[T Float](values []T, offset int) (inner []T, intact func() bool) {
	before := Block + offset
	all := slices.Concat(repeat[T](guardValue, before), values, repeat[T](guardValue, Block))
	isChanged := func(x T) bool { return x != guardValue }
	return all[before : before+len(values)], func() bool {
		return !slices.ContainsFunc(all[:before], isChanged) && !slices.ContainsFunc(all[before+len(values):], isChanged)
	}
}

// shorten cuts each column whose bit is set to one block. It returns those
// operands, and the full columns that they stand for.
func shorten[T Float](columns [][]T, which int) (operands, expanded [][]T) {
	operands, expanded = slices.Clone(columns), slices.Clone(columns)
	for i, column := range columns {
		if which>>i&1 != 0 {
			operands[i] = column[:Block]
			expanded[i] = slices.Repeat(operands[i], len(column)/Block)
		}
	}
	return operands, expanded
}

func (r rowKernel[T]) result(columns [][]T) []T {
	dst := make([]T, len(columns[0]))
	r.run(dst, columns)
	return dst
}

func TestOperands(t *testing.T) { forEachSet(t, testOperands, testOperands) }

func testOperands[T Float](t *testing.T, k *Kernels[T]) {
	const rows = 3 * Block
	columns := uniform[T](newRandom(), 4, rows, 0.1, 1)
	for _, kernel := range rowKernels(k) {
		want := kernel.result(columns)

		for which := range 1 << kernel.sources {
			operands, expanded := shorten(columns, which)
			dst := make([]T, rows)
			kernel.run(dst, operands)
			if !slices.EqualFunc(dst, kernel.result(expanded), same) {
				t.Errorf("%s is wrong with repeated operands %04b", kernel.name, which)
			}
		}

		for i := range kernel.sources {
			operands := slices.Clone(columns)
			operands[i] = slices.Clone(columns[i])
			kernel.run(operands[i], operands)
			if !slices.EqualFunc(operands[i], want, same) {
				t.Errorf("%s is wrong when dst is source %d", kernel.name, i)
			}
		}

		// The sources are longer than dst here, but for the last round.
		for offset, length := range []int{Block, 2 * Block, rows} {
			operands := make([][]T, kernel.sources)
			for i := range operands {
				operands[i], _ = guarded(columns[i], offset+2*i)
			}
			dst, intact := guarded(make([]T, length), 2*offset+1)
			kernel.run(dst, operands)
			if !slices.EqualFunc(dst, want[:length], same) || !intact() {
				t.Errorf("%s is wrong on %d misaligned rows", kernel.name, length)
			}
			if !slices.EqualFunc(operands, columns[:kernel.sources], slices.Equal) {
				t.Errorf("%s changed a source", kernel.name)
			}
		}
	}
}

func TestFill(t *testing.T) { forEachSet(t, testFill, testFill) }

func testFill[T Float](t *testing.T, k *Kernels[T]) {
	for _, rows := range []int{Block, 5 * Block} {
		dst, intact := guarded(make([]T, rows), 3)
		k.Fill(dst, -2.5)
		if !slices.Equal(dst, repeat[T](-2.5, rows)) || !intact() {
			t.Errorf("filling %d rows gave %v", rows, dst)
		}
	}
}

func TestNothingAllocates(t *testing.T) { forEachSet(t, testNothingAllocates, testNothingAllocates) }

func testNothingAllocates[T Float](t *testing.T, k *Kernels[T]) {
	kernels, x, dst := rowKernels(k), uniform[T](newRandom(), 4, Block, 0, 1), make([]T, Block)
	allocations := testing.AllocsPerRun(10, func() {
		for _, kernel := range kernels {
			kernel.run(dst, x)
		}
		Best[T]().Fill(dst, k.SquaredError(x[0], x[1], x[2]))
		k.Fill(dst, 1)
		k.Moments(x[0], x[1], x[2], 1)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
