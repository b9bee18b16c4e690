package rpn

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/internal/vec"
)

// mostLeverage is that of a row through which a model passes whatever its target is. Its residual is then only rounding.
const mostLeverage = 0.99

// validator is a table's memory for LeaveOneOut.
type validator struct {
	workspace[float32]
	gram, factor normal.Matrix
	whitening    []vec.Step
	multipliers  []float64
	spread       []float32
	table        []vec.Operand[float32] // the workspace's columns, and then the multipliers
}

// LeaveOneOut returns the weighted squared error of the first model, which must have been fitted to the table, and
// Allen's PRESS: what that would be if each row were predicted by a fit to the others. To first order, such a row's
// residual is divided by 1 - h, where the leverage h is the diagonal of the hat matrix. PRESS is infinite if the other
// rows say nothing of some row.
func (t *Table) LeaveOneOut(programs *batch.Programs, free int) (squares, press float64) {
	v := &t.validator
	host := &evaluator[float32]{kernels: vec.Best[float32]()}
	v.prepare(&sample[float32]{evaluator: host, tiling: t.tiling, data: t.data}, programs)
	var columns []uint32
	for j := range uint32(free) {
		columns = append(columns, v.columns+j)
	}
	vec.FlushDenormals(func() {
		v.begin(programs, 0, free, noSite)
		v.gram.Clear(free)
		for tile := range t.tiling.Tiles() {
			v.runTile(tile, columns, &v.gram)
		}
		v.planWhitening(free)
		for tile := range t.tiling.Tiles() {
			if t.tiling.Tiles() > 1 {
				v.runTile(tile, columns[:1], &v.gram)
			}
			v.sample.kernels.Run(v.whitening, v.table, v.sample.paddedRows(tile))
			leverages := v.table[leverageColumn].Values()
			for i, residual := range v.table[residualColumn].Values()[:t.tiling.RowsIn(tile)] {
				deleted := float64(residual / (1 - leverages[i]))
				if !(leverages[i] < mostLeverage) {
					deleted = math.Inf(1)
				}
				squares, press = squares+float64(residual*residual), press+deleted*deleted
			}
		}
	})
	return squares, press
}

const leverageColumn = firstScanColumn

// planWhitening records the steps that make the columns of the Jacobian orthonormal, and add up their squares.
func (v *validator) planWhitening(free int) {
	rounding, _ := precision[float32]()
	v.factor.Factor(&v.gram, 0, free, 10*rounding, 0)
	v.whitening, v.multipliers = v.whitening[:0], v.multipliers[:0]
	number := func(x float64) uint32 {
		v.multipliers = append(v.multipliers, x)
		return uint32(columnCount + len(v.multipliers) - 1)
	}
	emit := func(op vec.Op, dst, a, b, c uint32) {
		v.whitening = append(v.whitening, vec.Step{Op: op, Dst: dst, A: a, B: b, C: c})
	}
	emit(vec.Copy, leverageColumn, number(0), 0, 0)
	for k := range uint32(free) {
		row := v.factor.Row(int(k))
		if row[k] == 0 {
			continue
		}
		for j := range k {
			if v.factor.Row(int(j))[j] != 0 {
				emit(vec.Right(vec.Mul, vec.Sub), k, k, j, number(row[j]))
			}
		}
		emit(vec.Mul, k, k, number(row[k]), 0)
		emit(vec.Right(vec.Mul, vec.Add), leverageColumn, leverageColumn, k, k)
	}
	if len(v.spread) < len(v.multipliers)*vec.Block {
		v.spread = alignedSlice[float32](2 * len(v.multipliers) * vec.Block)
	}
	v.sample.kernels.Spread(v.spread, v.multipliers)
	v.table = append(v.table[:0], v.operands[v.columns:v.variables]...)
	for block := range slices.Chunk(v.spread[:len(v.multipliers)*vec.Block], vec.Block) {
		v.table = append(v.table, vec.Repeated(block))
	}
}
