package tree

import "slices"

// The user's own operators are numbered after the table's, in a range for each arity.
const (
	firstOwnUnary  Op = 32
	firstOwnBinary Op = 48

	// MaxDefinitions is how many operators a user may define.
	MaxDefinitions = int(firstOwnBinary - firstOwnUnary)
)

// IsOwn reports whether op stands for a Definition. A tree with such a node can be
// printed and measured, but must be expanded before it is computed.
func (op Op) IsOwn() bool { return op >= firstOwnUnary }

// Definition is an operator of the user's own. The variables of its body are its arguments.
type Definition struct {
	Name string
	Op   Op
	Body Tree // with every own operator written out
}

// Definitions are the own operators that some trees may use.
type Definitions []Definition

// With returns the list with one more, of one or two arguments. There must be room for it.
func (d Definitions) With(name string, arity int, body Tree) Definitions {
	op := firstOwnUnary + Op(len(d))
	if arity == 2 {
		op = firstOwnBinary + Op(len(d))
	}
	return append(slices.Clip(d), Definition{name, op, body})
}

// Of returns the definition of an own operator.
func (d Definitions) Of(op Op) *Definition { return &d[int(op-firstOwnUnary)%MaxDefinitions] }

// Ops returns the operators that are defined.
func (d Definitions) Ops() (set OpSet) {
	for _, definition := range d {
		set |= NewOpSet(definition.Op)
	}
	return set
}

// Hidden returns the operators of the table whose names a definition has taken, so that no formula can spell them.
func (d Definitions) Hidden() (set OpSet) {
	for _, definition := range d {
		if op, ok := ParseOp(definition.Name); ok {
			set |= NewOpSet(op)
		}
	}
	return set
}

// Find returns the operator of a name, from the list or else the table.
func (d Definitions) Find(name string) (Op, bool) {
	for _, definition := range d {
		if definition.Name == name {
			return definition.Op, true
		}
	}
	return ParseOp(name)
}

// NameOf is Op.String for own operators too.
func (d Definitions) NameOf(op Op) string {
	if op.IsOwn() {
		return d.Of(op).Name
	}
	return op.String()
}

// Apply is Op.Apply for own operators too.
func (d Definitions) Apply(op Op, x, y float64) float64 {
	if op.IsOwn() {
		return d.Of(op).Body.Eval([]float64{x, y})
	}
	return op.Apply(x, y)
}

// Expand returns t with each own operator written out, or nil if that passes MaxNodes.
// A tree that has none is returned as it is.
func (d Definitions) Expand(t Tree) Tree {
	if !slices.ContainsFunc(t, func(n Node) bool { return n.Op.IsOwn() }) {
		return t
	}
	first, second := t.Args()
	first, second = d.Expand(first), d.Expand(second)
	arguments := []Tree{first, second}[:t.Root().Op.Arity()]
	switch op := t.Root().Op; {
	case slices.ContainsFunc(arguments, func(argument Tree) bool { return argument == nil }):
		return nil
	case op.IsOwn():
		return d.Of(op).Body.Substitute(0, arguments)
	case len(first)+len(second) >= MaxNodes:
		return nil
	default:
		return Call(op, arguments...)
	}
}

// Substitute returns a copy of t with parts in place of its variables from first on, or nil
// if that passes MaxNodes. A variable whose part is nil or absent stays.
func (t Tree) Substitute(first int, parts []Tree) Tree {
	out := make(Tree, 0, len(t))
	for _, node := range t {
		switch j := int(node.Index) - first; {
		case node.Op == Var && j >= 0 && j < len(parts) && parts[j] != nil:
			out = append(out, parts[j]...)
		case node.Op.Arity() == 0:
			out = append(out, node)
		default:
			out = out.Push(node.Op)
		}
		if len(out) > MaxNodes {
			return nil
		}
	}
	return out
}

// MapVariables returns a copy of t in which each variable has the index that a function gives it.
func (t Tree) MapVariables(index func(int) int) Tree {
	t = slices.Clone(t)
	for i, node := range t {
		if node.Op == Var {
			t[i].Index = uint16(index(int(node.Index)))
		}
	}
	return t
}

// Uses counts the occurrences of a variable.
func (t Tree) Uses(index int) (count int) {
	for _, node := range t {
		if node.Op == Var && int(node.Index) == index {
			count++
		}
	}
	return count
}

// AppendVariables appends the index of each variable in t that is below a limit, with repeats.
func (t Tree) AppendVariables(indices []int, limit int) []int {
	for _, node := range t {
		if node.Op == Var && int(node.Index) < limit {
			indices = append(indices, int(node.Index))
		}
	}
	return indices
}

// IsConstant reports whether t has no variable.
func (t Tree) IsConstant() bool {
	return !slices.ContainsFunc(t, func(n Node) bool { return n.Op == Var })
}

// Template is a formula with holes. Variable FirstCall+i of its body stands for Calls[i].
type Template struct {
	Body      Tree
	FirstCall int
	Calls     []HoleCall
	Holes     []Hole
}

// Hole is an unknown function. It is written in the variables of its first call.
type Hole struct {
	Name      string
	Variables []int
}

// HoleCall is a place where a hole is applied to some variables.
type HoleCall struct {
	Hole      int
	Variables []int
}

// Fill returns the template with a tree in each hole.
func (t *Template) Fill(holes []Tree) Tree {
	calls := make([]Tree, len(t.Calls))
	for i, call := range t.Calls {
		calls[i] = holes[call.Hole].MapVariables(func(variable int) int { return t.Argument(i, variable) })
	}
	return t.Body.Substitute(t.FirstCall, calls)
}

// Argument returns the variable that a call passes in place of one of its hole's own variables.
func (t *Template) Argument(call, variable int) int {
	c := &t.Calls[call]
	return c.Variables[slices.Index(t.Holes[c.Hole].Variables, variable)]
}
