// Package formula compiles expressions of vectors and matrices to the passes of package genetic, and runs them on
// the CPU.
package formula

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

type kind uint8

const (
	constant  kind = iota // its numbers
	read                  // the genes at its input; if it has numbers, each gene is an index of them
	operation             // op of each element of its args
	folded                // the elements of its one arg, reduced to a scalar that is computed once
	stacked               // the args at its input, which are scalars that are each computed once
	lookedUp              // the elements of its first arg, at the places that its second gives
	matrix                // its args are its rows, and its numbers all its cells if they are constant
	pending               // it depends on a reply whose shape is not yet known
)

// Value is a scalar, a vector or a matrix. It never changes.
type Value struct {
	kind   kind
	length int // 0 for a scalar, and the number of columns of a matrix
	size   int // of the tree that computes an element
	reach  int // how many genes a genome must have for it
	span

	op      tree.Op
	fold    genetic.Fold
	args    []*Value
	input   genetic.Input
	numbers []float64
}

func Scalar(x float64) *Value { return newConstant([]float64{x}, 0) }

// Vector returns a constant with at least one element.
func Vector(numbers []float64) *Value { return newConstant(numbers, len(numbers)) }

func newConstant(numbers []float64, length int) *Value {
	return &Value{length: length, size: 1, span: spanOf(numbers), numbers: numbers}
}

// Pending returns a value that may yet turn out to have any shape. All that is computed from it is pending too.
func Pending() *Value { return &Value{kind: pending, size: 1, reach: math.MaxInt, span: anySpan} }

// Genes returns a run of genes, or one as a scalar if the length is 0. With choices, each gene is an index of them.
func Genes(first, length int, choices []float64) *Value {
	v := &Value{kind: read, length: length, size: 1, reach: first + max(length, 1), span: anySpan, numbers: choices}
	v.input = genetic.Input{From: genetic.FromGene, Offset: int32(first), Stride: int32(min(length, 1))}
	if choices != nil {
		v.input.From, v.span = genetic.FromChoice, spanOf(choices)
	}
	return v
}

// BoundedGenes is Genes for those whose range is known, as that of an index must be.
func BoundedGenes(first, length int, low, high float64, isWhole bool) *Value {
	v := Genes(first, length, nil)
	v.span = span{low, high, isWhole}
	return v
}

// over returns a value that is computed from others.
func over(kind kind, length int, args ...*Value) *Value {
	v := &Value{kind: kind, length: length, size: 1, span: args[0].span, args: args}
	for _, arg := range args {
		if arg.kind == pending {
			return arg
		}
		v.reach, v.span = max(v.reach, arg.reach), v.join(arg.span)
	}
	return v
}

// Apply returns op of each element. Arguments that are not scalars have one length, and matrices one height.
func Apply(op tree.Op, args ...*Value) *Value {
	first, last := args[0], args[len(args)-1]
	switch length := max(first.length, last.length); {
	case first.kind == pending || last.kind == pending:
		return Pending()
	case first.kind == matrix || last.kind == matrix:
		return applyToRows(op, args)
	case first.kind == constant && last.kind == constant:
		numbers := make([]float64, max(length, 1))
		for i := range numbers {
			numbers[i] = op.Apply(first.numbers[i%first.Count()], last.numbers[i%last.Count()])
		}
		return newConstant(numbers, length)
	case op == tree.Pow && first.size == 1 && last.is(2):
		return Apply(tree.Mul, first, first) // A product fuses with its neighbours, and a power does not.
	default:
		v := over(operation, length, slices.Clone(args)...)
		v.op, v.span = op, first.span.apply(op, last.span)
		for i, arg := range args {
			if arg.length == 0 && arg.size > tree.MaxNodes { // A long formula is cut into passes.
				v.args[i] = Keep(arg)
			}
			v.size += v.args[i].size
		}
		return v
	}
}

// Keep returns a value that is computed once however often it is used, if that is worth its memory.
func Keep(v *Value) *Value {
	const leastSize, mostElements = 32, 1 << 12
	switch {
	case v.kind == matrix || v.size == 1:
		return v
	case v.length == 0:
		return reduce(v, genetic.FoldNone)
	case v.size < leastSize || v.length > mostElements:
		return v
	}
	return stack(v.elements())
}

// Substitute returns the value of a tree whose columns are scalars.
func Substitute(t tree.Tree, column func(index int) *Value) *Value {
	switch first, second := t.Args(); {
	case t.Root().Op == tree.Const:
		return Scalar(t.Root().Value)
	case t.Root().Op == tree.Var:
		return column(int(t.Root().Index))
	case second == nil:
		return Apply(t.Root().Op, Substitute(first, column))
	default:
		return Apply(t.Root().Op, Substitute(first, column), Substitute(second, column))
	}
}

// reduce folds all the elements of a value into a scalar.
func reduce(v *Value, how genetic.Fold) *Value {
	switch v.kind {
	case constant:
		return Scalar(fold(how, v.numbers))
	case matrix:
		return reduce(v.eachRow(func(row *Value) *Value { return reduce(row, how) }), how)
	}
	reduced := over(folded, 0, v)
	if reduced.kind == folded {
		reduced.fold, reduced.span = how, v.span.fold(how, v.Count())
	}
	return reduced
}

// stack returns the vector of some scalars.
func stack(scalars []*Value) *Value {
	numbers := make([]float64, len(scalars))
	for i, scalar := range scalars {
		if !scalar.isNumber() {
			v := over(stacked, len(scalars), scalars...)
			if v.kind == stacked {
				v.input = genetic.Input{From: genetic.FromResult, Stride: 1}
			}
			return v
		}
		numbers[i] = scalar.numbers[0]
	}
	return Vector(numbers)
}

// Count returns the number of elements, which is 1 for a scalar.
func (v *Value) Count() int { return max(v.length, 1) * len(v.rows()) }

// IsScalar reports whether the value is one number, or may yet be.
func (v *Value) IsScalar() bool  { return v.length == 0 }
func (v *Value) IsPending() bool { return v.kind == pending }

// IsWithin reports whether the value reads only the first so many genes.
func (v *Value) IsWithin(genes int) bool { return v.reach <= genes }

func (v *Value) isNumber() bool    { return v.kind == constant && v.length == 0 }
func (v *Value) is(x float64) bool { return v.isNumber() && v.numbers[0] == x }

// place returns where its input has an element.
func (v *Value) place(element int) int { return int(v.input.Offset) + element*int(v.input.Stride) }

func (v *Value) at(element int) *Value { return v.pick(element, 0, 0) }

func (v *Value) elements() []*Value {
	all := make([]*Value, v.length)
	for i := range all {
		all[i] = v.at(i)
	}
	return all
}

// pick returns the elements at start, start + stride and so on, or the one at start if the length is 0.
func (v *Value) pick(start, stride, length int) *Value {
	switch {
	case v.length == 0:
		return v
	case v.kind == constant:
		numbers := make([]float64, max(length, 1))
		for i := range numbers {
			numbers[i] = v.numbers[start+i*stride]
		}
		return newConstant(numbers, length)
	case v.kind == stacked && length == 0:
		return Keep(v.args[v.place(start)])
	case v.kind == lookedUp:
		return lookUp(v.args[0], v.args[1].pick(start, stride, length))
	case v.kind == operation:
		args := make([]*Value, len(v.args))
		for i, arg := range v.args {
			args[i] = arg.pick(start, stride, length)
		}
		return Apply(v.op, args...)
	}
	picked := *v
	picked.length, picked.input.Offset = length, int32(v.place(start))
	if picked.input.Stride *= int32(stride); length <= 1 {
		picked.input.Stride = 0
	}
	return &picked
}
