package recipe

import (
	"slices"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

func TestHoldOutPassesOverAGroupFarAboveTheShare(t *testing.T) {
	groups := slices.Concat(slices.Repeat([]float64{0}, 15), []float64{1, 1, 2, 2, 2})
	for share, want := range map[float64]int{0.25: 5, 0.01: 2} {
		for seed := range uint64(10) {
			d := &Data{Target: make([]float64, len(groups)), groups: groups, table: &datasets.Table{}}
			if held, err := d.HoldOut(share, false, seed); err != nil || len(held.Target) != want {
				t.Fatalf("share %v, seed %d: got %v, %v; want %d rows", share, seed, held, err, want)
			}
		}
	}
}
