package rpn

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/internal/vec"
)

// workspace is the memory in which one goroutine runs tapes.
type workspace[T vec.Float] struct {
	tape
	sample   *sample[T]
	operands []vec.Operand[T]
	numbers  []T // a block for each number of the adjointTable
	blocks   []T // a block for each constant of the model
	memory   []T
	stride   int

	fitter  fitter
	scanner scanner[T]
}

// eachModel calls do for every program of a batch, on the calling goroutine: a
// search has many more batches than threads.
func (s *sample[T]) eachModel(ctx context.Context, programs *batch.Programs, do func(w *workspace[T], i int)) (err error) {
	w := s.workspaces.Get()
	defer s.workspaces.Put(w)
	w.prepare(s, programs)
	s.compute(func() {
		for i := 0; i < programs.Len() && err == nil; i++ {
			if err = ctx.Err(); err == nil {
				do(w, i)
			}
		}
	})
	return err
}

// prepare lays out the operands for a batch on a sample.
func (w *workspace[T]) prepare(s *sample[T], programs *batch.Programs) {
	if w.adjoints == nil {
		w.adjoints = sharedAdjoints()
		w.numbers = alignedSlice[T](len(w.adjoints.numbers) * vec.Block)
		s.kernels.Spread(w.numbers, w.adjoints.numbers)
	}
	// An instruction needs a slot for its value and one for the adjoint of each argument.
	constants, slots := int(w.slots-w.constants), int(w.end-w.slots)
	for _, program := range programs.List {
		constants = max(constants, batch.RoundUp(int(program.ConstantCount), 32))
		slots = max(slots, batch.RoundUp(3*int(program.Len), 32))
	}
	var want layout
	want.columns = uint32(firstNumber + len(w.adjoints.numbers))
	want.variables = want.columns + columnCount
	want.constants = want.variables + uint32(s.tiling.Variables+3)
	want.slots = want.constants + uint32(constants)
	want.end = want.slots + uint32(slots)
	if want != w.layout || w.stride != s.tiling.Stride {
		w.layout, w.stride = want, s.tiling.Stride
		w.allocate()
	}
	w.sample = s
	for j := range s.tiling.Variables + 3 {
		w.bind(0, j)
	}
}

func (w *workspace[T]) allocate() {
	if columns := firstNumber + columnCount + int(w.end-w.slots); len(w.memory) < columns*w.stride {
		w.memory = alignedSlice[T](columns * w.stride)
	}
	if constants := int(w.slots - w.constants); len(w.blocks) < constants*vec.Block {
		w.blocks = alignedSlice[T](constants * vec.Block)
	}
	w.operands = slices.Grow(w.operands[:0], int(w.end))[:w.end]
	rest := w.memory
	for _, span := range [][2]uint32{{w.columns, w.variables}, {firstSpare, firstNumber}, {w.slots, w.end}} {
		for i := span[0]; i < span[1]; i++ {
			w.operands[i], rest = vec.Column(rest[:w.stride]), rest[w.stride:]
		}
	}
	for i := range w.adjoints.numbers {
		w.operands[firstNumber+i] = vec.Repeated(w.numbers[i*vec.Block:][:vec.Block])
	}
	for i := range w.slots - w.constants {
		w.operands[w.constants+i] = vec.Repeated(w.blocks[i*vec.Block:][:vec.Block])
	}
}

func (w *workspace[T]) bind(tile, variable int) {
	w.operands[int(w.variables)+variable] = vec.Column(w.sample.column(tile, variable))
}

// begin records a model and sets its constants.
func (w *workspace[T]) begin(programs *batch.Programs, i, free, site int) {
	code, constants := programs.At(i)
	s := w.sample
	w.record(code, free, site, s.tiling.Tiles() == 1 && site == noSite)
	s.kernels.Spread(w.blocks, constants)
	s.kernels.Run(w.once, w.operands, s.paddedRows(0))
}

// runTile runs the tape on one tile, and adds the products of some columns to gram.
func (w *workspace[T]) runTile(tile int, columns []uint32, gram *normal.Matrix) {
	s := w.sample
	if s.tiling.Rows > s.tiling.Stride {
		for _, variable := range w.used {
			w.bind(tile, variable)
		}
		w.bind(tile, s.tiling.Variables)
		w.bind(tile, s.tiling.Variables+2)
	}
	rows := s.paddedRows(tile)
	s.kernels.Run(w.steps, w.operands, rows)
	s.kernels.Gram(gram[:], normal.Stride, w.operands, columns, rows)
}

// precision returns the relative error of an entry of a Gram matrix, and the smallest diagonal entry to be trusted.
func precision[T vec.Float]() (rounding, leastSquare float64) {
	if _, single := any(T(0)).(float32); single {
		return 2e-7, 1e-28
	}
	return 1e-15, 1e-290
}
