package front

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/curves"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// straightLine returns the best line through one feature, if there is any. A search
// drops it for any curve of its size that fits a hair better, but it is what every
// reader tries first, and the final choice asks more of a curve.
func straightLine(p *problem.Problem) []archive.Finalist {
	const mostRows = 2048
	if !p.CanScale() || p.Rules.IsStrict() {
		return nil
	}
	var rows []int
	for row := 0; row < p.Rows(); row += (p.Rows() + mostRows - 1) / mostRows {
		rows = append(rows, row)
	}
	rescale := func(values []float64, scale batch.Scale) {
		for i, value := range values {
			values[i] = scale.Apply(value)
		}
	}
	var arena form.Arena
	var best []archive.Finalist
	x, y, least := make([]float64, len(rows)), loss.Gather(p.Target.Values, rows), 1.0
	rescale(y, p.Target.Scale)
	for j := range p.Features {
		p.Gather(x, j, rows)
		rescale(x, p.Features[j].Scale)
		offset, slope := stat.LinearRegression(x, y, nil, false)
		if share := 1 - stat.RSquared(x, y, nil, offset, slope); share < least {
			line := form.SumOf(arena.Free(slope).Times(arena.Variable(j)), arena.Free(offset))
			best, least = []archive.Finalist{{Form: form.Pack(nil, line), Loss: share}}, share
		}
	}
	return best
}

// WithCurves fits the standard curves, if the table or its leading formula has only one variable. It returns
// the leading formula once the curves have competed, and the most promising curves.
func (r *Selector) WithCurves(ctx context.Context, lead Formula) (_ Formula, standard []curves.Fitted) {
	const rounds, scoredCurves = 2, 4
	variable := r.loneVariable(lead)
	if variable < 0 {
		return lead, nil
	}
	r = r.holding([]int{variable})
	for range rounds {
		before := lead.Noise.Model
		standard = r.curvesOf(ctx, variable, lead)
		for _, curve := range standard[:min(len(standard), scoredCurves)] {
			f := Formula{Formula: r.scorer.AsCurve(curve), Curve: &curve}
			if f = r.scoreWithNoise(f); f.Length < lead.Length {
				lead = f
			}
		}
		if r.scorer.table == nil || lead.Noise.WeighsLike(before) {
			break
		}
	}
	return lead, standard
}

// loneVariable returns the variable that standard curves should be fitted to, or -1.
func (r *Selector) loneVariable(lead Formula) int {
	const mostlyExplained = 0.5 // If more of the variance is left, other variables may still matter more.
	p := r.scorer.Problem
	isOrdinary := p.KnownError <= 0 && p.Objective.Kind != loss.Logistic && p.Groups == nil && !p.Rules.IsStrict()
	if !p.CanScale() || p.Observed.Deviation == 0 || !isOrdinary {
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

// curvesOf returns the standard curves with the shortest descriptions, under the weights that suit a leading formula.
func (r *Selector) curvesOf(ctx context.Context, variable int, lead Formula) []curves.Fitted {
	const kept = 12
	s := r.scorer
	p, key := s.Problem, fmt.Sprint(variable)
	if s.table != nil {
		p = r.SearchProblem(lead.Noise)
		key = fmt.Sprint(variable, lead.Noise.Growth, lead.Noise.Strays, lead.Noise.Shared > 0)
	} else if !p.Objective.IsQuadratic() {
		p, key = p.ReweightedAt(lead.values), fmt.Sprint(variable, lead.Tree)
	}
	if known, isKnown := r.curves[key]; isKnown {
		return known
	}
	rows := batch.Rows{Variables: p.Columns(), Target: p.Target.Values, Weights: p.Weights}
	all := curves.FitAll(ctx, rows, variable, p.Ops, p.MaxSize, s.pool)
	infer := func(values noise.Formula) noise.Fit { return s.table.InferFor(lead.Noise.Growth, values) }
	var scored []Formula
	for _, curve := range all {
		if f := s.measure(Formula{Formula: s.AsCurve(curve), Curve: &curve}, infer); !math.IsNaN(f.Length) {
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

// nameCurve finds the standard curve that an exact formula is. The search's spelling stays, as its numbers are exact.
// A plain sum of powers needs no name.
func (s *scorer) nameCurve(best *Formula, all []Formula) {
	if best.Curve != nil || !s.isExact(*best) || best.Nesting == 0 {
		return
	}
	for _, f := range all {
		if f.Curve != nil && s.isExact(f) && f.Tree.Size() <= best.Tree.Size()+2 && f.Free == best.Free+best.Rounded {
			best.Curve, best.Symbolic = f.Curve, f.Symbolic
			return
		}
	}
}
