package tree

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Op is what a node does. Its number may change between releases: store its name.
type Op uint8

// The leaves come first, then the binary operators, and then the unary ones. Arity relies on that order.
const (
	Const Op = iota
	Var
	Add
	Sub
	Mul
	Div
	Pow
	Min
	Max
	Neg
	Sin
	Cos
	Exp
	Log
	Sqrt
	Abs
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Log10
	Erf
	Floor
	Step // 0 below zero, and 1 from zero on
	opCount
)

type operator struct {
	name   string
	dx, dy string // the derivatives, in postfix; see Adjoints
	unary  func(x float64) float64
	binary func(x, y float64) float64
}

// operators is the one table of operators. Every back end is tested against it.
var operators = [opCount]operator{
	Const: {name: "constant"},
	Var:   {name: "variable"},
	Add:   {name: "+", dx: "a", dy: "a", binary: func(x, y float64) float64 { return x + y }},
	Sub:   {name: "-", dx: "a", dy: "a neg", binary: func(x, y float64) float64 { return x - y }},
	Mul:   {name: "*", dx: "a y *", dy: "a x *", binary: func(x, y float64) float64 { return x * y }},
	Div:   {name: "/", dx: "a y /", dy: "a v * y / neg", binary: func(x, y float64) float64 { return x / y }},
	Pow:   {name: "^", dx: "a y * v * x x abs neg step + /", dy: "a v * x x abs neg step + log *", binary: math.Pow},
	Min:   {name: "min", dx: "a 1 v y - step - *", dy: "a v y - step *", binary: math.Min},
	Max:   {name: "max", dx: "a 1 y v - step - *", dy: "a y v - step *", binary: math.Max},
	Neg:   {name: "neg", dx: "a neg", unary: func(x float64) float64 { return -x }},
	Sin:   {name: "sin", dx: "a x cos *", unary: math.Sin},
	Cos:   {name: "cos", dx: "a x sin * neg", unary: math.Cos},
	Exp:   {name: "exp", dx: "a v *", unary: math.Exp},
	Log:   {name: "log", dx: "a x /", unary: math.Log},
	Sqrt:  {name: "sqrt", dx: "a v v + v neg step + /", unary: math.Sqrt},
	Abs:   {name: "abs", dx: "a x step x neg step - *", unary: math.Abs},
	Tan:   {name: "tan", dx: "a 1 v v * + *", unary: math.Tan},
	Asin:  {name: "asin", dx: "a 1 x x * - sqrt x abs 1 - step + /", unary: math.Asin},
	Acos:  {name: "acos", dx: "a 1 x x * - sqrt x abs 1 - step + / neg", unary: math.Acos},
	Atan:  {name: "atan", dx: "a 1 x x * + /", unary: math.Atan},
	Sinh:  {name: "sinh", dx: "a x cosh *", unary: math.Sinh},
	Cosh:  {name: "cosh", dx: "a x sinh *", unary: math.Cosh},
	Tanh:  {name: "tanh", dx: "a 1 v v * - *", unary: math.Tanh},
	Log10: {name: "log10", dx: "a x 2.302585092994046 * /", unary: math.Log10},
	Erf:   {name: "erf", dx: "a x x * neg exp * 1.1283791670955126 *", unary: math.Erf},
	Floor: {name: "floor", dx: "a 0 *", unary: math.Floor},
	Step:  {name: "step", dx: "a 0 *", unary: step},
}

func step(x float64) float64 {
	if x >= 0 {
		return 1
	}
	return 0
}

// String returns the operator as a formula spells it.
func (op Op) String() string {
	if op >= opCount {
		return fmt.Sprintf("Op(%d)", uint8(op))
	}
	return operators[op].name
}

// Arity returns the number of arguments: 0 for a leaf.
func (op Op) Arity() int {
	const leaves, binary = 1<<Add - 1, 1<<Neg - 1<<Add | 1<<64 - 1<<firstOwnBinary
	return int(1 - uint64(leaves)>>(op%64)&1 + uint64(binary)>>(op%64)&1)
}

// Apply computes the operator in float64; a unary one ignores y.
//
// Nothing is protected, and no operator hides a failure below it: an argument
// that is not finite gives NaN, even in 1/x or atan(x). So a finite result
// proves that every intermediate value was finite.
func (op Op) Apply(x, y float64) float64 {
	row := &operators[op]
	if row.unary != nil {
		return row.unary(x) + 0*x
	}
	return row.binary(x, y) + 0*x + 0*y
}

// ParseOp returns the operator or function that a formula spells as name.
func ParseOp(name string) (Op, bool) {
	if name == "**" {
		return Pow, true
	}
	for op := Add; op < opCount; op++ {
		if op != Neg && operators[op].name == name {
			return op, true
		}
	}
	return 0, false
}

// IsReserved reports whether a name belongs to a function alone. Many tables have a column called step, so that
// name may also be a variable's, a constant's or an own operator's. It is the function only before a bracket.
func IsReserved(name string) bool {
	op, isFunction := ParseOp(name)
	return isFunction && op != Step
}

// OpSet is a set of operators.
type OpSet uint64

// NewOpSet returns the set of ops.
func NewOpSet(ops ...Op) OpSet {
	var set OpSet
	for _, op := range ops {
		set |= 1 << op
	}
	return set
}

// AllOps returns every operator that a search can be given. A sign is always
// allowed, so Neg is not among them.
func AllOps() OpSet {
	return (1<<opCount - 1) &^ NewOpSet(Const, Var, Neg)
}

// ParseOpSet reads operators separated by commas or spaces, such as "+,-,sin".
func ParseOpSet(list string) (OpSet, error) {
	var set OpSet
	for _, name := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		op, ok := ParseOp(name)
		if !ok {
			return 0, fmt.Errorf("unknown operator %q; choose from %s", name, AllOps())
		}
		set |= NewOpSet(op)
	}
	return set, nil
}

// Has reports whether op is in the set.
func (s OpSet) Has(op Op) bool { return s>>op&1 != 0 }

// Ops lists the set in the order of the Op constants.
func (s OpSet) Ops() []Op {
	var ops []Op
	for ; s != 0; s &= s - 1 {
		ops = append(ops, Op(bits.TrailingZeros64(uint64(s))))
	}
	return ops
}

// String returns the list that ParseOpSet reads.
func (s OpSet) String() string {
	var names []string
	for _, op := range s.Ops() {
		names = append(names, op.String())
	}
	return strings.Join(names, ",")
}

// MarshalText spells the set as ParseOpSet reads it.
func (s OpSet) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is ParseOpSet.
func (s *OpSet) UnmarshalText(text []byte) (err error) {
	*s, err = ParseOpSet(string(text))
	return err
}

// Adjoints returns the operator's derivatives in the form that reverse-mode
// differentiation needs: a times the derivative by each argument. The variables
// of these trees are x and y, the arguments, then v, the operator's value, and a.
// A unary operator has no dy. At a kink, one side's derivative is taken or zero.
// At the edge of a domain a step adds 1 to a divisor of 0, so that a formula
// such as sqrt(max(x - c, 0)) has a derivative on its flat side too.
func (op Op) Adjoints() (dx, dy Tree) {
	return readPostfix(operators[op].dx), readPostfix(operators[op].dy)
}

func readPostfix(text string) Tree {
	var t Tree
	for _, word := range strings.Fields(text) {
		if index := strings.Index("xyva", word); index >= 0 {
			t = t.PushVar(index)
		} else if value, err := strconv.ParseFloat(word, 64); err == nil {
			t = t.PushConst(value)
		} else {
			t = t.Push(Op(slices.IndexFunc(operators[:], func(row operator) bool { return row.name == word })))
		}
	}
	return t
}
