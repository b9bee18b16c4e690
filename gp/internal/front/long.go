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
	const chunkRows = 16 * blockRows
	isStray, expanded := s.table.StrayTest(f.Noise.Model, s.forNoise(f)), f.Fitted
	expanded.Tree = whole.Definitions.Expand(f.Tree)
	strays := make([][]int, (whole.Rows()+chunkRows-1)/chunkRows)
	s.pool.All(len(strays), func(chunk int) {
		first, last := chunk*chunkRows, min((chunk+1)*chunkRows, whole.Rows())
		columns, groups := whole.Columns(), whole.Groups
		for _, j := range whole.Held() {
			columns[j] = columns[j][first:last]
		}
		if groups != nil {
			groups = groups[first:last]
		}
		for i, value := range expanded.Values(columns, groups, last-first) {
			if isStray(whole.Observed.Values[first+i], value) {
				strays[chunk] = append(strays[chunk], first+i)
			}
		}
	})
	return slices.Concat(strays...)
}
