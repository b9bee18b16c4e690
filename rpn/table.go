package rpn

import (
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
)

// Table is rows on the host, for the small evaluations that breeding needs at
// once, whichever device scores the children. It serves one goroutine.
type Table struct {
	machine machine[float32]
	tiling  batch.Tiling
	data    []float32

	validator validator
}

// Load replaces the table's rows, and keeps its memory.
func (t *Table) Load(rows batch.Rows) {
	t.tiling = batch.NewTiling(&rows, tileRows, vec.Block)
	if size := t.tiling.Tiles() * t.tiling.TileLen(); len(t.data) < size {
		t.data = alignedSlice[float32](size)
	}
	for tile := range t.tiling.Tiles() {
		batch.PackTile(t.data[tile*t.tiling.TileLen():], &rows, t.tiling, tile)
	}
}

// Values writes the values of each program on the first rows, one program after
// another. The number of rows is a multiple of 32, and may include the padding.
func (t *Table) Values(programs *batch.Programs, rows int, out []float32) {
	m, stride := &t.machine, t.tiling.Stride
	vec.FlushDenormals(func() {
		m.load(vec.Best[float32](), programs, 0, programs.Len(), t.tiling.Variables)
		for first := 0; first < rows; first += stride {
			tile := t.data[first/stride*t.tiling.TileLen():]
			for j := range m.variables {
				m.variables[j] = vec.Column(tile[j*stride:][:stride])
			}
			for program := range programs.Len() {
				copy(out[program*rows+first:], m.run(program, min(stride, rows-first)))
			}
		}
	})
}
