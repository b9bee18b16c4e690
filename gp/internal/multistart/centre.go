package multistart

import (
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// Far from the origin, as with timestamps, the two parameters of w*x + phi are so correlated that the normal
// equations cannot part them. So w*x - w*x0 + psi is fitted in its place, for an x0 among the rows.

// shift says that a parameter is fitted with a formula of other parameters added to it.
type shift struct {
	parameter int
	by        tree.Tree
}

// centred returns t with each added parameter measured at a row, and the shifts, inner ones first.
func centred(t tree.Tree, row []float64) (out tree.Tree, shifts []shift) {
	numbers := make([]tree.Tree, len(row))
	for j, x := range row {
		numbers[j] = tree.Constant(x)
	}
	isLone := func(side tree.Tree) bool {
		same := func(n tree.Node) bool { return n.Param == side[0].Param }
		return len(side) == 1 && side[0].Param != 0 && !slices.ContainsFunc(t[slices.IndexFunc(t, same)+1:], same)
	}
	var stack []tree.Tree
	for _, node := range t {
		first := len(stack) - node.Op.Arity()
		arguments := stack[first:]
		if len(arguments) == 0 {
			stack = append(stack, tree.Tree{node})
			continue
		}
		for k := 0; k < 2 && (node.Op == tree.Add || node.Op == tree.Sub); k++ {
			lone, other := arguments[k], arguments[1-k]
			if !isLone(lone) || other.IsConstant() || parametersOf(other) == 0 || len(t)+len(other) > tree.MaxNodes/16 {
				continue
			}
			by := other.Substitute(0, numbers)
			if arguments[1-k] = tree.Call(tree.Sub, other, by); node.Op == tree.Sub {
				by = tree.Call(tree.Neg, by)
			}
			shifts = append(shifts, shift{int(lone[0].Param) - 1, by.ParametersToVariables(0)})
		}
		stack = append(stack[:first], tree.Call(node.Op, arguments...))
	}
	return stack[0], shifts
}

// toCentred turns the tree's own parameters into those that are fitted.
func toCentred(values []float64, shifts []shift) {
	for _, s := range shifts {
		values[s.parameter] += s.by.Eval(values)
	}
}

// fromCentred is the inverse of toCentred.
func fromCentred(values []float64, shifts []shift) {
	for _, s := range slices.Backward(shifts) {
		values[s.parameter] -= s.by.Eval(values)
	}
}
