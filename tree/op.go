package tree

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
)

// Op is what a node does. Its number may change between releases: store its name.
type Op uint8

// The leaves, then the binary operators, then the unary ones.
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
	opCount
)

type operator struct {
	name   string
	unary  func(x float64) float64
	binary func(x, y float64) float64
}

// operators is the one table of operators. Every back end is tested against it.
var operators = [opCount]operator{
	Const: {name: "constant"},
	Var:   {name: "variable"},
	Add:   {name: "+", binary: func(x, y float64) float64 { return x + y }},
	Sub:   {name: "-", binary: func(x, y float64) float64 { return x - y }},
	Mul:   {name: "*", binary: func(x, y float64) float64 { return x * y }},
	Div:   {name: "/", binary: func(x, y float64) float64 { return x / y }},
	Pow:   {name: "^", binary: math.Pow},
	Min:   {name: "min", binary: math.Min},
	Max:   {name: "max", binary: math.Max},
	Neg:   {name: "neg", unary: func(x float64) float64 { return -x }},
	Sin:   {name: "sin", unary: math.Sin},
	Cos:   {name: "cos", unary: math.Cos},
	Exp:   {name: "exp", unary: math.Exp},
	Log:   {name: "log", unary: math.Log},
	Sqrt:  {name: "sqrt", unary: math.Sqrt},
	Abs:   {name: "abs", unary: math.Abs},
	Tan:   {name: "tan", unary: math.Tan},
	Asin:  {name: "asin", unary: math.Asin},
	Acos:  {name: "acos", unary: math.Acos},
	Atan:  {name: "atan", unary: math.Atan},
	Sinh:  {name: "sinh", unary: math.Sinh},
	Cosh:  {name: "cosh", unary: math.Cosh},
	Tanh:  {name: "tanh", unary: math.Tanh},
	Log10: {name: "log10", unary: math.Log10},
	Erf:   {name: "erf", unary: math.Erf},
	Floor: {name: "floor", unary: math.Floor},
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
	switch {
	case op >= Neg:
		return 1
	case op >= Add:
		return 2
	}
	return 0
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
