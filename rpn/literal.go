package rpn

import (
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// AppendLiterally compiles t in its own order and folds nothing, so the program is slower
// than Append's, and its stack may be as deep as t. That suits a device that waits for the
// host: a processor cannot foresee the shape of a random tree, and these loops do not branch on it.
func (c *Compiler) AppendLiterally(programs *batch.Programs, t tree.Tree) {
	if len(t) == 1 {
		c.Append(programs, t)
		return
	}
	if c.literal == nil {
		c.literal = new(literal)
	}
	programs.Code = slices.Grow(programs.Code, len(t))
	count, constants := c.literal.name(t)
	maxSlot := c.literal.encode(t, programs.Code[len(programs.Code):][:count])

	programs.Constants = append(programs.Constants, c.literal.values[:constants]...)
	programs.Code = programs.Code[:len(programs.Code)+count]
	programs.MaxSlot = max(programs.MaxSlot, maxSlot)
	programs.FinishModel()
}

// literal is scratch memory. An index modulo the arrays' fixed length needs no check.
type literal struct {
	operands  [tree.MaxNodes]batch.Operand // the operand that stands for each node
	operators [tree.MaxNodes]uint16        // the nodes that become instructions
	values    [tree.MaxNodes]float64
}

// One word holds the next operand of each kind, 16 bits apiece, in the order of tree.Const, tree.Var and operators.
const (
	variableShift, resultShift = 16, 32
	firstOperands              = (uint64(batch.Constant) | uint64(batch.Variable)<<variableShift |
		uint64(batch.Result)<<resultShift) << batch.IndexBits
)

var operandShifts = func() (shifts [256]uint8) {
	for op := range shifts {
		shifts[op] = resultShift
	}
	shifts[tree.Const], shifts[tree.Var] = 0, variableShift
	return shifts
}()

// name gives each node its operand, and lists the operators and the constants.
func (l *literal) name(t tree.Tree) (operators, constants int) {
	next := firstOperands
	for i := range t {
		node := &t[i]
		shift := operandShifts[node.Op] % 64
		l.operands[uint(i)%tree.MaxNodes] = batch.Operand(next>>shift) + batch.Operand(node.Index)
		l.values[next%tree.MaxNodes], l.operators[next>>resultShift%tree.MaxNodes] = node.Value, uint16(i)
		next += 1 << shift &^ (1 << variableShift)
	}
	return int(next >> resultShift % tree.MaxNodes), int(next % tree.MaxNodes)
}

// encode writes an instruction for each operator, as Programs.Emit would.
func (l *literal) encode(t tree.Tree, code []batch.Instr) (maxSlot int) {
	slot := -1
	for k := range code {
		i := uint(l.operators[uint(k)%tree.MaxNodes])
		node, last := &t[i], &t[i-1]
		// The last argument of a unary operator is its only one, and a binary one's is swapped if it is a result.
		isBinary := bit(node.Len != last.Len+1)
		isSwapped := isBinary & bit(last.Len > 1)
		first := l.operands[(i-1-uint(last.Len)&-isBinary)%tree.MaxNodes]
		second := l.operands[(i-1)%tree.MaxNodes] & batch.Operand(-isBinary)
		slot += int(bit(first.Kind() != batch.Result) - isSwapped)
		maxSlot = max(maxSlot, slot)

		in, swap := &code[k], (first^second)&batch.Operand(-isSwapped)
		in.Op, in.Slot = batch.Opcode(node.Op)+batch.Swapped*batch.Opcode(isSwapped), uint8(slot)
		in.A, in.B, in.C = first^swap, second^swap, 0
		if node.Op == tree.Pow && last.Op == tree.Const && batch.IsPowInt(last.Value) {
			in.Op, in.B, in.C = batch.PowInt, 0, batch.Operand(int16(last.Value))
		}
	}
	return maxSlot
}

// bit turns a bool into 0 or 1, which the compiler does without a branch.
func bit(is bool) uint {
	if is {
		return 1
	}
	return 0
}
