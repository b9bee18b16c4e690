package front

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

// LongTable is the most rows on which every finalist is scored. On more, the front is
// chosen on a sample, and only its formulas are scored on all rows.
const LongTable = 2 * polish.SingleRows

// confirm scores the front on the whole table, and chooses again if one of its formulas has no value on some row.
func (s *scorer) confirm(ctx context.Context, whole *problem.Problem, all []Formula, mean Formula) (front []Formula, best int) {
	known := map[*tree.Node]Formula{}
	if s.misfit == nil && s.Template == nil && mean.R2 == 0 && s.Noise.Strays == nil {
		mean.RMSE, mean.Loss = whole.Target.Deviation, whole.Target.Deviation
		known[&mean.Tree[0]] = mean
	}
	for isSettled := false; !isSettled; {
		winner := s.chooseBest(all)
		front, best = s.paretoFront(all, mean, winner)
		scored := append(front, slices.DeleteFunc(slices.Clone(all), func(f Formula) bool { return !f.isGuess })...)
		err := s.pool.Each(ctx, len(scored), func(i int) error {
			if before, isKnown := known[&scored[i].Tree[0]]; isKnown {
				scored[i] = before
			} else {
				s.setErrors(whole, &scored[i])
			}
			return nil
		})
		if err != nil {
			return nil, 0
		}
		for _, f := range scored {
			known[&f.Tree[0]] = f
		}
		front = scored[:len(front)]
		count := len(all)
		all = slices.DeleteFunc(all, func(f Formula) bool {
			return !(known[&f.Tree[0]].Loss < math.Inf(1)) && count > 1
		})
		markWorseThanGuess(all, func(f *Formula) float64 {
			if scored, isKnown := known[&f.Tree[0]]; isKnown {
				return scored.Loss
			}
			return math.Inf(-1)
		})
		isSettled = len(all) == count && &s.chooseBest(all).Tree[0] == &winner.Tree[0]
	}

	// The rest of the rows may undo a small gain, even the winner's.
	kept, winner := front[:1], best
	for i, f := range front[1:] {
		for i+1 == winner && f.isScoredOnAll && len(kept) > 1 && f.Loss >= kept[len(kept)-1].Loss {
			kept = kept[:len(kept)-1] // The winner is the better under the weights of its noise.
		}
		if f.Loss < kept[len(kept)-1].Loss {
			kept = append(kept, f)
		}
		if i+1 == winner {
			best = len(kept) - 1
		}
	}
	return kept, best
}

// straysOf returns the rows of the whole table that miss a formula as the strays of the sample do.
func (s *scorer) straysOf(whole *problem.Problem, f Formula) []int {
	isStray, strays := s.table.StrayTest(f.Noise.Model, s.forNoise(f)), make([][]int, whole.Blocks())
	_ = whole.EachBlock(context.Background(), s.pool, f.Fitted, func(first int, values []float64) {
		strays[first/problem.BlockRows] = straysAmong(whole, isStray, first, values)
	})
	return slices.Concat(strays...)
}

func straysAmong(p *problem.Problem, isStray func(target, value float64) bool, first int, values []float64) (rows []int) {
	for i, value := range values {
		if isStray(p.Observed.Values[first+i], value) {
			rows = append(rows, first+i)
		}
	}
	return rows
}
