//go:build cuda && linux

package gpukernels

import (
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
)

// sorter orders programs by length. A block holds its place until its last warp ends,
// so with like programs together the card scores trees of mixed sizes a fifth faster.
type sorter struct{ order []int32 }

// longestFirst fills sorted from programs, and returns where each came from, until the next call.
func (s *sorter) longestFirst(sorted, programs []batch.Program) []int32 {
	const lengths = 256 // any longer count as equal
	class := func(p batch.Program) int { return lengths - 1 - min(int(p.Len), lengths-1) }
	var starts [lengths + 1]int32
	for _, p := range programs {
		starts[class(p)+1]++
	}
	for k := range lengths {
		starts[k+1] += starts[k]
	}
	s.order = slices.Grow(s.order[:0], len(programs))[:len(programs)]
	for i, p := range programs {
		place := starts[class(p)]
		starts[class(p)]++
		sorted[place], s.order[place] = p, int32(i)
	}
	return s.order
}
