package vec

// Op names a kernel that maps rows to rows. It is not a tree.Op, because its number indexes the assembly's jump table
// and some kernels have no operator. Package rpn maps one to the other.
type Op uint16

// The plain kernels. Left, Right and Both give the fused ones.
const (
	// Of A and B.
	Add Op = iota
	Sub
	Mul
	Div
	Pow
	Min
	Max

	// Of A.
	Copy
	Neg
	Sin
	Cos
	Exp
	Log
	Sqrt
	Abs
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Log10
	Erf
	Floor
	UnitStep // 0 below zero, and 1 from zero on
	Sign     // -1, 0 or 1
	PowInt   // to the power N, by squaring

	firstLeft
	firstRight = firstLeft + 4*4
	firstBoth  = firstRight + 4*4
)

// Left returns the kernel of (A inner B) outer C. Like Right and Both, it takes
// Add, Sub, Mul and Div, and rounds as the separate kernels would.
func Left(inner, outer Op) Op { return firstLeft + 4*inner + outer }

// Right returns the kernel of A outer (B inner C).
func Right(inner, outer Op) Op { return firstRight + 4*inner + outer }

// Both returns the kernel of (A first B) outer (C second D).
func Both(first, second, outer Op) Op { return firstBoth + 16*first + 4*second + outer }

// Step sets the Column Dst to Op of the sources A to D. Sources that Op does not
// take are ignored.
type Step struct {
	Op              Op
	N               int16  // PowInt's exponent
	Dst, A, B, C, D uint32 // indexes of operands
}

// Operand is what a step reads or writes.
type Operand[T Float] struct {
	values []T
	// advance is the bytes from one block of float32 to the next, so that the
	// assembly walks columns and constants alike. It is zero for a constant.
	advance int
}

// Column returns an operand with one value for each row.
func Column[T Float](values []T) Operand[T] { return Operand[T]{values, 4 * Block} }

// Repeated returns an operand that repeats one Block: a constant.
func Repeated[T Float](block []T) Operand[T] { return Operand[T]{values: block} }

// IsRepeated reports whether the operand is a constant.
func (o Operand[T]) IsRepeated() bool { return o.advance == 0 }

// Values returns the slice that the operand was made from.
func (o Operand[T]) Values() []T { return o.values }
