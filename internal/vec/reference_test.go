package vec

import (
	"cmp"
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
	kernels *Kernels[T]
	step    Step // without its operands
	want    func(x []float64) float64
	// sensitivity is the sum of |x df/dx| over the arguments, given the result
	// f. It is nil if the kernel must round exactly as want does.
	sensitivity func(x []float64, f float64) float64
}

func rowKernels[T Float](k *Kernels[T]) []rowKernel[T] {
	return slices.Concat(functions(k), exactKernels(k), fusedKernels(k))
}

// run applies the kernel. A source of one block is repeated.
func (r rowKernel[T]) run(dst []T, x [][]T) {
	r.kernels.Run([]Step{withOperands(r.step)}, operandsOf(dst, x[:r.sources]), len(dst))
}

// withOperands points a step at what operandsOf returns.
func withOperands(step Step) Step {
	step.Dst, step.A, step.B, step.C, step.D = 0, 1, 2, 3, 4
	return step
}

func operandsOf[T Float](dst []T, sources [][]T) []Operand[T] {
	operands := []Operand[T]{Column(dst)}
	for _, source := range sources {
		if len(source) == Block {
			operands = append(operands, Repeated(source))
		} else {
			operands = append(operands, Column(source))
		}
	}
	return operands
}

// apply runs one step, and returns its result.
func apply[T Float](k *Kernels[T], step Step, sources ...[]T) []T {
	return rowKernel[T]{kernels: k, step: step, sources: len(sources)}.result(sources)
}

func unaryKernel[T Float](k *Kernels[T], name string, op Op, f func(float64) float64) rowKernel[T] {
	return rowKernel[T]{
		name: name, sources: 1, kernels: k, step: Step{Op: op},
		want: func(x []float64) float64 { return f(x[0]) },
	}
}

func binaryKernel[T Float](k *Kernels[T], name string, op Op, f func(x, y float64) float64) rowKernel[T] {
	return rowKernel[T]{
		name: name, sources: 2, kernels: k, step: Step{Op: op},
		want: func(x []float64) float64 { return f(x[0], x[1]) },
	}
}

// functions lists the kernels that approximate.
func functions[T Float](k *Kernels[T]) []rowKernel[T] {
	function := func(name string, op Op, f func(float64) float64, slope func(x, f float64) float64) rowKernel[T] {
		r := unaryKernel(k, name, op, f)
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
	pow := binaryKernel(k, "Pow", Pow, math.Pow)
	pow.sensitivity = func(x []float64, f float64) float64 {
		return math.Abs(f*x[1]) * (1 + math.Abs(math.Log(max(math.Abs(x[0]), smallestNormal))))
	}
	list := []rowKernel[T]{
		function("Sin", Sin, math.Sin, waveSlope),
		function("Cos", Cos, math.Cos, waveSlope),
		function("Tan", Tan, math.Tan, func(x, f float64) float64 {
			if math.Abs(x) > 0x1p22 {
				return math.Inf(1)
			}
			return 1 + f*f
		}),
		function("Exp", Exp, math.Exp, func(_, f float64) float64 { return f }),
		// The logarithms keep their relative accuracy, even near 1.
		function("Log", Log, math.Log, func(x, f float64) float64 { return min(1, math.Abs(f)) / x }),
		function("Log10", Log10, math.Log10, func(x, f float64) float64 { return min(math.Log10E, math.Abs(f)) / x }),
		function("Asin", Asin, math.Asin, arcSlope),
		function("Acos", Acos, math.Acos, arcSlope),
		function("Atan", Atan, math.Atan, func(x, _ float64) float64 { return 1 / (1 + x*x) }),
		function("Sinh", Sinh, math.Sinh, func(_, f float64) float64 { return math.Hypot(1, f) }),
		function("Cosh", Cosh, math.Cosh, func(x, _ float64) float64 { return math.Sinh(x) }),
		function("Tanh", Tanh, math.Tanh, func(_, f float64) float64 { return 1 - f*f }),
		function("Erf", Erf, math.Erf, func(x, _ float64) float64 { return 2 / math.SqrtPi * math.Exp(-x*x) }),
		pow,
	}
	for _, n := range []int{0, 1, 2, 3, 4, 7, 10, 101, -1, -2, -3, -12, -255} {
		power := function(fmt.Sprintf("PowInt(%d)", n), PowInt,
			func(x float64) float64 { return math.Pow(x, float64(n)) },
			func(x, f float64) float64 { return float64(n) * f / math.Max(math.Abs(x), smallestNormal) })
		power.step.N = int16(n)
		list = append(list, power)
	}
	return list
}

// rounded applies an arithmetic operator as one step in T would.
func rounded[T Float](op Op, x, y float64) float64 {
	return float64(T([...]float64{Add: x + y, Sub: x - y, Mul: x * y, Div: float64(T(x/y)) + 0*y}[op]))
}

func exactKernels[T Float](k *Kernels[T]) []rowKernel[T] {
	operator := func(op Op) func(x, y float64) float64 {
		return func(x, y float64) float64 { return rounded[T](op, x, y) }
	}
	return []rowKernel[T]{
		unaryKernel(k, "Copy", Copy, func(x float64) float64 { return x }),
		unaryKernel(k, "Neg", Neg, func(x float64) float64 { return -x }),
		unaryKernel(k, "Abs", Abs, math.Abs),
		unaryKernel(k, "Floor", Floor, math.Floor),
		unaryKernel(k, "Sqrt", Sqrt, math.Sqrt),
		unaryKernel(k, "UnitStep", UnitStep, func(x float64) float64 { return float64(min(cmp.Compare(x, 0)+1, 1)) + 0*x }),
		unaryKernel(k, "Sign", Sign, func(x float64) float64 { return float64(cmp.Compare(x, 0)) + 0*x }),
		binaryKernel(k, "Add", Add, operator(Add)),
		binaryKernel(k, "Sub", Sub, operator(Sub)),
		binaryKernel(k, "Mul", Mul, operator(Mul)),
		binaryKernel(k, "Div", Div, operator(Div)),
		binaryKernel(k, "Min", Min, math.Min),
		binaryKernel(k, "Max", Max, math.Max),
	}
}

func fusedKernels[T Float](k *Kernels[T]) []rowKernel[T] {
	var list []rowKernel[T]
	step := rounded[T]
	for i := range Div + 1 {
		for j := range Div + 1 {
			list = append(list, rowKernel[T]{
				name: fmt.Sprintf("Left[%d][%d]", i, j), sources: 3,
				kernels: k, step: Step{Op: Left(i, j)},
				want: func(x []float64) float64 { return step(j, step(i, x[0], x[1]), x[2]) },
			}, rowKernel[T]{
				name: fmt.Sprintf("Right[%d][%d]", i, j), sources: 3,
				kernels: k, step: Step{Op: Right(i, j)},
				want: func(x []float64) float64 { return step(j, x[0], step(i, x[1], x[2])) },
			})
			for outer := range Div + 1 {
				list = append(list, rowKernel[T]{
					name: fmt.Sprintf("Both[%d][%d][%d]", i, j, outer), sources: 4,
					kernels: k, step: Step{Op: Both(i, j, outer)},
					want: func(x []float64) float64 { return step(outer, step(i, x[0], x[1]), step(j, x[2], x[3])) },
				})
			}
		}
	}
	return list
}

// forEachSet runs a test on every implementation.
func forEachSet(t *testing.T, single func(*testing.T, *Kernels[float32]), double func(*testing.T, *Kernels[float64])) {
	forEachSingle(t, single)
	t.Run("double", func(t *testing.T) { double(t, Best[float64]()) })
}

// forEachSingle runs a test on the float32 twin, and on every width that the processor has.
func forEachSingle(t *testing.T, test func(*testing.T, *Kernels[float32])) {
	for _, k := range all32 {
		t.Run(k.Name, func(t *testing.T) { test(t, k) })
	}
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
