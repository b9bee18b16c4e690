package polish

import (
	"slices"

	"github.com/gpreg/gpreg/internal/form"
)

// largestExpansion is the most nodes in a form that is multiplied out to be tidied, which takes time as their square.
const largestExpansion = 40

// opened multiplies out each term that is only a bracket, and merges like terms.
func (w *worker) opened(s form.Sum) (flat form.Sum) {
	for t := s.First; t != nil; t = t.Next {
		if f := t.Only(); f != nil && f.Op == form.Bracket && f.Power == 1 && !f.Free && !f.IsOffset() {
			inner := w.Clone(f.Arg)
			inner.Scale(t.Coef, t.Free)
			flat.AddAll(inner)
		} else {
			flat.Add(w.CloneTerm(t))
		}
	}
	w.Simplify(&flat)
	return flat
}

// multiplyOut opens every bracket that has other factors, and reports whether the form stayed within a size.
func (w *worker) multiplyOut(s *form.Sum, maxSize int) bool {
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
		if w.Simplify(s); form.Measure(*s, w.Ops).Size > maxSize {
			return false
		}
	}
}

// expanded returns a copy of a sum with its brackets multiplied out, up to the power 1 or 2.
func (w *worker) expanded(s form.Sum, highest float64) form.Sum {
	for range mostRatioRewrites {
		s = w.opened(s)
		var sites form.Sites
		sites.Collect(&s)
		index := slices.IndexFunc(sites.Factors, func(site form.Site) bool {
			f := site.Factor
			return site.Owner == nil && f.Op == form.Bracket && (f.Power == 1 || f.Power == highest) && !f.IsOffset()
		})
		if index < 0 {
			break
		}
		w.MultiplyOut(sites.Factors[index])
	}
	return s
}

func (w *worker) scaled(s form.Sum, by float64) form.Sum {
	s = w.Clone(s)
	s.Scale(by, false)
	return s
}

// leadOf returns the term of a sum that has the first variable, or nil if it is constant.
func leadOf(s form.Sum) (lead *form.Term) {
	for t := s.First; t != nil; t = t.Next {
		if !t.IsConstant() && (lead == nil || t.First.Var < lead.First.Var) {
			lead = t
		}
	}
	return lead
}
