package vec

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// A seed must give one result whichever width the processor has.
func TestWidthsGiveTheSameBits(t *testing.T) {
	widths := assemblies()
	if len(widths) < 2 {
		t.Skip("this processor has no two widths to compare")
	}
	compare := func() {
		want := everyResult(widths[0])
		for _, k := range widths[1:] {
			for name, got := range everyResult(k) {
				if !slices.EqualFunc(got, want[name], sameBits) {
					t.Errorf("%s differs between %s and %s", name, widths[0].Name, k.Name)
				}
			}
		}
	}
	compare()
	FlushDenormals(compare)
}

func sameBits(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// everyResult runs each kernel that rounds, on inputs that are always the same.
func everyResult(k *Kernels[float32]) map[string][]float64 {
	results := map[string][]float64{}
	record := func(name string, values []float32) {
		for _, value := range values {
			results[name] = append(results[name], float64(value))
		}
	}
	ordinary := samples[float32](4, 1<<12)
	special := combinations[float32](4, []float64{0, math.Copysign(0, -1), 0x1p-130, -1, 0x1p127, math.Inf(1), math.Inf(-1), math.NaN()})
	for _, kernel := range rowKernels(k) {
		record(kernel.name, kernel.result(ordinary))
		record(kernel.name, kernel.result(special))
	}

	random := newRandom()
	for _, rows := range []int{Block, 3 * Block, 32 * Block} {
		x := uniform[float32](random, 30, rows, -1, 2)
		for triple := range slices.Chunk(x, 3) {
			sums := allSums(k, triple[0], triple[1], triple[2], 0.75)
			record("SquaredError and Moments", sums[:])
		}

		const stride = 32
		var operands []Operand[float32]
		var columns []uint32
		for i, column := range x {
			operands, columns = append(operands, Column(column)), append(columns, uint32(i))
			sums := make([]float64, stride*stride)
			k.Gram(sums, stride, operands, columns, rows)
			name := fmt.Sprintf("Gram(%d)", len(columns))
			for line := range columns {
				results[name] = append(results[name], sums[line*stride:][:line+1]...)
			}
		}

		size := 1 / math.Sqrt(float64(rows)) // keeps every left within its limits
		probes := slices.Concat(x[0], uniform[float32](random, 1, len(x)*rows, -size, size)[0])
		parts := uniform[float32](random, 1, Block*rows, -1, 1)[0]
		for count := 2; count <= len(x); count++ {
			scores := make([]float32, Block)
			k.Scan(scores, x[1], parts, probes, rows, count, 0.25)
			record(fmt.Sprintf("Scan(%d)", count), scores)
		}
	}
	return results
}
