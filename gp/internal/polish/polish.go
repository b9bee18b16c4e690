// Package polish turns an engine's finalists into formulas as a person would write them: in the user's
// units, fitted to many rows, with needless parts removed and numbers at their plainest values.
package polish

import (
	"context"
	"iter"
	"math"
	"math/bits"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// worker is the memory in which one goroutine polishes formulas.
type worker struct {
	*Polisher
	form.Arena
	sample *sample
	fitter tune.Fitter
	pruner tune.Pruner
	sites  form.Sites
}

// draft is a fitted form in the user's units.
type draft struct {
	sum          form.Sum
	loss, length float64 // infinite if it is unfit, or is not allowed
}

func (d draft) isUnfit() bool { return math.IsInf(d.loss, 1) }

const (
	refitNats    = 0.1 // Two fits of one formula may differ by this much.
	polishRounds = 4
	faultNats    = 1e9 // for each broken rule, and each node too many
)

// newWorker returns a worker that the caller puts back.
func (p *Polisher) newWorker() *worker {
	w := p.workers.Get()
	w.Polisher, w.Signs, w.fitter.Compiler.Macros, w.Fine = p, p.signs, p.Macros, p.isShifted
	w.fitter.Compiler.Slots = p.slots
	p.Prepare(&w.Arena)
	w.Release(form.Mark{})
	return w
}

// begin returns a new worker, and a finalist in the user's units.
func (p *Polisher) begin(finalist archive.Finalist) (*worker, form.Sum) {
	w := p.newWorker()
	s := w.Unpack(finalist.Form)
	w.UnscaleForm(&w.Arena, &w.sites, &s)
	return w, s
}

// Versions returns ways to write a finalist, the most polished first. The later ones serve where
// that breaks a limit, or where polishing fails, as it does for numbers near the ends of float64.
func (p *Polisher) Versions(finalist archive.Finalist) iter.Seq[Formula] {
	return func(yield func(Formula) bool) {
		w, s := p.begin(finalist)
		defer p.workers.Put(w)
		w.sample = p.sampleFor(finalist.Loss)
		plain := w.Clone(s)
		if p.CanScale() || finalist.Tree == nil {
			if d := w.polish(s, finalist.Loss); !math.IsInf(d.length, 1) && !w.spellings(d.sum, d.loss, yield) {
				return
			}
		}
		if w.long != nil { // Time ran out during the first fit.
			w.shorten(draft{sum: plain, loss: finalist.Loss})
		}
		if !w.spellings(plain, finalist.Loss, yield) || finalist.Tree == nil {
			return
		}
		f := Formula{Measures: form.Measure(plain, p.Ops)}
		f.Tree = p.Unscale(finalist.Tree)
		f.Symbolic, f.Size = markAll(f.Tree), f.Tree.Size()
		yield(f)
	}
}

// Tuned returns a finalist with its numbers tuned to the loss, and its form as it is.
func (p *Polisher) Tuned(finalist archive.Finalist) Formula {
	w, s := p.begin(finalist)
	defer p.workers.Put(w)
	if !p.Objective.IsQuadratic() {
		w.sample = p.sampleFor(finalist.Loss)
		w.minimiseLoss(s, 0.02)
	}
	return w.write(w.Style(false), s, s)
}

func (w *worker) mayBeLaw(s form.Sum, loss float64) bool {
	return criterion.MayBeLaw(w.Measure(s).Size, w.Share(loss))
}

// polish fits a form, shortens it for as long as that shortens its description,
// and gives its numbers their plainest values.
func (w *worker) polish(s form.Sum, loss float64) draft {
	// The search rounds numbers freely. Here the data must vouch for each.
	w.freeCoefs(&s, w.isLoose(s, loss))
	if w.sample.arithmetic != run.Double && w.long == nil && w.hasLargeAngles(s) {
		w.sample = w.double()
	}
	best := w.fit(s)
	if best.isUnfit() {
		return best
	}
	best = w.moveSteps(best)
	for round := 0; round < polishRounds && !w.isLate(); round++ {
		before := best.length
		best = w.tryPruning(best)
		best = w.straighten(best)
		if tidied, changed := w.tidy(best.sum, best.loss); changed {
			if refitted := w.fit(tidied); refitted.isWithin(refitNats, best) {
				best = refitted
			}
		}
		if best.length == before {
			break
		}
	}

	best = w.turnSteps(w.replaceImitations(best))
	best = w.mergeWaves(w.splitHarmonics(best))
	if w.Groups == nil && loss > NearlyExact && !w.isLate() && (w.IsLong() || w.hasCycles(best.sum)) {
		best = w.toFirstOrder(best)
	}
	if w.mayBeLaw(best.sum, best.loss) {
		best = w.halveAngles(w.respell(w.snap(w.regroup(best))))
	} else {
		best = w.snap(w.halveAngles(best))
	}
	best = w.respellKinks(w.turnWaves(best))
	// Under a loss with a kink, the rounds gain little while the formula passes close by a row.
	if w.minimiseLoss(best.sum, 0.001); w.Groups == nil {
		w.shorten(best)
		w.joinOrigins(best.sum)
		w.roundSteps(best.sum)
	}
	return best
}

// isLoose is true of a form whose numbers a reader will take for measured quantities: it is short, and too
// noisy to be a plausible law. Even a coefficient of 1 then needs strong evidence.
func (w *worker) isLoose(s form.Sum, loss float64) bool {
	return w.Measure(s).Size <= criterion.LawSize && !w.mayBeLaw(s, loss)
}

// freeCoefs frees the coefficients that were rounded, as far as there is room. A coefficient of 1 stays fixed, unless
// withUnits is set and no other number can stand in for it.
func (w *worker) freeCoefs(s *form.Sum, withUnits bool) {
	w.sites.Collect(s)
	m := w.Measure(*s)
	spare, room := batch.MaxFree-m.Free, w.MaxSize-m.Size
	for _, site := range w.sites.Terms {
		t := site.Term
		if t.Free || t.Coef == 0 || spare == 0 || site.Owner != nil && site.Owner.IsOffset() {
			continue
		}
		if !form.IsUnit(t.Coef) {
			t.Free, spare = true, spare-1
		} else if withUnits && room >= 2 && w.CanScale() && !isScaleFree(site) {
			t.Free, spare, room = true, spare-1, room-2
		}
	}
}

// isScaleFree is true of the last fixed term of a sum whose common factor could be moved outside.
func isScaleFree(site form.Site) bool {
	if site.Owner == nil || !scaleFreeOps.Has(site.Owner.Op) {
		return false
	}
	for t := site.Sum.First; t != nil; t = t.Next {
		if t != site.Term && !t.Free {
			return false
		}
	}
	return true
}

var scaleFreeOps = tree.NewOpSet(form.Bracket, tree.Log, tree.Log10, tree.Abs, tree.Min, tree.Max, tree.Step)

func (w *worker) snap(d draft) draft {
	// The first group stands for them all here, and only exact data shows that they agree.
	if w.Groups != nil && !w.IsExact(d.loss) {
		return d
	}
	// Exact numbers are likely in a law. Anywhere else, the odds for one must be over 50 to 1.
	independent := float64(min(w.sample.count, w.DistinctRows)) * (1 - w.Noise.Drift) / (1 + w.Noise.Drift)
	settings := tune.Snapping{Rows: int(independent), Margin: 4}
	if w.mayBeLaw(d.sum, d.loss) {
		settings.Margin, settings.Pi = 1.5, true
	}
	if copied := w.beginPruning(d); w.pruner.Snap(settings) {
		// The linear model may have misjudged the cost.
		const slackNats = 8
		if snapped := w.fit(copied); snapped.isWithin(slackNats, d) {
			return snapped
		}
	}
	return d
}

// shorten drops the digits of a draft's numbers that do not matter. It works in float64, where no effect overflows.
func (w *worker) shorten(d draft) {
	if s := w.exact(); w.runFitter(d.sum, s, batch.Effort{}) {
		w.fitter.Shorten(0, w.allowance(s, d.loss))
	}
}

// isWithin reports whether d is fit, and no more than some nats longer than other.
func (d draft) isWithin(nats float64, other draft) bool {
	return !d.isUnfit() && d.length <= other.length+nats
}

func shorter(old, other draft) draft {
	if other.length < old.length {
		return other
	}
	return old
}

func (w *worker) fit(s form.Sum) draft {
	w.Simplify(&s)
	return w.fitWith(s, 12)
}

// runFitter fits one form on a sample, and reports whether the fitter now holds a result for it.
func (w *worker) runFitter(s form.Sum, sample batch.Sample, effort batch.Effort) bool {
	w.fitter.Reset()
	w.fitter.Effort = effort
	return w.fitter.Add(s, math.Inf(1)) && sample.Fit(context.Background(), &w.fitter.Fits) == nil
}

func (w *worker) fitWith(s form.Sum, steps int) draft {
	d := draft{s, math.Inf(1), math.Inf(1)}
	tolerance, floor := 0.1/float64(w.sample.count), 1e-8*w.exactLoss*w.sample.squares
	if !w.runFitter(s, w.sample, batch.Effort{Steps: steps, Tries: 4, Tolerance: tolerance, Floor: floor}) {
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
			d.length = w.Length(m, w.credited(loss), w.Rows()) + faultNats*float64(faults)
		}
	}
	return d
}

// beginPruning readies the pruner on a copy of a draft, and returns the copy.
func (w *worker) beginPruning(d draft) form.Sum {
	s := w.Clone(d.sum)
	w.fitWith(s, 0)
	w.pruner.Begin(&w.fitter, 0, w.exactLoss*w.sample.squares, w.sample.ridge)
	return s
}

// tryPruning returns a draft's pruned copy if that has the shorter description, and otherwise the draft.
func (w *worker) tryPruning(d draft) draft { return shorter(d, w.prune(d)) }

func (w *worker) prune(d draft) draft {
	s := w.beginPruning(d)
	// A node that is pruned takes part of a fitted number with it, so it is worth more than its own price.
	const prunedNats = 1.2 * criterion.NodeNats
	settings := tune.Pruning{Ops: w.Ops, Exact: d.loss < 1e4*w.exactLoss, Final: true, KeepsCoefs: w.isLoose(s, d.loss)}
	settings.Tolerance = 2 * prunedNats / max(w.SpareRows(form.Measure(s, w.Ops)), 1)
	if !w.pruner.Prune(s, settings) {
		return d
	}
	return w.fit(s)
}
