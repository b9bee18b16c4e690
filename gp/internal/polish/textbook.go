package polish

import (
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// The shortest spelling of a peak, a kink, a step or a wave is often not the one that a reader would recognise. This
// file has what the rewrites to those usual spellings share.

const (
	clearNats    = 3                                // odds of 20 to 1
	textbookNats = 2*criterion.NodeNats + clearNats // how much longer the usual spelling may be
)

// lacksTime is isLate, except on so few rows that a few more fits take no time to speak of.
func (w *worker) lacksTime() bool { return w.sample.count > ExactRows && w.isLate() }

// refitted fits, prunes and snaps a form that has been respelt.
func (w *worker) refitted(s form.Sum) draft {
	d := w.fit(s)
	if d.isUnfit() {
		return d
	}
	return w.snap(w.tryPruning(d))
}

// isAsPlain reports whether a textbook spelling has no more numbers than a draft, and is not much longer.
func (w *worker) isAsPlain(spelt, d draft) bool {
	numbers := func(s form.Sum) (count int) {
		w.sites.Collect(&s)
		for _, site := range w.sites.Terms {
			if t := site.Term; t.Coef != 0 && (t.Free || t.IsConstant() || !form.IsUnit(t.Coef)) {
				count++
			}
		}
		return count
	}
	return spelt.isWithin(textbookNats, d) && numbers(spelt.sum) <= numbers(d.sum)
}

var placedOps = tree.NewOpSet(form.Bracket, tree.Abs, tree.Step)

// joinOrigins writes the place of a kink, a step or a peak as one number: x - 1975, and not (x - 1900) - 75.
func (w *worker) joinOrigins(s form.Sum) {
	w.sites.Collect(&s)
	for _, site := range w.sites.Factors {
		t, offset, place := site.Term, site.Factor, site.Sum.Constant()
		isShifted := offset.IsOffset() && offset.Power == 1 && t.Only() != nil && !t.Free && form.IsUnit(t.Coef)
		if !isShifted || place == nil || site.Sum.Len() != 2 || site.Owner == nil || !placedOps.Has(site.Owner.Op) {
			continue
		}
		joined := place.Coef + t.Coef*offset.Arg.Constant().Coef
		place.Coef, _ = form.ShortestEqual(joined)
		variable := leadOf(offset.Arg)
		place.Free, t.Coef, t.First = true, t.Coef*variable.Coef, variable.First
	}
}
