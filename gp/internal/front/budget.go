package front

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
)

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
		clearGain   = 0.99                   // A finalist that gains this much is likely to earn a place on the front.
	)
	total, bar := time.Duration(0), math.Inf(1)
	for _, f := range bySize(finalists) {
		polished, scored := min(p.Rows(), polish.SingleRows), p.Rows()
		if f.Loss < polish.NearlyExact {
			polished = doubleCost * min(p.Rows(), polish.ExactRows)
		} else if p.IsExtreme() {
			polished = doubleCost * min(p.Rows(), polish.DoubleRows)
		}
		if f.Rank > 0 && f.Rank <= mostContenders && p.Rows() > polish.SingleRows {
			polished += p.Rows()
		}
		if f.Loss < clearGain*bar || f.Rank == 1 {
			bar = min(bar, f.Loss)
		} else if p.Rows() > LongTable {
			scored = polish.SingleRows
		}
		perNode := polishing*time.Duration(polished) + scoring*time.Duration(scored)
		total += perFinalist + time.Duration(len(f.Form))*perNode
		for _, node := range f.Form {
			if node.Free && p.Groups != nil { // Each number is nudged in each round of a joint fit, in float64.
				total += nudging * time.Duration(len(f.Form)*min(p.Rows(), polish.SingleRows))
			}
		}
	}
	if !p.Objective.IsQuadratic() {
		total *= 4
	} else if p.InfersNoise {
		total += (inferring + measuring*time.Duration(len(finalists))) * time.Duration(min(p.Rows(), LongTable))
	}
	if p.Rules.Kinds&rules.OfShape != 0 {
		total += time.Duration(len(finalists)) * 8 * time.Millisecond
	}
	return total
}

// SerialDuration estimates the work of Build on a long table that more threads would not shorten.
func SerialDuration(p *problem.Problem) time.Duration {
	const sampling, loading = 1500 * time.Nanosecond, 15 * time.Nanosecond // for each row
	if !p.IsLong() {
		return 0
	}
	return sampling*time.Duration(min(p.Rows(), LongTable)) + loading*time.Duration(p.Rows())
}

func bySize(finalists []archive.Finalist) []archive.Finalist {
	return slices.SortedStableFunc(slices.Values(finalists), func(a, b archive.Finalist) int {
		return cmp.Or(len(a.Form)-len(b.Form), cmp.Compare(a.Loss, b.Loss))
	})
}

// WithinTime drops the finalists that gain least for their size, until Build would take no longer than limit.
func WithinTime(p *problem.Problem, finalists []archive.Finalist, limit time.Duration) []archive.Finalist {
	for len(finalists) > 1 && Duration(p, finalists) > limit {
		finalists = bySize(finalists)
		worst := leastGainful(finalists)
		finalists = slices.Delete(finalists, worst, worst+1)
	}
	return finalists
}

// leastGainful takes finalists by size, and returns the one that gains least on the smaller ones, for its size.
func leastGainful(finalists []archive.Finalist) (worst int) {
	leastGain, bar := math.Inf(1), 1.0
	for i, f := range finalists {
		// The leader on many rows may gain next to nothing on a sample.
		if gain := math.Log(bar/f.Loss) / float64(len(f.Form)+1); gain < leastGain && f.Rank != 1 {
			worst, leastGain = i, gain
		}
		bar = min(bar, f.Loss)
	}
	return worst
}

// ranks returns the order in which WithinTime would keep the finalists, from 1. A finalist with the lead's form gets 0,
// and with no lead the first in that order does.
func ranks(finalists []archive.Finalist, lead *archive.Finalist) []int {
	ranks, left := make([]int, len(finalists)), bySize(finalists)
	for len(left) > 0 {
		worst := leastGainful(left)
		for i, f := range finalists {
			if slices.Equal(f.Form, left[worst].Form) {
				ranks[i] = len(left)
			}
		}
		left = slices.Delete(left, worst, worst+1)
	}
	for i, f := range finalists {
		if lead == nil && ranks[i] == 1 || lead != nil && slices.Equal(f.Form, lead.Form) {
			ranks[i] = 0
		}
	}
	return ranks
}
