// Package front does the model selection: it scores an engine's finalists by description length, and chooses the best
// formula (chooseBest), the Pareto front (paretoFront) and the rivals.
// Every figure comes from the final tree, in float64, on all rows, in the user's units.
package front

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/curves"
	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/tree"
)

// Formula is a written formula with its errors. They are NaN unless it is finite on every row,
// and R2 is NaN for a constant target.
type Formula struct {
	polish.Formula
	Curve    *curves.Fitted // the standard curve that it is, or nil
	RMSE, R2 float64
	Loss     float64     // orders formulas as the user's loss does, on the rows that are not strays
	Share    float64     // the part of the variance that it leaves
	Noise    noise.Fit   // zero unless the noise is inferred
	Length   float64     // its description length
	Broken   rules.Kinds // only a formula that is reported for want of any other has some

	values           []float64 // on the scorer's rows
	evidence         criterion.Evidence
	waveNats         float64
	tangle           int
	polish           polishTask // that made it, or nil
	isScoredOnAll    bool       // its length is that on all the rows of a long table
	isUnsound        bool
	isGuess          bool
	isWorseThanGuess bool
}

func (f Formula) priced() criterion.Formula {
	return criterion.Formula{
		Measures: f.Measures, IsStandard: f.IsStandard, IsUnsound: f.isUnsound, Tangle: f.tangle, WaveNats: f.waveNats,
	}
}

// Front is the formulas to report.
type Front struct {
	Formulas []Formula // smallest first
	Best     int
	Rivals   []Formula
	Weights  []float64 // the posterior probabilities of the best formula and then any rivals
	// NextSetting is the point where the rivals differ most for the noise there. An unused feature is NaN.
	NextSetting []float64
	// Singularity is a place in the box of the ranges where the best formula is not finite, or nil.
	Singularity *interval.Singularity
	Idle        []int // the required variables that have no effect in the best formula
}

// Build polishes the finalists and returns their front on whole, which has the selector's rows or more. If no formula
// obeys the rules, the front is the formula that breaks fewest. Polishing ends at any deadline, which leaves out the
// least promising finalists. If ctx ends first, the front is nil.
func (r *Selector) Build(
	ctx context.Context, whole *problem.Problem, finalists []archive.Finalist, deadline time.Time,
) *Front {
	inTime := ctx
	if !deadline.IsZero() {
		var cancel context.CancelFunc
		inTime, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	lead, source := r.Lead(inTime, finalists)
	lead, standard := r.WithCurves(inTime, lead)
	if len(finalists) > 0 {
		finalists = append(slices.Clip(finalists), straightLine(r.scorer.Problem)...)
	}
	features := append(whole.Named(), r.featuresOf(lead)...)
	for _, finalist := range finalists {
		features = finalist.AppendVariables(features)
	}
	for _, curve := range standard {
		features = curve.Tree.AppendVariables(features, len(whole.Features))
	}
	whole = whole.Narrowed(features)
	p := whole
	if p.Rows() > LongTable {
		p = p.Thinned(polish.SingleRows)
	}
	if p.Target.Deviation == 0 {
		p = whole
	}
	s, all := r.scorerFor(p, lead), candidates{finalists, source, standard}
	onSample, cancel := beforeEveryRow(inTime, whole)
	defer cancel()
	polished, mean := s.polishAll(onSample, whole, all)
	// The winner may show the noise better than the unpolished leader did.
	if inTime.Err() == nil && s.table != nil && p.Rows() <= secondLookRows {
		winner := s.chooseBest(polished)
		again := r.holding(r.featuresOf(winner)).infer(winner)
		if again.Noise.Nats < winner.Noise.Nats-1 && !again.Noise.WeighsLike(s.Noise) {
			second := r.scorerFor(p, again)
			if others, itsMean := second.polishAll(inTime, whole, all); inTime.Err() == nil {
				s, polished, mean = second, others, itsMean
			}
		}
	}
	if polished, mean = r.onEveryRow(ctx, inTime, s, whole, all, polished, mean); ctx.Err() != nil {
		return nil
	}
	return s.report(ctx, whole, polished, mean)
}

// secondLookRows is the most rows on which the finalists are polished twice.
const secondLookRows = 1024

// candidates are the formulas that have yet to be polished and scored.
type candidates struct {
	finalists []archive.Finalist
	lead      *archive.Finalist // or nil
	standard  []curves.Fitted
}

// A polishTask polishes and scores one candidate.
type polishTask func(*polish.Polisher) Formula

// polishAll polishes and scores the candidates, the most promising first, until ctx has ended and one obeys the rules.
// It returns the valid formulas and the baseline.
func (s *scorer) polishAll(ctx context.Context, whole *problem.Problem, c candidates) (all []Formula, mean Formula) {
	const polishedCurves = 3
	var tasks []polishTask
	var order, priorities []int // Tasks of priority 0 go first, and run even when time is up.
	add := func(priority int, task polishTask) {
		order, priorities, tasks = append(order, len(tasks)), append(priorities, priority), append(tasks, task)
	}
	for i, rank := range ranks(c.finalists, c.lead) {
		add(rank, func(p *polish.Polisher) Formula { return s.finish(p.Versions(c.finalists[i])) })
		if s.Rules.Kinds&rules.OfRange != 0 && s.CanScale() {
			add(rank, func(p *polish.Polisher) Formula { return s.ifReportable(p.Squeezed(c.finalists[i]), nil) })
		}
	}
	for i, curve := range c.standard {
		add(i, func(p *polish.Polisher) Formula { return s.ifReportable(p.Curve(curve)) })
		// A law may have a curve's shape with plainer numbers.
		if i < polishedCurves {
			add(i+1, func(p *polish.Polisher) Formula { return s.finish(p.VersionsOf(curve)) })
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return priorities[a] - priorities[b] })
	var hasAnswer atomic.Bool
	s.InTime, all = ctx, make([]Formula, len(tasks))
	s.pool.All(len(order), func(k int) {
		if i := order[k]; priorities[i] == 0 || ctx.Err() == nil || !hasAnswer.Load() {
			all[i] = tasks[i](s.Polisher)
			all[i].polish = tasks[i]
			if s.isValid(all[i]) && all[i].Broken == 0 {
				hasAnswer.Store(true)
			}
		}
	})
	all = slices.DeleteFunc(all, func(f Formula) bool { return !s.isValid(f) || f.Tree.Root().Op == tree.Const })
	for _, guess := range s.Guesses {
		if f := s.score(Formula{Formula: s.AsWritten(guess), isGuess: true}); s.isValid(f) {
			all = append(all, f)
		}
	}
	if mean = s.baseline(whole); s.isValid(mean) || len(all) == 0 {
		all = append(all, mean)
	}
	if whole.Rows() == s.Rows() {
		markWorseThanGuess(all, func(f *Formula) float64 { return f.Loss })
	}
	return all, mean
}

// finish returns the first version of a finalist that can be reported, or else the last.
func (s *scorer) finish(versions iter.Seq[polish.Formula]) (f Formula) {
	for version := range versions {
		if f = s.score(Formula{Formula: version}); s.isValid(f) && f.Broken == 0 {
			break
		}
	}
	return f
}

// ifReportable scores a formula, which may be empty, and returns an empty one if that breaks a rule.
func (s *scorer) ifReportable(written polish.Formula, curve *curves.Fitted) Formula {
	if written.Tree != nil {
		if f := s.score(Formula{Formula: written, Curve: curve}); f.Broken == 0 {
			return f
		}
	}
	return Formula{}
}

// report chooses the best formula, the Pareto front and the rivals among the polished formulas.
func (s *scorer) report(ctx context.Context, whole *problem.Problem, all []Formula, mean Formula) *Front {
	faults := func(f Formula) int { return bits.OnesCount16(uint16(f.Broken)) }
	nearest := slices.MinFunc(all, func(a, b Formula) int {
		return cmp.Or(faults(a)-faults(b), cmp.Compare(a.Length, b.Length))
	})
	front, isSample := &Front{Weights: []float64{1}}, whole.Rows() > s.Rows()
	all = slices.DeleteFunc(all, func(f Formula) bool { return f.Broken != 0 })
	switch {
	case nearest.Broken != 0:
		s.setErrors(whole, &nearest)
		front.Formulas = []Formula{nearest}
	case isSample:
		if front.Formulas, front.Best = s.confirm(ctx, whole, slices.Clone(all), mean); front.Formulas == nil {
			return nil
		}
	default:
		front.Formulas, front.Best = s.paretoFront(all, mean, s.chooseBest(all))
	}
	best := &front.Formulas[front.Best]
	if nearest.Broken == 0 {
		s.setRivals(front, whole, all, *best)
		s.nameCurve(best, all)
		front.Idle = s.idle(*best)
	}
	if best.isUnsound {
		if verdict, where := s.checker.Finite(best.Fitted); verdict == interval.Refuted {
			front.Singularity = &where
		}
	}
	// An exact fit on all rows has no strays, and its rounding errors must not be taken for some.
	if math.Pow(best.RMSE/whole.Observed.Deviation, 2) <= whole.ExactLoss() {
		best.Noise.Strays = nil
	} else if isSample && s.table != nil && !math.IsNaN(best.Length) {
		best.Noise.Strays = s.straysOf(whole, *best)
	} else if best.Noise.Strays != nil {
		best.Noise.Strays = s.table.StraysLeft(best.Noise.Model, s.forNoise(*best))
	}
	return front
}
