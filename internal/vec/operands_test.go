package vec

import (
	"math"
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

func TestStepLists(t *testing.T) { forEachSet(t, testStepLists, testStepLists) }

// A list must do what its steps do one at a time, whichever kernel follows which.
func testStepLists[T Float](t *testing.T, k *Kernels[T]) {
	const inputs = 4
	random, kernels := newRandom(), rowKernels(k)
	for _, rows := range []int{Block, 3 * Block} {
		values := uniform[T](random, inputs, rows, 0.1, 1)
		operands := []Operand[T]{Repeated(values[0][:Block]), Column(values[1]), Column(values[2]), Column(values[3])}
		values[0] = slices.Repeat(operands[0].Values(), rows/Block)
		k.Run(nil, nil, rows)

		var steps []Step
		for _, i := range random.Perm(len(kernels)) {
			pick := func() uint32 { return random.Uint32N([]uint32{inputs, uint32(len(operands))}[random.IntN(2)]) }
			s := kernels[i].step
			s.Dst, s.A, s.B, s.C, s.D = uint32(len(operands)), pick(), pick(), pick(), pick()
			values = append(values, kernels[i].result([][]T{values[s.A], values[s.B], values[s.C], values[s.D]}))
			steps, operands = append(steps, s), append(operands, Column(make([]T, rows)))
		}
		k.Run(steps, operands, rows)
		for _, s := range steps {
			if !slices.EqualFunc(operands[s.Dst].Values(), values[s.Dst], same) {
				t.Fatalf("step %+v is wrong in a list on %d rows", s, rows)
			}
		}
	}
}

func TestSpread(t *testing.T) { forEachSet(t, testSpread, testSpread) }

func testSpread[T Float](t *testing.T, k *Kernels[T]) {
	values := []float64{-2.5, 0.1, 1e300, math.NaN(), 0}
	for count := range len(values) + 1 {
		var want []T
		for _, value := range values[:count] {
			want = append(want, repeat(T(value), Block)...)
		}
		blocks, intact := guarded(make([]T, count*Block), 3)
		k.Spread(blocks, values[:count])
		if !slices.EqualFunc(blocks, want, same) || !intact() {
			t.Errorf("spreading %d values gave %v", count, blocks)
		}
	}
}

func TestNothingAllocates(t *testing.T) { forEachSet(t, testNothingAllocates, testNothingAllocates) }

func testNothingAllocates[T Float](t *testing.T, k *Kernels[T]) {
	x, dst := uniform[T](newRandom(), 4, ScanWidth*Block, 0, 1), make([]T, Block)
	operands, sums, columns := operandsOf(dst, x), make([]float64, 16), []uint32{1, 2}
	var steps []Step
	for _, kernel := range rowKernels(k) {
		steps = append(steps, withOperands(kernel.step))
	}
	allocations := testing.AllocsPerRun(10, func() {
		k.Run(steps, operands, Block)
		Best[T]().SquaredError(x[0], x[1], x[2])
		k.SquaredError(x[0], x[1], x[2])
		k.Spread(dst, sums[:1])
		k.Moments(x[0], x[1], x[2], 1)
		k.Gram(sums, 4, operands, columns, Block)
		k.Scan(dst[:ScanWidth], x[0], x[1], x[2], Block, 3, 1)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
