package front

import (
	"cmp"
	"math"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

// withLines returns b*t + a with its least-squares constants, and each of b*t,
// t + a and t that is nearly as good, or is needed to keep within the size limit.
func withLines(p *problem.Problem, t tree.Tree) []Formula {
	var shift, unit, sum, squares, cross float64
	eachBlock(p, t, func(values, target []float64) {
		if unit == 0 {
			shift, unit = values[0], cmp.Or(math.Abs(values[0]), 1)
		}
		for i, value := range values {
			d := (value - shift) / unit
			sum, squares, cross = sum+d, squares+d*d, cross+d*(target[i]-p.Target.Mean)
		}
	})
	// The moments are in units of t's first value, so that no square overflows.
	count := float64(p.Rows())
	mean, variance, covariance := shift/unit+sum/count, squares/count-sum*sum/count/count, cross/count
	slope, ratio := covariance/variance, (covariance+mean*p.Target.Mean)/(variance+mean*mean)

	var formulas []Formula
	for _, line := range [][2]float64{
		{slope / unit, p.Target.Mean - slope*mean}, {ratio / unit, 0}, {1, p.Target.Mean - mean*unit}, {1, 0},
	} {
		formulas = append(formulas, Measure(p, applyLine(t, line[0], line[1])))
	}
	return formulas
}

func applyLine(t tree.Tree, slope, offset float64) tree.Tree {
	if slope != 1 {
		t = tree.Call(tree.Mul, tree.Constant(slope), t)
	}
	switch {
	case offset > 0:
		return tree.Call(tree.Add, t, tree.Constant(offset))
	case offset < 0:
		return tree.Call(tree.Sub, t, tree.Constant(-offset))
	}
	return t
}

// fold replaces each subtree that has no variable by its value.
func fold(t tree.Tree) tree.Tree {
	var out tree.Tree
	for _, node := range t {
		if node.Op.Arity() == 0 {
			out = append(out, node)
			continue
		}
		out = out.Push(node.Op)
		if last := out.Subtree(len(out) - 1); len(last) == 1+node.Op.Arity() && last[0].Op == tree.Const && last[len(last)-2].Op == tree.Const {
			out = out[:len(out)-len(last)].PushConst(last.Eval(nil))
		}
	}
	return out
}
