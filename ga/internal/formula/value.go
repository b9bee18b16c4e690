// Package formula compiles expressions of vectors to the passes of package genetic, and runs them on the CPU.
package formula

import (
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

// Value is a scalar, or a vector whose elements are all computed in the same way. It never changes.
type Value struct {
	length int // 0 for a scalar
	size   int // of its tree

	op      tree.Op
	args    []*Value
	input   genetic.Input // of a Var
	numbers []float64     // of a Const, or the choices of a Var
}

func Scalar(x float64) *Value { return &Value{size: 1, op: tree.Const, numbers: []float64{x}} }

// Vector returns a constant with at least one element.
func Vector(numbers []float64) *Value {
	return &Value{length: len(numbers), size: 1, op: tree.Const, numbers: numbers}
}

// Genes returns a run of genes, or one as a scalar if the length is 0. With choices, each gene is an index of them.
func Genes(first, length int, choices []float64) *Value {
	input := genetic.Input{From: genetic.FromGene, Offset: int32(first), Stride: int32(min(length, 1))}
	if choices != nil {
		input.From = genetic.FromChoice
	}
	return &Value{length: length, size: 1, op: tree.Var, input: input, numbers: choices}
}

// Apply returns op of each element. Arguments that are vectors have one length.
func Apply(op tree.Op, args ...*Value) *Value {
	v, first, last := &Value{size: 1, op: op, args: args}, args[0], args[len(args)-1]
	for _, arg := range args {
		v.length, v.size = max(v.length, arg.length), v.size+arg.size
	}
	switch {
	case first.op == tree.Const && last.op == tree.Const:
		numbers := make([]float64, v.count())
		for i := range numbers {
			numbers[i] = op.Apply(first.numbers[i%first.count()], last.numbers[i%last.count()])
		}
		return &Value{length: v.length, size: 1, op: tree.Const, numbers: numbers}
	case op == tree.Pow && first.op == tree.Var && last.isNumber() && last.numbers[0] == 2:
		return Apply(tree.Mul, first, first) // A product fuses with its neighbours, and a power does not.
	}
	return v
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

func (v *Value) count() int     { return max(v.length, 1) }
func (v *Value) isNumber() bool { return v.op == tree.Const && v.length == 0 }

// pick returns the elements at start, start + stride and so on, or the one at start if the length is 0.
func (v *Value) pick(start, stride, length int) *Value {
	if v.length == 0 {
		return v
	}
	picked := *v
	picked.length = length
	switch v.op {
	case tree.Const:
		picked.numbers = make([]float64, picked.count())
		for i := range picked.numbers {
			picked.numbers[i] = v.numbers[start+i*stride]
		}
	case tree.Var:
		picked.input.Offset += int32(start) * v.input.Stride
		picked.input.Stride *= int32(stride)
		if length <= 1 {
			picked.input.Stride = 0
		}
	default:
		picked.args = nil
		for _, arg := range v.args {
			picked.args = append(picked.args, arg.pick(start, stride, length))
		}
	}
	return &picked
}
