package shooting

import (
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// program is straight-line code for the vector kernels, in which each lane takes one step of the path.
type program struct {
	steps    []vec.Step
	operands uint32
	// These say what fills the operands that no step writes.
	inputs, numbers []binding
	constants       []binding
	values          []float64 // of the constants
	calls           []int     // the steps that apply a function, which are worth sharing
}

// binding ties an operand to an entry of some list.
type binding struct {
	operand uint32
	index   int
}

// value is an operand or, if that is 0, a constant. Constants are folded, so a sparse Jacobian makes little code.
type value struct {
	operand  uint32
	constant float64
}

var zero, one = value{}, value{constant: 1}

func (p *program) reset() {
	*p = program{p.steps[:0], 1, p.inputs[:0], p.numbers[:0], p.constants[:0], p.values[:0], p.calls[:0]}
}

// bind returns the operand for an entry of a list.
func (p *program) bind(list *[]binding, index int) value {
	for _, b := range *list {
		if b.index == index {
			return value{operand: b.operand}
		}
	}
	*list, p.operands = append(*list, binding{p.operands, index}), p.operands+1
	return value{operand: p.operands - 1}
}

func (p *program) operand(x value) uint32 {
	if x.operand != 0 {
		return x.operand
	}
	at := slices.Index(p.values, x.constant)
	if at < 0 {
		at, p.values = len(p.values), append(p.values, x.constant)
	}
	return p.bind(&p.constants, at).operand
}

func (p *program) emit(step vec.Step) value {
	step.Dst, p.operands = p.operands, p.operands+1
	p.steps = append(p.steps, step)
	return value{operand: step.Dst}
}

// apply ignores y for an operator of one argument.
func (p *program) apply(op tree.Op, x, y value) value {
	switch {
	case x.operand == 0 && y.operand == 0:
		return value{constant: op.Apply(x.constant, y.constant)}
	case op == tree.Mul && (x == zero || y == zero), op == tree.Div && x == zero:
		return zero
	case op == tree.Mul && x == one, op == tree.Add && x == zero:
		return y
	case (op == tree.Mul || op == tree.Div || op == tree.Pow) && y == one, (op == tree.Add || op == tree.Sub) && y == zero:
		return x
	case op == tree.Pow && isSmallWhole(y):
		return p.emit(vec.Step{Op: vec.PowInt, N: int16(y.constant), A: x.operand})
	case op.Arity() == 2:
		return p.emit(vec.Step{Op: rpn.Kernel(op), A: p.operand(x), B: p.operand(y)})
	}
	step := vec.Step{Op: rpn.Kernel(op), A: x.operand}
	for _, at := range p.calls {
		if known := p.steps[at]; known.Op == step.Op && known.A == step.A {
			return value{operand: known.Dst}
		}
	}
	p.calls = append(p.calls, len(p.steps))
	return p.emit(step)
}

func isSmallWhole(x value) bool { return x.operand == 0 && batch.IsPowInt(x.constant) }

func (p *program) add(x, y value) value { return p.apply(tree.Add, x, y) }
func (p *program) sub(x, y value) value { return p.apply(tree.Sub, x, y) }
func (p *program) mul(x, y value) value { return p.apply(tree.Mul, x, y) }

// addProduct returns sum + x*y.
func (p *program) addProduct(sum, x, y value) value {
	if sum == zero || x == zero || y == zero || x == one || y == one {
		return p.add(sum, p.mul(x, y))
	}
	return p.emit(vec.Step{Op: vec.Left(vec.Mul, vec.Add), A: p.operand(x), B: p.operand(y), C: p.operand(sum)})
}

// evaluate appends the value of each node of a tree.
func (p *program) evaluate(values []value, t tree.Tree, variable func(index int) value) []value {
	first := len(values)
	for i, node := range t {
		var v value
		switch at := first + i; {
		case node.Op == tree.Var:
			v = variable(int(node.Index))
		case node.Param > 0:
			v = p.bind(&p.numbers, int(node.Param)-1)
		case node.Op == tree.Const:
			v.constant = node.Value
		case node.Op.Arity() == 1:
			v = p.apply(node.Op, values[at-1], zero)
		default:
			v = p.apply(node.Op, values[at-1-int(t[i-1].Len)], values[at-1])
		}
		values = append(values, v)
	}
	return values
}

var adjointTrees = sync.OnceValue(func() map[tree.Op][2]tree.Tree {
	all := map[tree.Op][2]tree.Tree{}
	for _, op := range append(tree.AllOps().Ops(), tree.Neg) {
		dx, dy := op.Adjoints()
		all[op] = [2]tree.Tree{dx, dy}
	}
	return all
})

// differentiate returns the value of a tree, and adds its derivatives to byState and byNumber, in reverse mode.
func (p *program) differentiate(t tree.Tree, states []int, variable func(int) value, byState, byNumber []value) value {
	var room [64]value
	values := p.evaluate(room[:0], t, variable)
	matters := func(n tree.Node) bool {
		return n.Param > 0 || n.Op == tree.Var && slices.Contains(states, int(n.Index))
	}
	var descend func(i int, adjoint value)
	descend = func(i int, adjoint value) {
		node := t[i]
		if node.Param > 0 {
			byNumber[node.Param-1] = p.add(byNumber[node.Param-1], adjoint)
			return
		} else if node.Op == tree.Var {
			k := slices.Index(states, int(node.Index))
			byState[k] = p.add(byState[k], adjoint)
			return
		}
		arguments := []int{i - 1 - int(t[i-1].Len), i - 1}[2-node.Op.Arity():]
		known := [4]value{values[arguments[0]], values[i-1], values[i], adjoint}
		for side, argument := range arguments {
			if !slices.ContainsFunc(t.Subtree(argument), matters) {
				continue
			} else if power := known[1]; node.Op == tree.Pow && isSmallWhole(power) {
				lower := p.apply(tree.Pow, known[0], value{constant: power.constant - 1})
				descend(argument, p.mul(p.mul(adjoint, power), lower))
				continue
			}
			var room [16]value
			slope := p.evaluate(room[:0], adjointTrees()[node.Op][side], func(j int) value { return known[j] })
			descend(argument, slope[len(slope)-1])
		}
	}
	if slices.ContainsFunc(t, matters) {
		descend(len(t)-1, one)
	}
	return values[len(t)-1]
}

// matrix holds its entries row after row.
type matrix struct {
	columns int
	entries []value
}

func newMatrix(rows, columns int) matrix { return matrix{columns, make([]value, rows*columns)} }

func identity(size int) matrix {
	m := newMatrix(size, size)
	for i := range size {
		m.row(i)[i] = one
	}
	return m
}

func (m matrix) rows() int         { return len(m.entries) / m.columns }
func (m matrix) row(i int) []value { return m.entries[i*m.columns:][:m.columns] }

// addScaled returns sum + scale*m.
func (p *program) addScaled(sum matrix, scale value, m matrix) matrix {
	result := newMatrix(m.rows(), m.columns)
	for i, entry := range m.entries {
		result.entries[i] = p.addProduct(sum.entries[i], scale, entry)
	}
	return result
}

// addProducts returns sum + a*b.
func (p *program) addProducts(sum, a, b matrix) matrix {
	result := matrix{sum.columns, slices.Clone(sum.entries)}
	for i := range a.rows() {
		for k, left := range a.row(i) {
			for j, right := range b.row(k) {
				result.row(i)[j] = p.addProduct(result.row(i)[j], left, right)
			}
		}
	}
	return result
}

// invert overwrites m, by Gauss-Jordan elimination. The lanes cannot pivot, and the matrices of a step do not need it.
func (p *program) invert(m matrix) matrix {
	inverse := identity(m.columns)
	for k := range m.columns {
		reciprocal := p.apply(tree.Div, one, m.row(k)[k])
		parts := func(i int) [2][]value { return [2][]value{m.row(i)[k+1:], inverse.row(i)} }
		for _, part := range parts(k) {
			for j, entry := range part {
				part[j] = p.mul(entry, reciprocal)
			}
		}
		for i := range m.columns {
			if i == k {
				continue
			}
			factor := p.apply(tree.Neg, m.row(i)[k], zero)
			for side, part := range parts(i) {
				for j, entry := range parts(k)[side] {
					part[j] = p.addProduct(part[j], factor, entry)
				}
			}
		}
	}
	return inverse
}
