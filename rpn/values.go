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
