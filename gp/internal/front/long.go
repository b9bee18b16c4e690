package front

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/tree"
)

// longTable is the most rows on which every finalist is scored. On more, the front is
// chosen on a sample, and only its members are scored on all rows.
const longTable = 2 * polish.SingleRows

// confirm scores the front on the whole table, and chooses again if a member has no value on some row.
func (s *scorer) confirm(ctx context.Context, whole *problem.Problem, all []Formula, mean Formula) (front []Formula, best int) {
	known := map[*tree.Node]Formula{}
	if s.misfit == nil && s.Template == nil && mean.R2 == 0 && s.Errors.Strays == nil {
		mean.RMSE, mean.Loss = whole.Target.Deviation, whole.Target.Deviation
		known[&mean.Tree[0]] = mean
	}
	for isSettled := false; !isSettled; {
		winner := s.choose(all)
		front, best = s.pareto(all, mean, winner)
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
		all = slices.DeleteFunc(all, func(f Formula) bool { return !(known[&f.Tree[0]].Loss < math.Inf(1)) && count > 1 })
		outclass(all, func(f *Formula) float64 {
			if scored, isKnown := known[&f.Tree[0]]; isKnown {
				return scored.Loss
			}
			return math.Inf(-1)
		})
		isSettled = len(all) == count && &s.choose(all).Tree[0] == &winner.Tree[0]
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
	isStray, expanded := s.table.Sieve(f.Noise.Model, s.forNoise(f)), f.Fitted
	expanded.Tree = whole.Definitions.Expand(f.Tree)
	strays := make([][]int, (whole.Rows()+chunkRows-1)/chunkRows)
	_ = s.pool.Each(context.Background(), len(strays), func(chunk int) error { // It fails only when its context ends.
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
		return nil
	})
	return slices.Concat(strays...)
}

// Duration estimates how long Build would take on one thread.
func Duration(p *problem.Problem, finalists []archive.Finalist) time.Duration {
	const (
		perFinalist = 2 * time.Millisecond
		polishing   = 8 * time.Nanosecond // for each node and row
		scoring     = 5 * time.Nanosecond
		nudging     = 250 * time.Nanosecond
		inferring   = 1500 * time.Nanosecond // for each row
		measuring   = 50 * time.Nanosecond   // for each row and finalist
		doubleCost  = 16                     // float64 has no vector code
		clearGain   = 0.99                   // which is likely to earn a place on the front
	)
	total, bar := time.Duration(0), math.Inf(1)
	for _, f := range bySize(finalists) {
		polished, scored := min(p.Rows(), polish.SingleRows), p.Rows()
		if f.Loss < polish.NearlyExact {
			polished = doubleCost * min(p.Rows(), polish.ExactRows)
		} else if p.IsExtreme() {
			polished = doubleCost * min(p.Rows(), polish.DoubleRows)
		}
		if f.Loss < clearGain*bar {
			bar = f.Loss
		} else if p.Rows() > longTable {
			scored = polish.SingleRows
		}
		total += perFinalist + time.Duration(len(f.Form))*(polishing*time.Duration(polished)+scoring*time.Duration(scored))
		for _, node := range f.Form {
			if node.Free && p.Groups != nil { // Each number is nudged in each round of a joint fit, in float64.
				total += nudging * time.Duration(len(f.Form)*min(p.Rows(), polish.SingleRows))
			}
		}
	}
	if !p.Truth.IsQuadratic() {
		total *= 4
	} else if p.InfersNoise {
		total += inferring*time.Duration(min(p.Rows(), longTable)) + measuring*time.Duration(len(finalists)*min(p.Rows(), longTable))
	}
	if p.Rules.Kinds&rules.OfShape != 0 {
		total += time.Duration(len(finalists)) * 8 * time.Millisecond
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
