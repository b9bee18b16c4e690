package front

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// polisher is the memory in which one goroutine finishes formulas.
type polisher struct {
	*judge
	form.Arena
	sample  *sample
	fitter  tune.Fitter
	surgeon tune.Surgeon
	sites   form.Sites
}

// draft is a fitted form in the user's units.
type draft struct {
	sum          form.Sum
	loss, length float64 // infinite if it is unfit, or is not allowed
}

const (
	polishRounds = 4
	faultNats    = 1e9 // for each broken rule, and each node too many
	// lawLoss is the loss below which a formula may be a law, and is worth more effort.
	lawLoss = 1e-3
)

// Draft returns a finalist in the user's units, without the cost of polishing it.
func Draft(p *problem.Problem, finalist archive.Finalist) tree.Tree {
	if finalist.Tree != nil {
		return p.Unscale(finalist.Tree)
	}
	w := polisher{}
	w.begin(&judge{Problem: p, signs: signsOf(p)})
	s := w.unscaled(finalist)
	form.Orient(s)
	return p.Style(true).Tree(s)
}

func (w *polisher) begin(j *judge) {
	w.judge, w.Signs, w.fitter.Compiler.Macros = j, j.signs, j.Macros
	w.Fine = slices.ContainsFunc(j.Features, func(c problem.Column) bool { return c.Scale.Shift != 0 })
	j.Prepare(&w.Arena)
	w.Release(form.Mark{})
}

func (w *polisher) unscaled(finalist archive.Finalist) form.Sum {
	s := w.Unpack(finalist.Form)
	w.UnscaleForm(&w.Arena, &w.sites, &s)
	return s
}

// finish polishes a finalist. Where that fails, as it does for numbers near the
// ends of float64, it is reported as the engine had it.
func (w *polisher) finish(j *judge, finalist archive.Finalist) Formula {
	w.begin(j)
	w.sample = j.sampleFor(finalist.Loss)
	s := w.unscaled(finalist)
	plain := w.Clone(s)
	if j.CanScale() || finalist.Tree == nil {
		if d := w.polish(s); !math.IsInf(d.length, 1) {
			if f := w.write(d.sum); j.isReportable(f) {
				return f
			}
		}
	}
	if f := w.write(plain); j.isReportable(f) || finalist.Tree == nil {
		return f
	}
	t, m := j.Unscale(finalist.Tree), form.Measure(plain, j.Ops)
	m.Size = t.Size()
	return j.score(problem.Fitted{Tree: t}, m)
}

func (w *polisher) write(s form.Sum) Formula {
	form.Orient(s)
	f := w.writeIn(w.Style(true), s)
	if f.Tree.Size() > w.MaxSize || f.Broken&^rules.OfShape != 0 {
		return w.writeIn(w.Style(false), s)
	}
	return f
}

func (w *polisher) writeIn(style form.Style, s form.Sum) Formula {
	if w.Groups != nil {
		return w.writeGrouped(style, s)
	}
	m, t := w.Measure(s), tree.Tree(nil)
	t, m.Extra = w.Rules.Price(style.Tree(s))
	f := w.score(problem.Fitted{Tree: t}, m)
	if w.Template != nil {
		f.Holes = style.Holes(s)
	}
	return f
}

// polish fits a form, shortens it for as long as that shortens its description,
// and gives its numbers their plainest values.
func (w *polisher) polish(s form.Sum) draft {
	// The search rounds numbers freely. Here the data must vouch for each.
	w.sites.Collect(&s)
	spare := batch.MaxFree - form.Measure(s, w.Ops).Free
	for _, site := range w.sites.Terms {
		if t := site.Term; !t.Free && !form.IsUnit(t.Coef) && t.Coef != 0 && spare > 0 && (site.Owner == nil || !site.Owner.IsOffset()) {
			t.Free, spare = true, spare-1
		}
	}
	best := w.fit(s)
	if math.IsInf(best.loss, 1) {
		return best
	}
	for range polishRounds {
		before := best.length
		best = shorter(best, w.prune(best))
		best = w.straighten(best)
		if tidied, changed := w.tidy(best.sum); changed {
			const slackNats = 0.1 // for the play in a refit
			if refitted := w.fit(tidied); refitted.isWithin(slackNats, best) {
				best = refitted
			}
		}
		if best.length == before {
			break
		}
	}

	if best.loss < lawLoss {
		best = w.halveAngles(w.respell(w.snap(w.regroup(best))))
	} else {
		best = w.snap(w.halveAngles(best))
	}
	// Under a loss with a kink, the rounds gain little while the formula passes close by a row.
	if w.minimiseLoss(best.sum, 0.001); w.Groups == nil {
		w.shorten(best)
	}
	return best
}

func (w *polisher) snap(d draft) draft {
	// Exact numbers are likely in a law, and merely convenient in an empirical fit.
	settings := tune.Snapping{Rows: w.sample.count, Margin: 3}
	if d.loss < lawLoss {
		settings.Margin, settings.Pi = 1.5, true
	}
	if copied := w.operate(d); w.surgeon.Snap(settings) {
		// The linear model may have misjudged the cost.
		const slackNats = 8
		if snapped := w.fit(copied); snapped.isWithin(slackNats, d) {
			return snapped
		}
	}
	return d
}

// shorten drops the digits of a draft's numbers that do not matter. That is judged
// in float64, where no number's effect overflows.
func (w *polisher) shorten(d draft) {
	s := w.exact()
	w.fitter.Reset()
	w.fitter.Effort = batch.Effort{}
	if w.fitter.Add(d.sum, math.Inf(1)) && s.Fit(context.Background(), &w.fitter.Fits) == nil {
		w.fitter.Shorten(0, s.squares*1e-4*max(d.loss/math.Sqrt(float64(w.Rows())), w.exactLoss))
	}
}

// isWithin reports whether d is fit, and no more than some nats longer than other.
func (d draft) isWithin(nats float64, other draft) bool {
	return !math.IsInf(d.loss, 1) && d.length <= other.length+nats
}

func shorter(old, other draft) draft {
	if other.length < old.length {
		return other
	}
	return old
}

func (w *polisher) fit(s form.Sum) draft {
	w.Simplify(&s)
	return w.fitWith(s, 12)
}

func (w *polisher) fitWith(s form.Sum, steps int) draft {
	d := draft{s, math.Inf(1), math.Inf(1)}
	w.fitter.Reset()
	w.fitter.Effort = batch.Effort{Steps: steps, Tries: 4, Tolerance: 0.1 / float64(w.sample.count), Floor: 1e-8 * w.exactLoss * w.sample.squares}
	if !w.fitter.Add(s, math.Inf(1)) || w.sample.Fit(context.Background(), &w.fitter.Fits) != nil {
		return d
	}
	if loss := w.fitter.Apply(0) / w.sample.squares; loss < math.Inf(1) {
		d.loss = loss
		if m := w.Measure(s); m.Needs&^w.Ops == 0 {
			faults := max(m.Size-w.MaxSize, 0)
			if w.Rules.Kinds != 0 || w.Rules.IsPriced() {
				var t tree.Tree
				t, m.Extra = w.Rules.Price(w.Style(false).Tree(s))
				faults += bits.OnesCount16(uint16(w.Rules.Broken(t, rules.All, false)))
			}
			// A form with faults may yet be mended, and any that has none beats it.
			d.length = w.length(m, loss) + faultNats*float64(faults)
		}
	}
	return d
}

// operate readies the surgeon on a copy of a draft, and returns the copy.
func (w *polisher) operate(d draft) form.Sum {
	s := w.Clone(d.sum)
	w.fitWith(s, 0)
	w.surgeon.Begin(&w.fitter, 0, w.exactLoss*w.sample.squares, w.sample.ridge)
	return s
}

func (w *polisher) prune(d draft) draft {
	s := w.operate(d)
	tolerance := 2 * w.natsPerNode / max(w.SpareRows(form.Measure(s, w.Ops)), 1)
	if !w.surgeon.Prune(s, tune.Pruning{Ops: w.Ops, Tolerance: tolerance, Exact: d.loss < 1e4*w.exactLoss, Final: true}) {
		return d
	}
	return w.fit(s)
}
