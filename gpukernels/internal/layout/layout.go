// Package layout has the sizes on which the kernels and their callers must agree.
// The generator of the PTX hands them to the CUDA sources.
package layout

import "github.com/gpreg/gpreg/internal/run"

const (
	// TileRows keeps a tile of ten columns in a multiprocessor's cache beside the stacks.
	TileRows = 1024
	// PacketBytes is the most that a thread loads at once.
	PacketBytes = 16

	// MaxModelWarps is the most warps that share the rows of one model.
	MaxModelWarps = 4
	// StepBytes is the size of a model's instruction in shared memory.
	StepBytes = 16
	// ModelTriangles is how many triangles of float64 a model has there.
	ModelTriangles = 3
)

// RowsPerThread lists the variants of the score kernel in an arithmetic.
func RowsPerThread(math run.Math) []int {
	if math == run.Double {
		return []int{1, 4}
	}
	return []int{1, 4, 16}
}
