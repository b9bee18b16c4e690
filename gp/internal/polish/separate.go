package polish

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// separate writes faint effects to first order. The data cannot tell x/(z + 99) from x*(1 - z/100), nor whether one
// faint effect multiplies another, so it tries a form multiplied out, without the cross terms that do not matter.
// By the principle of effect hierarchy that is the likelier form, and it wins if it is no larger and about as short.
func (w *worker) separate(d draft) draft {
	if w.Measure(d.sum).Size > criterion.LawSize {
		return d
	}
	tieNats := math.Log(20) // the odds at which formulas are rivals
	s, isBent := w.Clone(d.sum), false
	w.splitRoots(&s)
	w.sites.Collect(&s)
	for _, site := range slices.Backward(w.sites.Factors) {
		if f := site.Factor; f.Op == form.Bracket && f.Power != 1 && !f.IsOffset() {
			if w.makeLine(f, form.Style{Ops: tree.AllOps()}.Tree(form.SumOf(w.TermOf(w.CloneFactor(f))))) {
				f.Power, f.Free, isBent = 1, false, true
			}
		}
	}
	if w.Simplify(&s); s.IsFramed() || !w.multiplyOut(&s) {
		return d
	}
	tune.FreeOuter(s)
	terms, flat := s.Len(), w.fit(s)
	if math.IsInf(flat.loss, 1) {
		return d
	}
	if flat = shorter(flat, w.prune(flat)); flat.sum.Len() == terms && !isBent {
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

// makeLine gives a factor's argument the slope and the offset that bring it nearest to some values, if those lie on
// a straight line. It reports whether they do.
func (w *worker) makeLine(f *form.Factor, values tree.Tree) bool {
	const leastCorrelation = 0.999
	rows, count := w.sample.rows, min(w.sample.rows.Len(), 256)
	x, y := w.compute(form.Style{Ops: tree.AllOps()}.Tree(f.Arg), rows, count), w.compute(values, rows, count)
	if !(math.Abs(stat.Correlation(x, y, nil)) > leastCorrelation) {
		return false
	}
	offset, slope := stat.LinearRegression(x, y, nil, false)
	f.Arg.Scale(slope, true)
	f.Arg.Add(w.Free(offset))
	return true
}

// multiplyOut opens every bracket that has other factors, and reports whether the form stayed small.
func (w *worker) multiplyOut(s *form.Sum) bool {
	const largestExpansion = 40 // nodes; tidying takes time as their square
	return w.multiplyOutWithin(s, largestExpansion)
}

func (w *worker) multiplyOutWithin(s *form.Sum, largestExpansion int) bool {
	// Simplify leaves a lone bracket that shares a coefficient, so a sum may never be flat.
	isProduct := func(site form.Site) bool {
		f := site.Factor
		return f.Op == form.Bracket && f.Power == 1 && site.Term.Only() == nil && !f.IsOffset()
	}
	for {
		w.sites.Collect(s)
		index := slices.IndexFunc(w.sites.Factors, isProduct)
		if index < 0 {
			return true
		}
		w.MultiplyOut(w.sites.Factors[index])
		if w.Simplify(s); form.Measure(*s, w.Ops).Size > largestExpansion {
			return false
		}
	}
}
