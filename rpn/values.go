package rpn

import (
	"math"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

var predictors = sync.Pool{New: func() any { return new(predictor) }}

// predictor is the scratch memory of Values.
type predictor struct {
	compiler Compiler
	programs batch.Programs
	machine  machine[float64]
	tree     tree.Tree
	used     []int // the tree's columns
	padded   []float64
}

// Values computes t in float64 on the first len(out) rows of columns. A row
// gets NaN unless every intermediate value is finite. Columns that t does not
// use are not read, and may be nil.
func Values(t tree.Tree, columns [][]float64, out []float64) {
	p := predictors.Get().(*predictor)
	defer predictors.Put(p)
	p.load(t)
	defer clear(p.machine.variables) // the pool must not keep the caller's table alive

	for first := 0; first < len(out); first += tileRows {
		count := min(tileRows, len(out)-first)
		rows := batch.RoundUp(count, vec.Block)
		for j, column := range p.used {
			values := columns[column][first : first+count]
			if count < rows {
				copy(p.padded[j*tileRows:], values)
				values = p.padded[j*tileRows:][:rows]
			}
			p.machine.variables[j] = vec.Column(values)
		}
		for i, value := range p.machine.run(0, rows)[:count] {
			if math.IsInf(value, 0) {
				value = math.NaN()
			}
			out[first+i] = value
		}
	}
}

// load compiles t with its columns renumbered from zero, so that the work does
// not grow with the width of the table.
func (p *predictor) load(t tree.Tree) {
	p.tree, p.used = append(p.tree[:0], t...), p.used[:0]
	for i, node := range p.tree {
		if node.Op != tree.Var {
			continue
		}
		j := slices.Index(p.used, int(node.Index))
		if j < 0 {
			j, p.used = len(p.used), append(p.used, int(node.Index))
		}
		p.tree[i].Index = uint16(j)
	}
	if len(p.padded) < len(p.used)*tileRows {
		p.padded = make([]float64, len(p.used)*tileRows)
	}
	p.programs.Reset()
	p.compiler.Append(&p.programs, p.tree)
	p.machine.load(vec.Best[float64](), &p.programs, 0, 1, len(p.used))
}

// Table is rows on the host, for the small evaluations that breeding needs at
// once, whichever device scores the children. It serves one goroutine.
type Table struct {
	machine machine[float32]
	tiling  batch.Tiling
	data    []float32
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
