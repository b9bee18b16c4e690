//go:build cuda && linux

package gpukernels

import (
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
)

func TestSorterPutsTheLongestFirstAndSaysWhereEachWas(t *testing.T) {
	var programs []batch.Program
	for i, length := range []uint16{3, 900, 1, 3, 255, 40} {
		programs = append(programs, batch.Program{Code: uint32(i), Len: length})
	}
	sorted := make([]batch.Program, len(programs))
	order := new(sorter).longestFirst(sorted, programs)
	if want := []int32{1, 4, 5, 0, 3, 2}; !slices.Equal(order, want) {
		t.Fatalf("got %v, want %v", order, want)
	}
	for place, i := range order {
		if sorted[place] != programs[i] {
			t.Errorf("place %d has %v, want %v", place, sorted[place], programs[i])
		}
	}
}
