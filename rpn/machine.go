package rpn

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
)

const (
	// tileRows spreads the mispredicted jumps of a step over 128 vectors. That
	// gains more than a tile small enough for the first-level cache does.
	tileRows = 1024
	// StackSlots is enough for any tree of tree.MaxNodes.
	StackSlots = 16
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
	start, end := programs.List[first], programs.List[last-1]
	constants := programs.Constants[start.Constants : end.Constants+uint32(end.ConstantCount)]
	if m.stack == nil || len(m.variables) != variables || len(m.blocks) < len(constants)*vec.Block {
		m.layOut(variables, len(constants))
	}
	m.kernels = kernels
	kernels.Spread(m.blocks, constants)

	instructions := int(end.Code-start.Code) + int(end.Len)
	m.steps, m.starts = slices.Grow(m.steps[:0], instructions)[:instructions], append(m.starts[:0], 0)
	count, firstConstant := 0, StackSlots+variables
	for i := first; i < last; i++ {
		code, constants := programs.At(i)
		count += lower(m.steps[count:], code, firstConstant)
		firstConstant += len(constants)
		m.starts = append(m.starts, count)
	}
}

// layOut makes the operands, with room for constants to spare, so that most
// loads leave them as they are.
func (m *machine[T]) layOut(variables, constants int) {
	if m.stack == nil {
		m.stack = alignedSlice[T](StackSlots * tileRows)
	}
	if len(m.blocks) < constants*vec.Block {
		m.blocks = alignedSlice[T](2 * constants * vec.Block)
	}
	m.operands = m.operands[:0]
	for slot := range slices.Chunk(m.stack, tileRows) {
		m.operands = append(m.operands, vec.Column(slot))
	}
	m.operands = append(m.operands, make([]vec.Operand[T], variables)...)
	for block := range slices.Chunk(m.blocks, vec.Block) {
		m.operands = append(m.operands, vec.Repeated(block))
	}
	m.variables = m.operands[StackSlots:][:variables]
}

// Lower returns the steps of one program. Their operands are StackSlots columns, of which the
// first gets its value, then its variables, and from firstConstant on its constants.
func Lower(code []batch.Instr, firstConstant int) []vec.Step {
	steps := make([]vec.Step, len(code))
	return steps[:lower(steps, code, firstConstant)]
}

// lower writes the steps of one program, and returns their number. Arithmetic
// takes over the unfused arithmetic just before it that computes its arguments.
// Steps are written field by field: copying one just built stalls the processor.
func lower(steps []vec.Step, code []batch.Instr, firstConstant int) int {
	// Tables place an operand, since a branch on its kind would be a coin toss.
	bases := [4]uint32{batch.Variable: StackSlots, batch.Constant: uint32(firstConstant)}
	indexMasks := [4]uint32{batch.Variable: math.MaxUint32, batch.Constant: math.MaxUint32}
	place := func(operand batch.Operand) uint32 {
		return bases[operand.Kind()] + uint32(operand.Index())&indexMasks[operand.Kind()]
	}

	count := 0
	for i := range code {
		in := &code[i]
		op, slot, swapped := vecOps[in.Op%batch.Swapped], uint32(in.Slot), in.Op&batch.Swapped != 0
		bases[batch.Result] = slot
		a, b := place(in.A), place(in.B)
		takesTwoResults := in.B.Kind() == batch.Result
		if takesTwoResults {
			a++ // B waits in the slot below
		}
		if in.A.Kind() != batch.Result || !isArithmetic(op) || !isArithmetic(steps[count-1].Op) {
			if swapped {
				a, b = b, a
			}
			s := &steps[count]
			s.Op, s.N, s.Dst, s.A, s.B = op, int16(in.C), slot, a, b
			count++
			continue
		}

		last := &steps[count-1]
		// If A took only the last step, the one before made B.
		if takesTwoResults && steps[count-2].Dst == slot && isArithmetic(steps[count-2].Op) {
			if s := &steps[count-2]; swapped {
				s.Op, s.C, s.D = vec.Both(s.Op, last.Op, op), last.A, last.B
			} else {
				s.Op, s.A, s.B, s.C, s.D = vec.Both(last.Op, s.Op, op), last.A, last.B, s.A, s.B
			}
			count--
		} else if swapped {
			last.Op, last.Dst, last.A, last.B, last.C = vec.Right(last.Op, op), slot, b, last.A, last.B
		} else {
			last.Op, last.Dst, last.C = vec.Left(last.Op, op), slot, b
		}
	}
	return count
}

func isArithmetic(op vec.Op) bool { return op <= vec.Div }

// run returns the values of a loaded program on the first rows of the tile, a
// multiple of vec.Block. They last until the next run.
func (m *machine[T]) run(program, rows int) []T {
	m.kernels.Run(m.steps[m.starts[program]:m.starts[program+1]], m.operands, rows)
	return m.stack[:rows]
}

// alignedSlice returns n zeros that start on a cache line, as Go's allocator
// places every block whose size is a multiple of 1 KB.
func alignedSlice[T vec.Float](n int) []T { return make([]T, batch.RoundUp(n, 256))[:n] }
