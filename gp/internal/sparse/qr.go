package sparse

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const dependent = 1e-28 // the share of a column's squares that rounding may leave

// qr solves least squares by modified Gram-Schmidt. Normal equations would lose the digits that show a fit to be
// exact, and a scan needs the orthonormal columns themselves.
type qr struct {
	rows, count int
	q           [mostColumns][]float64
	r           [mostColumns][mostColumns]float64 // by column; the diagonal holds reciprocals, or 0 for a dependent one
	inverse     [mostColumns][mostColumns]float64 // of r, by row

	residual         []float64
	solution, errors [mostColumns]float64 // errors are standard errors, if those of the rows are 1
}

// begin returns the zeroed target of a new problem.
func (f *qr) begin(rows int) []float64 {
	f.rows, f.count, f.residual = rows, 0, zeroed(f.residual, rows)
	return f.residual
}

// add returns a zeroed column to fill.
func (f *qr) add() []float64 {
	f.q[f.count] = zeroed(f.q[f.count], f.rows)
	f.count++
	return f.q[f.count-1]
}

// project takes from a column its parts along the first count columns, and writes their sizes to sizes.
func (f *qr) project(column []float64, count int, sizes *[mostColumns]float64) {
	for k, q := range f.q[:count] {
		sizes[k] = floats.Dot(q, column)
		floats.AddScaled(column, -sizes[k], q)
	}
}

func (f *qr) solve() {
	for j, column := range f.q[:f.count] {
		whole := floats.Dot(column, column)
		f.project(column, j, &f.r[j])
		if novel := floats.Dot(column, column); novel > dependent*whole && whole < math.MaxFloat64 {
			f.r[j][j] = 1 / math.Sqrt(novel)
			floats.Scale(f.r[j][j], column)
		} else {
			clear(f.r[j][:j+1])
			clear(column)
		}
	}
	f.project(f.residual, f.count, &f.solution)
	f.substitute(&f.solution, f.count)

	for j := range f.count {
		row := f.inverse[j][:f.count]
		clear(row)
		row[j] = f.r[j][j]
		for k := j + 1; k < f.count; k++ {
			sum := 0.0
			for i, entry := range f.r[k][j:k] {
				sum += entry * row[j+i]
			}
			row[k] = -sum * f.r[k][k]
		}
		if f.errors[j] = math.Sqrt(floats.Dot(row, row)); f.r[j][j] == 0 {
			f.errors[j] = math.Inf(1)
		}
	}
}

// drop updates some numbers, one for each column, and their errors for holding number j at zero.
func (f *qr) drop(j int, numbers []*Term) {
	row, coef := f.inverse[j][:f.count], numbers[j].Coef
	for k, number := range numbers {
		if other := f.inverse[k][:f.count]; k != j && f.errors[k] < huge && f.errors[j] < huge {
			share := floats.Dot(other, row) / (f.errors[j] * f.errors[j])
			floats.AddScaled(other, -share, row)
			number.Coef, f.errors[k] = number.Coef-share*coef, math.Sqrt(floats.Dot(other, other))
		}
	}
	numbers[j].Coef, f.errors[j] = 0, math.Inf(1)
}

// explainedBy returns the share of the squared residual that one more column would explain. It overwrites the column.
func (f *qr) explainedBy(column []float64) float64 {
	var sizes [mostColumns]float64
	whole := floats.Dot(column, column)
	f.project(column, f.count, &sizes)
	overlap, novel := floats.Dot(column, f.residual), floats.Dot(column, column)
	if !(novel > dependent*whole) {
		return 0
	}
	return overlap * overlap / novel / floats.Dot(f.residual, f.residual)
}

// alone writes to dst the unit vector along what only column j can give.
func (f *qr) alone(dst []float64, j int) {
	clear(dst)
	for k := j; k < f.count; k++ {
		floats.AddScaled(dst, f.inverse[j][k]/f.errors[j], f.q[k][:len(dst)])
	}
}

// substitute replaces b by the solution of r*x = b in the first n columns.
func (f *qr) substitute(b *[mostColumns]float64, n int) {
	for j := n - 1; j >= 0; j-- {
		b[j] *= f.r[j][j]
		for k, entry := range f.r[j][:j] {
			b[k] -= entry * b[j]
		}
	}
}
