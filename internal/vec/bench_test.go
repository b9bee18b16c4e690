package vec

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func BenchmarkKernels(b *testing.B) {
	for _, k := range all32 {
		b.Run(k.Name, func(b *testing.B) { benchmarkKernels(b, k) })
	}
}

func benchmarkKernels(b *testing.B, k *Kernels[float32]) {
	representative := []string{"PowInt(2)", "PowInt(-3)", "Left[2][0]", "Right[0][3]", "Both[2][2][0]", "Both[3][3][3]"}
	kernels := slices.DeleteFunc(rowKernels(k), func(r rowKernel[float32]) bool {
		isOneOfFamily := strings.ContainsAny(r.name, "([")
		return isOneOfFamily && !slices.Contains(representative, r.name)
	})
	for _, rows := range []int{Block, 512} {
		x, dst := uniform[float32](newRandom(), 24, rows, 0.1, 1), make([]float32, rows)
		operands := []Operand[float32]{Column(dst)}
		for _, column := range x {
			operands = append(operands, Column(column))
		}
		measure := func(name string, count int, unit string, run func()) {
			b.Run(fmt.Sprintf("%s/%d", name, rows), func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/"+unit)
			})
		}
		for _, kernel := range kernels {
			steps := slices.Repeat([]Step{withOperands(kernel.step)}, 64)
			measure(kernel.name, len(steps), "step", func() { k.Run(steps, operands, rows) })
		}
		// The longer list is more than a branch predictor can learn.
		for _, length := range []int{256, 1 << 16} {
			steps, random := make([]Step, length), newRandom()
			for i := range steps {
				steps[i] = withOperands(Step{Op: Op(random.IntN(int(Div + 1)))})
			}
			measure(fmt.Sprintf("Mixed(%d)", length), length, "step", func() { k.Run(steps, operands, rows) })
		}

		constants := make([]float64, rows/Block)
		measure("Spread", len(constants), "block", func() { k.Spread(dst, constants) })
		measure("SquaredError", rows, "row", func() { k.SquaredError(x[0], x[1], x[2]) })
		measure("Moments", rows, "row", func() { k.Moments(x[0], x[1], x[2], 1) })

		sums, columns := make([]float64, len(x)*len(x)), make([]uint32, len(x))
		for i := range columns {
			columns[i] = uint32(1 + i)
		}
		for _, n := range []int{3, 8, 24} {
			measure(fmt.Sprintf("Gram(%d)", n), n*(n+1)/2, "entry", func() { k.Gram(sums, len(x), operands, columns[:n], rows) })
		}
		scores, costs := make([]float32, 8*ScanWidth), make([]float32, 8*ScanWidth)
		parts, probes := uniform[float32](newRandom(), 1, len(scores)*rows, -1, 1)[0], slices.Concat(x...)
		for _, count := range []int{3, 7, 20} {
			measure(fmt.Sprintf("Scan(%d)", count), len(scores), "part", func() { k.Scan(scores, costs, parts, probes, rows, count, 1) })
		}
	}
}
