// Package front turns an engine's finalists into the formulas that are reported.
// Every figure comes from the final tree, in float64, on all rows, in the user's units.
package front

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Formula is a written formula over the user's columns, with its errors. They are NaN
// unless it is finite on every row, and R2 is NaN for a constant target.
type Formula struct {
	problem.Fitted
	Holes    []tree.Tree // what fills a template
	RMSE, R2 float64
	Loss     float64     // orders formulas as the user's loss does
	Share    float64     // of the variance that it leaves, as loss.Misfit has it
	Length   float64     // of its description
	Broken   rules.Kinds // only a formula that is reported for want of any other has some

	measures     form.Measures
	wild         bool // it has a pole or a hole near the rows
	isGuess      bool
	isOutclassed bool // by a guess
}

// Build returns the front, smallest first, and the index of the best formula. If none obeys the rules,
// the front is the one that breaks fewest. If ctx ends first, the front is nil.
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
	all, err := j.each(ctx, finalists, (*polisher).finish)
	if err != nil {
		return nil, 0
	}
	if p.Rules.Kinds&rules.OfRange != 0 && p.CanScale() {
		squeezed, err := j.each(ctx, finalists, (*polisher).squeeze)
		if err != nil {
			return nil, 0
		}
		all = append(all, squeezed...)
	}
	mean := j.meanOf(p)
	all = append(slices.DeleteFunc(all, func(f Formula) bool { return !j.isValid(f) || f.Tree.Root().Op == tree.Const }), j.guesses()...)
	if j.isValid(mean) || len(all) == 0 {
		all = append(all, mean)
	}
	nearest := slices.MinFunc(all, func(a, b Formula) int {
		return cmp.Or(bits.OnesCount16(uint16(a.Broken))-bits.OnesCount16(uint16(b.Broken)), cmp.Compare(a.Length, b.Length))
	})
	if nearest.Broken != 0 {
		j.rescore(p, &nearest)
		return []Formula{nearest}, 0
	}
	all = slices.DeleteFunc(all, func(f Formula) bool { return f.Broken != 0 })
	if judged != p {
		return j.confirm(ctx, p, all, mean)
	}
	outclass(all, func(f *Formula) float64 { return f.Loss })
	return j.pareto(all, mean, j.winner(all))
}

// each makes a formula of each finalist.
func (j *judge) each(ctx context.Context, finalists []archive.Finalist, finish func(*polisher, *judge, archive.Finalist) Formula) ([]Formula, error) {
	all := make([]Formula, len(finalists))
	var polishers run.Spares[polisher]
	return all, j.pool.Each(ctx, len(finalists), func(i int) error {
		w := polishers.Get()
		defer polishers.Put(w)
		all[i] = finish(w, j, finalists[i])
		return nil
	})
}

// meanOf returns the best constant that is allowed or, for a template, the one with a 1 in every hole, which must then lose to any that was fitted.
func (j *judge) meanOf(p *problem.Problem) Formula {
	level := p.Target.Mean
	if j.misfit != nil {
		level = j.misfit.Level
	}
	// Digits this far below the deviation change no figure.
	level, _ = form.Shortest(level, 1e-8*min(p.Target.Deviation, p.RMSE(1)))
	if t := j.Template; t != nil {
		holes := slices.Repeat([]tree.Tree{tree.Constant(1)}, len(t.Holes))
		f := j.score(problem.Fitted{Tree: t.Fill(holes)}, form.Measures{Size: t.Body.Size()})
		if f.Holes = holes; math.IsNaN(f.Length) {
			f.Length, f.wild = math.Inf(1), true
		}
		return f
	}
	if allowed := j.allowed(); p.Rules.Broken(tree.Constant(level), rules.OfRange, false) != 0 {
		return j.constant(min(max(level, allowed.Low), allowed.High))
	}
	mean := j.constant(level)
	if j.misfit == nil && p.Target.Deviation > 0 {
		mean.RMSE, mean.Loss, mean.R2, mean.Share = j.Target.Deviation, j.Target.Deviation, 0, 1
	}
	return mean
}

func (j *judge) constant(level float64) Formula {
	return j.score(problem.Fitted{Tree: tree.Constant(level)}, form.Measures{Size: 1, Free: 1, Shared: 1, Freedom: 1})
}

// guesses returns the user's, as they were written.
func (j *judge) guesses() (all []Formula) {
	arena := form.Arena{Signs: j.signs}
	j.Prepare(&arena)
	for _, guess := range j.Guesses {
		first := guess.InGroup(len(j.Features), 0)
		s := arena.FromTree(first)
		arena.Simplify(&s)
		m := form.Measure(s, j.Ops)
		t, extra := j.Rules.Price(first)
		if m.Size, m.Extra, m.Shared = first.Size(), extra, max(m.Free-len(guess.PerGroup), 0); guess.PerGroup == nil {
			guess.Tree = t
		}
		if f := j.score(guess, m); j.isValid(f) {
			f.isGuess = true
			all = append(all, f)
		}
	}
	return all
}

// outclass marks the formulas whose loss, where it is known, is above that of a guess.
func outclass(all []Formula, lossOf func(*Formula) float64) {
	bar := math.Inf(1)
	for i := range all {
		if all[i].isGuess {
			bar = min(bar, lossOf(&all[i]))
		}
	}
	for i := range all {
		all[i].isOutclassed = lossOf(&all[i]) > bar
	}
}

func (j *judge) winner(all []Formula) Formula {
	eligible := slices.DeleteFunc(slices.Clone(all), func(f Formula) bool { return f.isOutclassed })
	return j.reconsider(eligible, j.choose(eligible))
}

// choose returns the formula with the shortest description. If that is exact, the
// data cannot tell it from its other spellings, so the smallest of those wins.
func (j *judge) choose(all []Formula) Formula {
	winner := slices.MinFunc(all, func(a, b Formula) int {
		return cmp.Or(cmp.Compare(a.Length, b.Length), a.Tree.Size()-b.Tree.Size())
	})
	for _, f := range all {
		m, other := f.measures, winner.measures
		isAsPlain := m.Free <= other.Free && m.Surcharge <= other.Surcharge && m.Extra <= other.Extra && j.Repeats(m) <= j.Repeats(other)
		if f.Share <= j.exactLoss && winner.Share <= j.exactLoss && isAsPlain && f.Tree.Size() < winner.Tree.Size() {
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
		return cmp.Or(a.Tree.Size()-b.Tree.Size(), cmp.Compare(a.Length, b.Length))
	})
	beats := func(f, last Formula) bool {
		return f.Tree.Size() > last.Tree.Size() && f.Share < clearGain*clearGain*last.Share && f.Loss < last.Loss
	}
	extend := func(include func(Formula) bool) {
		for _, f := range all {
			if include(f) && !f.wild && (front == nil || beats(f, front[len(front)-1])) {
				front = append(front, f)
			}
		}
	}
	if mean.Broken == 0 && j.Template == nil && winner.Tree.Size() > 1 && mean.Loss > winner.Loss {
		front = []Formula{mean}
	}
	extend(func(f Formula) bool {
		return f.Tree.Size() < winner.Tree.Size() && f.Share > winner.Share && f.Loss > winner.Loss
	})
	front, best = append(front, winner), len(front)
	extend(func(f Formula) bool {
		return f.Length <= winner.Length+plausibleNodes*j.natsPerNode || j.Rows() >= empiricalRows && j.leanLength(f) <= j.leanLength(winner)
	})
	return front, best
}
