package front

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// longTable is the most rows on which every finalist is scored. On more, the front is
// chosen on a sample, and only its members are scored on all rows.
const longTable = 2 * singleRows

// confirm scores the front on the whole table, and chooses again if a member has no value on some row.
func (j *judge) confirm(ctx context.Context, whole *problem.Problem, all []Formula, mean Formula, pool *run.Pool) (front []Formula, best int) {
	known := map[*tree.Node]float64{&mean.Tree[0]: whole.Target.Deviation}
	for count := 0; count != len(all); {
		front, best = j.pareto(all, mean, j.reconsider(all, j.choose(all)))
		err := pool.Each(ctx, len(front), func(i int) error {
			f, isKnown := &front[i], false
			if f.RMSE, isKnown = known[&f.Tree[0]]; !isKnown {
				f.RMSE = rmse(whole, f.Tree)
			}
			f.R2 = 1 - math.Pow(f.RMSE/whole.Target.Deviation, 2)
			return nil
		})
		if err != nil {
			return nil, 0
		}
		for _, f := range front {
			known[&f.Tree[0]] = f.RMSE
		}
		count = len(all)
		all = slices.DeleteFunc(all, func(f Formula) bool { return !(known[&f.Tree[0]] < math.Inf(1)) })
	}

	// The rest of the rows may undo a small gain, even the winner's.
	kept, winner := front[:1], best
	for i, f := range front[1:] {
		if f.RMSE < kept[len(kept)-1].RMSE {
			kept = append(kept, f)
		}
		if i+1 == winner {
			best = len(kept) - 1
		}
	}
	return kept, best
}

// Duration estimates how long Build would take on one thread.
func Duration(p *problem.Problem, finalists []archive.Finalist) time.Duration {
	const (
		perFinalist = time.Millisecond
		polishing   = 8 * time.Nanosecond // for each node and row
		scoring     = 5 * time.Nanosecond
		doubleCost  = 16   // float64 has no vector code
		clearGain   = 0.99 // which is likely to earn a place on the front
	)
	total, bar := time.Duration(0), math.Inf(1)
	for _, f := range bySize(finalists) {
		polished, scored := min(p.Rows(), singleRows), p.Rows()
		if f.Loss < nearlyExact {
			polished = doubleCost * min(p.Rows(), exactRows)
		} else if p.IsExtreme() {
			polished = doubleCost * min(p.Rows(), doubleRows)
		}
		if f.Loss < clearGain*bar {
			bar = f.Loss
		} else if p.Rows() > longTable {
			scored = singleRows
		}
		total += perFinalist + time.Duration(len(f.Form))*(polishing*time.Duration(polished)+scoring*time.Duration(scored))
	}
	return total
}

func bySize(finalists []archive.Finalist) []archive.Finalist {
	return slices.SortedStableFunc(slices.Values(finalists), func(a, b archive.Finalist) int {
		return cmp.Or(len(a.Form)-len(b.Form), cmp.Compare(a.Loss, b.Loss))
	})
}

// Hurry drops the finalists that gain least for their size, until Build would take no longer than limit.
func Hurry(p *problem.Problem, finalists []archive.Finalist, limit time.Duration) []archive.Finalist {
	for len(finalists) > 1 && Duration(p, finalists) > limit {
		finalists = bySize(finalists)
		worst, leastGain, bar := 0, math.Inf(1), 1.0
		for i, f := range finalists {
			if gain := math.Log(bar/f.Loss) / float64(len(f.Form)+1); gain < leastGain {
				worst, leastGain = i, gain
			}
			bar = min(bar, f.Loss)
		}
		finalists = slices.Delete(finalists, worst, worst+1)
	}
	return finalists
}
