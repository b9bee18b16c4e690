// Package rpn compiles trees to batches of programs, and runs them on the CPU.
package rpn

import (
	"math"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// Compiler turns trees into programs. It keeps its scratch memory between
// calls, so each goroutine needs its own. The zero value is ready.
type Compiler struct {
	tree       tree.Tree
	programs   *batch.Programs
	firstNamed int
	subtrees   []subtreeInfo
	literal    *literal
}

// subtreeInfo is what the first pass learns about a subtree.
type subtreeInfo struct {
	value    float64
	constant bool  // it has no variable, and folds to value
	slots    uint8 // the stack that it needs: none for a leaf
}

// Append compiles t as the next program of a batch. Constant subtrees are
// folded, and the deeper argument goes first (Sethi and Ullman), which keeps the
// stack within log2 of the number of leaves.
func (c *Compiler) Append(programs *batch.Programs, t tree.Tree) {
	c.tree, c.programs, c.firstNamed = t, programs, math.MaxInt
	c.survey()
	programs.Finish(c.emit(len(t) - 1))
}

// AppendModel compiles t as a model of one term, for Fit. The variables from
// firstNamed on are its free constants, and start from the given values.
func (c *Compiler) AppendModel(programs *batch.Programs, t tree.Tree, firstNamed int, start []float64) {
	c.AppendTerms(programs, nil, t, firstNamed, start)
}

// AppendTerms is AppendModel for a sum: each of terms times the named constant of the same index, which Fit
// can solve for directly, plus rest, which may be nil. A free constant may appear in only one of those trees.
func (c *Compiler) AppendTerms(programs *batch.Programs, terms []tree.Tree, rest tree.Tree, firstNamed int, start []float64) {
	c.programs, c.firstNamed = programs, firstNamed
	for _, value := range start {
		programs.Constant(value)
	}
	compile := func(t tree.Tree) batch.Operand {
		c.tree = t
		c.survey()
		return c.emit(len(t) - 1)
	}
	for i, term := range terms {
		programs.EmitTerm(compile(term), batch.NewOperand(batch.Constant, i))
	}
	if rest != nil {
		programs.EmitTerm(compile(rest), programs.Constant(1))
	}
	programs.FinishModel()
}

func (c *Compiler) survey() {
	if cap(c.subtrees) < len(c.tree) {
		c.subtrees = make([]subtreeInfo, 2*len(c.tree))
	}
	subtrees := c.subtrees[:len(c.tree)]
	for i, node := range c.tree {
		if node.Len == 1 {
			subtrees[i] = subtreeInfo{value: node.Value, constant: node.Op == tree.Const}
			continue
		}
		first, second := &subtrees[i-1], &subtrees[i-1]
		slots := max(second.slots, 1)
		if node.Op.Arity() == 2 {
			first = &subtrees[i-1-int(c.tree[i-1].Len)]
			slots = max(first.slots, second.slots)
			if first.slots == second.slots {
				slots++
			}
		}
		if first.constant && second.constant {
			subtrees[i] = subtreeInfo{value: node.Op.Apply(first.value, second.value), constant: true}
		} else {
			subtrees[i] = subtreeInfo{slots: slots}
		}
	}
}

func (c *Compiler) emit(i int) batch.Operand {
	node := &c.tree[i]
	switch {
	case c.subtrees[i].constant:
		return c.programs.Constant(c.subtrees[i].value)
	case node.Op == tree.Var && int(node.Index) >= c.firstNamed:
		return batch.NewOperand(batch.Constant, int(node.Index)-c.firstNamed)
	case node.Op == tree.Var:
		return batch.NewOperand(batch.Variable, int(node.Index))
	case node.Op.Arity() == 1:
		return c.programs.Emit(batch.Opcode(node.Op), c.emit(i-1), 0, 0)
	}
	first, second := i-1-int(c.tree[i-1].Len), i-1
	if exponent := &c.subtrees[second]; node.Op == tree.Pow && exponent.constant && batch.IsPowInt(exponent.value) {
		return c.programs.Emit(batch.PowInt, c.emit(first), 0, batch.Operand(int16(exponent.value)))
	}
	var x, y batch.Operand
	if c.subtrees[second].slots > c.subtrees[first].slots {
		y = c.emit(second)
		x = c.emit(first)
	} else {
		x = c.emit(first)
		y = c.emit(second)
	}
	return c.programs.Emit(batch.Opcode(node.Op), x, y, 0)
}
