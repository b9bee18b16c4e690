package rpn

import (
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
)

const (
	// tileRows keeps a tile of ten columns and the stack in a 32 KB cache, and
	// spreads the cost of a call over 64 vectors.
	tileRows = 512
	// stackSlots is enough for any tree of tree.MaxNodes.
	stackSlots = 16
)

// machine runs a group of programs on one tile of rows at a time. Steps and
// stores cost more than arithmetic does, so up to three instructions share one.
type machine[T vec.Float] struct {
	kernels *vec.Kernels[T]

	// operands has the stack slots, then the tile's variables, then a block for
	// each constant.
	operands  []vec.Operand[T]
	variables []vec.Operand[T] // that part of operands
	stack     []T
	blocks    []T

	steps  []vec.Step
	starts []int // of each program's steps, and their end
}

// load prepares programs first to last-1 of a batch. The caller then points
// m.variables at a tile and calls run.
func (m *machine[T]) load(kernels *vec.Kernels[T], programs *batch.Programs, first, last, variables int) {
	if m.stack == nil {
		m.stack = alignedSlice[T](stackSlots * tileRows)
	}
	end := programs.List[last-1]
	constants := programs.Constants[programs.List[first].Constants : end.Constants+uint32(end.ConstantCount)]
	if len(m.blocks) < len(constants)*vec.Block {
		m.blocks = alignedSlice[T](2 * len(constants) * vec.Block)
	}

	m.kernels = kernels
	count := stackSlots + variables + len(constants)
	m.operands = slices.Grow(m.operands[:0], count)[:count]
	for slot := range stackSlots {
		m.operands[slot] = vec.Column(m.stack[slot*tileRows:][:tileRows])
	}
	m.variables = m.operands[stackSlots:][:variables]
	kernels.Spread(m.blocks, constants)
	for i := range constants {
		m.operands[stackSlots+variables+i] = vec.Repeated(m.blocks[i*vec.Block:][:vec.Block])
	}

	m.steps, m.starts = m.steps[:0], append(m.starts[:0], 0)
	firstConstant := stackSlots + variables
	for i := first; i < last; i++ {
		code, constants := programs.At(i)
		m.lower(code, firstConstant)
		firstConstant += len(constants)
		m.starts = append(m.starts, len(m.steps))
	}
}

// lower appends the steps of one program.
func (m *machine[T]) lower(code []batch.Instr, firstConstant int) {
	bases := [4]uint32{batch.Variable: stackSlots, batch.Constant: uint32(firstConstant)}
	place := func(operand batch.Operand) uint32 {
		if operand.Kind() == batch.Result {
			return uint32(code[operand.Index()].Slot)
		}
		return bases[operand.Kind()] + uint32(operand.Index())
	}
	start := len(m.steps)
	for _, in := range code {
		next := vec.Step{Op: vecOps[in.Op%batch.Swapped], N: int16(in.C), Dst: uint32(in.Slot), A: place(in.A), B: place(in.B)}
		if in.Op&batch.Swapped != 0 {
			next.A, next.B = next.B, next.A
		}
		if in.A.Kind() == batch.Result && isArithmetic(&next) {
			m.steps = m.steps[:len(m.steps)-absorb(&next, m.steps[start:], in)]
		}
		m.steps = append(m.steps, next)
	}
}

func isArithmetic(s *vec.Step) bool { return s.Op <= vec.Div }

// absorb fuses into s, the step of in, the plain arithmetic that computes its
// arguments at the end of before. It returns how many steps that replaces.
func absorb(s *vec.Step, before []vec.Step, in batch.Instr) int {
	last := &before[len(before)-1]
	if !isArithmetic(last) {
		return 0
	}
	swapped := in.Op&batch.Swapped != 0
	if in.B.Kind() == batch.Result {
		// If the other argument took no step of its own, the one before made B.
		if left, right := &before[len(before)-2], last; left.Dst == s.Dst && isArithmetic(left) {
			if !swapped {
				left, right = right, left
			}
			s.Op, s.A, s.B, s.C, s.D = vec.Both(left.Op, right.Op, s.Op), left.A, left.B, right.A, right.B
			return 2
		}
	}
	if swapped {
		s.Op, s.B, s.C = vec.Right(last.Op, s.Op), last.A, last.B
	} else {
		s.Op, s.A, s.B, s.C = vec.Left(last.Op, s.Op), last.A, last.B, s.B
	}
	return 1
}

// run returns the values of a loaded program on the first rows of the tile, a
// multiple of vec.Block. They last until the next run.
func (m *machine[T]) run(program, rows int) []T {
	m.kernels.Run(m.steps[m.starts[program]:m.starts[program+1]], m.operands, rows)
	return m.stack[:rows]
}

// alignedSlice returns n zeros that start on a cache line, as Go's allocator
// places every block whose size is a multiple of 1 KB.
func alignedSlice[T vec.Float](n int) []T { return make([]T, batch.RoundUp(n, 256))[:n] }
