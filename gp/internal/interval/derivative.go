package interval

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// adjoints holds each operator's derivatives by its two arguments, from the table of operators.
var adjoints = func() (table [64][2]tree.Tree) {
	for _, op := range (tree.AllOps() | tree.NewOpSet(tree.Neg)).Ops() {
		table[op][0], table[op][1] = op.Adjoints()
	}
	return table
}()

// differentiate adds the derivatives of root to the graph, in reverse mode. That keeps the derivative of a
// shared part as one factor, whose sign is plain. It returns them by node, until the next call, with none for
// a node that root does not use. If only is a variable's node, just the derivative by that variable is made.
func (p *prover) differentiate(root, only id) []id {
	varies := zeroed(p.varies, int(root)+1)
	sums := zeroed(p.sums, int(root)+1)
	p.varies, p.sums = varies, sums
	for i, n := range p.nodes[:root+1] {
		sums[i] = none
		varies[i] = n.op == tree.Var && (only == none || id(i) == only) || !n.isLeaf() && (varies[n.x] || varies[n.y])
	}
	sums[root] = p.constant(1)
	for i := root; i >= 0; i-- {
		n := p.nodes[i]
		if sums[i] == none || n.isLeaf() {
			continue
		}
		for side, argument := range [2]id{n.x, n.y} {
			if !varies[argument] || side == 1 && isUnary(n.op) {
				continue
			}
			term := p.adjoint(i, side, sums[i])
			if sums[argument] != none {
				term = p.call(tree.Add, sums[argument], term)
			}
			sums[argument] = term
		}
	}
	return sums
}

func isUnary(op tree.Op) bool { return op > opShare || op < opShare && op.Arity() == 1 }

// adjoint returns a times the derivative of node i by one argument. The table's rules serve, except for those
// that are kept finite for fitting, or that would keep their sign across a pole.
func (g *graph) adjoint(i id, side int, a id) id {
	n := g.nodes[i]
	if g.hasGaps[i] && (n.op == tree.Pow || tree.Neg < n.op && n.op < opShare) {
		// A slope must hold across a gap too, so it may not use what was proven only of the values on either side.
		n.x, n.y = g.hull(n.x), g.hull(n.y)
		i = g.call(n.op, n.x, n.y)
	}
	own, other := n.x, n.y
	if side == 1 {
		own, other = other, own
	}
	var slope id
	switch n.op {
	case tree.Pow:
		if side == 0 {
			slope = g.call(tree.Mul, n.y, g.call(tree.Pow, n.x, g.call(tree.Sub, n.y, g.constant(1))))
		} else {
			slope = g.call(tree.Mul, i, g.unary(tree.Log, n.x))
		}
	case tree.Sqrt:
		return g.call(tree.Div, a, g.call(tree.Add, i, i))
	case tree.Asin, tree.Acos:
		term := g.call(tree.Div, a, g.unary(tree.Sqrt, g.call(tree.Sub, g.constant(1), g.call(tree.Mul, n.x, n.x))))
		if n.op == tree.Acos {
			return g.unary(tree.Neg, term)
		}
		return term
	case tree.Tan:
		slope = g.call(tree.Pow, g.unary(tree.Cos, n.x), g.constant(-2))
	case tree.Min:
		slope = g.unary(opStep, g.call(tree.Sub, other, own))
	case tree.Max:
		slope = g.unary(opStep, g.call(tree.Sub, own, other))
	case tree.Abs:
		slope = g.call(tree.Sub, g.call(tree.Mul, g.constant(2), g.unary(opStep, n.x)), g.constant(1))
	case tree.Floor:
		slope = g.unary(opJump, n.x)
	case tree.Step:
		slope = g.unary(opJump, i) // A step jumps where its own floor does.
	case opStep:
		slope = g.unary(opSpike, n.x)
	case opJump:
		slope = g.call(tree.Sub, i, i) // This is unknown at a jump, and 0 elsewhere.
	case opHull:
		return a
	case opShare:
		slope = g.call(tree.Div, other, g.call(tree.Pow, g.call(tree.Add, n.x, n.y), g.constant(2)))
		if side == 1 {
			slope = g.unary(tree.Neg, slope)
		}
	default:
		return g.graft(adjoints[n.op][side], [4]id{n.x, n.y, i, a})
	}
	return g.call(tree.Mul, a, slope)
}

func (g *graph) hull(i id) id {
	if !g.hasGaps[i] {
		return i
	}
	return g.unary(opHull, i)
}

// graft adds one of the table's rules to the graph, with nodes in place of its variables.
func (g *graph) graft(rule tree.Tree, arguments [4]id) id {
	root := rule.Root()
	switch first, second := rule.Args(); {
	case root.Op == tree.Const:
		return g.constant(root.Value)
	case root.Op == tree.Var:
		return arguments[root.Index]
	case second == nil:
		return g.unary(root.Op, g.graft(first, arguments))
	default:
		return g.call(root.Op, g.graft(first, arguments), g.graft(second, arguments))
	}
}

// difference returns the change in root from the low end of a variable to the high end. Terms and factors
// without the variable are taken out first, since intervals do not cancel.
func (p *prover) difference(root id, v variable) id {
	type change struct{ low, high, difference id }
	changes, zero := make([]change, root+1), p.constant(0)
	for i := range root + 1 {
		n, c := p.nodes[i], change{i, i, zero}
		if i == v.node {
			c = change{p.constant(v.Low), p.constant(v.High), p.constant(v.High - v.Low)}
		} else if !n.isLeaf() && (changes[n.x].low != n.x || changes[n.y].low != n.y) {
			x, y := changes[n.x], changes[n.y]
			c.low, c.high = p.call(n.op, x.low, y.low), p.call(n.op, x.high, y.high)
			switch {
			case n.op == tree.Add || n.op == tree.Sub || n.op == tree.Neg:
				c.difference = p.call(n.op, x.difference, y.difference)
			case (n.op == tree.Mul || n.op == tree.Div) && y.low == n.y:
				c.difference = p.call(n.op, x.difference, n.y)
			case n.op == tree.Mul && x.low == n.x:
				c.difference = p.call(n.op, n.x, y.difference)
			default:
				c.difference = p.call(tree.Sub, c.high, c.low)
			}
		}
		changes[i] = c
	}
	return changes[root].difference
}

// monotone decides whether a finite node, times a sign, never falls as the variable of a column rises.
func (p *prover) monotone(root id, column int, sign float64) Verdict {
	k := slices.IndexFunc(p.variables, func(v variable) bool { return v.column == column })
	if k < 0 || p.variables[k].Low == p.variables[k].High || p.variables[k].node > root {
		return Proven
	}
	v := p.variables[k]
	derivative := p.differentiate(root, v.node)[v.node]
	if derivative == none {
		return Proven
	}
	if v.IsBinary {
		// The derivative's enclosure is often enough, but only the difference between the two ends can refute.
		if p.known[derivative].signed(sign).Low >= 0 {
			return Proven
		}
		return p.prove(goal{node: p.difference(root, v), sign: sign, mode: lenient})
	}
	verdict := p.prove(goal{node: derivative, sign: sign, mode: lenient})
	if verdict == Undecided && p.dropsAtPoint(root, k, sign) {
		return Refuted
	}
	return verdict
}

// dropsAtPoint looks for a jump the wrong way next to p.point, which no derivative at a point can show.
func (p *prover) dropsAtPoint(root id, k int, sign float64) bool {
	const reach = 1e-9
	side, x := p.region[k], p.point[k]
	p.point[k] = side.clamp(x - reach*side.width())
	before := p.valueAtPoint(root)
	size := p.sizes[root]
	p.point[k] = side.clamp(x + reach*side.width())
	after := p.valueAtPoint(root)
	return sign*(before-after) > reach*math.Max(size, p.sizes[root])
}
