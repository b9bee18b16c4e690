package interval

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// fault says which part of a tree was not proven finite.
type fault struct {
	kind      Kind
	place     int  // of the part's root
	isTangent bool // The divisor is the cosine of that part.
}

// load adds a tree to the graph, and proves each operator finite on the way up. Each doubtful argument gets
// a search of its own, in its own variables, so their costs add and do not multiply.
func (p *prover) load(t tree.Tree) (root id, verdict Verdict) {
	p.ids = zeroed(p.ids, len(t))
	for i, n := range t {
		switch n.Op {
		case tree.Const:
			root = p.constant(n.Value)
		case tree.Var:
			root = p.intern(node{op: tree.Var, x: id(n.Index)})
		default:
			first, last := i-1, i-1
			if n.Op.Arity() == 2 {
				first -= int(t[last].Len)
			}
			if verdict = p.checkDomain(n.Op, first, last); verdict != Proven {
				return none, verdict
			}
			root = p.call(n.Op, p.ids[first], p.ids[last])
		}
		if !p.known[root].isFinite() {
			p.fault = fault{kind: Hole, place: i}
			if verdict = p.checkOverflow(root); verdict != Proven {
				return none, verdict
			}
		}
		root = p.asShare(root)
		p.ids[i] = root
	}
	return root, Proven
}

func (p *prover) checkOverflow(i id) Verdict {
	if p.nodes[i].isLeaf() {
		p.focus(i)
		return Refuted
	}
	return p.within(i, Interval{-math.MaxFloat64, math.MaxFloat64})
}

// checkDomain proves that an operator has a value, given the places of its arguments.
func (p *prover) checkDomain(op tree.Op, first, last int) Verdict {
	x, y := p.ids[first], p.ids[last]
	p.fault = fault{kind: Hole, place: first}
	switch op {
	case tree.Div:
		p.fault = fault{kind: Pole, place: last}
		return p.nonzero(y)
	case tree.Tan:
		p.fault = fault{kind: Pole, place: first, isTangent: true}
		return p.nonzero(p.unary(tree.Cos, x))
	case tree.Sqrt:
		return p.prove(goal{node: x, sign: 1})
	case tree.Log, tree.Log10:
		if verdict := p.prove(goal{node: x, sign: 1}); verdict != Proven {
			return verdict
		}
		return p.nonzero(x)
	case tree.Asin, tree.Acos:
		return p.within(x, Interval{-1, 1})
	case tree.Pow:
		return p.checkPower(x, y)
	}
	return Proven
}

// checkPower proves that a power has a value. If the exponent varies, and is harmless at the point where the base was
// found negative or 0, the question is left to the check for overflow.
func (p *prover) checkPower(base, exponent id) Verdict {
	n := p.known[exponent]
	isFixed := n.Low == n.High
	if !isFixed || !isWhole(n.Low) {
		verdict := p.prove(goal{node: base, sign: 1})
		if verdict == Refuted && !isFixed && isWhole(p.valueAtPoint(exponent)) {
			return Proven
		} else if verdict != Proven {
			return verdict
		}
	}
	if n.Low >= 0 {
		return Proven
	}
	p.fault.kind = Pole
	verdict := p.nonzero(base)
	if verdict == Refuted && !isFixed && p.valueAtPoint(exponent) >= 0 {
		return Proven
	}
	return verdict
}

func (p *prover) valueAtPoint(i id) float64 {
	p.order = p.schedule(p.order, i)
	return p.evaluate(p.order)
}

// nonzero proves that a node is never 0. It takes products apart, since a square reaches 0 without changing sign.
func (p *prover) nonzero(i id) (verdict Verdict) {
	if !p.known[i].has(0) {
		return Proven
	}
	switch n := p.nodes[i]; {
	case n.op == tree.Exp: // It can only underflow, which the check for overflow will find.
	case n.op == tree.Mul:
		if verdict = p.nonzero(n.x); verdict == Proven {
			verdict = p.nonzero(n.y)
		}
	case n.op == opShare, keepsZeros.Has(n.op), n.op == tree.Pow && p.known[n.y].Low > 0:
		verdict = p.nonzero(n.x)
	default:
		low, verdict := p.keepsSign(i)
		if verdict == Proven && low != 0 {
			sign := math.Copysign(1, low)
			p.known[i] = p.known[i].meet(Interval{sign * low, infinity}.signed(sign))
		}
		return verdict
	}
	n := p.nodes[i]
	p.known[i] = enclose(n.op, p.known[n.x], p.known[n.y]).meet(p.known[i])
	return verdict
}

// keepsZeros are the operators that are 0 just where their first argument is.
var keepsZeros = tree.NewOpSet(tree.Div, tree.Neg, tree.Abs, tree.Sqrt,
	tree.Asin, tree.Atan, tree.Sinh, tree.Tanh, tree.Erf)

// keepsSign proves that a node is never 0 in the region. It returns a bound between the node's values and 0,
// or 0 if the node jumps from one sign to the other, as it may with floor or an indicator.
func (p *prover) keepsSign(i id) (nearest float64, verdict Verdict) {
	p.focus(i)
	var buffer [32]float64
	start := append(buffer[:0], p.point...)
	sign := math.Copysign(1, p.evaluate(p.order))
	if verdict = p.branchAndBound(goal{node: i, sign: sign, mode: strict}); verdict != Refuted {
		return sign * p.proven, verdict
	}
	if !(sign*p.values[i] < 0) {
		return 0, Refuted
	}
	k, gap := p.crossing(start, sign)
	if !p.jumps(k, gap) {
		return 0, Refuted
	}
	side := p.region[k]
	for _, part := range [2]Interval{{side.Low, gap.Low}, {gap.High, side.High}} {
		if p.budget--; p.budget < 0 {
			verdict = Undecided
			break
		}
		p.region[k] = part
		if _, verdict = p.keepsSign(i); verdict != Proven {
			break
		}
	}
	p.region[k] = side
	return 0, verdict
}

// crossing finds where the focus loses its sign, between start and p.point. It moves one variable at a time, and
// bisects the one that matters. It returns that variable, and its two neighbouring values on either side.
func (p *prover) crossing(start []float64, sign float64) (k int, gap Interval) {
	var outside float64
	for k = range start {
		if outside, p.point[k] = p.point[k], start[k]; outside != start[k] && sign*p.evaluate(p.order) > 0 {
			break
		}
	}
	for inside := start[k]; ; {
		gap = Interval{min(inside, outside), max(inside, outside)}
		cut := gap.middle()
		if p.variables[k].IsBinary || cut <= gap.Low || cut >= gap.High {
			p.point[k] = outside
			return k, gap
		}
		p.point[k] = cut
		switch value := sign * p.evaluate(p.order); {
		case value == 0:
			return k, Interval{cut, cut}
		case value > 0:
			inside = cut
		default:
			outside = cut
		}
	}
}

// jumps reports whether the focus is discontinuous across a gap in a variable, and 0 on neither side.
func (p *prover) jumps(k int, gap Interval) bool {
	var floors [2][]float64
	for side, x := range [2]float64{gap.Low, gap.High} {
		if p.point[k] = x; p.evaluate(p.order) == 0 {
			return false
		}
		for _, i := range p.order {
			if jumping.Has(p.nodes[i].op) {
				floors[side] = append(floors[side], p.values[i])
			}
		}
	}
	return p.variables[k].IsBinary || !slices.Equal(floors[0], floors[1])
}

// singularity describes the fault that stopped load.
func (p *prover) singularity(t tree.Tree) Singularity {
	s := Singularity{p.fault.kind, t.Subtree(p.fault.place), slices.Repeat([]float64{math.NaN()}, len(p.box))}
	if p.fault.isTangent {
		s.Part = tree.Call(tree.Cos, s.Part)
	}
	for _, n := range t {
		if n.Op == tree.Var {
			s.At[n.Index] = p.box[n.Index].Low
		}
	}
	for k, x := range p.point {
		s.At[p.variables[k].column] = x
	}
	return s
}
