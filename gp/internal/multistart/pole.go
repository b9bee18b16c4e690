package multistart

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// HasPole reports whether a divisor in t reaches 0 among the rows.
func HasPole(t tree.Tree, rows batch.Rows) bool {
	t, rows = narrowed(t, rows)
	return hasPole(t, rows, boxOf(rows))
}

func hasPole(t tree.Tree, rows batch.Rows, box interval.Box) bool {
	const budget = 64
	verdict, at := interval.Finite(t, box, budget)
	if verdict != interval.Refuted || at.Kind != interval.Pole || isRemovable(t, box, at) {
		return false
	}
	// With several variables, the pole may lie in a corner of the box that is far from every row.
	first := firstVariable(at.Part)
	if !slices.ContainsFunc(at.Part, func(n tree.Node) bool { return n.Op == tree.Var && int(n.Index) != first }) {
		return true
	}
	divisors := make([]float64, rows.Len())
	rpn.Values(at.Part, rows.Variables, divisors)
	return floats.Min(divisors) < 0 && floats.Max(divisors) > 0
}

// isRemovable reports whether t stays level on the way to a zero of its divisor, as sin(x)/x does.
func isRemovable(t tree.Tree, box interval.Box, at interval.Singularity) bool {
	const near, far, level = 1e-9, 1e-4, 1e-2
	j := firstVariable(at.Part)
	if j < 0 {
		return false
	}
	beside := func(share float64) float64 {
		point := slices.Clone(at.At)
		point[j] += share * (box[j].High - box[j].Low)
		return t.Eval(point)
	}
	return math.Abs(beside(near)-beside(far)) < level*math.Abs(beside(far))
}

func boxOf(rows batch.Rows) (box interval.Box) {
	for _, column := range rows.Variables {
		box = append(box, interval.Range{Low: floats.Min(column), High: floats.Max(column)})
	}
	return box
}

// firstVariable returns the index of t's first variable, or -1.
func firstVariable(t tree.Tree) int {
	for _, node := range t {
		if node.Op == tree.Var {
			return int(node.Index)
		}
	}
	return -1
}
