package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const smallestNormal = 0x1p-126

// rowKernel is a kernel that maps rows to rows, beside its meaning in float64.
type rowKernel[T Float] struct {
	name    string
	sources int
	run     func(dst []T, x [][]T)
	want    func(x []float64) float64
	// sensitivity is the sum of |x df/dx| over the arguments, given the result
	// f. It is nil if the kernel must round exactly as want does.
	sensitivity func(x []float64, f float64) float64
}

func rowKernels[T Float](k *Kernels[T]) []rowKernel[T] {
	return slices.Concat(functions(k), exactKernels(k), fusedKernels(k))
}

func unaryKernel[T Float](name string, kernel Unary[T], f func(float64) float64) rowKernel[T] {
	return rowKernel[T]{
		name: name, sources: 1,
		run:  func(dst []T, x [][]T) { kernel(dst, x[0]) },
		want: func(x []float64) float64 { return f(x[0]) },
	}
}

func binaryKernel[T Float](name string, kernel Binary[T], f func(x, y float64) float64) rowKernel[T] {
	return rowKernel[T]{
		name: name, sources: 2,
		run:  func(dst []T, x [][]T) { kernel(dst, x[0], x[1]) },
		want: func(x []float64) float64 { return f(x[0], x[1]) },
	}
}

// functions lists the kernels that approximate.
func functions[T Float](k *Kernels[T]) []rowKernel[T] {
	function := func(name string, kernel Unary[T], f func(float64) float64, slope func(x, f float64) float64) rowKernel[T] {
		r := unaryKernel(name, kernel, f)
		r.sensitivity = func(x []float64, f float64) float64 { return math.Abs(x[0] * slope(x[0], f)) }
		return r
	}
	waveSlope := func(x, f float64) float64 {
		if math.Abs(x) > 0x1p18 {
			return 1
		}
		return math.Sqrt(1 - f*f)
	}
	arcSlope := func(x, _ float64) float64 { return 1 / math.Sqrt(max(1-x*x, 0x1p-24)) }
	pow := binaryKernel("Pow", k.Pow, math.Pow)
	pow.sensitivity = func(x []float64, f float64) float64 {
		return math.Abs(f*x[1]) * (1 + math.Abs(math.Log(max(math.Abs(x[0]), smallestNormal))))
	}
	list := []rowKernel[T]{
		function("Sin", k.Sin, math.Sin, waveSlope),
		function("Cos", k.Cos, math.Cos, waveSlope),
		function("Tan", k.Tan, math.Tan, func(x, f float64) float64 {
			if math.Abs(x) > 0x1p22 {
				return math.Inf(1)
			}
			return 1 + f*f
		}),
		function("Exp", k.Exp, math.Exp, func(_, f float64) float64 { return f }),
		// The logarithms keep their relative accuracy, even near 1.
		function("Log", k.Log, math.Log, func(x, f float64) float64 { return min(1, math.Abs(f)) / x }),
		function("Log10", k.Log10, math.Log10, func(x, f float64) float64 { return min(math.Log10E, math.Abs(f)) / x }),
		function("Asin", k.Asin, math.Asin, arcSlope),
		function("Acos", k.Acos, math.Acos, arcSlope),
		function("Atan", k.Atan, math.Atan, func(x, _ float64) float64 { return 1 / (1 + x*x) }),
		function("Sinh", k.Sinh, math.Sinh, func(_, f float64) float64 { return math.Hypot(1, f) }),
		function("Cosh", k.Cosh, math.Cosh, func(x, _ float64) float64 { return math.Sinh(x) }),
		function("Tanh", k.Tanh, math.Tanh, func(_, f float64) float64 { return 1 - f*f }),
		function("Erf", k.Erf, math.Erf, func(x, _ float64) float64 { return 2 / math.SqrtPi * math.Exp(-x*x) }),
		pow,
	}
	for _, n := range []int{0, 1, 2, 3, 4, 7, 10, 101, -1, -2, -3, -12, -255} {
		list = append(list, function(fmt.Sprintf("PowInt(%d)", n),
			func(dst, a []T) { k.PowInt(dst, a, n) },
			func(x float64) float64 { return math.Pow(x, float64(n)) },
			func(x, f float64) float64 { return float64(n) * f / math.Max(math.Abs(x), smallestNormal) }))
	}
	return list
}

// rounded applies an arithmetic operator as one step in T would.
func rounded[T Float](op int, x, y float64) float64 {
	return float64(T([...]float64{add: x + y, sub: x - y, mul: x * y, div: float64(T(x/y)) + 0*y}[op]))
}

func exactKernels[T Float](k *Kernels[T]) []rowKernel[T] {
	operator := func(op int) func(x, y float64) float64 {
		return func(x, y float64) float64 { return rounded[T](op, x, y) }
	}
	return []rowKernel[T]{
		unaryKernel("Copy", k.Copy, func(x float64) float64 { return x }),
		unaryKernel("Neg", k.Neg, func(x float64) float64 { return -x }),
		unaryKernel("Abs", k.Abs, math.Abs),
		unaryKernel("Floor", k.Floor, math.Floor),
		unaryKernel("Sqrt", k.Sqrt, math.Sqrt),
		binaryKernel("Add", k.Add, operator(add)),
		binaryKernel("Sub", k.Sub, operator(sub)),
		binaryKernel("Mul", k.Mul, operator(mul)),
		binaryKernel("Div", k.Div, operator(div)),
		binaryKernel("Min", k.Min, math.Min),
		binaryKernel("Max", k.Max, math.Max),
	}
}

func fusedKernels[T Float](k *Kernels[T]) []rowKernel[T] {
	var list []rowKernel[T]
	step := rounded[T]
	for i := range 4 {
		for j := range 4 {
			list = append(list, rowKernel[T]{
				name: fmt.Sprintf("Left[%d][%d]", i, j), sources: 3,
				run:  func(dst []T, x [][]T) { k.Left[i][j](dst, x[0], x[1], x[2]) },
				want: func(x []float64) float64 { return step(j, step(i, x[0], x[1]), x[2]) },
			}, rowKernel[T]{
				name: fmt.Sprintf("Right[%d][%d]", i, j), sources: 3,
				run:  func(dst []T, x [][]T) { k.Right[i][j](dst, x[0], x[1], x[2]) },
				want: func(x []float64) float64 { return step(j, x[0], step(i, x[1], x[2])) },
			})
			for outer := range 4 {
				list = append(list, rowKernel[T]{
					name: fmt.Sprintf("Both[%d][%d][%d]", i, j, outer), sources: 4,
					run:  func(dst []T, x [][]T) { k.Both[i][j][outer](dst, x[0], x[1], x[2], x[3]) },
					want: func(x []float64) float64 { return step(outer, step(i, x[0], x[1]), step(j, x[2], x[3])) },
				})
			}
		}
	}
	return list
}

// forEachSet runs a test on every implementation.
func forEachSet(t *testing.T, single func(*testing.T, *Kernels[float32]), double func(*testing.T, *Kernels[float64])) {
	t.Run("best32", func(t *testing.T) { single(t, Best[float32]()) })
	t.Run("twin32", func(t *testing.T) { single(t, Twin[float32]()) })
	t.Run("best64", func(t *testing.T) { double(t, Best[float64]()) })
}

// limits returns T's unit of rounding, and its largest value.
func limits[T Float]() (unit, largest float64) {
	if _, ok := any(T(0)).(float32); ok {
		return 0x1p-24, math.MaxFloat32
	}
	return 0x1p-53, math.MaxFloat64
}

func isFinite(x float64) bool { return x-x == 0 }

// same is equality, except that NaN equals NaN.
func same[T Float](x, y T) bool { return x == y || x != x && y != y }

func repeat[T Float](value T, rows int) []T { return slices.Repeat([]T{value}, rows) }

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// uniform returns columns of values between low and high.
func uniform[T Float](random *rand.Rand, columns, rows int, low, high float64) [][]T {
	x := make([][]T, columns)
	for i := range x {
		x[i] = make([]T, rows)
		for row := range x[i] {
			x[i][row] = T(low + (high-low)*random.Float64())
		}
	}
	return x
}
