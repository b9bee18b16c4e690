package polish

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/internal/form"
)

// A ratio is shortest as a continued fraction, such as a/((y + b)/x + c). This file writes it as a textbook does, with
// one polynomial over another: a*x/(x + b*y + c).

const (
	ratioGrowth       = 1.5 // the textbook spelling may have so many times the nodes
	mostRatioRewrites = 24
)

// asRatio returns a form with its ratios of polynomials written out, unless that changes nothing, is much longer
// or has more numbers to fit.
func (w *worker) asRatio(s form.Sum, loss float64) (_ form.Sum, ok bool) {
	before := w.Measure(s)
	if !w.CanScale() || w.Groups != nil || w.Rules.IsPriced() || before.Size > criterion.LawSize || w.isLate() {
		return s, false
	}
	for _, merges := range [...]bool{true, false} {
		ratio := w.Clone(s)
		isMerged := merges && w.overOneDivisor(&ratio)
		if isCleared := w.clearDivisors(&ratio); isMerged != merges || !isMerged && !isCleared {
			continue
		}
		w.Simplify(&ratio)
		w.freeCoefs(&ratio, false)
		d := w.fit(ratio)
		if d.isUnfit() || d.loss > max(1.001*loss, w.exactLoss) {
			continue
		}
		if d = w.snap(d); isMerged {
			shareCoef(d.sum.First)
		}
		after := w.Measure(d.sum)
		hasMoreNumbers := after.Free+after.Rounded > before.Free+before.Rounded && !w.IsExact(loss)
		if float64(after.Size) <= ratioGrowth*float64(before.Size) && !hasMoreNumbers {
			w.minimiseLoss(d.sum, 0.001)
			w.shorten(d)
			return d.sum, true
		}
	}
	return s, false
}

// isRational reports whether a sum has only whole powers of variables and of such sums.
func isRational(s form.Sum) bool {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if f.Free || !form.IsWhole(f.Power) || !f.IsVariable() && (f.Op != form.Bracket || !isRational(f.Arg)) {
				return false
			}
		}
	}
	return true
}

func isDivisor(f *form.Factor) bool {
	return f.Op == form.Bracket && f.Power == -1 && !f.Free && !f.IsOffset() && isRational(f.Arg)
}

// divisorOf returns a term's first divisor, or nil.
func divisorOf(t *form.Term) *form.Factor {
	f := t.First
	for f != nil && !isDivisor(f) {
		f = f.Next
	}
	return f
}

// overOneDivisor writes a ratio of polynomials, with any constant beside it, as two sums of powers. It reports whether
// the numerator is a sum with no more terms than the divisor. A plain ratio in several variables keeps its brackets.
func (w *worker) overOneDivisor(s *form.Sum) bool {
	constant := s.Constant()
	if constant != nil {
		s.Remove(constant)
	}
	if s.Only() == nil || !isRational(*s) {
		return false
	}
	variables := slices.Compact(w.Style(false).Tree(*s).AppendVariables(nil, len(w.Features)))
	divisor := divisorOf(s.First)
	if divisor == nil || constant == nil && len(variables) > 1 {
		return false
	}
	s.First.Remove(divisor)
	above, below := w.expanded(*s, 2), w.expanded(divisor.Arg, 2)
	if above.Len() < 2 || below.First == nil {
		return false
	}
	if constant != nil {
		multiple := w.Clone(below)
		multiple.Scale(constant.Coef, true)
		above.AddAll(multiple)
		w.Simplify(&above)
	}
	lead := below.First
	for t := lead; t != nil; t = t.Next {
		if degreeOf(t) > degreeOf(lead) {
			lead = t
		}
	}
	above.Scale(1/lead.Coef, true)
	below.Scale(1/lead.Coef, true)
	lead.Coef, lead.Free = 1, false
	*s = form.SumOf(w.TermOf(w.Call(form.Bracket, above)).Times(w.Call(form.Bracket, below).To(-1, false)))
	return above.Len() <= below.Len()
}

func degreeOf(t *form.Term) (degree float64) {
	for f := t.First; f != nil; f = f.Next {
		degree += f.Power
	}
	return degree
}

// shareCoef moves a ratio's coefficient into its numerator.
func shareCoef(ratio *form.Term) {
	for f := ratio.First; f != nil; f = f.Next {
		if f.Op == form.Bracket && f.Power == 1 && !f.IsOffset() {
			f.Arg.Scale(ratio.Coef, ratio.Free)
			ratio.Coef, ratio.Free = 1, false
		}
	}
}

// clearDivisors multiplies out the fractions and brackets of each divisor, and reports whether it did.
func (w *worker) clearDivisors(s *form.Sum) (isChanged bool) {
	for range mostRatioRewrites {
		w.sites.Collect(s)
		index := slices.IndexFunc(w.sites.Factors, func(site form.Site) bool {
			f := site.Factor
			isNumerator := f.Op == form.Bracket && f.Power == 1 && divisorOf(site.Term) != nil && isRational(f.Arg)
			return isDivisor(f) && isNested(f.Arg) || (isDivisor(f) || isChanged && isNumerator) && fractionIn(f.Arg) != nil
		})
		if index < 0 {
			break
		}
		site := w.sites.Factors[index]
		if fraction := fractionIn(site.Factor.Arg); fraction != nil {
			w.Rescale(site, w.CloneFactor(fraction).To(-fraction.Power, false))
		}
		site.Factor.Arg, isChanged = w.expanded(site.Factor.Arg, 1), true
		w.Simplify(s)
	}
	w.sites.Collect(s)
	for _, site := range w.sites.Factors {
		if isDivisor(site.Factor) {
			choice, isShorter := plainestPivot(site)
			w.movePivot(site, choice)
			isChanged = isChanged || isShorter
		}
	}
	return isChanged
}

// plainestPivot returns the term of a divisor that should have the coefficient 1, and whether that saves many digits.
// Failing that, it is the term that is like the numerator, so that the ratio's own coefficient is its limit.
func plainestPivot(site form.Site) (choice int, isShorter bool) {
	const manyDigits, reach = 8, 1e-10
	digitsOver := func(pivot float64) int {
		_, total := form.Shortest(site.Term.Coef/pivot, reach*math.Abs(site.Term.Coef/pivot))
		for t := site.Factor.Arg.First; t != nil; t = t.Next {
			_, digits := form.Shortest(t.Coef/pivot, reach*math.Abs(t.Coef/pivot))
			total += digits
		}
		return total
	}
	choice, least := site.Factor.Arg.Len(), digitsOver(1)-manyDigits
	for t, k := site.Factor.Arg.First, 0; t != nil; t, k = t.Next, k+1 {
		if digits := digitsOver(t.Coef); digits < least && site.Factor.Arg.Len() > 2 {
			choice, least, isShorter = k, digits, true
		} else if !isShorter && isLikeNumerator(t, site.Term) {
			choice = k
		}
	}
	return choice, isShorter
}

// fractionIn returns a factor with a negative power that multiplying out a sum would show, or nil.
func fractionIn(s form.Sum) *form.Factor {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if f.Power < 0 {
				return f
			}
			if inner := fractionIn(f.Arg); inner != nil && f.Power == 1 {
				return inner
			}
		}
	}
	return nil
}

// isNested reports whether a sum has a plain bracket with a number in it, as Horner's scheme leaves.
func isNested(s form.Sum) bool {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			for inner := f.Arg.First; inner != nil && f.Power == 1 && !f.IsOffset(); inner = inner.Next {
				if !form.IsUnit(inner.Coef) {
					return true
				}
			}
		}
	}
	return false
}

// isLikeNumerator reports whether a term of a divisor has the other factors of the ratio's term.
func isLikeNumerator(t, ratio *form.Term) bool {
	for f := t.First; f != nil; f = f.Next {
		if like := ratio.Find(f); like == nil || like.Power != f.Power {
			return false
		}
	}
	return t.Len() == ratio.Len()-1
}
