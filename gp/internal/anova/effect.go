package anova

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/internal/run"
)

// effect is a function of up to three variables that is constant on the cells of a grid: a regressogram.
type effect struct {
	variables []int
	bits      int       // of each variable's code, in the number of a cell
	means     []float32 // by cell
	surprise  float64   // minus the logarithm of the chance that noise would look so strong
	gain      float64   // in the weighted squared error
}

// finestBits returns the bits of the finest grid over some variables, which has about a thousand cells.
func finestBits(variables int) int { return codeBits / max(variables, 1) }

// cellsOf returns the cells of a word of rows.
func (e *effect) cellsOf(table []Codes, word int) (cells uint64) {
	shift, mask := uint(codeBits-e.bits)%64, uint64(1<<e.bits-1)*everyLane
	for _, j := range e.variables {
		cells = cells<<(uint(e.bits)%64) | table[j][word]>>shift&mask
	}
	return cells
}

// sums are those of the weighted residuals and of the weights.
type sums struct{ residual, weight float32 }

func (s *sums) add(more sums) { s.residual, s.weight = s.residual+more.residual, s.weight+more.weight }

type histogram [binCount]sums

// histogram sums the rows in each cell.
func (e *effect) histogram(ctx context.Context, pool *run.Pool, table []Codes, rows []sums) (*histogram, error) {
	parts := make([]histogram, sliceCount(len(rows)))
	err := pool.Each(ctx, len(parts), func(slice int) error {
		first, end := bounds(slice, len(rows))
		h := &parts[slice]
		for row := first; row < end; row += wordRows {
			cells, four := e.cellsOf(table, row/wordRows), (*[wordRows]sums)(rows[row:])
			h[cells%binCount].add(four[0])
			h[cells>>laneBits%binCount].add(four[1])
			h[cells>>(2*laneBits)%binCount].add(four[2])
			h[cells>>(3*laneBits)%binCount].add(four[3])
		}
		return nil
	})
	total := &histogram{}
	for i := range parts {
		for cell, more := range &parts[i] {
			total[cell].add(more)
		}
	}
	return total, err
}

// coarsened merges the cells of the finest grid over some variables into those of a grid with fewer bits.
func (h *histogram) coarsened(variables, bits int) []sums {
	finest, merged := finestBits(variables), make([]sums, 1<<(variables*bits))
	for cell, more := range h[:1<<(variables*finest)] {
		coarse := 0
		for k := variables; k > 0; k-- {
			coarse = coarse<<bits | cell>>(k*finest-bits)&(1<<bits-1)
		}
		merged[coarse].add(more)
	}
	return merged
}

// estimate fits the effect to the residuals. Mallows's Cp chooses among the grids, and the next finer one is taken,
// since the noise that this adds is the table's own, whereas a grid that is too coarse would mislead.
func (e *effect) estimate(ctx context.Context, pool *run.Pool, table []Codes, rows []sums, variance float64) error {
	const priorRows = 4 // A cell's mean is shrunk as if it had so many more rows of 0, which tames the emptiest cells.
	finest := finestBits(len(e.variables))
	e.bits, e.surprise = finest, 0
	h, err := e.histogram(ctx, pool, table, rows)
	if err != nil {
		return err
	}
	least := math.Inf(1)
	for bits := 1; bits <= finest; bits++ {
		gain, cells := explained(h.coarsened(len(e.variables), bits))
		e.surprise = max(e.surprise, surprise(gain/variance, cells))
		if cp := 2*cells - gain/variance; cp < least {
			least, e.bits, e.gain = cp, min(bits+1, finest), gain
		}
	}
	e.means = e.means[:0]
	for _, cell := range h.coarsened(len(e.variables), e.bits) {
		e.means = append(e.means, cell.residual/(cell.weight+priorRows))
	}
	return nil
}

// explained returns the squared error that the cells' means explain, and how many cells have rows.
func explained(cells []sums) (gain, filled float64) {
	for _, cell := range cells {
		if cell.weight > 0 {
			gain, filled = gain+float64(cell.residual)*float64(cell.residual)/float64(cell.weight), filled+1
		}
	}
	return gain, filled
}

// surprise is minus the logarithm of Chernoff's bound on the tail of the chi-squared distribution.
func surprise(chiSquared, freedom float64) float64 {
	if !(chiSquared > freedom) {
		return 0
	}
	return (chiSquared - freedom - freedom*math.Log(chiSquared/freedom)) / 2
}

// subtract takes the effect out of the residuals.
func (e *effect) subtract(ctx context.Context, pool *run.Pool, table []Codes, rows []sums) error {
	return pool.Each(ctx, sliceCount(len(rows)), func(slice int) error {
		first, end := bounds(slice, len(rows))
		for row := first; row < end; row += wordRows {
			cells, four := e.cellsOf(table, row/wordRows), (*[wordRows]sums)(rows[row:])
			for k := range four {
				four[k].residual -= four[k].weight * e.means[cells%binCount]
				cells >>= laneBits
			}
		}
		return nil
	})
}
