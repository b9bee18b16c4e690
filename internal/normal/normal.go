// Package normal solves the small normal equations of a fit. They have a dozen
// unknowns and are solved millions of times, so a general library's checks and
// allocations would cost more than the arithmetic.
package normal

import "math"

// Stride is the most unknowns, and the length of a row.
const Stride = 32

// Vector has an entry for each unknown.
type Vector [Stride]float64

// Matrix holds the lower triangle of a symmetric matrix, or of its factor.
type Matrix [Stride * Stride]float64

// Row returns row i.
func (m *Matrix) Row(i int) *Vector { return (*Vector)(m[i%Stride*Stride:]) }

// At returns an entry of a symmetric matrix, on either side of the diagonal.
func (m *Matrix) At(i, j int) float64 { return m.Row(max(i, j))[min(i, j)] }

// Clear zeroes the lower triangle of the first n rows.
func (m *Matrix) Clear(n int) {
	for i := range n {
		clear(m.Row(i)[:i+1])
	}
}

// Pack appends the lower triangle of the first n rows to dst.
func (m *Matrix) Pack(dst []float64, n int) []float64 {
	for i := range n {
		dst = append(dst, m.Row(i)[:i+1]...)
	}
	return dst
}

// Unpack is the inverse of Pack.
func (m *Matrix) Unpack(packed []float64, n int) {
	for i := range n {
		packed = packed[copy(m.Row(i)[:i+1], packed):]
	}
}

// Factor sets rows first to end-1 of l to those of a's Cholesky factor, after
// raising a's diagonal by the share ridge. Earlier rows must be factored already.
// The diagonal of l holds reciprocals. An unknown that keeps less than the share
// floor of its diagonal depends on earlier ones: it gets a zero there, and so
// solves to zero.
func (l *Matrix) Factor(a *Matrix, first, end int, ridge, floor float64) {
	for i := first; i < end; i++ {
		row, source := l.Row(i), a.Row(i)
		rest := source[i%Stride] * (1 + ridge)
		for j := range i {
			x := (source[j%Stride] - dot(row, l.Row(j), j)) * l.Row(j)[j%Stride]
			row[j%Stride] = x
			rest -= x * x
		}
		if rest > floor*source[i%Stride] && rest < math.MaxFloat64 {
			row[i%Stride] = 1 / math.Sqrt(rest)
		} else {
			clear(row[:i+1])
		}
	}
}

func dot(a, b *Vector, n int) float64 {
	sum := 0.0
	for k, x := range a[:n] {
		sum += x * b[k]
	}
	return sum
}

// Forward replaces b by the solution of l*x = b.
func (l *Matrix) Forward(b *Vector, n int) {
	for i := range b[:n] {
		row := l.Row(i)
		b[i] = (b[i] - dot(row, b, i)) * row[i]
	}
}

// Backward replaces b by the solution of transpose(l)*x = b.
func (l *Matrix) Backward(b *Vector, n int) {
	for i := n - 1; i >= 0; i-- {
		row := l.Row(i)
		x := b[i] * row[i]
		b[i] = x
		for k, entry := range row[:i] {
			b[k] -= entry * x
		}
	}
}

// Solve replaces b by the solution of a*x = b, where l is the factor of a.
func (l *Matrix) Solve(b *Vector, n int) {
	l.Forward(b, n)
	l.Backward(b, n)
}

// Invert fills both triangles of inverse, where l is the factor of the matrix to invert.
func (l *Matrix) Invert(inverse *Matrix, n int) {
	for i := range n {
		row := inverse.Row(i)
		clear(row[:n])
		row[i] = 1
		l.Solve(row, n)
	}
}
