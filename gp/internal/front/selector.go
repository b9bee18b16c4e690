package front

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/curves"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
)

// SelectorRows is the most rows that a selector looks at.
const SelectorRows = 4096

// Selector finds the formula with the shortest description, under the user's own loss or with the noise inferred for
// each formula, while an engine sees only weighted least squares. What it returns depends on its arguments alone.
type Selector struct {
	// Card, if set, fits the best formulas to all the rows of a long table. It must work in the selector's arithmetic.
	Card batch.Evaluator

	scorer     *scorer
	arithmetic run.Math
	// plain has the best constant. If the noise is inferred, it has the median, the mean and a straight line.
	plain []Formula

	scored map[string]Formula // a cache of the last finalists, which seldom change
	curves map[string][]curves.Fitted
}

// NewSelector takes a problem of about SelectorRows rows at most.
func NewSelector(p *problem.Problem, arithmetic run.Math, pool *run.Pool) *Selector {
	var table *noise.Table
	var start Formula
	if p.InfersNoise && p.Observed.Deviation > 0 {
		table = p.NoiseTable()
		start = constant(table.Median())
	} else {
		start = constant(p.Objective.BestConstant())
	}
	if !p.Objective.IsQuadratic() {
		objective := p.Objective
		p = p.ReweightedAt(p.Predict(start.Fitted))
		p.Objective = objective // Huber's delta must still follow each formula.
	}
	r := &Selector{arithmetic: arithmetic, curves: map[string][]curves.Fitted{}}
	r.scorer = newScorer(p.Narrowed(nil), table, arithmetic, pool)
	r.plain = []Formula{r.scoreWithNoise(start)}
	if table != nil {
		r.plain = append(r.plain, r.scoreWithNoise(constant(p.Observed.Mean)))
		for _, line := range straightLine(p) {
			r.plain = append(r.plain, r.scoreFinalist(line))
		}
	}
	return r
}

// BestConstant returns the best constant for the loss or, if the noise is inferred, a constant fitted from the median.
func (r *Selector) BestConstant() Formula { return r.plain[0] }

// PredictOrConstant computes a formula on a problem's rows, with the best constant where it has no value.
func (r *Selector) PredictOrConstant(p *problem.Problem, f problem.Fitted) []float64 {
	values := p.Predict(f)
	for row, value := range values {
		if math.IsNaN(value) {
			values[row] = r.BestConstant().Tree.Eval(nil)
		}
	}
	return values
}

// Lead returns the formula with the shortest description, and the finalist that it came from or nil.
// Once ctx has ended it scores no more finalists, except for the most promising one.
func (r *Selector) Lead(ctx context.Context, finalists []archive.Finalist) (lead Formula, source *archive.Finalist) {
	finalists = r.shortlist(finalists)
	keys, all := make([]string, len(finalists)), make([]Formula, len(finalists))
	isScored := make([]bool, len(finalists))
	r.scorer.pool.All(len(finalists), func(i int) {
		keys[i] = fmt.Sprint(finalists[i])
		if all[i], isScored[i] = r.scored[keys[i]]; !isScored[i] && (i == 0 || ctx.Err() == nil) {
			all[i], isScored[i] = r.scoreFinalist(finalists[i]), true
		}
	})
	lead, r.scored = r.plain[0], map[string]Formula{}
	for _, f := range r.plain {
		if f.Length < lead.Length {
			lead = f
		}
	}
	for i, f := range all {
		if isScored[i] {
			r.scored[keys[i]] = f
			if f.Length < lead.Length {
				lead, source = f, &finalists[i]
			}
		}
	}
	return lead, source
}

// shortlist returns the finalists that are worth scoring, the most promising first. An engine's
// own ranking can be trusted to leave some out only if the loss is much like least squares.
func (r *Selector) shortlist(finalists []archive.Finalist) []archive.Finalist {
	const promising, smallest = 3, 6
	p := r.scorer.Problem
	finalists, lengths := Promising(p, finalists, p.Rows())
	if len(finalists) <= promising || !p.Objective.IsRoughlyQuadratic() {
		return finalists
	}
	// Under the wrong noise model the promising formulas may all have fitted noise, as by a spike through a stray, while
	// a smaller one shows it as it is. A longer table can afford only a few, each smaller than the last.
	first, steps := finalists[:promising:promising], shrinking(finalists)
	if r.scorer.table == nil {
		return first
	} else if p.Rows() > shortTable {
		steps = slices.DeleteFunc(steps, func(i int) bool { return i < promising })
		return append(first, loss.Gather(finalists, steps[:min(len(steps), promising)])...)
	}
	small := bySize(finalists[promising:])[:min(len(finalists)-promising, smallest)]
	for k, i := range steps[:len(steps)-1] {
		// A law is a knee of the front: longer formulas add little to it, and the next smaller one loses more.
		isKnee := lengths[steps[k+1]]-lengths[i] > lengths[i]-lengths[0]
		if isKnee && i >= promising && len(finalists[i].Form) > len(small[len(small)-1].Form) {
			first = append(first, finalists[i])
		}
	}
	return append(first, small...)
}

const shortTable = 512

// shrinking returns the indexes of the finalists that are smaller than all before them.
func shrinking(finalists []archive.Finalist) []int {
	indexes := []int{0}
	for i, f := range finalists {
		if len(f.Form) < len(finalists[indexes[len(indexes)-1]].Form) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Promising orders finalists by the description lengths that their losses on some rows give, and returns those too.
func Promising(p *problem.Problem, finalists []archive.Finalist, rows int) ([]archive.Finalist, []float64) {
	var arena form.Arena
	lengths, order := make([]float64, len(finalists)), make([]int, len(finalists))
	for i, f := range finalists {
		order[i], lengths[i] = i, p.Length(p.Measure(arena.Unpack(f.Form)), f.Loss, rows)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lengths[a], lengths[b]) })
	return loss.Gather(finalists, order), loss.Gather(lengths, order)
}

// holding returns a selector that can compute formulas in some features. On a wide table, r itself holds none.
func (r *Selector) holding(features []int) *Selector {
	s := r.scorer
	p := s.Narrowed(append(features, s.Named()...))
	if p == s.Problem {
		return r
	}
	narrowed := *r
	narrowed.scorer = newScorer(p, s.table, r.arithmetic, s.pool)
	return &narrowed
}

func (r *Selector) featuresOf(f Formula) []int {
	return f.Tree.AppendVariables(nil, len(r.scorer.Features))
}

func (r *Selector) scoreFinalist(finalist archive.Finalist) Formula {
	r = r.holding(finalist.AppendVariables(nil))
	return r.scoreWithNoise(Formula{Formula: r.scorer.Tuned(finalist)})
}
