package polish

import (
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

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
	return func(_ *worker, site form.Site) bool {
		return form.TurnPhase(site, quarters) && !isUnwrapped(site.Factor)
	}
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
			if other.isUnfit() {
				continue
			}
			other = w.snap(w.tryPruning(other))
			isGain := other.length < d.length-leastGainNats
			if isGain && form.Measure(other.sum, w.Ops).Size <= form.Measure(d.sum, w.Ops).Size {
				d = other
			}
		}
	}
}
