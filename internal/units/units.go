// Package units reads physical units, and multiplies them.
package units

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// Dimension has the powers of the SI base units, in the order of bases.
type Dimension [len(bases)]float64

var bases = [...]string{"kg", "m", "s", "A", "K", "mol", "cd"}

// Unit is a product of powers of symbols. The zero value is a pure number.
type Unit struct {
	Dimension
	decades float64 // the logarithm of its size in SI units
	powers  []power // its symbols, as the user spelt them
}

type power struct {
	symbol   string
	exponent float64
}

// negligible allows for exponents, such as a third, that do not add up exactly.
const negligible = 1e-9

// Times returns u times other to a power.
func (u Unit) Times(other Unit, exponent float64) Unit {
	for i, p := range other.Dimension {
		u.Dimension[i] += p * exponent
	}
	u.decades += other.decades * exponent
	if other.powers != nil {
		u.powers = slices.Clone(u.powers)
	}
	for _, p := range other.powers {
		at := slices.IndexFunc(u.powers, func(mine power) bool { return mine.symbol == p.symbol })
		if at < 0 {
			at, u.powers = len(u.powers), append(u.powers, power{symbol: p.symbol})
		}
		u.powers[at].exponent += p.exponent * exponent
	}
	return u
}

// To returns u to a power.
func (u Unit) To(exponent float64) Unit { return Unit{}.Times(u, exponent) }

// Matches reports whether two units measure one kind of quantity, as km and m do.
func (u Unit) Matches(other Unit) bool {
	for i, p := range u.Dimension {
		if math.Abs(p-other.Dimension[i]) > negligible {
			return false
		}
	}
	return true
}

// IsPure reports whether u has no dimension.
func (u Unit) IsPure() bool { return u.Matches(Unit{}) }

// SI returns u in base units, and how many of those it is.
func (u Unit) SI() (si Unit, size float64) {
	si.Dimension = u.Dimension
	for i, exponent := range u.Dimension {
		si.powers = append(si.powers, power{bases[i], exponent})
	}
	return si, math.Pow(10, u.decades)
}

// String spells u as Parse reads it.
func (u Unit) String() string {
	var above, below []string
	for _, p := range u.powers {
		text, size := p.symbol, math.Abs(p.exponent)
		if math.Abs(size-1) > negligible {
			text += "^" + strconv.FormatFloat(size, 'g', 10, 64)
		}
		if p.exponent > negligible {
			above = append(above, text)
		} else if p.exponent < -negligible {
			below = append(below, text)
		}
	}
	if above == nil {
		above = []string{"1"}
	}
	switch top := strings.Join(above, "*"); len(below) {
	case 0:
		return top
	case 1:
		return top + "/" + below[0]
	default:
		return top + "/(" + strings.Join(below, "*") + ")"
	}
}

func sameSize(a, b float64) bool { return math.Abs(a-b) <= negligible }

// ScalesAgree reports whether a formula, which has no own operators, never adds or equates units of different
// sizes, such as m and km, or takes the sine of degrees. A number may be the factor between them, so any will do.
// A variable beyond the features is a number too.
func ScalesAgree(t tree.Tree, features []Unit, target Unit) bool {
	agree := true
	// A scale is the logarithm of a unit's size. It is NaN for a part with a number as a factor, which suits any unit.
	meet := func(a, b float64) float64 {
		if math.IsNaN(a) {
			return b
		}
		agree = agree && (math.IsNaN(b) || sameSize(a, b))
		return a
	}
	var scale func(t tree.Tree) float64
	scale = func(t tree.Tree) float64 {
		root := t.Root()
		if root.Op == tree.Var && int(root.Index) < len(features) {
			return features[root.Index].decades
		} else if root.Op.Arity() == 0 {
			return math.NaN()
		}
		first, second := t.Args()
		left, right := scale(first), math.NaN()
		if second != nil {
			right = scale(second)
		}
		switch root.Op {
		case tree.Add, tree.Sub, tree.Min, tree.Max:
			return meet(left, right)
		case tree.Mul:
			return left + right
		case tree.Div:
			return left - right
		case tree.Neg, tree.Abs, tree.Floor:
			return left
		case tree.Sqrt:
			return left / 2
		case tree.Sin, tree.Cos, tree.Tan:
			return meet(0, left)
		case tree.Asin, tree.Acos, tree.Atan:
			return 0
		case tree.Pow:
			if second.IsConstant() {
				return left * second.Eval(nil)
			}
		}
		return math.NaN()
	}
	meet(scale(t), target.decades)
	return agree
}
