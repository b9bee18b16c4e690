package recipe

import "math"

// window is the last rows of a lag or a mean, in a ring.
type window struct {
	size, next int
	values     []float64
	sum        float64 // of this lap
}

// push returns the value that the new one replaces.
func (w *window) push(value float64) (oldest float64) {
	if len(w.values) < w.size {
		w.values = append(w.values, math.NaN())
	}
	oldest, w.values[w.next] = w.values[w.next], value
	w.next = (w.next + 1) % w.size
	return oldest
}

// mean never subtracts, so that a huge or missing value leaves no trace once it has passed.
// For that, each place left from the last lap holds the sum from there to the lap's end.
func (w *window) mean(value float64) float64 {
	w.push(value)
	if w.sum += value; w.next == 0 {
		for i := w.size - 2; i >= 0; i-- {
			w.values[i] += w.values[i+1]
		}
		w.sum = 0
	}
	if len(w.values) < w.size {
		return math.NaN()
	}
	return (w.sum + w.values[w.next]) / float64(w.size)
}
