package picture

import (
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
)

// Strays returns the crosses that mark some outliers.
func Strays(xs, ys []float64) plot.Layer {
	return plot.Layer{Kind: plot.Crosses, Ink: plot.Red, Label: "outlier (not fitted)", X: xs, Y: ys}
}

// Without returns the values without some rows, which must be in rising order.
func Without[T any](values []T, rows []int) []T {
	if len(rows) == 0 {
		return values
	}
	kept, next := make([]T, 0, len(values)), 0
	for _, row := range rows {
		kept, next = append(kept, values[next:row]...), row+1
	}
	return append(kept, values[next:]...)
}

// SampleRows takes one row from each of up to most stretches of a table, and always the same rows.
func SampleRows(rows, most int) []int {
	random, sample := rand.New(rand.NewPCG(1, 1)), make([]int, min(rows, most))
	for i := range sample {
		first, end := i*rows/len(sample), (i+1)*rows/len(sample)
		sample[i] = first + random.IntN(end-first)
	}
	return sample
}

// valueAxis has room for every row, and for as much of some curves as does not squeeze the rows. It is logarithmic
// only if the curves stay above zero, which the band of a constant error often does not.
func valueAxis(title string, rows []float64, curves ...[]float64) plot.Axis {
	low, high := plot.Extent(rows)
	least, most := plot.Extent(append(curves, rows)...)
	if a := plot.Spread(title, rows); a.IsLog && least > 0 {
		return plot.Wide(title, []float64{max(least, low/3), min(most, high*3)})
	} else if low == high {
		return plot.Linear(title, []float64{least, most})
	}
	reach := high/2 - low/2
	return plot.Linear(title, []float64{max(least, low-reach), min(most, high+reach)})
}

// stack puts lines behind a few points, and in front of a crowd that would hide them.
func stack(bands, points, lines []plot.Layer) []plot.Layer {
	const few = 150
	count := 0
	for _, l := range points {
		if l.Kind != plot.Line {
			count += len(l.X)
		}
	}
	if count <= few {
		return slices.Concat(bands, lines, points)
	}
	return slices.Concat(bands, points, lines)
}

// near returns the strays that an axis can take in without squeezing the other rows.
func near(rows, strays []float64) []float64 {
	low, high := plot.Extent(rows)
	reach := high/2 - low/2
	return slices.DeleteFunc(slices.Clone(strays), func(y float64) bool {
		return y < low-reach || y > high+reach || low > 0 && y <= 0
	})
}
