package polish

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
)

// Allowed is the range of the rules, with an end that is open at 0 moved to a number that can be read.
func (p *Polisher) Allowed() rules.Range {
	r := p.Rules.Allowed()
	if r.Low == math.SmallestNonzeroFloat64 {
		size := min(max(p.Observed.RMS(), math.SmallestNonzeroFloat32), r.High)
		r.Low = math.Pow10(int(math.Floor(math.Log10(size))) - 6)
	}
	return r
}

// Squeezed scales and shifts a finalist whose only fault is that it leaves the allowed range. A fit knows no
// bounds, so where the data presses against them, every formula that follows it closely steps over.
// It returns no formula for any other finalist.
func (p *Polisher) Squeezed(finalist archive.Finalist) Formula {
	const spare = 1e-4 // of the span, for rounding and for an extreme that was narrowly missed
	w, s := p.begin(finalist)
	defer p.workers.Put(w)
	t := w.Style(false).Tree(s)
	if broken := w.Rules.Broken(t, rules.All, true); broken == 0 || broken&^rules.OfRange != 0 {
		return Formula{}
	}
	span, allowed := w.Rules.Span(t), w.Allowed()
	width := span.High - span.Low
	if !(width > 0 && width < math.Inf(1)) {
		return Formula{}
	}
	places := w.Predict(problem.Fitted{Tree: t})
	for i, value := range places {
		places[i] = (value - span.Low) / width
	}
	low, high := w.bestEnds(places, allowed)
	slack := spare * math.Abs(high-low)
	allowed.Low, allowed.High = allowed.Low+slack, allowed.High-slack
	low, high = w.bestEnds(places, allowed)

	factor := (high - low) / width
	s.Scale(factor, true)
	s.Add(w.Free(low - factor*span.Low))
	w.Simplify(&s)
	for term := s.First; term != nil; term = term.Next {
		alone := w.Rules.Span(w.Style(false).Tree(form.SumOf(w.CloneTerm(term))))
		term.Coef, _ = form.Shortest(term.Coef, slack/float64(2*s.Len())*math.Abs(term.Coef)/max(alone.High, -alone.Low))
	}
	form.Orient(s)
	f := w.writeShared(w.Style(false), s, s)
	f.Shared = f.Free
	return f
}

// bestEnds fits the target by a line in places from 0 to 1, and returns its values at 0 and 1, which it keeps in r.
func (p *Polisher) bestEnds(places []float64, r rules.Range) (low, high float64) {
	const rounds = 200
	var lows, both, highs, towardsLow, towardsHigh float64
	for i, place := range places {
		weight, y := loss.WeightAt(p.Weights, i), p.Target.Values[i]
		lows, both, highs = lows+weight*(1-place)*(1-place), both+weight*place*(1-place), highs+weight*place*place
		towardsLow, towardsHigh = towardsLow+weight*(1-place)*y, towardsHigh+weight*place*y
	}
	for range rounds {
		low = min(max((towardsLow-both*high)/lows, r.Low), r.High)
		high = min(max((towardsHigh-both*low)/highs, r.Low), r.High)
	}
	return low, high
}
