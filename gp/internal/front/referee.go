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
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
)

// RefereeRows is the most rows that a referee looks at.
const RefereeRows = 4096

// Referee finds the leading formula by the criterion, each with the noise that suits it or under the user's own
// loss, while an engine sees only weighted least squares. What it returns depends on its arguments alone.
type Referee struct {
	scorer     *scorer
	arithmetic run.Math
	plain      []Formula // the best constant or the median; then, if the noise is inferred, the mean and a straight line

	judged map[string]Formula // the last finalists, which seldom change
	curves map[string][]curves.Fitted
}

// NewReferee takes a problem of about RefereeRows rows at most.
func NewReferee(p *problem.Problem, arithmetic run.Math, pool *run.Pool) *Referee {
	var table *noise.Table
	var start Formula
	if p.InfersNoise && p.Observed.Deviation > 0 {
		table = p.NoiseTable()
		start = constant(table.Median())
	} else {
		start = constant(p.Truth.Level())
	}
	if !p.Truth.IsQuadratic() {
		truth := p.Truth
		p = p.Near(p.Predict(start.Fitted))
		p.Truth = truth // whose turning point must still follow each formula
	}
	r := &Referee{scorer: newScorer(p.Narrowed(nil), table, arithmetic, pool), arithmetic: arithmetic, curves: map[string][]curves.Fitted{}}
	r.plain = []Formula{r.judge(start)}
	if table != nil {
		r.plain = append(r.plain, r.judge(constant(p.Observed.Mean)))
		for _, line := range straightLine(p) {
			r.plain = append(r.plain, r.judgeFinalist(line))
		}
	}
	return r
}

// Level returns the best constant for the loss or, if the noise is inferred, one that starts from the median.
func (r *Referee) Level() Formula { return r.plain[0] }

// Lead returns the formula with the shortest description, and the finalist that it came from or nil.
// Once ctx has ended it judges no more finalists, except for the most promising one.
func (r *Referee) Lead(ctx context.Context, finalists []archive.Finalist) (lead Formula, source *archive.Finalist) {
	finalists = r.shortlist(finalists)
	keys, all, isJudged := make([]string, len(finalists)), make([]Formula, len(finalists)), make([]bool, len(finalists))
	r.scorer.pool.All(len(finalists), func(i int) {
		keys[i] = fmt.Sprint(finalists[i])
		if all[i], isJudged[i] = r.judged[keys[i]]; !isJudged[i] && (i == 0 || ctx.Err() == nil) {
			all[i], isJudged[i] = r.judgeFinalist(finalists[i]), true
		}
	})
	lead, r.judged = r.plain[0], map[string]Formula{}
	for _, f := range r.plain {
		if f.Length < lead.Length {
			lead = f
		}
	}
	for i, f := range all {
		if !isJudged[i] {
			continue
		}
		if r.judged[keys[i]] = f; f.Length < lead.Length {
			lead, source = f, &finalists[i]
		}
	}
	return lead, source
}

// shortlist returns the finalists that are worth judging, the most promising first. An engine's
// own ranking can be trusted to leave some out only if the loss is much like least squares.
func (r *Referee) shortlist(finalists []archive.Finalist) []archive.Finalist {
	const promising, smallest = 3, 6
	var arena form.Arena
	p, lengths, order := r.scorer.Problem, make([]float64, len(finalists)), make([]int, len(finalists))
	for i, f := range finalists {
		order[i], lengths[i] = i, p.Length(p.Measure(arena.Unpack(f.Form)), f.Loss, p.Rows())
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lengths[a], lengths[b]) })
	if finalists = loss.Gather(finalists, order); len(finalists) <= promising || !p.Truth.IsRoughlyQuadratic() {
		return finalists
	}
	rest := bySize(finalists[promising:])
	// Under the wrong noise the promising ones may all have fitted it, while a plain one shows what it is.
	if finalists = finalists[:promising]; r.scorer.table != nil && p.Rows() <= shortTable {
		finalists = append(finalists, rest[:min(len(rest), smallest)]...)
	}
	return finalists
}

const shortTable = 512

// holding returns a referee that can compute formulas in some features. On a wide table, r itself holds none.
func (r *Referee) holding(features []int) *Referee {
	s := r.scorer
	p := s.Narrowed(append(features, s.Named()...))
	if p == s.Problem {
		return r
	}
	narrowed := *r
	narrowed.scorer = newScorer(p, s.table, r.arithmetic, s.pool)
	return &narrowed
}

func (r *Referee) featuresOf(f Formula) []int {
	return f.Tree.AppendVariables(nil, len(r.scorer.Features))
}

func (r *Referee) judgeFinalist(finalist archive.Finalist) Formula {
	r = r.holding(finalist.AppendVariables(nil))
	return r.judge(Formula{Formula: r.scorer.Tuned(finalist)})
}

func (r *Referee) infer(f Formula) Formula { return r.scorer.measure(f, r.scorer.table.Infer) }

// judge scores a formula. Where that is cheap, it first fits the formula's numbers and the noise together.
func (r *Referee) judge(f Formula) Formula {
	const mostWork = 32 * shortTable // nodes times rows
	s := r.scorer
	f = r.infer(f)
	if s.table == nil || math.IsNaN(f.Length) || f.Noise.IsRounding || f.PerGroup != nil || len(f.Symbolic)*s.Rows() > mostWork {
		return s.check(f)
	}
	best := r.alternate(f)
	if s.Rows() > shortTable {
		return s.check(best)
	}
	// In a short table least squares bends to strays until they no longer stand out, so a second start leaves out the worst rows.
	trimmed := f
	for range 2 {
		trimmed = r.refit(trimmed, noise.Model{Growth: f.Noise.Growth, Strays: s.table.Trimmed(f.Noise.Growth, s.forNoise(trimmed))})
	}
	if !trimmed.Noise.WeighsLike(best.Noise.Model) && trimmed.Noise.Strays != nil {
		if other := r.alternate(trimmed); other.Length < best.Length {
			best = other
		}
	}
	return s.check(best)
}

// alternate refits a formula under its noise and infers that again, as iteratively reweighted least squares does.
func (r *Referee) alternate(f Formula) Formula {
	const rounds = 3
	best := f
	for range rounds {
		before := f.Noise.Model
		if f = r.refit(f, before); f.Length < best.Length {
			best = f
		}
		if f.Noise.WeighsLike(before) {
			break
		}
	}
	return best
}

// refit returns the formula as it was if the fit fails.
func (r *Referee) refit(f Formula, errors noise.Model) Formula {
	s, other := r.scorer, f
	rows := batch.Rows{Variables: s.Columns(), Target: s.Target.Values, Weights: s.table.Weights(errors, f.values)}
	other.Symbolic, _ = multistart.Descend(s.Definitions.Expand(f.Symbolic), rows)
	other.Tree = other.Symbolic
	if other = r.infer(other); math.IsNaN(other.Length) {
		return f
	}
	return other
}

// SearchProblem returns the referee's rows as an engine should weigh them under some noise. The weights follow the
// target itself, so they need not change with every better formula.
func (r *Referee) SearchProblem(errors noise.Fit) *problem.Problem {
	// The smallest targets would take all the weight from a rough formula, and more range than float32 has.
	const leastQuantile, widestRatio = 0.05, 1e12
	s := r.scorer
	if errors.Shared > 0 { // A search need not know how much of their error repeats share.
		errors.Shared = 1
	}
	if errors.Power > 0 {
		errors.Floor = max(errors.Floor, s.table.SizeQuantile(leastQuantile), s.table.SizeQuantile(1)/widestRatio)
	}
	values, usual := slices.Clone(s.Observed.Values), r.Level().Tree.Eval(nil)
	for _, row := range errors.Strays {
		values[row] = usual
	}
	return s.Under(s.table, errors, values)
}

// IsWide reports whether the target spans decades.
func (r *Referee) IsWide() bool { return r.scorer.table.IsWide() }

// Measure describes a leading formula's residuals with some growth and strays.
func (r *Referee) Measure(f Formula, errors noise.Model) noise.Fit {
	return r.scorer.table.Measure(errors, r.holding(r.featuresOf(f)).scorer.forNoise(f))
}

// InferFor describes them with some growth, and the strays that they then show.
func (r *Referee) InferFor(f Formula, growth noise.Growth) noise.Fit {
	return r.scorer.table.InferFor(growth, r.holding(r.featuresOf(f)).scorer.forNoise(f))
}

// scorerNear returns the scorer of a problem, with the noise that a leading formula shows.
func (r *Referee) scorerNear(p *problem.Problem, lead Formula) *scorer {
	s := r.scorer
	if s.table == nil || math.IsNaN(lead.Length) {
		return newScorer(p, nil, r.arithmetic, s.pool)
	}
	table, errors, values := s.table, lead.Noise, lead.values
	if p.Rows() > s.Rows() {
		table, values = p.NoiseTable(), p.Predict(lead.Fitted)
		for row, value := range values {
			if math.IsNaN(value) {
				values[row] = p.Observed.Values[row]
			}
		}
		longer := newScorer(p, table, r.arithmetic, s.pool)
		lead.values = values
		errors = table.InferFor(errors.Growth, longer.forNoise(lead))
	}
	near := newScorer(p.Under(table, errors, values), table, r.arithmetic, s.pool)
	near.kurtosis = errors.Kurtosis
	return near
}

// WithCurves fits the standard curves, if the table or its leading formula has only one variable. It returns
// the leader once those have competed, and the most promising of them.
func (r *Referee) WithCurves(ctx context.Context, lead Formula) (_ Formula, standard []curves.Fitted) {
	const rounds, judged = 2, 4
	variable := r.loneVariable(lead)
	if variable < 0 {
		return lead, nil
	}
	r = r.holding([]int{variable})
	for range rounds {
		before := lead.Noise.Model
		standard = r.curvesOf(ctx, variable, lead)
		for _, curve := range standard[:min(len(standard), judged)] {
			f := Formula{Formula: r.scorer.AsCurve(curve), Curve: &curve}
			if f = r.judge(f); f.Length < lead.Length {
				lead = f
			}
		}
		if r.scorer.table == nil || lead.Noise.WeighsLike(before) {
			break
		}
	}
	return lead, standard
}

// loneVariable returns the one that standard curves should be fitted to, or -1.
func (r *Referee) loneVariable(lead Formula) int {
	p := r.scorer.Problem
	if !p.CanScale() || p.Observed.Deviation == 0 || p.KnownError > 0 || p.Truth.Kind == loss.Logistic || p.Groups != nil || p.Rules.IsStrict() {
		return -1
	}
	if p.VaryingFeatures() == 1 {
		return slices.IndexFunc(p.Features, func(c problem.Column) bool { return c.Deviation > 0 })
	}
	used := slices.Compact(r.featuresOf(lead))
	if len(used) == 1 && lead.Share < mostlyExplained {
		return used[0]
	}
	return -1
}

// mostlyExplained is the share of the variance above which other variables may still matter more.
const mostlyExplained = 0.5

// curvesOf returns the standard curves with the shortest descriptions, under the weights that suit a leading formula.
func (r *Referee) curvesOf(ctx context.Context, variable int, lead Formula) []curves.Fitted {
	const kept = 12
	s := r.scorer
	p, key := s.Problem, fmt.Sprint(variable)
	if s.table != nil {
		p, key = r.SearchProblem(lead.Noise), fmt.Sprint(variable, lead.Noise.Growth, lead.Noise.Strays, lead.Noise.Shared > 0)
	} else if !p.Truth.IsQuadratic() {
		p, key = p.Near(lead.values), fmt.Sprint(variable, lead.Tree)
	}
	if known, isKnown := r.curves[key]; isKnown {
		return known
	}
	all := curves.FitAll(ctx, batch.Rows{Variables: p.Columns(), Target: p.Target.Values, Weights: p.Weights}, variable, p.Ops, p.MaxSize, s.pool)
	var scored []Formula
	for _, curve := range all {
		f := Formula{Formula: s.AsCurve(curve), Curve: &curve}
		if f = s.measure(f, func(values noise.Formula) noise.Fit { return s.table.InferFor(lead.Noise.Growth, values) }); !math.IsNaN(f.Length) {
			scored = append(scored, f)
		}
	}
	slices.SortStableFunc(scored, byLength)
	for i, f := range scored {
		all[i] = *f.Curve
	}
	if all = all[:min(len(scored), kept)]; ctx.Err() == nil {
		r.curves[key] = all
	}
	return all
}
