package rules

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/units"
	"github.com/gpreg/gpreg/tree"
)

// Dimensions are the units of a table.
type Dimensions struct {
	Features []units.Unit
	Target   units.Unit
	IsStrict bool // no number may carry a unit

	Definitions tree.Definitions // without which an own operator takes only pure numbers
}

// Balanced is a formula whose numbers have the units that make it consistent.
type Balanced struct {
	// Tree has gained a factor of 1 wherever a number was needed and there was none.
	Tree     tree.Tree
	Units    []units.Unit // of each node that is a number
	Carriers int          // how many numbers have a unit
}

// Balance gives units to as few of t's numbers as it can.
func (d *Dimensions) Balance(t tree.Tree) Balanced {
	b := Balanced{Tree: make(tree.Tree, 0, len(t))}
	d.require(&b, t, d.Target)
	return b
}

// bare returns d without the spellings, which only reports need.
func (d Dimensions) bare(definitions tree.Definitions) *Dimensions {
	features := make([]units.Unit, len(d.Features))
	for j, unit := range d.Features {
		features[j].Dimension = unit.Dimension
	}
	return &Dimensions{features, units.Unit{Dimension: d.Target.Dimension}, d.IsStrict, definitions}
}

// slack is how readily a part takes any unit.
type slack int

const (
	rigid     slack = iota
	reluctant       // through a whole number, a sum or a root
	ready           // through a fitted factor
)

// natural returns t's unit while its numbers have none.
func (d *Dimensions) natural(t tree.Tree) (units.Unit, slack) {
	first, second := t.Args()
	switch root := t.Root(); root.Op {
	case tree.Const:
		if size := math.Abs(root.Value); size == math.Pi || d.IsStrict && size != 0 {
			return units.Unit{}, rigid
		} else if size == math.Floor(size) && size < 10 {
			return units.Unit{}, reluctant
		}
		return units.Unit{}, ready
	case tree.Var:
		return d.Features[root.Index], rigid
	case tree.Neg, tree.Abs:
		return d.natural(first)
	case tree.Mul, tree.Div:
		left, leftSlack := d.natural(first)
		right, rightSlack := d.natural(second)
		return left.Times(right, signOf(root.Op)), max(leftSlack, rightSlack)
	case tree.Add, tree.Sub, tree.Min, tree.Max:
		left, leftSlack := d.natural(first)
		right, rightSlack := d.natural(second)
		if rightSlack < leftSlack {
			left = right
		}
		return left, min(leftSlack, rightSlack, reluctant)
	}
	if exponent := exponentOf(t); exponent != 0 {
		base, baseSlack := d.natural(first)
		return base.To(exponent), min(baseSlack, reluctant)
	}
	_, result := d.ofCall(t)
	return result, rigid
}

// ofCall returns the units that a function's arguments must have, and that it then has. They
// are pure, unless it is a step, or an own operator whose body is consistent as they come, as a hypotenuse is.
func (d *Dimensions) ofCall(t tree.Tree) (arguments [2]units.Unit, result units.Unit) {
	first, second := t.Args()
	if t.Root().Op == tree.Step {
		arguments[0], _ = d.natural(first)
	}
	if !t.Root().Op.IsOwn() || d.Definitions == nil {
		return arguments, result
	}
	left, leftSlack := d.natural(first)
	tries := [][2]units.Unit{{left}}
	if second != nil {
		right, rightSlack := d.natural(second)
		if tries[0][1] = right; rightSlack > leftSlack {
			tries = append(tries, [2]units.Unit{left, left})
		} else if leftSlack > rigid {
			tries = append(tries, [2]units.Unit{right, right})
		}
	}
	body := d.Definitions.Of(t.Root().Op).Body
	for _, try := range tries {
		inside := Dimensions{Features: try[:], IsStrict: true}
		if inside.Target, _ = inside.natural(body); inside.Balance(body).Carriers == 0 {
			return try, inside.Target
		}
	}
	return arguments, result
}

func signOf(op tree.Op) float64 {
	if op == tree.Div {
		return -1
	}
	return 1
}

// exponentOf returns the exponent of a root or a constant power, and otherwise 0.
func exponentOf(t tree.Tree) float64 {
	if _, second := t.Args(); t.Root().Op == tree.Pow && isNumber(second) {
		return second.Eval(nil)
	} else if t.Root().Op == tree.Sqrt {
		return 0.5
	}
	return 0
}

// require appends t to b, with units on its numbers that give it the wanted unit.
func (d *Dimensions) require(b *Balanced, t tree.Tree, wanted units.Unit) {
	root := t.Root()
	first, second := t.Args()
	unit, slack := d.natural(t)
	passesOn := tree.NewOpSet(tree.Add, tree.Sub, tree.Min, tree.Max, tree.Neg).Has(root.Op)
	switch exponent, lack := exponentOf(t), wanted.Times(unit, -1); {
	case passesOn || root.Op == tree.Abs && (slack != rigid || lack.IsPure()):
		if d.require(b, first, wanted); second != nil {
			d.require(b, second, wanted)
		}
	case slack == rigid && !lack.IsPure():
		b.number(1, lack)
		d.require(b, t, unit)
		root.Op = tree.Mul
	case root.Op == tree.Const:
		b.number(root.Value, wanted)
		b.Tree[len(b.Tree)-1].Param = root.Param
		return
	case root.Op == tree.Var:
		b.Tree = append(b.Tree, root)
		return
	case root.Op == tree.Mul || root.Op == tree.Div:
		left, leftSlack := d.natural(first)
		right, rightSlack := d.natural(second)
		if leftSlack >= rightSlack {
			left = left.Times(lack, 1)
		} else {
			right = right.Times(lack, signOf(root.Op))
		}
		d.require(b, first, left)
		d.require(b, second, right)
	case exponent != 0:
		d.require(b, first, wanted.To(1/exponent))
		b.Tree = append(b.Tree, second...)
	default:
		arguments, _ := d.ofCall(t)
		if d.require(b, first, arguments[0]); second != nil {
			d.require(b, second, arguments[1])
		}
	}
	b.Tree = b.Tree.Push(root.Op)
}

func (b *Balanced) number(value float64, unit units.Unit) {
	b.Tree = b.Tree.PushConst(value)
	if !unit.IsPure() && value != 0 {
		b.Units = append(append(b.Units, make([]units.Unit, len(b.Tree)-1-len(b.Units))...), unit)
		b.Carriers++
	}
}

// UnitAt returns the unit of a node, which is pure unless it is a number that carries one.
func (b Balanced) UnitAt(node int) units.Unit {
	if node < len(b.Units) {
		return b.Units[node]
	}
	return units.Unit{}
}

// isNumber is true of a part that is computed from numbers alone.
func isNumber(t tree.Tree) bool {
	return !slices.ContainsFunc(t, func(n tree.Node) bool { return n.Op == tree.Var || n.Op.IsOwn() })
}
