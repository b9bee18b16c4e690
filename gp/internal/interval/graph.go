package interval

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// id is a node's place in a graph. A node comes after its arguments.
type id int32

const none id = -1

// node is a leaf, or an operator on other nodes. A unary operator has its one argument as both.
type node struct {
	op    tree.Op
	x, y  id      // A variable has its column as x.
	value float64 // of a constant
}

func (n node) isLeaf() bool { return n.op <= tree.Var }

// variable is one that the formula uses.
type variable struct {
	Range
	column int
	node   id
}

// graph holds a formula and its derivatives. Equal parts are one node, so x*x is seen to be a square.
type graph struct {
	box       Box
	nodes     []node
	known     []Interval // each node's enclosure over the whole box, which proofs tighten
	hasGaps   []bool     // by node: it depends on an indicator, a floor or a step, so it may skip values
	variables []variable
	table     []id // an open hash table of the nodes, each plus 1
}

func (g *graph) reset(box Box) {
	const firstTable = 512
	g.box, g.nodes, g.known, g.variables = box, g.nodes[:0], g.known[:0], g.variables[:0]
	g.hasGaps, g.table = g.hasGaps[:0], zeroed(g.table, firstTable)
}

// zeroed returns so many zeros, in the memory of s if they fit.
func zeroed[T any](s []T, count int) []T {
	s = slices.Grow(s[:0], count)[:count]
	clear(s)
	return s
}

// slot returns the entry of the table that holds n, or that would.
func (g *graph) slot(n node) *id {
	const scramble = 0x9e3779b97f4a7c15
	bits := math.Float64bits(n.value)
	for i := (bits ^ bits>>32 ^ uint64(n.op) ^ uint64(n.x)<<8 ^ uint64(n.y)<<24) * scramble >> 40; ; i++ {
		if entry := &g.table[i&uint64(len(g.table)-1)]; *entry == 0 || g.nodes[*entry-1] == n {
			return entry
		}
	}
}

// intern returns the node that equals n, and adds it if there is none.
func (g *graph) intern(n node) id {
	if 2*len(g.nodes) >= len(g.table) {
		g.table = zeroed(g.table, 4*len(g.table))
		for i, old := range g.nodes {
			*g.slot(old) = id(i + 1)
		}
	}
	entry := g.slot(n)
	if *entry != 0 {
		return *entry - 1
	}
	i, known, hasGaps := id(len(g.nodes)), Interval{n.value, n.value}, false
	if n.op == tree.Var {
		r := g.box[n.x]
		g.variables, known, hasGaps = append(g.variables, variable{r, int(n.x), i}), Interval{r.Low, r.High}, r.IsBinary
	} else if n.op != tree.Const {
		known = enclose(n.op, g.known[n.x], g.known[n.y])
		hasGaps = jumping.Has(n.op) || g.hasGaps[n.x] || g.hasGaps[n.y]
	}
	g.nodes, g.known, g.hasGaps, *entry = append(g.nodes, n), append(g.known, known), append(g.hasGaps, hasGaps), i+1
	return i
}

func (g *graph) constant(value float64) id { return g.intern(node{op: tree.Const, value: value}) }

func (g *graph) unary(op tree.Op, x id) id { return g.call(op, x, x) }

func (g *graph) is(i id, value float64) bool {
	return g.nodes[i].op == tree.Const && g.nodes[i].value == value
}

// call returns the node of an operator, simplified only in ways that change no value.
func (g *graph) call(op tree.Op, x, y id) id {
	if g.nodes[x].op == tree.Const && g.nodes[y].op == tree.Const {
		if value := apply(op, g.nodes[x].value, g.nodes[y].value); value-value == 0 {
			return g.constant(value)
		}
	}
	switch {
	case op == tree.Mul && g.is(x, 1):
		return y
	case (op == tree.Mul || op == tree.Pow) && g.is(y, 1):
		return x
	case op == tree.Mul && x == y:
		op, y = tree.Pow, g.constant(2)
	case op == tree.Mul || op == tree.Add:
		x, y = min(x, y), max(x, y)
	}
	return g.intern(node{op: op, x: x, y: y})
}

// asShare rewrites a quotient such as a*u/(b*u + k) as a/b times a share of b*u and k. This shape of saturation
// curves is the worst for interval arithmetic, which takes the two u as independent. Other nodes stay as they are.
func (g *graph) asShare(i id) id {
	n := g.nodes[i]
	if n.op != tree.Div || g.nodes[n.y].op != tree.Add {
		return i
	}
	sum := g.nodes[n.y]
	if g.known[sum.x].Low < 0 || g.known[sum.y].Low < 0 {
		return i
	}
	for _, terms := range [][2]id{{sum.x, sum.y}, {sum.y, sum.x}} {
		u, coefficient := terms[0], 1.0
		if term := g.nodes[u]; term.op == tree.Mul && g.nodes[term.x].op == tree.Const {
			u, coefficient = term.y, g.nodes[term.x].value
		} else if term.op == tree.Mul && g.nodes[term.y].op == tree.Const {
			u, coefficient = term.x, g.nodes[term.y].value
		}
		if rest := g.without(n.x, u); rest != none && g.nodes[u].op != tree.Const {
			share := g.call(opShare, terms[0], terms[1])
			g.known[share] = g.known[share].meet(Interval{0, 1})
			if j := g.call(tree.Mul, g.call(tree.Div, rest, g.constant(coefficient)), share); g.known[j].isFinite() {
				return j
			}
		}
	}
	return i
}

// without returns a product less one of its factors, or none if it has no such factor.
func (g *graph) without(i, factor id) id {
	switch n := g.nodes[i]; {
	case i == factor:
		return g.constant(1)
	case n.op == tree.Neg:
		if rest := g.without(n.x, factor); rest != none {
			return g.unary(tree.Neg, rest)
		}
	case n.op == tree.Mul:
		if rest := g.without(n.x, factor); rest != none {
			return g.call(tree.Mul, rest, n.y)
		}
		if rest := g.without(n.y, factor); rest != none {
			return g.call(tree.Mul, n.x, rest)
		}
	}
	return none
}
