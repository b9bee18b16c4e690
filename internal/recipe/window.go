package recipe

import (
	"math"

	"github.com/gpreg/gpreg/formulas"
)

// window is the last rows of a lag or a mean.
type window struct {
	size, next, missing int
	values              []float64
	sum                 float64
}

// apply replaces each value by its lag or its trailing mean.
func (w *window) apply(op string, values []float64) {
	for row, value := range values {
		oldest := math.NaN()
		if len(w.values) < w.size {
			w.values = append(w.values, value)
		} else {
			oldest, w.values[w.next] = w.values[w.next], value
			w.count(oldest, -1)
		}
		w.count(value, 1)
		// A fresh sum on each lap keeps rounding from building up, and one without a huge value recovers the digits that it hid.
		if w.next = (w.next + 1) % w.size; w.next == 0 || op == formulas.Mean && math.Abs(oldest) > 1e6*math.Abs(w.sum) {
			w.sum, w.missing = 0, 0
			for _, kept := range w.values {
				w.count(kept, 1)
			}
		}
		switch {
		case op == formulas.Lag:
			values[row] = oldest
		case len(w.values) < w.size || w.missing > 0:
			values[row] = math.NaN()
		default:
			values[row] = w.sum / float64(w.size)
		}
	}
}

func (w *window) count(value float64, sign int) {
	if math.IsNaN(value) {
		w.missing += sign
	} else {
		w.sum += float64(sign) * value
	}
}
