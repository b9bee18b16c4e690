package front

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// HasPole reports whether some divisor reaches zero with every feature inside its own
// range, though perhaps in a combination that no row has.
func HasPole(p *problem.Problem, t tree.Tree) bool {
	var divisors []tree.Tree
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
	points, values := boxPoints(p, t), make([]float64, probeCount)
	return slices.ContainsFunc(divisors, func(divisor tree.Tree) bool {
		rpn.Values(divisor, points, values)
		return slices.ContainsFunc(values, func(x float64) bool { return x <= 0 }) && slices.ContainsFunc(values, func(x float64) bool { return x >= 0 })
	})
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

// boxPoints fills the ranges of the features that t uses. Half of the values are at the ends, and
// all are for a feature, such as an indicator, that has only those.
func boxPoints(p *problem.Problem, t tree.Tree) [][]float64 {
	rng, points := rand.New(rand.NewPCG(6, 6)), make([][]float64, len(p.Features))
	for _, node := range t {
		if node.Op != tree.Var || points[node.Index] != nil {
			continue
		}
		c := &p.Features[node.Index]
		hasInside := slices.ContainsFunc(c.Values, func(x float64) bool { return x > c.Min && x < c.Max })
		for i := range probeCount {
			share := rng.Float64()
			if i%2 == 0 || !hasInside {
				share = math.Round(share)
			}
			points[node.Index] = append(points[node.Index], (1-share)*c.Min+share*c.Max)
		}
	}
	return points
}
