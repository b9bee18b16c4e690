package shooting

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/gpreg/gpreg/internal/dynamics"
)

// equations are the normal equations of a Gauss-Newton step. A number that differs between groups is an unknown for each.
type equations struct {
	firsts []int // the first unknown of each number, and then the count of them all
	// gram is the upper triangle of the products of the whitened columns, with the residuals last.
	gram, factor []float64
	own          []float64
}

// layOut takes nil for isShared if there is one group.
func (e *equations) layOut(numbers, groups int, isShared []bool) {
	e.firsts = append(e.firsts[:0], 0)
	for j := range numbers {
		count := groups
		if isShared == nil || isShared[j] {
			count = 1
		}
		e.firsts = append(e.firsts, e.firsts[j]+count)
	}
}

func (e *equations) unknowns() int { return e.firsts[len(e.firsts)-1] }

// index returns the unknown of a number in a group. The number after the last stands for the residuals.
func (e *equations) index(number, group int) int {
	if number+1 < len(e.firsts) && e.firsts[number+1] > e.firsts[number]+1 {
		return e.firsts[number] + group
	}
	return e.firsts[number]
}

// sum adds up the products of some innovations. ends has the end of each group's rows among them.
func (e *equations) sum(innovations []float64, ends []int) {
	width, size, first := len(e.firsts), e.unknowns()+1, 0
	e.gram, e.own = resized(e.gram, size*size), resized(e.own, width*width)
	clear(e.gram)
	for group, end := range ends {
		clear(e.own)
		addProducts(e.own, innovations[first*width:end*width], width)
		for i := range width {
			for j := i; j < width; j++ {
				e.gram[e.index(i, group)*size+e.index(j, group)] += e.own[i*width+j]
			}
		}
		first = end
	}
}

// addProducts adds rows' * rows to the upper triangle of sums. Taking four rows at once makes it several times as fast
// as gonum's Syrk on so few columns.
func addProducts(sums, rows []float64, width int) {
	for ; len(rows) >= 4*width; rows = rows[4*width:] {
		a, b, c, d := rows[:width], rows[width:][:width], rows[2*width:][:width], rows[3*width:][:width]
		for i := range a {
			to, ai, bi, ci, di := sums[i*width:][:width], a[i], b[i], c[i], d[i]
			for j := i; j < len(a); j++ {
				to[j] += ai*a[j] + bi*b[j] + ci*c[j] + di*d[j]
			}
		}
	}
	for ; len(rows) > 0; rows = rows[width:] {
		for i, x := range rows[:width] {
			subtractScaled(sums[i*width+i:(i+1)*width], -x, rows[i:])
		}
	}
}

// solve returns each group's change of the numbers, followed by 1, or nil if the equations are not finite. A change
// that goes too far is limited, and the numbers before it then suit what is left.
func (e *equations) solve(numbers [][]float64, moves []dynamics.Move) [][]float64 {
	n, size := e.unknowns(), e.unknowns()+1
	steps := make([]float64, n)
	if !(e.gram[size*size-1] < math.Inf(1)) || n > 0 && !e.factorise() {
		return nil
	}
	for i := range steps {
		steps[i] = -e.gram[i*size+n]
	}
	if n > 0 {
		blas64.Trsv(blas.Trans, e.triangle(), blas64.Vector{N: n, Inc: 1, Data: steps})
	}
	changes := make([][]float64, len(numbers))
	for group := range changes {
		changes[group] = append(make([]float64, len(moves), len(moves)+1), 1)
	}
	for j := len(moves) - 1; j >= 0; j-- {
		for i := e.firsts[j+1] - 1; i >= e.firsts[j]; i-- {
			step := (steps[i] - dot(e.factor[i*size+i+1:], steps[i+1:])) / e.factor[i*size+i]
			steps[i] = moves[j].Limit(numbers[i-e.firsts[j]][j], step)
		}
		for group := range changes {
			changes[group][j] = steps[e.index(j, group)]
		}
	}
	return changes
}

func (e *equations) triangle() blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: e.unknowns(), Stride: e.unknowns() + 1, Data: e.factor}
}

// factorise raises the ridge until rounding no longer makes the matrix seem indefinite.
func (e *equations) factorise() bool {
	n, size := e.unknowns(), e.unknowns()+1
	for ridge := dynamics.Ridge; ridge < dynamics.MostRidge; ridge *= dynamics.RidgeGrowth {
		e.factor = append(e.factor[:0], e.gram...)
		for i := range n {
			e.factor[i*size+i] += ridge*e.gram[i*size+i] + dynamics.LeastDiagonal
		}
		if _, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: size, Data: e.factor}); ok {
			return true
		}
	}
	return false
}

// axes returns the rows of a root of the covariance: their outer products add up to it. Each row is a change of the
// numbers for each group. The equations must have been solved.
func (e *equations) axes(groups int) (axes [][][]float64) {
	n := e.unknowns()
	for i := range n {
		unit := make([]float64, n)
		unit[i] = 1
		blas64.Trsv(blas.NoTrans, e.triangle(), blas64.Vector{N: n, Inc: 1, Data: unit})
		axis := make([][]float64, groups)
		for group := range axis {
			for j := range len(e.firsts) - 1 {
				axis[group] = append(axis[group], unit[e.index(j, group)])
			}
		}
		axes = append(axes, axis)
	}
	return axes
}
