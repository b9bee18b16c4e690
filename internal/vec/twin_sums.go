package vec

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
