package datasets

import "slices"

// columnBuilder collects a column of unknown length in chunks. Appending to one
// slice would copy it many times over, and leave spare room at its end.
type columnBuilder struct {
	full [][]float64
	last []float64
}

func (b *columnBuilder) add(value float64) {
	if len(b.last) == cap(b.last) {
		// Chunks start small, since a wide file has many columns and few rows.
		const smallest, largest = 16, 8192
		b.full = append(b.full, b.last)
		b.last = make([]float64, 0, min(max(2*cap(b.last), smallest), largest))
	}
	b.last = append(b.last, value)
}

// take returns the column and lets go of the chunks.
func (b *columnBuilder) take() []float64 {
	column := slices.Concat(append(b.full, b.last)...)
	*b = columnBuilder{}
	return column
}
