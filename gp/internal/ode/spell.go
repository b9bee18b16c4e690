package ode

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
)

// A rate is searched for as a plain sum of terms, which a regression can add to and take from. It is priced and printed
// with its common factors taken out.

// expanded simplifies a rate, and multiplies out its brackets unless that takes more numbers. It uses up s.
func (w *worker) expanded(s form.Sum) form.Sum {
	w.Simplify(&s)
	for i, t := range termsOf(s) {
		for f := t.First; f != nil; f = f.Next {
			if f.Op != form.Bracket || f.Power != 1 || f.Free {
				continue
			}
			opened := w.Clone(s)
			own := termsOf(opened)[i]
			bracket := own.Find(f)
			own.Remove(bracket)
			opened.Remove(own)
			for _, inner := range termsOf(bracket.Arg) {
				inner.TimesAll(w.CloneTerm(own)).Scale(own.Coef, own.Free)
				opened.Add(inner)
			}
			if w.Simplify(&opened); len(layOut(system{opened}).numbers) <= len(layOut(system{s}).numbers) {
				return w.expanded(opened)
			}
		}
	}
	return s
}

// factored takes tied coefficients and common factors out of a simplified rate while that shortens it. It changes no
// number, and uses up s.
func (w *worker) factored(s form.Sum) form.Sum {
	for t := s.First; t != nil; t = t.Next {
		var tied form.Sum
		for _, other := range termsOf(form.Sum{First: t.Next}) {
			if t.Free && other.Free && math.Abs(other.Coef) == math.Abs(t.Coef) {
				s.Remove(other)
				other.Coef, other.Free = other.Coef/t.Coef, false
				tied.Add(other)
			}
		}
		if tied.First != nil {
			tied.Add(w.Fixed(1).TimesAll(t))
			if t.First = w.Call(form.Bracket, w.withoutCommonFactors(tied)); t.First.Arg.Len() == 1 {
				inner := t.First.Arg.First
				t.Coef, t.First = t.Coef*inner.Coef, inner.First
			}
		}
	}
	return w.withoutCommonFactors(s)
}

func (w *worker) withoutCommonFactors(s form.Sum) form.Sum {
	best, least := s, form.Measure(s, w.Ops).Size
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			holds := func(other *form.Term) bool { return holder(other, f) != nil }
			if !slices.ContainsFunc(termsOf(form.Sum{First: t.Next}), holds) {
				continue
			}
			if trial := w.takeOut(w.Clone(s), f); form.Measure(trial, w.Ops).Size < least {
				best, least = trial, form.Measure(trial, w.Ops).Size
			}
		}
	}
	if best == s {
		return s
	}
	return w.withoutCommonFactors(best)
}

// holder returns the factor of a term that is f, or f times a whole power of its base, or else nil.
func holder(t *form.Term, f *form.Factor) *form.Factor {
	for own := t.First; own != nil; own = own.Next {
		isSameBase := own.Op == f.Op && own.Var == f.Var && skeleton(own.Arg, true, true) == skeleton(f.Arg, true, true)
		isHigher := !own.Free && !f.Free && f.Power > 0 && own.Power > f.Power && form.IsWhole(own.Power-f.Power)
		if isSameBase && (own.Power == f.Power || isHigher) {
			return own
		}
	}
	return nil
}

// takeOut gathers the terms that hold a factor.
func (w *worker) takeOut(s form.Sum, f *form.Factor) form.Sum {
	var inside form.Sum
	for _, t := range termsOf(s) {
		if own := holder(t, f); own != nil {
			if own.Power -= f.Power; own.Power == 0 {
				t.Remove(own)
			}
			s.Remove(t)
			inside.Add(t)
		}
	}
	gathered := w.Fixed(1).Times(w.Call(form.Bracket, w.withoutCommonFactors(inside)))
	if only := gathered.First.Arg.Only(); only != nil {
		gathered = only
	}
	s.Add(gathered.Times(w.CloneFactor(f)))
	return s
}
