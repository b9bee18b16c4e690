// Package vec has the kernels that apply one operator to many rows: assembly
// for float32 on processors with AVX-512, or with AVX2 and FMA, and a plain Go
// twin of each for other processors and for float64. The two widths of assembly
// give the same bits, but for the sign and payload of a NaN.
//
// # Operands
//
// The number of rows must be a positive multiple of [Block], and a [Column] at
// least that long. The assembly checks neither lengths nor indexes. A step's
// destination may be the same slice as any source, but must not overlap one
// otherwise. No alignment is assumed, and no kernel allocates.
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

// The tag lets the generator import this package whatever state its assembly is in.
//go:generate go run -tags purego ./gen

// Block is the number of rows that a kernel handles at a time.
const Block = 32

// ScanWidth is the number of parts that Scan handles at a time.
const ScanWidth = 16

// Float is the type of a row's value.
type Float interface{ float32 | float64 }

// Kernels is one implementation of every kernel. It is shared: do not change it.
type Kernels[T Float] struct {
	Name string // "avx512", "avx2" or "go"

	// Run carries out the steps in order, each on all the rows.
	Run func(steps []Step, operands []Operand[T], rows int)
	// Spread fills block i with values[i].
	Spread func(blocks []T, values []float64)

	// Random sets dst[i] to Fraction(Hash(counter + i*HashStep, key)).
	Random func(dst []T, counter, key uint32)

	// SquaredError returns the sum of w*(f-y)^2 over len(f) rows. Here and in
	// Moments, a y or w that is one Block long is repeated.
	SquaredError func(f, y, w []T) T
	// Moments returns the sums of w*d, w*d*d and w*d*y, where d = f-shift.
	Moments func(f, y, w []T, shift T) (sum, squares, cross T)

	// Gram adds to sums[i*stride+j], for every j <= i, the dot product of the
	// Column operands columns[i] and columns[j] over rows. Entries above the
	// diagonal, and rows up to the next multiple of 4, may be changed
	// arbitrarily; stride is a multiple of 4 and at least len(columns), and sums
	// has stride*stride entries.
	Gram func(sums []float64, stride int, operands []Operand[T], columns []uint32, rows int)

	// Scan ranks candidate parts. parts holds groups of ScanWidth parts,
	// interleaved: part k of group g has row i at parts[(g*rows+i)*ScanWidth+k].
	// probes holds count >= 2 columns of rows values each, one after another; the
	// first is a column of weights. For each part p:
	//
	//	whole = sum(probes[0]*p*p)
	//	overlap = sum(probes[1]*p)
	//	novel = whole - sum over k >= 2 of sum(probes[k]*p)^2
	//	left = 1.00002 - overlap^2/(max(novel, 0) + 1e-5*whole + 1e-30)
	//	scores[part] = left * (1 + price*costs[part])
	//
	// A left that is NaN or below -0.01 becomes 1, and any other is raised to at
	// least 1e-5. len(scores) is a multiple of ScanWidth, and sets the number of
	// groups.
	Scan func(scores, costs, parts, probes []T, rows, count int, price T)
}

var (
	twin32 = newTwin[float32]()
	twin64 = newTwin[float64]()
	// all32 has every implementation that this processor can run, the fastest last.
	all32 = append([]*Kernels[float32]{twin32}, assemblies()...)
)

// Best returns the fastest kernels that this processor can run.
func Best[T Float]() *Kernels[T] {
	if kernels, ok := any(all32[len(all32)-1]).(*Kernels[T]); ok {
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
