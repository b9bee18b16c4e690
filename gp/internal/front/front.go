// Package front turns an archive into the formulas that are reported. Every
// figure comes from the final tree, in float64, on all rows, in the user's units.
package front

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Formula is a tree over the user's columns, with its error.
type Formula struct {
	Tree     tree.Tree
	RMSE, R2 float64
}

// exactError is the error, relative to the target's size, that is only rounding.
const exactError = 1e-13

// Build returns the front, smallest first, and the index of the best formula.
func Build(p *problem.Problem, entries []archive.Entry, pool *run.Pool) (front []Formula, best int) {
	found := make([][]Formula, len(entries))
	// The work cannot fail, and an interrupted run still gets its result.
	_ = pool.Each(context.Background(), len(entries), func(i int) error {
		found[i] = withLines(p, fold(p.Unscale(entries[i].Tree)))
		return nil
	})
	front = pareto(p, append(slices.Concat(found...), Measure(p, tree.Constant(p.Target.Mean))))
	for i := range front {
		if descriptionLength(p, front[i]) < descriptionLength(p, front[best]) {
			best = i
		}
	}
	return front, best
}

// eachBlock hands use the values of t and the target, a few thousand rows at a time.
func eachBlock(p *problem.Problem, t tree.Tree, use func(values, target []float64)) {
	const blockRows = 4096
	columns, values := make([][]float64, len(p.Features)), make([]float64, min(blockRows, p.Rows()))
	for first := 0; first < p.Rows(); first += blockRows {
		for j := range columns {
			columns[j] = p.Features[j].Values[first:]
		}
		count := min(blockRows, p.Rows()-first)
		rpn.Values(t, columns, values[:count])
		use(values[:count], p.Target.Values[first:][:count])
	}
}

// Measure scores t. Both figures are NaN unless it is finite on every row, and R2
// is NaN for a constant target.
func Measure(p *problem.Problem, t tree.Tree) Formula {
	unit, squares := cmp.Or(p.Target.RMS(), 1), 0.0
	eachBlock(p, t, func(values, target []float64) {
		for i, value := range values {
			residual := (value - target[i]) / unit
			squares += residual * residual
		}
	})
	f := Formula{Tree: t, RMSE: math.Sqrt(squares/float64(p.Rows())) * unit, R2: math.NaN()}
	if p.Target.Deviation > 0 {
		f.R2 = 1 - math.Pow(f.RMSE/p.Target.Deviation, 2)
	}
	return f
}

func flooredError(p *problem.Problem, f Formula) float64 {
	return max(f.RMSE, exactError*p.Target.RMS(), math.SmallestNonzeroFloat64)
}

// pareto keeps the formulas within the size limit that beat all smaller ones.
func pareto(p *problem.Problem, all []Formula) []Formula {
	const leastGain = 1 - 1e-6
	all = slices.DeleteFunc(all, func(f Formula) bool { return !(f.RMSE < math.Inf(1)) || f.Tree.Size() > p.MaxSize })
	slices.SortStableFunc(all, func(a, b Formula) int {
		return cmp.Or(a.Tree.Size()-b.Tree.Size(), cmp.Compare(a.RMSE, b.RMSE))
	})
	var front []Formula
	for _, f := range all {
		if front == nil || flooredError(p, f) < leastGain*flooredError(p, front[len(front)-1]) {
			front = append(front, f)
		}
	}
	return front
}

// descriptionLength is the cost, in nats, of the formula and of its residuals.
func descriptionLength(p *problem.Problem, f Formula) float64 {
	const natsPerNode, natsPerConstant = 1.5, 2
	length := float64(p.Rows())*math.Log(flooredError(p, f)) + natsPerNode*float64(f.Tree.Size())
	for _, node := range f.Tree {
		if node.Op == tree.Const {
			length += natsPerConstant
		}
	}
	return length
}
