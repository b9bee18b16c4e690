package vec

import "math"

func newTwin[T Float]() *Kernels[T] {
	return &Kernels[T]{
		Name:         "go",
		Run:          runSteps[T],
		Spread:       spread[T],
		SquaredError: squaredError[T],
		Moments:      moments[T],
		Gram:         gram[T],
		Random:       random[T],
		Scan:         scan[T],
	}
}

var (
	unaryFunctions = [...]func(x float64) float64{
		Sin: math.Sin, Cos: math.Cos, Tan: math.Tan, Asin: math.Asin, Acos: math.Acos, Atan: math.Atan,
		Exp: math.Exp, Log: math.Log, Log10: math.Log10, Sinh: math.Sinh, Cosh: math.Cosh, Tanh: math.Tanh,
		Erf: math.Erf, Floor: math.Floor, UnitStep: unitStep, Sign: sign,
	}
	binaryFunctions = [...]func(x, y float64) float64{Pow: math.Pow, Min: math.Min, Max: math.Max}
)

func unitStep(x float64) float64 {
	if x >= 0 {
		return 1
	}
	return 0
}

func sign(x float64) float64 {
	if x == 0 {
		return 0
	}
	return math.Copysign(1, x)
}

// blockAt returns the operand's block that starts at row.
func (o *Operand[T]) blockAt(row int) *[Block]T {
	if o.advance == 0 {
		row = 0
	}
	return (*[Block]T)(o.values[row:])
}

func runSteps[T Float](steps []Step, operands []Operand[T], rows int) {
	var left, right [Block]T
	for _, step := range steps {
		for row := 0; row < rows; row += Block {
			out, a := operands[step.Dst].blockAt(row), operands[step.A].blockAt(row)
			if Copy <= step.Op && step.Op <= PowInt {
				applyUnary(step, out, a)
				continue
			}
			b := operands[step.B].blockAt(row)
			switch op := step.Op; {
			case op <= Div:
				arithmetic(op, out, a, b)
			case op <= Max:
				applyBinary(binaryFunctions[op], out, a, b)
			case op < firstRight:
				op -= firstLeft
				arithmetic(op/4, &left, a, b)
				arithmetic(op%4, out, &left, operands[step.C].blockAt(row))
			case op < firstBoth:
				op -= firstRight
				arithmetic(op/4, &right, b, operands[step.C].blockAt(row))
				arithmetic(op%4, out, a, &right)
			default:
				op -= firstBoth
				arithmetic(op/16, &left, a, b)
				arithmetic(op/4%4, &right, operands[step.C].blockAt(row), operands[step.D].blockAt(row))
				arithmetic(op%4, out, &left, &right)
			}
		}
	}
}

// applyUnary, like the functions below, adds 0*x to make the result NaN when x is not finite.
func applyUnary[T Float](step Step, out, a *[Block]T) {
	switch step.Op {
	case Copy:
		*out = *a
	case Neg:
		for i, x := range a {
			out[i] = -x
		}
	case Sqrt:
		for i, x := range a {
			out[i] = T(math.Sqrt(float64(x)))
		}
	case Abs:
		for i, x := range a {
			out[i] = T(math.Abs(float64(x)))
		}
	case PowInt:
		if step.N == 2 {
			arithmetic(Mul, out, a, a)
		} else {
			powInt(out, *a, int(step.N))
		}
	default:
		f := unaryFunctions[step.Op]
		for i, x := range a {
			out[i] = T(f(float64(x))) + 0*x
		}
	}
}

func applyBinary[T Float](f func(x, y float64) float64, out, x, y *[Block]T) {
	for i := range out {
		out[i] = T(f(float64(x[i]), float64(y[i]))) + 0*x[i] + 0*y[i]
	}
}

// arithmetic takes four rows at a time, since the compiler unrolls no loop.
func arithmetic[T Float](op Op, out, x, y *[Block]T) {
	_, _, _ = out[0], x[0], y[0] // keeps the nil checks out of the loops
	switch op {
	case Add:
		for i := 0; i < Block-3; i += 4 {
			out[i], out[i+1], out[i+2], out[i+3] = x[i]+y[i], x[i+1]+y[i+1], x[i+2]+y[i+2], x[i+3]+y[i+3]
		}
	case Sub:
		for i := 0; i < Block-3; i += 4 {
			out[i], out[i+1], out[i+2], out[i+3] = x[i]-y[i], x[i+1]-y[i+1], x[i+2]-y[i+2], x[i+3]-y[i+3]
		}
	case Mul:
		for i := 0; i < Block-3; i += 4 {
			out[i], out[i+1], out[i+2], out[i+3] = x[i]*y[i], x[i+1]*y[i+1], x[i+2]*y[i+2], x[i+3]*y[i+3]
		}
	case Div:
		for i := range out {
			out[i] = x[i]/y[i] + 0*y[i]
		}
	}
}

// powInt takes the reciprocal first, so that no intermediate value leaves the
// range unless the result does.
func powInt[T Float](out *[Block]T, square [Block]T, n int) {
	for i, x := range &square {
		out[i] = 1 + 0*x
	}
	if n < 0 {
		arithmetic(Div, &square, out, &square)
	}
	for bits := max(n, -n); bits != 0; bits >>= 1 {
		if bits&1 != 0 {
			arithmetic(Mul, out, out, &square)
		}
		if bits > 1 {
			arithmetic(Mul, &square, &square, &square)
		}
	}
}

func spread[T Float](blocks []T, values []float64) {
	for i, value := range values {
		block := (*[Block]T)(blocks[i*Block:])
		for row := range block {
			block[row] = T(value)
		}
	}
}

// The sums are kept in float64: a single running float32 total would lose more
// than the assembly does with its many partial ones.

// blockAt returns the block that starts at row, of a column or of one repeated block.
func blockAt[T Float](values []T, row int) *[Block]T {
	if len(values) == Block {
		row = 0
	}
	return (*[Block]T)(values[row:])
}

func squaredError[T Float](f, y, w []T) T {
	var sum float64
	for row := 0; row < len(f); row += Block {
		targets, weights := blockAt(y, row), blockAt(w, row)
		for i, value := range blockAt(f, row) {
			residual := value - targets[i]
			sum += float64(weights[i] * residual * residual)
		}
	}
	return T(sum)
}

func moments[T Float](f, y, w []T, shift T) (T, T, T) {
	var sum, squares, cross float64
	for row := 0; row < len(f); row += Block {
		targets, weights := blockAt(y, row), blockAt(w, row)
		for i, value := range blockAt(f, row) {
			d := value - shift
			weighted := weights[i] * d
			sum += float64(weighted)
			squares += float64(weighted * d)
			cross += float64(weighted * targets[i])
		}
	}
	return T(sum), T(squares), T(cross)
}

func gram[T Float](sums []float64, stride int, operands []Operand[T], columns []uint32, rows int) {
	for i, first := range columns {
		for j, second := range columns[:i+1] {
			sums[i*stride+j] += dot(operands[first].values[:rows], operands[second].values[:rows])
		}
	}
}

// dot keeps four sums, so that no addition waits for its neighbour.
func dot[T Float](x, y []T) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += float64(x[0] * y[0])
		s1 += float64(x[1] * y[1])
		s2 += float64(x[2] * y[2])
		s3 += float64(x[3] * y[3])
	}
	return (s0 + s1) + (s2 + s3)
}

func scan[T Float](scores, costs, parts, probes []T, rows, count int, price T) {
	for first := 0; first < len(scores); first += ScanWidth {
		group := parts[first*rows:][:ScanWidth*rows]
		var whole [ScanWidth]T
		for row, weight := range probes[:rows] {
			for k, p := range (*[ScanWidth]T)(group[row*ScanWidth:]) {
				whole[k] += weight * p * p
			}
		}
		overlap, novel := project(group, probes[rows:][:rows]), whole
		for probe := 2; probe < count; probe++ {
			for k, known := range project(group, probes[probe*rows:][:rows]) {
				novel[k] -= known * known
			}
		}
		for k := range ScanWidth {
			left := 1.00002 - overlap[k]*overlap[k]/(max(novel[k], 0)+1e-5*whole[k]+1e-30)
			if !(left >= -0.01) {
				left = 1
			}
			scores[first+k] = max(left, 1e-5) * (1 + price*costs[first+k])
		}
	}
}

// project returns the dot product of a probe with each part of a group. It takes
// four parts at a time, whose sums stay in registers.
func project[T Float](group, probe []T) (sums [ScanWidth]T) {
	for k := 0; k < ScanWidth; k += 4 {
		var s0, s1, s2, s3 T
		for row, x := range probe {
			p := (*[4]T)(group[row*ScanWidth+k:])
			s0, s1, s2, s3 = s0+x*p[0], s1+x*p[1], s2+x*p[2], s3+x*p[3]
		}
		sums[k], sums[k+1], sums[k+2], sums[k+3] = s0, s1, s2, s3
	}
	return sums
}
