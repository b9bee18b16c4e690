package polish

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/internal/form"
)

// rewrite changes a form at a site and keeps its value. choice picks among the ways
// to do so; it reports false once they have run out.
type rewrite func(w *worker, site form.Site, choice int) bool

var rewrites = []rewrite{
	func(w *worker, site form.Site, choice int) bool { return choice == 0 && w.FactorOut(site, false) },
	func(w *worker, site form.Site, choice int) bool {
		return choice == 0 && !isInPeak(site) && w.MultiplyOut(site)
	},
	func(w *worker, site form.Site, choice int) bool { return choice == 0 && w.MergeLogs(site) },
	func(w *worker, site form.Site, choice int) bool { return choice == 0 && w.DoubleAngle(site) },
	func(_ *worker, site form.Site, choice int) bool { return choice == 0 && form.MoveOrigin(site) },
	(*worker).clearFactor,
	(*worker).movePivot,
	(*worker).clearFraction,
	(*worker).factorOutPivot,
}

// tidy applies whichever rewrite shortens a form most, until none does.
func (w *worker) tidy(s form.Sum, loss float64) (_ form.Sum, changed bool) {
	for {
		best, least := s, w.tidyCost(s, loss)
		w.sites.Collect(&s)
		for index := range len(w.sites.Factors) {
			for _, apply := range rewrites {
				for choice := 0; ; choice++ {
					mark, rewritten := w.Mark(), w.Clone(s)
					w.sites.Collect(&rewritten)
					if !apply(w, w.sites.Factors[index], choice) {
						w.Release(mark)
						break
					}
					w.Simplify(&rewritten)
					if cost := w.tidyCost(rewritten, loss); cost < least {
						best, least = rewritten, cost
					} else {
						w.Release(mark)
					}
				}
			}
		}
		if best == s {
			return s, changed
		}
		s, changed = best, true
	}
}

// tidyCost is a form's complexity and the price of its tangle, with a tie broken against a fraction inside a divisor.
func (w *worker) tidyCost(s form.Sum, loss float64) int {
	m := form.Measure(s, w.Ops)
	cost := 2 * m.Complexity()
	if !criterion.MayBeLaw(m.Size, w.Share(loss)) && !s.IsFramed() {
		cost += 2 * int(criterion.TangleNats(form.Tangle(s), m.Size)/criterion.NodeNats)
	}
	if w.sites.Collect(&s); slices.ContainsFunc(w.sites.Factors, func(site form.Site) bool {
		return site.Factor.Power < 0 && site.Owner != nil && site.Owner.Op == form.Bracket && site.Owner.Power < 0
	}) {
		cost++
	}
	return cost
}

// factorOutPivot turns a*x + b*x*y into b*x*(y + c), which is shorter, though a*x*(1 + c*y) on the way there is not.
func (w *worker) factorOutPivot(site form.Site, choice int) bool {
	if !w.FactorOut(site, false) {
		return false
	}
	product := site.Sum.First
	return w.movePivot(form.Site{Sum: site.Sum, Term: product, Factor: product.First}, choice)
}

// clearFraction turns a/(1/x + b) into c*x/(x + d), where clearing the factor alone would leave a number too many.
func (w *worker) clearFraction(site form.Site, choice int) bool {
	f := site.Factor
	if f.Op != form.Bracket || f.Power >= 0 || f.Arg.Len() != 2 || !w.clearFactor(site, choice/2) {
		return false
	}
	w.movePivot(site, choice%2)
	return true
}

// halveAngles turns each 1 - cos(u) into a square, unless that is longer and no more accurate.
func (w *worker) halveAngles(d draft) draft {
	for index := 0; ; index++ {
		s := w.Clone(d.sum)
		if w.sites.Collect(&s); index >= len(w.sites.Factors) {
			return d
		}
		if w.HalveAngle(w.sites.Factors[index]) {
			const moreNodes = 4 // for the half and the square
			halved, limit := w.fit(s), w.Measure(d.sum).Size+moreNodes
			isAsGood := halved.length < faultNats/2 && halved.loss <= max(1.001*d.loss, w.exactLoss) &&
				w.Measure(halved.sum).Size <= limit
			if halved.isWithin(0, d) || isAsGood && w.losesDigits(d.sum, index) {
				d = w.replaceImitations(halved) // The root of the square is an absolute value.
			}
		}
	}
}

// losesDigits reports whether the 1 - cos(u) at a site cancels where it matters, as
// it does over a divisor that vanishes with it.
func (w *worker) losesDigits(s form.Sum, index int) bool {
	halved := w.Clone(s)
	w.sites.Collect(&halved)
	w.HalveAngle(w.sites.Factors[index])
	rows, style := w.sample.rows, w.Style(false)
	before, after := w.compute(style.Tree(s), rows, rows.Len()), w.compute(style.Tree(halved), rows, rows.Len())
	return floats.Distance(before, after, math.Inf(1)) > 1e-13*max(w.Target.Max, -w.Target.Min)
}

// clearFactor divides a bracket by one of the factors inside it.
func (w *worker) clearFactor(site form.Site, choice int) bool {
	for t := site.Factor.Arg.First; t != nil && site.Factor.Op == form.Bracket; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if choice--; choice < 0 {
				w.Rescale(site, w.CloneFactor(f).To(-f.Power, f.Free))
				return true
			}
		}
	}
	return false
}

// movePivot gives another term of a bracket, an absolute value or a step the coefficient of 1.
func (w *worker) movePivot(site form.Site, choice int) bool {
	f := site.Factor
	pivot := f.Arg.First
	for ; pivot != nil && choice > 0; choice-- {
		pivot = pivot.Next
	}
	return pivot != nil && form.MovePivot(site, pivot)
}

// regroup multiplies a form out and tidies it afresh. That undoes a poor choice of
// brackets, as in x*(x + y*(y/x - 2)), which no single rewrite improves.
func (w *worker) regroup(d draft) draft {
	s, before := w.Clone(d.sum), form.Measure(d.sum, w.Ops)
	if !w.multiplyOut(&s, largestExpansion) {
		return d
	}
	s, _ = w.tidy(s, d.loss)
	after := form.Measure(s, w.Ops)
	isSmaller := after.Size < before.Size || after.Size == before.Size && after.Nesting < before.Nesting
	if !isSmaller || after.Complexity() > before.Complexity() {
		return d
	}
	if regrouped := w.fit(s); regrouped.isWithin(refitNats, d) {
		return regrouped
	}
	return d
}
