package dynamics

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// A fit of given equations spends most of its time in these two, which are faster than Tree.Eval and gonum's Dgetrs on
// so few numbers.

// rateAt is Tree.Eval with a stack, which must be as long as the tree.
func rateAt(t tree.Tree, point, stack []float64) float64 {
	top, depth := 0.0, 0
	for i := range t {
		switch node := &t[i]; node.Op {
		case tree.Const:
			stack[depth], top, depth = top, node.Value, depth+1
		case tree.Var:
			stack[depth], top, depth = top, point[node.Index], depth+1
		case tree.Add:
			top, depth = stack[depth-1]+top, depth-1
		case tree.Sub:
			top, depth = stack[depth-1]-top, depth-1
		case tree.Mul:
			top, depth = stack[depth-1]*top, depth-1
		case tree.Div:
			top, depth = stack[depth-1]/top, depth-1
		case tree.Neg:
			top = -top
		default:
			if x := stack[depth-1]; node.Op.Arity() == 1 {
				top = node.Op.Apply(top, 0)
			} else if depth--; node.Op == tree.Pow && top == 2 {
				top = x * x
			} else {
				top = node.Op.Apply(x, top)
			}
		}
		if top-top != 0 {
			return math.NaN()
		}
	}
	return top
}

// solveFactored replaces b by the solution of the equations whose factors and pivots Dgetf2 has found.
func solveFactored(factors []float64, pivots []int, b []float64) {
	n := len(b)
	for i, pivot := range pivots {
		b[i], b[pivot] = b[pivot], b[i]
		for j, factor := range factors[i*n:][:i] {
			b[i] -= factor * b[j]
		}
	}
	for i := n - 1; i >= 0; i-- {
		for j := i + 1; j < n; j++ {
			b[i] -= factors[i*n+j] * b[j]
		}
		b[i] *= 1 / factors[i*n+i]
	}
}
