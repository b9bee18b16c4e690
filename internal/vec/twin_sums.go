package vec

// The sums are kept in float64: a single running float32 total would lose more
// than the assembly does with its many partial ones.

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
