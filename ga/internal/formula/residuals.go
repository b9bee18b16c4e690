package formula

import (
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

// SumOfSquares is sum(v^2).
func SumOfSquares(v *Value) *Value { return dot(v, v) }

// Residuals returns values whose elements' squares add up to a scalar, or to its square if it is a root.
// It returns nil if the scalar is not written as a weighted sum of squares.
func Residuals(v *Value) []*Value {
	weight := Scalar(1)
	for v.kind == folded && v.fold == genetic.FoldNone {
		v = v.args[0]
	}
	if v.kind == operation && (v.op == tree.Sqrt || v.op == tree.Pow && v.args[1].is(0.5)) {
		v = v.args[0]
	}
	s := squares{work: mostElements}
	if !s.add(v, weight) {
		return nil
	}
	return s.residuals
}

type squares struct {
	residuals []*Value
	work      int // how many more values may be visited, since named results can share their parts many times over
}

// add finds the residuals of the sum of the elements of v times a constant weight.
func (s *squares) add(v, weight *Value) bool {
	if s.work--; s.work < 0 || !(weight.low >= 0) {
		return false
	}
	switch v.kind {
	case folded:
		if weight.length > 0 { // The sum stands in every element.
			weight = reduce(weight, genetic.FoldSum)
		}
		return (v.fold == genetic.FoldSum || v.fold == genetic.FoldNone) && s.add(v.args[0], weight)
	case stacked:
		for i := range v.length {
			if !s.add(v.at(i), weight.at(i)) {
				return false
			}
		}
		return true
	case operation:
	default:
		return false
	}
	a, b := v.args[0], v.args[len(v.args)-1]
	switch {
	case v.op == tree.Mul && a == b, v.op == tree.Pow && b.is(2):
		if !weight.is(1) {
			a = Apply(tree.Mul, Apply(tree.Sqrt, weight), a)
		}
		s.residuals = append(s.residuals, a)
		return true
	case v.op == tree.Add:
		return a.length == b.length && s.add(a, weight) && s.add(b, weight)
	case (v.op == tree.Mul || v.op == tree.Div) && b.kind == constant:
		return s.add(a, Apply(v.op, weight, b))
	case v.op == tree.Mul && a.kind == constant:
		return s.add(b, Apply(v.op, weight, a))
	}
	return false
}
