package vec

import "math"

// The arithmetic operators, as Left, Right and Both index them.
const (
	add = iota
	sub
	mul
	div
)

func newTwin[T Float]() *Kernels[T] {
	k := &Kernels[T]{
		Name: "go",

		Copy:  copyRows[T],
		Neg:   negate[T],
		Sin:   unaryTwin[T](math.Sin),
		Cos:   unaryTwin[T](math.Cos),
		Exp:   unaryTwin[T](math.Exp),
		Log:   unaryTwin[T](math.Log),
		Sqrt:  unaryTwin[T](math.Sqrt),
		Abs:   unaryTwin[T](math.Abs),
		Tan:   unaryTwin[T](math.Tan),
		Asin:  unaryTwin[T](math.Asin),
		Acos:  unaryTwin[T](math.Acos),
		Atan:  unaryTwin[T](math.Atan),
		Sinh:  unaryTwin[T](math.Sinh),
		Cosh:  unaryTwin[T](math.Cosh),
		Tanh:  unaryTwin[T](math.Tanh),
		Log10: unaryTwin[T](math.Log10),
		Erf:   unaryTwin[T](math.Erf),
		Floor: unaryTwin[T](math.Floor),

		Add: arithmeticTwin[T](add),
		Sub: arithmeticTwin[T](sub),
		Mul: arithmeticTwin[T](mul),
		Div: arithmeticTwin[T](div),
		Pow: binaryTwin[T](math.Pow),
		Min: binaryTwin[T](math.Min),
		Max: binaryTwin[T](math.Max),

		PowInt: powInt[T],
		Fill:   fill[T],

		SquaredError: squaredError[T],
		Moments:      moments[T],
	}
	for i := range 4 {
		for j := range 4 {
			k.Left[i][j] = leftTwin[T](i, j)
			k.Right[i][j] = rightTwin[T](i, j)
			for outer := range 4 {
				k.Both[i][j][outer] = bothTwin[T](i, j, outer)
			}
		}
	}
	return k
}

// blockAt returns the block of an operand that starts at row.
func blockAt[T Float](operand []T, row int) *[Block]T {
	if len(operand) == Block {
		row = 0
	}
	return (*[Block]T)(operand[row:])
}

func copyRows[T Float](dst, a []T) {
	for row := 0; row < len(dst); row += Block {
		*blockAt(dst, row) = *blockAt(a, row)
	}
}

func negate[T Float](dst, a []T) {
	for row := 0; row < len(dst); row += Block {
		out := blockAt(dst, row)
		for i, x := range blockAt(a, row) {
			out[i] = -x
		}
	}
}

func fill[T Float](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}

// unaryTwin applies f. Here and below, adding 0*x makes the result NaN when x
// is not finite.
func unaryTwin[T Float](f func(x float64) float64) Unary[T] {
	return func(dst, a []T) {
		for row := 0; row < len(dst); row += Block {
			out := blockAt(dst, row)
			for i, x := range blockAt(a, row) {
				out[i] = T(f(float64(x))) + 0*x
			}
		}
	}
}

func binaryTwin[T Float](f func(x, y float64) float64) Binary[T] {
	return func(dst, a, b []T) {
		for row := 0; row < len(dst); row += Block {
			out, x, y := blockAt(dst, row), blockAt(a, row), blockAt(b, row)
			for i := range out {
				out[i] = T(f(float64(x[i]), float64(y[i]))) + 0*x[i] + 0*y[i]
			}
		}
	}
}

func arithmetic[T Float](op int, out, x, y *[Block]T) {
	_, _, _ = out[0], x[0], y[0] // keeps the nil checks out of the loops
	switch op {
	case add:
		for i := range out {
			out[i] = x[i] + y[i]
		}
	case sub:
		for i := range out {
			out[i] = x[i] - y[i]
		}
	case mul:
		for i := range out {
			out[i] = x[i] * y[i]
		}
	case div:
		for i := range out {
			out[i] = x[i]/y[i] + 0*y[i]
		}
	}
}

func arithmeticTwin[T Float](op int) Binary[T] {
	return func(dst, a, b []T) {
		for row := 0; row < len(dst); row += Block {
			arithmetic(op, blockAt(dst, row), blockAt(a, row), blockAt(b, row))
		}
	}
}

func leftTwin[T Float](inner, outer int) func(dst, a, b, c []T) {
	return func(dst, a, b, c []T) {
		var left [Block]T
		for row := 0; row < len(dst); row += Block {
			arithmetic(inner, &left, blockAt(a, row), blockAt(b, row))
			arithmetic(outer, blockAt(dst, row), &left, blockAt(c, row))
		}
	}
}

func rightTwin[T Float](inner, outer int) func(dst, a, b, c []T) {
	return func(dst, a, b, c []T) {
		var right [Block]T
		for row := 0; row < len(dst); row += Block {
			arithmetic(inner, &right, blockAt(b, row), blockAt(c, row))
			arithmetic(outer, blockAt(dst, row), blockAt(a, row), &right)
		}
	}
}

func bothTwin[T Float](first, second, outer int) func(dst, a, b, c, d []T) {
	return func(dst, a, b, c, d []T) {
		var left, right [Block]T
		for row := 0; row < len(dst); row += Block {
			arithmetic(first, &left, blockAt(a, row), blockAt(b, row))
			arithmetic(second, &right, blockAt(c, row), blockAt(d, row))
			arithmetic(outer, blockAt(dst, row), &left, &right)
		}
	}
}

// powInt takes the reciprocal first, so that no intermediate value leaves the
// range unless the result does.
func powInt[T Float](dst, a []T, n int) {
	magnitude := uint(n)
	if n < 0 {
		magnitude = -magnitude
	}
	for row := 0; row < len(dst); row += Block {
		square, out := *blockAt(a, row), blockAt(dst, row)
		for i, x := range &square {
			out[i] = 1 + 0*x
		}
		if n < 0 {
			arithmetic(div, &square, out, &square)
		}
		for bits := magnitude; bits != 0; bits >>= 1 {
			if bits&1 != 0 {
				arithmetic(mul, out, out, &square)
			}
			if bits > 1 {
				arithmetic(mul, &square, &square, &square)
			}
		}
	}
}
