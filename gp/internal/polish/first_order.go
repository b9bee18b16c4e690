package polish

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/form"
)

// toFirstOrder writes faint effects to first order. The data cannot tell x/(z + 99) from x*(1 - z/100), nor whether one
// faint effect multiplies another, so it tries a form multiplied out, without the cross terms that do not matter.
// By the principle of effect hierarchy that is the likelier form, and it wins if it is no larger and about as short.
func (w *worker) toFirstOrder(d draft) draft {
	if w.Measure(d.sum).Size > criterion.LawSize {
		return d
	}
	tieNats := math.Log(20) // the odds at which formulas are rivals
	s, isBent := w.Clone(d.sum), false
	w.splitRoots(&s)
	w.sites.Collect(&s)
	for _, site := range slices.Backward(w.sites.Factors) {
		if f := site.Factor; f.Op == form.Bracket && f.Power != 1 && !f.IsOffset() {
			if w.makeLine(f, form.SumOf(w.TermOf(w.CloneFactor(f))).Tree()) {
				f.Power, f.Free, isBent = 1, false, true
			}
		}
	}
	if w.Simplify(&s); s.IsFramed() || !w.multiplyOut(&s, largestExpansion) {
		return d
	}
	tune.FreeOuter(s)
	terms, flat := s.Len(), w.fit(s)
	if flat.isUnfit() {
		return d
	}
	if flat = w.tryPruning(flat); flat.sum.Len() == terms && !isBent {
		return d
	}
	s, _ = w.tidy(flat.sum, flat.loss)
	if flat = w.fit(s); flat.isWithin(tieNats, d) && w.Measure(flat.sum).Size <= w.Measure(d.sum).Size {
		return flat
	}
	return d
}

// splitRoots turns each power of a product into a product of powers. Where a sign forbids that, the next fit fails.
func (w *worker) splitRoots(s *form.Sum) {
	w.sites.Collect(s)
	for _, site := range w.sites.Factors {
		f := site.Factor
		if inner := f.Arg.Only(); f.Op == form.Bracket && inner != nil && inner.Coef > 0 && site.Owner == nil {
			site.Term.Remove(f)
			site.Term.Scale(math.Pow(inner.Coef, f.Power), inner.Free)
			for g := inner.First; g != nil; g = g.Next {
				g.To(g.Power*f.Power, g.Free || f.Free)
			}
			site.Term.TimesAll(inner)
		}
	}
}
