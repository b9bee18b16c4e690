package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// allowedError is the factor in the package's stated bound.
const allowedError = 4

// scaledError returns the error of one result as a multiple of the unit in the
// stated bound, or infinity if the result is of the wrong kind.
func (r rowKernel[T]) scaledError(x []float64, got float64) float64 {
	want := r.want(x)
	if slices.ContainsFunc(x, func(x float64) bool { return !isFinite(x) }) {
		return zeroIf(!isFinite(got))
	}
	if math.IsNaN(want) {
		return zeroIf(math.IsNaN(got))
	}
	if got == float64(T(want)) {
		return 0
	}
	if r.sensitivity == nil {
		return math.Inf(1)
	}
	if math.IsInf(want, 0) {
		return zeroIf(!isFinite(got))
	}
	unit, largest := limits[T]()
	scale := unit * (math.Abs(want) + r.sensitivity(x, want))
	if !isFinite(got) {
		return zeroIf(min(allowedError*scale, math.Abs(want)) > largest-math.Abs(want))
	}
	if math.Abs(got) < smallestNormal && math.Abs(want) <= smallestNormal*(1+0x1p-12) { // may be flushed
		return 0
	}
	return math.Abs(got-want) / scale
}

func zeroIf(ok bool) float64 {
	if ok {
		return 0
	}
	return math.Inf(1)
}

// check runs the kernel on columns, and returns its worst scaled error.
func (r rowKernel[T]) check(t *testing.T, columns [][]T) float64 {
	t.Helper()
	dst, x := make([]T, len(columns[0])), make([]float64, r.sources)
	r.run(dst, columns)
	worst := 0.0
	for row, got := range dst {
		for i := range x {
			x[i] = float64(columns[i][row])
		}
		scaled := r.scaledError(x, float64(got))
		if !(scaled <= allowedError) {
			t.Errorf("%s%v = %v, want %v: off by %.3g units", r.name, x, got, r.want(x), scaled)
			return scaled
		}
		worst = max(worst, scaled)
	}
	return worst
}

// sample draws a normal float32 or zero: from the whole range, or from where
// the functions do something of interest.
func sample(random *rand.Rand) float32 {
	signed := 2*random.Float64() - 1
	switch random.IntN(8) {
	case 0, 1:
		return float32(math.Copysign(math.Exp2(-126+253.99*random.Float64()), signed))
	case 2:
		return float32(math.Copysign(math.Exp2(-12+36*random.Float64()), signed))
	case 3:
		return float32(1 + math.Ldexp(signed, -random.IntN(24)))
	case 4:
		return float32(math.Round(12 * signed))
	case 5:
		return float32(100 * signed)
	case 6:
		return float32(5 * signed)
	}
	return float32(signed)
}

func samples[T Float](columns, rows int) [][]T {
	random := newRandom()
	x := make([][]T, columns)
	for i := range x {
		for range rows {
			x[i] = append(x[i], T(sample(random)))
		}
	}
	return x
}

func TestAccuracy(t *testing.T) { forEachSet(t, testAccuracy, testAccuracy) }

func testAccuracy[T Float](t *testing.T, k *Kernels[T]) {
	many, few := samples[T](2, 1<<16), samples[T](4, 1<<11)
	for _, kernel := range functions(k) {
		t.Logf("%s: %.2f", kernel.name, kernel.check(t, many))
	}
	for _, kernel := range slices.Concat(exactKernels(k), fusedKernels(k)) {
		kernel.check(t, few)
	}
}

// combinations returns columns that hold every combination of the values.
func combinations[T Float](columns int, values []float64) [][]T {
	rows := int(math.Pow(float64(len(values)), float64(columns)))
	x, period := make([][]T, columns), 1
	for i := range x {
		x[i] = make([]T, (rows+Block-1)/Block*Block)
		for row := range x[i] {
			x[i][row] = T(values[row/period%len(values)])
		}
		period *= len(values)
	}
	return x
}

func TestSpecialValues(t *testing.T) { forEachSet(t, testSpecialValues, testSpecialValues) }

func testSpecialValues[T Float](t *testing.T, k *Kernels[T]) {
	var edges []float64
	for _, x := range []float64{
		0, smallestNormal, 1e-20, 0.5, 0.625, math.Sqrt2 / 2, 1 - 0x1p-24, 1, 1 + 0x1p-23, math.Pi / 4, math.Pi / 2,
		2, 3, math.Pi, 4, 87.3, 87.4, 88.72, 88.73, 89.41, 89.42, 126, 127, 127.99, 128, 1000,
		0x1p23 + 1, 0x1p24, 0x1p31, 1e20, math.MaxFloat32, math.Inf(1), math.NaN(),
	} {
		edges = append(edges, x, math.Copysign(x, -1))
	}
	pairs := combinations[T](2, edges)
	for _, kernel := range slices.Concat(functions(k), exactKernels(k)) {
		kernel.check(t, pairs)
	}
	quadruples := combinations[T](4, []float64{0, -3, 0x1p127, math.Inf(1), math.Inf(-1), math.NaN()})
	for _, kernel := range fusedKernels(k) {
		kernel.check(t, quadruples)
	}
}

func TestExactResults(t *testing.T) { forEachSet(t, testExactResults, testExactResults) }

func testExactResults[T Float](t *testing.T, k *Kernels[T]) {
	unary := func(op Op, x T) T { return apply(k, Step{Op: op}, repeat(x, Block))[0] }
	pow := func(x, y T) T { return apply(k, Step{Op: Pow}, repeat(x, Block), repeat(y, Block))[0] }
	powInt := func(x T, n int16) T { return apply(k, Step{Op: PowInt, N: n}, repeat(x, Block))[0] }
	for name, c := range map[string]struct{ got, want T }{
		"sin(0)":      {unary(Sin, 0), 0},
		"cos(0)":      {unary(Cos, 0), 1},
		"exp(0)":      {unary(Exp, 0), 1},
		"exp(-1000)":  {unary(Exp, -1000), 0},
		"exp(-max)":   {unary(Exp, -math.MaxFloat32), 0},
		"log(1)":      {unary(Log, 1), 0},
		"acos(1)":     {unary(Acos, 1), 0},
		"cosh(0)":     {unary(Cosh, 0), 1},
		"tanh(max)":   {unary(Tanh, math.MaxFloat32), 1},
		"erf(-max)":   {unary(Erf, -math.MaxFloat32), -1},
		"0^0":         {pow(0, 0), 1},
		"0^tiny":      {pow(0, smallestNormal), 0},
		"(-7)^0":      {pow(-7, 0), 1},
		"1^max":       {pow(1, math.MaxFloat32), 1},
		"(-1)^max":    {pow(-1, math.MaxFloat32), 1},
		"(-1)^odd":    {pow(-1, 1<<24-1), -1},
		"(-2)^3":      {pow(-2, 3), -8},
		"(-3)^5":      {powInt(-3, 5), -243},
		"(-1)^MaxInt": {powInt(-1, math.MaxInt16), -1},
		"(-1)^MinInt": {powInt(-1, math.MinInt16), 1},
		"2^MinInt":    {powInt(2, math.MinInt16), 0},
	} {
		if c.got != c.want {
			t.Errorf("%s = %v, want %v", name, c.got, c.want)
		}
	}
}

func TestWavesStayWithinOne(t *testing.T) { forEachSingle(t, testWavesStayWithinOne) }

func testWavesStayWithinOne(t *testing.T, k *Kernels[float32]) {
	x := samples[float32](1, 1<<16)[0]
	for i := range 1 << 16 {
		x = append(x, float32(float64(i%64)*math.Pi/2+float64(i/64-512)*1e-6)) // around the peaks
	}
	for name, op := range map[string]Op{"sin": Sin, "cos": Cos} {
		for row, got := range apply(k, Step{Op: op}, x) {
			if !(-1 <= got && got <= 1) {
				t.Fatalf("%s(%v) = %v", name, x[row], got)
			}
		}
	}
}

func TestDenormalArguments(t *testing.T) { forEachSingle(t, testDenormalArguments) }

// A denormal argument may count as zero, but not as anything else.
func testDenormalArguments(t *testing.T, k *Kernels[float32]) {
	for _, kernel := range slices.Concat(functions(k), exactKernels(k)) {
		for _, x := range []float32{0x1p-149, 0x1p-130, -0x1p-130, smallestNormal - 0x1p-149} {
			dst := make([]float32, Block)
			kernel.run(dst, [][]float32{repeat(x, Block), repeat[float32](0.25, Block)})
			got := float64(dst[0])
			asItself, asZero := kernel.scaledError([]float64{float64(x), 0.25}, got), kernel.scaledError([]float64{0, 0.25}, got)
			if !(asItself <= allowedError || asZero <= allowedError) {
				t.Errorf("%s(%v) = %v", kernel.name, x, got)
			}
		}
	}
}
