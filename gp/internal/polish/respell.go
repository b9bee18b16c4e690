package polish

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// regroup multiplies a form out and tidies it afresh. That undoes a poor choice of
// brackets, as in x*(x + y*(y/x - 2)), which no single rewrite improves.
func (w *worker) regroup(d draft) draft {
	const (
		largestExpansion = 40  // nodes; tidying takes time as their square
		slackNats        = 0.1 // for the play in a refit
	)
	s, before := w.Clone(d.sum), form.Measure(d.sum, w.Ops)
	// Simplify leaves a lone bracket that shares a coefficient, so a sum may never be flat.
	isProduct := func(site form.Site) bool {
		f := site.Factor
		return f.Op == form.Bracket && f.Power == 1 && site.Term.Only() == nil && !f.IsOffset()
	}
	for {
		w.sites.Collect(&s)
		index := slices.IndexFunc(w.sites.Factors, isProduct)
		if index < 0 {
			break
		}
		w.MultiplyOut(w.sites.Factors[index])
		if w.Simplify(&s); form.Measure(s, w.Ops).Size > largestExpansion {
			return d
		}
	}
	s, _ = w.tidy(s)
	after := form.Measure(s, w.Ops)
	isSmaller := after.Size < before.Size || after.Size == before.Size && after.Nesting < before.Nesting
	if !isSmaller || after.Complexity() > before.Complexity() {
		return d
	}
	if regrouped := w.fit(s); regrouped.isWithin(slackNats, d) {
		return regrouped
	}
	return d
}

// respellings keep a form's value and change its numbers, which may then prove
// exact or needless: 8.686*log(u) is 20*log10(u), and cos(u + 0.5708) is -sin(u - 1).
var respellings = []func(w *worker, site form.Site) bool{
	func(w *worker, site form.Site) bool { return w.SplitLog(site) },
	func(w *worker, site form.Site) bool {
		return w.Ops.Has(tree.Log) && w.Ops.Has(tree.Log10) && form.SwapLogBase(site)
	},
	turnBy(1), turnBy(-1), turnBy(2), turnBy(-2),
}

func turnBy(quarters int) func(*worker, form.Site) bool {
	return func(_ *worker, site form.Site) bool { return form.TurnPhase(site, quarters) }
}

// respell keeps each respelling that clearly shortens the description.
func (w *worker) respell(d draft) draft {
	const leastGainNats = 0.25
	for index := 0; ; index++ {
		for _, apply := range respellings {
			s := w.Clone(d.sum)
			if w.sites.Collect(&s); index >= len(w.sites.Factors) {
				return d
			}
			if !apply(w, w.sites.Factors[index]) {
				continue
			}
			other := w.fit(s)
			if math.IsInf(other.loss, 1) {
				continue
			}
			other = w.snap(shorter(other, w.prune(other)))
			isGain := other.length < d.length-leastGainNats
			if isGain && form.Measure(other.sum, w.Ops).Size <= form.Measure(d.sum, w.Ops).Size {
				d = other
			}
		}
	}
}
