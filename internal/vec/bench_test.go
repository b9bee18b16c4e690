package vec

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func BenchmarkBest(b *testing.B) { benchmarkKernels(b, Best[float32]()) }
func BenchmarkTwin(b *testing.B) { benchmarkKernels(b, Twin[float32]()) }

func benchmarkKernels(b *testing.B, k *Kernels[float32]) {
	representative := []string{"PowInt(2)", "PowInt(-3)", "Left[2][0]", "Right[0][3]", "Both[2][2][0]", "Both[3][3][3]"}
	kernels := slices.DeleteFunc(rowKernels(k), func(r rowKernel[float32]) bool {
		isOneOfFamily := strings.ContainsAny(r.name, "([")
		return isOneOfFamily && !slices.Contains(representative, r.name)
	})
	for _, rows := range []int{Block, 512} {
		x, dst := uniform[float32](newRandom(), 4, rows, 0.1, 1), make([]float32, rows)
		measure := func(name string, run func(dst []float32, x [][]float32)) {
			b.Run(fmt.Sprintf("%s/%d", name, rows), func(b *testing.B) {
				for b.Loop() {
					run(dst, x)
				}
			})
		}
		for _, kernel := range kernels {
			measure(kernel.name, kernel.run)
		}
		measure("Fill", func(dst []float32, _ [][]float32) { k.Fill(dst, 1) })
		measure("SquaredError", func(_ []float32, x [][]float32) { k.SquaredError(x[0], x[1], x[2]) })
		measure("Moments", func(_ []float32, x [][]float32) { k.Moments(x[0], x[1], x[2], 1) })
	}
}
