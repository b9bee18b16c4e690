package dynamics

import (
	"math"
	"testing"
)

func TestOnlyAnInputThatJumpsIsSwitched(t *testing.T) {
	gap := math.NaN()
	for _, c := range []struct {
		values []float64
		want   bool
	}{
		{[]float64{0, 0, 3, 3, 1, 1, 2}, true},
		{[]float64{0, 1, 0, 1, 1, 0}, true},
		{[]float64{0, gap, 0, 2, gap, 2}, true},
		{[]float64{0, 0, 1, 2, 2, 2}, false},
		{[]float64{0, gap, gap, gap, 2}, false},
		{[]float64{0, 2, 2}, false},
		{[]float64{1, 1, 1, 1, 1}, false},
	} {
		rows := []int{0, 1, 2, 3, 4, 5, 6}[:len(c.values)]
		if got := IsSwitched(c.values, [][]int{rows}); got != c.want {
			t.Errorf("IsSwitched(%v) = %v", c.values, got)
		}
	}
}
