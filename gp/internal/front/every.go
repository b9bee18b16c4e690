package front

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

// A formula is polished again on every row if its description is among the shortest, and while the formulas before it
// have few nodes in all. The search's own leaders go first.
const mostContenders, contenderNodes = 3, 150

// clearlyWorse is a ratio of squared errors on a sample that all the rows would not overturn.
const clearlyWorse = 1.05

// beforeEveryRow returns the time for polishing on a sample. On a long table that leaves some for onEveryRow.
func beforeEveryRow(inTime context.Context, whole *problem.Problem) (context.Context, context.CancelFunc) {
	if deadline, isLimited := inTime.Deadline(); isLimited && whole.Rows() > polish.SingleRows && suitsEveryRow(whole) {
		return context.WithTimeout(inTime, time.Until(deadline)/2)
	}
	return inTime, func() {}
}

func suitsEveryRow(p *problem.Problem) bool { return p.Objective.IsQuadratic() && p.Groups == nil }

// onEveryRow revisits formulas that were polished on a sample of a long table. The contenders for the best are polished
// again on all its rows, until inTime ends. If the scorer has only a sample, all formulas get their lengths on all rows.
func (r *Selector) onEveryRow(
	ctx, inTime context.Context, s *scorer, whole *problem.Problem, c candidates, all []Formula, mean Formula,
) ([]Formula, Formula) {
	winner := s.chooseBest(all)
	isPartial := whole.Rows() > s.Rows() || winner.FittedRows > 0 && winner.FittedRows < whole.Rows()
	if !isPartial || !(winner.Share > polish.NearlyExact) || !suitsEveryRow(whole) {
		return all, mean
	}
	weighted, isSample := s.Problem, whole.Rows() > s.Rows()
	if isSample {
		var err error
		if weighted, err = s.weighted(ctx, whole, winner); err != nil || weighted.DistinctRows <= s.Rows() {
			return all, mean
		}
	}
	features := whole.Named()
	for _, f := range all {
		features = append(features, r.featuresOf(f)...)
	}
	for _, f := range c.finalists {
		features = f.AppendVariables(features)
	}
	long := polish.NewLong(inTime, weighted.Only(features), polish.Device{Evaluator: r.Card, Math: r.arithmetic}, s.pool)
	defer long.Close()

	rescore := func(formulas []Formula) ([]Formula, error) { return formulas, nil }
	if isSample {
		rescore = func(formulas []Formula) ([]Formula, error) { return s.rescore(ctx, long, winner, formulas) }
	}
	rescored, err := rescore(append(slices.Clone(all), mean))
	if err != nil {
		return all, mean
	}
	again, err := rescore(s.polishAgain(long, c.finalists, rescored[:len(all)]))
	if err != nil {
		return all, mean
	}
	mean = rescored[len(all)]
	// The new versions go first, and so win a tie, since their steps are placed by every row.
	if all = append(again, rescored[:len(all)]...); !isSample {
		markWorseThanGuess(all, func(f *Formula) float64 { return f.Loss })
	}
	return all, mean
}

// polishAgain returns the contenders as another polisher writes them. The first is written even when time is up.
func (s *scorer) polishAgain(long *polish.Polisher, finalists []archive.Finalist, all []Formula) []Formula {
	var tasks []polishTask
	nodes := 0
	add := func(size int, task polishTask) {
		if nodes < contenderNodes {
			tasks, nodes = append(tasks, task), nodes+size
		}
	}
	byRank := func(a, b archive.Finalist) int { return a.Rank - b.Rank }
	for _, f := range slices.SortedStableFunc(slices.Values(finalists), byRank) {
		if f.Rank > 0 && f.Rank <= mostContenders {
			add(len(f.Form), func(p *polish.Polisher) Formula { return s.finish(p.Versions(f)) })
		}
	}
	all = slices.SortedStableFunc(slices.Values(all), byLength)
	contenders := slices.Clip(all[:min(len(all), mostContenders)])
	// A standard curve has been fitted to fewer rows than the others, and so may lag for that reason alone.
	curve := slices.IndexFunc(all, func(f Formula) bool { return f.Curve != nil })
	if curve >= len(contenders) && all[curve].Share < clearlyWorse*all[0].Share {
		contenders = append(contenders, all[curve])
	}
	for _, f := range contenders {
		if f.polish != nil && f.Broken == 0 {
			add(f.Size, f.polish)
		}
	}
	polished := make([]Formula, len(tasks))
	s.pool.All(len(tasks), func(i int) {
		if i == 0 || long.InTime.Err() == nil {
			polished[i] = tasks[i](long)
		}
	})
	return slices.DeleteFunc(polished, func(f Formula) bool { return !s.isValid(f) || f.Tree.Root().Op == tree.Const })
}

// rescore gives formulas the lengths that they have on the rows of a long polisher. Their shares stay on the scale of the
// sample, on which a reference formula keeps its own. So one that is clearly worse there need not be computed.
func (s *scorer) rescore(
	ctx context.Context, long *polish.Polisher, reference Formula, formulas []Formula,
) ([]Formula, error) {
	isClose := func(f Formula) bool { return f.Share < clearlyWorse*reference.Share }
	trees := []tree.Tree{reference.Tree}
	for _, f := range formulas {
		if isClose(f) {
			trees = append(trees, f.Tree)
		}
	}
	losses, err := long.Losses(ctx, trees)
	if err != nil {
		return nil, err
	}
	// The reference may have no value on some row.
	unit := cmp.Or(reference.Share/losses[0], long.Share(1))
	for i := range formulas {
		f := &formulas[i]
		if isClose(*f) {
			losses = losses[1:]
			f.Share = min(unit*losses[0], math.MaxFloat32)
		}
		f.Loss, f.evidence, f.isScoredOnAll = f.Share, criterion.Even(f.Share, long.DistinctRows), true
		f.Length = s.Criterion().Length(f.priced(), f.evidence)
	}
	return formulas, nil
}
