package tree

import (
	"slices"
	"strconv"
	"strings"
)

// Adjoints returns the operator's derivatives in the form that reverse-mode
// differentiation needs: a times the derivative by each argument. The variables
// of these trees are x and y, the arguments, then v, the operator's value, and a.
// A unary operator has no dy. At a kink, one side's derivative is taken or zero,
// and a power of 0 has derivatives of 0.
func (op Op) Adjoints() (dx, dy Tree) {
	return readPostfix(operators[op].dx), readPostfix(operators[op].dy)
}

func readPostfix(text string) Tree {
	var t Tree
	for _, word := range strings.Fields(text) {
		if index := strings.Index("xyva", word); index >= 0 {
			t = t.PushVar(index)
		} else if value, err := strconv.ParseFloat(word, 64); err == nil {
			t = t.PushConst(value)
		} else {
			t = t.Push(Op(slices.IndexFunc(operators[:], func(row operator) bool { return row.name == word })))
		}
	}
	return t
}
