package rpn

import (
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
)

// tape is a model as steps that compute its weighted residual and its Jacobian, by reverse-mode automatic
// differentiation: one forward and one reverse sweep over each term.
type tape struct {
	layout
	adjoints *adjointTable

	// On a sample of one tile, what no free constant affects is computed once.
	once, steps []vec.Step
	used        []int                 // the variables, with repeats
	owners      [batch.MaxFree]uint16 // for each free constant, the constant that is its term's coefficient

	code      []batch.Instr
	nodes     []node
	free      int
	written   uint32 // a bit for each column of the Jacobian that has been begun
	splitOnce bool
	nextKept  uint32 // the steps in once take their slots from the end
	nextSlot  uint32 // the other steps take theirs from the start, anew for each term
	site      int
}

// layout is where things lie in the table of operands.
type layout struct {
	// The residual, the columns of the Jacobian and those of a scan come first.
	columns, variables, constants, slots, end uint32
}

// The columns, from layout.columns on.
const (
	residualColumn = batch.MaxFree + iota
	siteValueColumn
	siteAdjointColumn
	firstScanColumn
	columnCount = firstScanColumn + batch.MaxDirections + 2
)

func (l *layout) target() uint32     { return l.constants - 3 }
func (l *layout) rootWeight() uint32 { return l.constants - 1 }

// node is what the tape knows of an instruction's result.
type node struct {
	value, adjoint uint32
	varies         bool // whether it depends on a free constant
	live           bool // whether its adjoint is needed
}

// noSite is the site of a tape for Fit. Its Jacobian lacks the coefficients of the
// terms, so that it stays true when they are solved for.
const noSite = batch.WholeModel - 1

// record builds the tape of a model with some free constants.
func (t *tape) record(code []batch.Instr, free, site int, splitOnce bool) {
	t.code, t.free, t.site, t.splitOnce = code, free, site, splitOnce
	t.nodes = slices.Grow(t.nodes[:0], len(code))[:len(code)]
	t.once, t.steps, t.used = t.once[:0], t.steps[:0], t.used[:0]
	t.written, t.nextKept, t.nextSlot = 0, t.end, t.slots

	residual := t.columns + residualColumn
	t.emit(vec.Mul, residual, t.target(), t.rootWeight())
	if site == batch.WholeModel {
		t.emit(vec.Copy, t.columns+siteValueColumn, wholeNumber(0), 0)
		t.emit(vec.Copy, t.columns+siteAdjointColumn, t.rootWeight(), 0)
	}
	first := 0
	for i, in := range code {
		a, b := t.read(in.A), t.read(in.B)
		if in.Op != batch.Term {
			varies := a.varies || b.varies
			t.nodes[i] = node{value: t.slot(varies), varies: varies, live: a.live || b.live || i == site}
			t.add(plainStep(in, t.nodes[i].value, a.value, b.value), varies)
			continue
		}

		column := t.columns + uint32(in.B.Index())
		if !b.varies {
			column = t.slot(a.varies)
		}
		t.add(vec.Step{Op: vec.Mul, Dst: column, A: a.value, B: t.rootWeight()}, a.varies)
		t.fuse(vec.Right(vec.Mul, vec.Sub), residual, residual, column, b.value)
		if value := t.columns + siteValueColumn; site == batch.WholeModel {
			t.fuse(vec.Right(vec.Mul, vec.Add), value, value, a.value, b.value)
		} else if site == i {
			t.emit(vec.Mul, value, a.value, b.value)
			t.emit(vec.Copy, t.columns+siteAdjointColumn, t.rootWeight(), 0)
		}
		if a.live {
			t.reverse(first, i)
		}
		first, t.nextSlot = i+1, t.slots
	}
}

func (t *tape) read(operand batch.Operand) node {
	index := operand.Index()
	switch operand.Kind() {
	case batch.Result:
		return t.nodes[index]
	case batch.Variable:
		t.used = append(t.used, index)
		return node{value: t.variables + uint32(index)}
	}
	free := operand.Kind() == batch.Constant && index < t.free
	return node{value: t.constants + uint32(index), varies: free, live: free}
}

func (t *tape) slot(varies bool) uint32 {
	if t.splitOnce && !varies {
		t.nextKept--
		return t.nextKept
	}
	t.nextSlot++
	return t.nextSlot - 1
}

func (t *tape) add(step vec.Step, varies bool) {
	if t.splitOnce && !varies {
		t.once = append(t.once, step)
	} else {
		t.steps = append(t.steps, step)
	}
}

func (t *tape) emit(op vec.Op, dst, a, b uint32) { t.fuse(op, dst, a, b, 0) }

func (t *tape) fuse(op vec.Op, dst, a, b, c uint32) {
	t.steps = append(t.steps, vec.Step{Op: op, Dst: dst, A: a, B: b, C: c})
}

// reverse records the reverse sweep over the term of instructions first to last.
func (t *tape) reverse(first, last int) {
	term, seed := t.code[last], t.rootWeight()
	if t.site != noSite {
		seed = t.slot(true)
		t.emit(vec.Mul, seed, t.rootWeight(), t.constants+uint32(term.B.Index()))
	}
	owner := uint16(term.B.Index())
	t.pass(term.A, nil, &[standIns]uint32{standAdjoint: seed}, owner)

	for i := last - 1; i >= first; i-- {
		n, in := &t.nodes[i], t.code[i]
		if !n.live {
			continue
		}
		if i == t.site {
			t.emit(vec.Copy, t.columns+siteValueColumn, n.value, 0)
			t.emit(vec.Copy, t.columns+siteAdjointColumn, n.adjoint, 0)
		}
		x, y := in.A, in.B
		if in.Op&batch.Swapped != 0 {
			x, y = y, x
		}
		first, second := t.peek(x), t.peek(y)
		operands := [standIns]uint32{first.value, second.value, n.value, n.adjoint}
		rules := &t.adjoints.rules[in.Op%batch.Swapped]
		if in.Op == batch.PowInt {
			power := int16(in.C)
			t.pass(x, adjointRule{
				{Op: vec.PowInt, N: power - 1, Dst: firstSpare, A: standX},
				{Op: vec.Left(vec.Mul, vec.Mul), Dst: standResult, A: firstSpare, B: standAdjoint, C: wholeNumber(int(power))},
			}, &operands, owner)
		} else if first.live {
			t.pass(x, rules[0], &operands, owner)
		}
		if second.live {
			t.pass(y, rules[1], &operands, owner)
		}
	}
}

// peek is like read, but does not list a variable as used a second time.
func (t *tape) peek(operand batch.Operand) node {
	used := t.used
	n := t.read(operand)
	t.used = t.used[:len(used)]
	return n
}

// pass records how an adjoint reaches an argument: an earlier result, or a free
// constant, whose adjoint is its column of the Jacobian.
func (t *tape) pass(to batch.Operand, steps adjointRule, operands *[standIns]uint32, owner uint16) {
	index, result := to.Index(), operands[standAdjoint]
	column, isConstant := t.columns+uint32(index), to.Kind() == batch.Constant
	begun := isConstant && t.written>>index&1 != 0
	if steps != nil {
		result = column
		if !isConstant || begun {
			result = t.slot(true)
		}
		operands[standResult] = result
		resolve := func(operand uint32) uint32 {
			if operand < standIns {
				return operands[operand]
			}
			return operand
		}
		for _, step := range steps {
			step.Dst, step.A, step.B, step.C = resolve(step.Dst), resolve(step.A), resolve(step.B), resolve(step.C)
			t.steps = append(t.steps, step)
		}
	}
	switch {
	case !isConstant:
		t.nodes[index].adjoint = result
		return
	case begun:
		t.emit(vec.Add, column, column, result)
	case result != column:
		t.emit(vec.Copy, column, result, 0)
	}
	t.written |= 1 << index
	t.owners[index] = owner
}
