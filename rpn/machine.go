package rpn

import (
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

const (
	// tileRows keeps a tile of ten columns and the stack in a 32 KB cache, and
	// spreads the cost of a call over 64 vectors.
	tileRows = 512
	// stackSlots is enough for any tree of tree.MaxNodes.
	stackSlots = 16
)

// callShape is the signature of a step's kernel.
type callShape uint8

const (
	callUnary callShape = iota
	callBinary
	callPowInt
	callLeft  // (a i b) op c
	callRight // a op (b i c)
	callBoth  // (a i b) op (c j d)
)

// step is one call of a kernel, on entries of machine.operands.
type step struct {
	shape      callShape
	op         batch.Opcode
	i, j       uint8 // inner operators, as offsets from tree.Add
	dst        int32
	a, b, c, d int32
}

// machine runs a group of programs on one tile of rows at a time. Calls and
// stores cost more than arithmetic does, so up to three instructions share one.
type machine[T vec.Float] struct {
	kernels *kernelTable[T]

	// operands has the stack slots, then the tile's variables, then a block for
	// each constant.
	operands  [][]T
	variables [][]T // that part of operands
	stack     []T
	blocks    []T

	steps  []step
	starts []int // of each program's steps, and their end
}

// load prepares programs first to last-1 of a batch. The caller then points
// m.variables at a tile and calls run.
func (m *machine[T]) load(kernels *kernelTable[T], programs *batch.Programs, first, last, variables int) {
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
		m.operands[slot] = m.stack[slot*tileRows:][:tileRows]
	}
	m.variables = m.operands[stackSlots:][:variables]
	for i, value := range constants {
		block := m.blocks[i*vec.Block:][:vec.Block]
		kernels.Fill(block, T(value))
		m.operands[stackSlots+variables+i] = block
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
	bases := [4]int32{batch.Variable: stackSlots, batch.Constant: int32(firstConstant)}
	place := func(operand batch.Operand) int32 {
		if operand.Kind() == batch.Result {
			return int32(code[operand.Index()].Slot)
		}
		return bases[operand.Kind()] + int32(operand.Index())
	}
	start := len(m.steps)
	for _, in := range code {
		next := step{op: in.Op &^ batch.Swapped, dst: int32(in.Slot), a: place(in.A)}
		switch {
		case in.Op == batch.PowInt:
			next.shape, next.b = callPowInt, int32(int16(in.C))
		case in.B.Kind() != batch.None:
			next.shape, next.b = callBinary, place(in.B)
			if in.Op&batch.Swapped != 0 {
				next.a, next.b = next.b, next.a
			}
			if in.A.Kind() == batch.Result && next.isArithmetic() {
				m.steps = m.steps[:len(m.steps)-next.absorb(m.steps[start:], in)]
			}
		}
		m.steps = append(m.steps, next)
	}
}

func (s *step) isArithmetic() bool {
	return s.shape == callBinary && s.op <= batch.Opcode(tree.Div)
}

func (s *step) arithmeticIndex() uint8 { return uint8(s.op - batch.Opcode(tree.Add)) }

// absorb fuses into s, the step of in, the plain arithmetic that computes its
// arguments at the end of before. It returns how many steps that replaces.
func (s *step) absorb(before []step, in batch.Instr) int {
	last := &before[len(before)-1]
	if !last.isArithmetic() {
		return 0
	}
	swapped := in.Op&batch.Swapped != 0
	if in.B.Kind() == batch.Result {
		// If the other argument took no step of its own, the one before made B.
		if left, right := &before[len(before)-2], last; left.dst == s.dst && left.isArithmetic() {
			if !swapped {
				left, right = right, left
			}
			s.shape, s.i, s.j = callBoth, left.arithmeticIndex(), right.arithmeticIndex()
			s.a, s.b, s.c, s.d = left.a, left.b, right.a, right.b
			return 2
		}
	}
	s.i = last.arithmeticIndex()
	if swapped {
		s.shape, s.b, s.c = callRight, last.a, last.b
	} else {
		s.shape, s.a, s.b, s.c = callLeft, last.a, last.b, s.b
	}
	return 1
}

// run returns the values of a loaded program on the first rows of the tile, a
// multiple of vec.Block. They last until the next run.
func (m *machine[T]) run(program, rows int) []T {
	k, operands := m.kernels, m.operands
	steps := m.steps[m.starts[program]:m.starts[program+1]]
	for i := range steps {
		s := &steps[i]
		dst, a := operands[s.dst][:rows], operands[s.a]
		switch s.shape {
		case callBoth:
			k.Both[s.i&3][s.j&3][s.arithmeticIndex()&3](dst, a, operands[s.b], operands[s.c], operands[s.d])
		case callLeft:
			k.Left[s.i&3][s.arithmeticIndex()&3](dst, a, operands[s.b], operands[s.c])
		case callRight:
			k.Right[s.i&3][s.arithmeticIndex()&3](dst, a, operands[s.b], operands[s.c])
		case callBinary:
			k.binary[s.op](dst, a, operands[s.b])
		case callUnary:
			k.unary[s.op](dst, a)
		case callPowInt:
			k.PowInt(dst, a, int(s.b))
		}
	}
	return operands[0][:rows]
}

// alignedSlice returns n zeros that start on a cache line, as Go's allocator
// places every block whose size is a multiple of 1 KB.
func alignedSlice[T vec.Float](n int) []T { return make([]T, batch.RoundUp(n, 256))[:n] }
