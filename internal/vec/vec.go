// Package vec has the kernels that apply one operator to many rows: assembly
// for float32 on processors with AVX2 and FMA, and a plain Go twin of each for
// other processors and for float64.
//
// # Operands
//
// len(dst), or len(f) for a sum, is the number of rows and must be a positive
// multiple of [Block]. Each source is either at least that long, or exactly one
// Block long, and then that block is repeated: this is how a constant is
// passed. The assembly checks none of this. dst may be the same slice as any
// source, but must not overlap one otherwise. No alignment is assumed, and no
// kernel allocates.
//
// # Values
//
// Nothing is protected: an argument outside the domain gives NaN, and a pole or
// an overflow gives an infinity or NaN. No kernel hides a failure below it: if
// an input is not finite then neither is the output, even in 1/x or atan(x).
// The sign of a zero is not kept.
//
// # Accuracy
//
// Arithmetic and square roots are correctly rounded. For any other function the
// error in float32 is at most
//
//	4 * 2^-24 * (|f(x)| + |x f'(x)|)
//
// with a like term for the exponent of Pow: no worse than being given an
// argument a few roundings away. The logarithms also keep their relative
// accuracy near 1. The exceptions are at the ends of the range:
//
//   - A denormal argument or result may count as zero.
//   - Beyond 2^18, the bound for Sin and Cos holds with |f'(x)| taken as 1.
//     They stay within [-1, 1] for every finite argument.
//   - Beyond 2^22, where neighbouring arguments are half a radian apart, Tan is
//     finite but arbitrary.
package vec

//go:generate go run ./gen

// Block is the number of rows that a kernel handles in one step.
const Block = 32

// Float is the type of a row's value.
type Float interface{ float32 | float64 }

// Unary sets dst[i] = f(a[i]).
type Unary[T Float] func(dst, a []T)

// Binary sets dst[i] = f(a[i], b[i]).
type Binary[T Float] func(dst, a, b []T)

// Kernels is one implementation of every kernel. It is shared: do not change it.
type Kernels[T Float] struct {
	Name string // "avx2" or "go"

	Copy, Neg, Sin, Cos, Exp, Log, Sqrt, Abs, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Log10, Erf, Floor Unary[T]

	Add, Sub, Mul, Div, Pow, Min, Max Binary[T]

	// PowInt raises a to any whole power, by squaring.
	PowInt func(dst, a []T, n int)
	// Fill sets every row to value.
	Fill func(dst []T, value T)

	// Fused arithmetic, which rounds as the separate kernels would. Each index
	// is 0 to 3 for + - * /.
	Left  [4][4]func(dst, a, b, c []T)       // Left[i][j]: (a op_i b) op_j c
	Right [4][4]func(dst, a, b, c []T)       // Right[i][j]: a op_j (b op_i c)
	Both  [4][4][4]func(dst, a, b, c, d []T) // Both[i][j][k]: (a op_i b) op_k (c op_j d)

	// SquaredError returns the sum of w*(f-y)^2.
	SquaredError func(f, y, w []T) T
	// Moments returns the sums of w*d, w*d*d and w*d*y, where d = f-shift.
	Moments func(f, y, w []T, shift T) (sum, squares, cross T)
}

var (
	twin32 = newTwin[float32]()
	twin64 = newTwin[float64]()
	best32 = fastest()
)

// Best returns the fastest kernels that this processor can run.
func Best[T Float]() *Kernels[T] {
	if kernels, ok := any(best32).(*Kernels[T]); ok {
		return kernels
	}
	return Twin[T]()
}

// Twin returns the kernels written in plain Go.
func Twin[T Float]() *Kernels[T] {
	if kernels, ok := any(twin32).(*Kernels[T]); ok {
		return kernels
	}
	return any(twin64).(*Kernels[T])
}
