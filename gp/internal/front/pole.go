package front

import (
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// HasPole reports whether some divisor reaches zero with every feature inside its own
// range, though perhaps in a combination that no row has.
func HasPole(p *problem.Problem, t tree.Tree) bool {
	points, values := rules.Points(p.Box(), t, probeCount), make([]float64, probeCount)
	return slices.ContainsFunc(divisorsOf(t), func(divisor tree.Tree) bool {
		rpn.Values(divisor, points, values)
		return slices.ContainsFunc(values, func(x float64) bool { return x <= 0 }) && slices.ContainsFunc(values, func(x float64) bool { return x >= 0 })
	})
}

// divisorsOf returns the parts of a tree whose zeros are poles.
func divisorsOf(t tree.Tree) (divisors []tree.Tree) {
	for i, node := range t {
		switch first, second := t.Subtree(i).Args(); {
		case node.Op == tree.Div:
			divisors = appendFactors(divisors, second)
		case node.Op == tree.Pow && second.Root().Op == tree.Const && second.Root().Value < 0:
			divisors = appendFactors(divisors, first)
		case node.Op == tree.Tan:
			divisors = append(divisors, tree.Call(tree.Cos, first))
		}
	}
	return divisors
}

// appendFactors takes a product apart, since a square or a root reaches zero without changing sign.
func appendFactors(factors []tree.Tree, t tree.Tree) []tree.Tree {
	switch first, second := t.Args(); t.Root().Op {
	case tree.Mul:
		return appendFactors(appendFactors(factors, first), second)
	case tree.Div, tree.Pow, tree.Neg, tree.Abs, tree.Sqrt:
		return appendFactors(factors, first)
	case tree.Exp, tree.Const:
		return factors
	}
	return append(factors, t)
}
