package rpn

import (
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

// adjointRule is the steps that compute one of tree.Op.Adjoints, on stand-in operands. With no steps, the adjoint
// passes through unchanged.
type adjointRule []vec.Step

// The stand-ins are the adjoint's four variables and its result. The operands after them are the same in every tape.
const (
	standX = iota
	standY
	standValue
	standAdjoint
	standResult
	standIns
)

// The operands that begin every tape's table, after the places of the stand-ins.
const (
	firstSpare  = standIns // three columns for a rule's intermediate values
	firstNumber = firstSpare + 3
)

// adjointTable has the rules for both arguments of each operator, and the numbers that tapes use.
type adjointTable struct {
	rules   [batch.Swapped][2]adjointRule
	numbers []float64 // the whole ones come first
}

var sharedAdjoints = sync.OnceValue(func() *adjointTable {
	c := new(adjointTable)
	for n := -batch.MaxPowInt; n <= batch.MaxPowInt; n++ {
		c.numbers = append(c.numbers, float64(n))
	}
	for _, x := range scanNumbers {
		c.number(x)
	}
	for _, op := range append(tree.AllOps().Ops(), tree.Neg) {
		dx, dy := op.Adjoints()
		c.rules[op] = [2]adjointRule{c.compile(dx), c.compile(dy)}
	}
	return c
})

// wholeNumber returns the operand of n.
func wholeNumber(n int) uint32 { return uint32(firstNumber + batch.MaxPowInt + n) }

// number returns the operand of x. Only the table's constructor may name a new one.
func (c *adjointTable) number(x float64) uint32 {
	index := slices.Index(c.numbers, x)
	if index < 0 {
		index, c.numbers = len(c.numbers), append(c.numbers, x)
	}
	return uint32(firstNumber + index)
}

func (c *adjointTable) compile(t tree.Tree) adjointRule {
	if len(t) <= 1 {
		return nil
	}
	var compiler Compiler
	var programs batch.Programs
	compiler.Append(&programs, t)
	place := func(operand batch.Operand) uint32 {
		switch operand.Kind() {
		case batch.Result:
			return firstSpare + uint32(programs.Code[operand.Index()].Slot)
		case batch.Constant:
			return c.number(programs.Constants[operand.Index()])
		}
		return uint32(operand.Index())
	}
	var steps adjointRule
	for _, in := range programs.Code {
		steps = append(steps, plainStep(in, firstSpare+uint32(in.Slot), place(in.A), place(in.B)))
	}
	steps[len(steps)-1].Dst = standResult
	return steps
}

// plainStep returns the step of one instruction, given the places of its A and B.
func plainStep(in batch.Instr, dst, a, b uint32) vec.Step {
	if in.Op&batch.Swapped != 0 {
		a, b = b, a
	}
	return vec.Step{Op: vecOps[in.Op%batch.Swapped], N: int16(in.C), Dst: dst, A: a, B: b}
}
