package form

import (
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// IsValid reports whether a form from outside may be unpacked and compiled: it is whole and finite,
// names only some variables and the operators that exist, and fills any template.
func (m Macros) IsValid(p Packed, variables int) bool {
	const mostNodes = 2048
	isNotFinite := func(n Node) bool { return n.Number-n.Number != 0 }
	if len(p) == 0 || len(p) > mostNodes || slices.ContainsFunc(p, isNotFinite) {
		return false
	}
	c := checker{rest: p, ops: tree.AllOps() | m.Definitions.Ops()}
	c.isVariable = func(index int) bool { return index < variables }
	if m.Template == nil {
		for len(c.rest) > 0 && c.term() {
		}
		return !c.isBroken
	}
	isFramed := c.wrapper(tree.Mul) == 1 && c.wrapper(Frame) == len(m.Template.Holes)
	for k := len(m.Template.Holes) - 1; k >= 0 && isFramed; k-- {
		c.isVariable = func(index int) bool { return slices.Contains(m.Template.Holes[k].Variables, index) }
		isFramed = c.wrapper(tree.Mul) == 1 && c.terms(c.wrapper(Bracket))
	}
	return isFramed && !c.isBroken && len(c.rest) == 0
}

// checker reads a packed form from its end.
type checker struct {
	rest       Packed
	ops        tree.OpSet
	isVariable func(index int) bool
	isBroken   bool
}

func (c *checker) require(holds bool) bool {
	c.isBroken = c.isBroken || !holds
	return !c.isBroken
}

func (c *checker) next() (node Node) {
	if c.require(len(c.rest) > 0) {
		node, c.rest = c.rest[len(c.rest)-1], c.rest[:len(c.rest)-1]
	}
	return node
}

// wrapper reads a node of a frame, and returns how many children it has.
func (c *checker) wrapper(op tree.Op) int {
	node := c.next()
	c.require(node.Op == op && node.Number == 1 && !node.Free)
	return int(node.Children)
}

func (c *checker) terms(count int) bool {
	for ; count > 0 && c.term(); count-- {
	}
	return !c.isBroken
}

func (c *checker) term() bool {
	node := c.next()
	for factors := node.Children; c.require(node.Op == tree.Mul) && factors > 0; factors-- {
		switch f := c.next(); {
		case f.IsVariable():
			c.require(f.Children == 0 && c.isVariable(int(f.Var)))
		case f.Op == Bracket || c.ops.Has(f.Op) && f.Op.Arity() == 1:
			c.require(f.Children > 0 && c.terms(int(f.Children)))
		default:
			// A user's operator has two arguments, but min and max may have gained more.
			hasArguments := f.Children == 2 || f.Children > 2 && !f.Op.IsOwn()
			c.require(c.ops.Has(f.Op) && f.Op > tree.Pow && hasArguments && c.terms(int(f.Children)))
		}
	}
	return !c.isBroken
}
