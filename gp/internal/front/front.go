// Package front turns an engine's finalists into the formulas that are reported.
// Every figure comes from the final tree, in float64, on all rows, in the user's units.
package front

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Formula is a tree over the user's columns, with its error. Both figures are NaN
// unless it is finite on every row, and R2 is NaN for a constant target.
type Formula struct {
	Tree     tree.Tree
	RMSE, R2 float64

	measures form.Measures
	length   float64 // of its description
	wild     bool    // it has a pole or a hole near the rows
}

// Build returns the front, smallest first, and the index of the best formula.
// If ctx ends first, the front is nil.
func Build(ctx context.Context, p *problem.Problem, finalists []archive.Finalist, arithmetic run.Math, pool *run.Pool) (front []Formula, best int) {
	judged := p
	if p.Rows() > longTable {
		judged = p.Thinned(singleRows)
	}
	if judged.Target.Deviation == 0 {
		judged = p
	}
	j := newJudge(judged, arithmetic, pool)
	if len(finalists) > 0 {
		finalists = append(slices.Clip(finalists), straightLine(p)...)
	}
	all := make([]Formula, len(finalists))
	var polishers run.Spares[polisher]
	err := pool.Each(ctx, len(finalists), func(i int) error {
		w := polishers.Get()
		defer polishers.Put(w)
		all[i] = w.finish(j, finalists[i])
		return nil
	})
	if err != nil {
		return nil, 0
	}
	all = slices.DeleteFunc(all, func(f Formula) bool { return !j.isReportable(f) })

	mean := j.score(meanOf(p).Tree, form.Measures{Size: 1, Free: 1, Freedom: 1})
	if p.Target.Deviation > 0 {
		mean.RMSE, mean.R2 = judged.Target.Deviation, 0
	}
	all = append(slices.DeleteFunc(all, func(f Formula) bool { return f.Tree.Root().Op == tree.Const }), mean)
	if judged != p {
		return j.confirm(ctx, p, all, mean, pool)
	}
	return j.pareto(all, mean, j.reconsider(all, j.choose(all)))
}

func meanOf(p *problem.Problem) Formula {
	// Digits this far below the deviation change no figure.
	level, _ := form.Shortest(p.Target.Mean, 1e-8*p.Target.Deviation)
	return Formula{Tree: tree.Constant(level), RMSE: p.Target.Deviation}
}

// choose returns the formula with the shortest description. If that is exact, the
// data cannot tell it from its other spellings, so the smallest of those wins.
func (j *judge) choose(all []Formula) Formula {
	winner := slices.MinFunc(all, func(a, b Formula) int {
		return cmp.Or(cmp.Compare(a.length, b.length), a.Tree.Size()-b.Tree.Size())
	})
	for _, f := range all {
		isAsPlain := f.measures.Free <= winner.measures.Free && f.measures.Surcharge <= winner.measures.Surcharge
		if j.loss(f.RMSE) <= j.exactLoss && j.loss(winner.RMSE) <= j.exactLoss && isAsPlain && f.Tree.Size() < winner.Tree.Size() {
			winner = f
		}
	}
	return winner
}

// pareto keeps the winner, and the sound formulas that clearly beat all smaller
// ones. Any that beats the winner at no greater size has lost to it on other
// grounds, and would only mislead.
func (j *judge) pareto(all []Formula, mean, winner Formula) (front []Formula, best int) {
	const (
		clearGain      = 0.998
		plausibleNodes = 7 // a description that is longer than the winner's by more is fitted noise
	)
	slices.SortStableFunc(all, func(a, b Formula) int {
		return cmp.Or(a.Tree.Size()-b.Tree.Size(), cmp.Compare(a.length, b.length))
	})
	extend := func(include func(Formula) bool) {
		for _, f := range all {
			if last := front[len(front)-1]; include(f) && !f.wild && f.Tree.Size() > last.Tree.Size() && j.loss(f.RMSE) < clearGain*clearGain*j.loss(last.RMSE) {
				front = append(front, f)
			}
		}
	}
	front = []Formula{mean}
	extend(func(f Formula) bool {
		return f.Tree.Size() < winner.Tree.Size() && j.loss(f.RMSE) > j.loss(winner.RMSE)
	})
	if winner.Tree.Size() == 1 {
		front = front[:0]
	}
	front, best = append(front, winner), len(front)
	extend(func(f Formula) bool {
		return f.length <= winner.length+plausibleNodes*j.natsPerNode || j.Rows() >= empiricalRows && j.leanLength(f) <= j.leanLength(winner)
	})
	return front, best
}

// rmse returns the error of t on all rows.
func rmse(p *problem.Problem, t tree.Tree) float64 {
	const blockRows = 4096
	columns, values := make([][]float64, len(p.Features)), make([]float64, min(blockRows, p.Rows()))
	unit, squares := cmp.Or(max(p.Target.Max, -p.Target.Min), 1), 0.0
	for first := 0; first < p.Rows(); first += blockRows {
		for j := range columns {
			columns[j] = p.Features[j].Values[first:]
		}
		block := values[:min(blockRows, p.Rows()-first)]
		rpn.Values(t, columns, block)
		for i, value := range block {
			residual := value - p.Target.Values[first+i]
			if math.IsInf(residual, 0) {
				residual = value/unit - p.Target.Values[first+i]/unit
			} else {
				residual /= unit
			}
			squares += residual * residual
		}
	}
	return math.Sqrt(squares/float64(p.Rows())) * unit
}
