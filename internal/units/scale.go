package units

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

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
		case tree.Asin, tree.Acos, tree.Atan, tree.Step:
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
