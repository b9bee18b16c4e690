// Package formula compiles expressions of vectors to the passes of package genetic, and runs them on the CPU.
package formula

import (
	"errors"
	"fmt"
	"math"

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

var errNoVector = errors.New("only a vector takes [...], and this is one number; declare a vector as in x[20]=-5:5")

func list(entries []*Value) (*Value, error) {
	numbers := make([]float64, len(entries))
	for i, entry := range entries {
		if !entry.isNumber() {
			return nil, errors.New("a list holds only constant numbers; " +
				"write a sum of variables with +, or declare a vector as in x[20]=-5:5")
		}
		numbers[i] = entry.numbers[0]
	}
	return Vector(numbers), nil
}

// whole reads an index or a limit. A value beyond any vector's length is clamped, so that it fits an int32.
func whole(v *Value) (int, error) {
	if !v.isNumber() || v.numbers[0] != math.Trunc(v.numbers[0]) {
		return 0, errors.New("this needs a whole number that depends on no variable; write one such as 2")
	}
	return int(min(max(v.numbers[0], -2*genetic.MostVariables), 2*genetic.MostVariables)), nil
}

// count is range(n) or range(a, b).
func count(limits []*Value) (*Value, error) {
	for _, limit := range limits {
		if _, err := whole(limit); err != nil {
			return nil, err
		}
	}
	start, stop := 0.0, limits[len(limits)-1].numbers[0]
	if len(limits) == 2 {
		start = limits[0].numbers[0]
	}
	if !(stop-start >= 1 && stop-start <= genetic.MostVariables) {
		return nil, fmt.Errorf("a range holds from 1 to %d numbers; write one such as range(1, 11) for 1 to 10",
			genetic.MostVariables)
	}
	numbers := make([]float64, int(stop-start))
	for i := range numbers {
		numbers[i] = start + float64(i)
	}
	return Vector(numbers), nil
}

func element(v, index *Value) (*Value, error) {
	at, err := whole(index)
	switch {
	case v.length == 0:
		return nil, errNoVector
	case err != nil:
		return nil, err
	case at < -v.length || at >= v.length:
		return nil, fmt.Errorf("the index %g is outside a vector of %d; use 0 to %d, or -1 for the last",
			index.numbers[0], v.length, v.length-1)
	}
	return v.pick((at+v.length)%v.length, 0, 0), nil
}

// slice follows Python, in which limits beyond the ends stop at them.
func slice(v *Value, parts []*Value) (_ *Value, err error) {
	if v.length == 0 {
		return nil, errNoVector
	}
	given := [3]int{2: 1}
	for i, part := range parts {
		if part != nil {
			if given[i], err = whole(part); err != nil {
				return nil, err
			}
		}
	}
	stride, ends := given[2], [2]int{0, v.length}
	if stride == 0 {
		return nil, errors.New("a slice cannot step by 0; write one such as x[::2]")
	} else if stride < 0 {
		ends = [2]int{v.length - 1, -1}
	}
	low, high := min(ends[0], ends[1]), max(ends[0], ends[1])
	for i, at := range given[:2] {
		if at < 0 {
			at += v.length
		}
		if parts[i] != nil {
			ends[i] = min(max(at, low), high)
		}
	}
	length := int(math.Ceil(float64(ends[1]-ends[0]) / float64(stride)))
	if length < 1 {
		return nil, fmt.Errorf("this slice of a vector of %d is empty; widen it", v.length)
	}
	return v.pick(ends[0], stride, length), nil
}
