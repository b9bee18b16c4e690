package curves

import (
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

// If the least setting is this many times their range, as for timestamps, a curve that starts at 0 is only a badly
// conditioned line.
const remoteRatio = 1000

// fromOrigins returns the ways to write a curve over some settings: as it is, or from a round origin just below them.
func fromOrigins(t tree.Tree, low, high float64) (ways []tree.Tree) {
	origin, isFar := problem.Origin(low, high)
	if !isFar || hasOwnOrigin(t) {
		return []tree.Tree{t}
	}
	// The frequency of a wave from a far origin would serve as its phase too.
	if low < remoteRatio*(high-low) && !slices.ContainsFunc(t, func(n tree.Node) bool { return n.Op == tree.Sin }) {
		ways = append(ways, t)
	}
	if !needsTrueOrigin(t) {
		fromOrigin := tree.Call(tree.Sub, tree.Variable(0), tree.Constant(origin))
		ways = append(ways, t.Substitute(0, []tree.Tree{fromOrigin}))
	}
	return ways
}

// hasOwnOrigin reports whether the variable occurs only in differences such as x - mu.
func hasOwnOrigin(t tree.Tree) bool {
	differences := 0
	for i, node := range t {
		if node.Op == tree.Sub && node.Len == 3 && t.Subtree(i).Uses(0) == 1 && t.Subtree(i).Parameters() != nil {
			differences++
		}
	}
	return differences == t.Uses(0)
}

// needsTrueOrigin reports whether the variable is in a divisor, a logarithm or a fitted power, where 0 is special.
func needsTrueOrigin(t tree.Tree) bool {
	for i, node := range t {
		switch first, second := t.Subtree(i).Args(); {
		case node.Op == tree.Div && !second.IsConstant(), node.Op == tree.Log && !first.IsConstant(),
			node.Op == tree.Pow && !first.IsConstant() && second.Parameters() != nil:
			return true
		}
	}
	return false
}
