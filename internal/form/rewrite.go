package form

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// The rewrites keep a simplified form's value, and leave it to be simplified again.

// FactorOut applies a*b + a*c = a*(b + c) to the terms of a sum that share the
// site's factor, and takes out whatever else they all share. If forced, it takes
// every term: a*b + c = a*(b + c/a). It reports whether it changed anything.
func (a *Arena) FactorOut(site Site, forced bool) bool {
	if site.inChoice() {
		return false
	}
	shares := func(t *Term, f *Factor) bool {
		like := t.Find(f)
		return like != nil && like.Power*f.Power > 0
	}
	var inside Sum
	for t := site.Sum.First; t != nil; {
		next := t.Next
		if forced || shares(t, site.Factor) {
			site.Sum.Remove(t)
			inside.Add(t)
		}
		t = next
	}
	if inside.Len() < 2 {
		site.Sum.AddAll(inside)
		return false
	}

	common := a.Fixed(1)
	for f := site.Term.First; f != nil; f = f.Next {
		t := inside.First
		for t != nil && shares(t, f) {
			t = t.Next
		}
		if t == nil || f == site.Factor {
			common.Times(a.CloneFactor(f))
		}
	}
	for t := inside.First; t != nil; t = t.Next {
		for f := common.First; f != nil; f = f.Next {
			if like := t.Find(f); like != nil && like.Power == f.Power {
				t.Remove(like)
			} else {
				t.Times(a.CloneFactor(f).To(-f.Power, f.Free))
			}
		}
	}
	site.Sum.Add(common.Times(a.Call(Bracket, inside)))
	return true
}

// MultiplyOut applies a*(b + c) = a*b + a*c, or does so with one half of a square.
// It reports whether the site is such a bracket.
func (a *Arena) MultiplyOut(site Site) bool {
	f := site.Factor
	if f.Op != Bracket || f.Power != 1 && f.Power != 2 || f.IsOffset() {
		return false
	}
	opened := a.Clone(f.Arg)
	f.To(f.Power-1, false)
	for t := opened.First; t != nil; t = t.Next {
		t.TimesAll(a.CloneTerm(site.Term)).Scale(site.Term.Coef, site.Term.Free)
	}
	site.Term.Become(a.TermOf(a.Call(Bracket, opened)))
	return true
}

// Rescale applies (a + b)^p = (a*x + b*x)^p / x^p to a bracket, where by is x and is
// in no list. It reports whether that keeps the value.
func (a *Arena) Rescale(site Site, by *Factor) bool {
	f := site.Factor
	if f.Op != Bracket || !IsWhole(f.Power) && !a.isNonNegative(by) {
		return false
	}
	for t := f.Arg.First; t != nil; t = t.Next {
		t.Times(a.CloneFactor(by))
	}
	site.Term.Times(by.To(-by.Power*f.Power, by.Free || f.Free))
	return true
}

// HalveAngle applies c - c*cos(u) = 2*c*sin(u/2)^2 or c + c*cos(u) = 2*c*cos(u/2)^2,
// which is often shorter and never cancels. It reports whether the site is such a cosine.
func (a *Arena) HalveAngle(site Site) bool {
	f, t, constant := site.Factor, site.Term, site.Sum.Constant()
	if f.Op != tree.Cos || f.Power != 1 || t.Only() == nil || constant == nil || site.inChoice() ||
		math.Abs(math.Abs(t.Coef/constant.Coef)-1) > 1e-9 {
		return false
	}
	if t.Coef*constant.Coef < 0 {
		f.Op = tree.Sin
	}
	f.To(2, false).Arg.Scale(0.5, false)
	t.Coef, t.Free = 2*constant.Coef, t.Free || constant.Free
	site.Sum.Remove(constant)
	return true
}

// DoubleAngle is the inverse of HalveAngle. It reports whether the site is a wave
// to an even power.
func (a *Arena) DoubleAngle(site Site) bool {
	f := site.Factor
	if f.Op != tree.Sin && f.Op != tree.Cos || !IsWhole(f.Power/2) {
		return false
	}
	f.Arg.Scale(2, false)
	wave := a.Fixed(0.5).Times(a.Call(tree.Cos, f.Arg))
	if f.Op == tree.Sin {
		wave.Coef = -0.5
	}
	f.Become(a.Group(a.Fixed(0.5), wave).To(f.Power/2, false))
	return true
}

// MergeLogs applies c*log(u) ± c*log(v) = c*log(u*v^±1) to the site and another
// logarithm in its sum. It reports whether there is one.
func (a *Arena) MergeLogs(site Site) bool {
	isLog := func(t *Term) bool {
		f := t.Only()
		return f != nil && f.Op == site.Factor.Op && (f.Op == tree.Log || f.Op == tree.Log10) && f.Power == 1 && !f.Free
	}
	if !isLog(site.Term) || site.inChoice() {
		return false
	}
	for other := site.Sum.First; other != nil; other = other.Next {
		if ratio := other.Coef / site.Term.Coef; other != site.Term && isLog(other) && math.Abs(math.Abs(ratio)-1) < 1e-9 {
			v := a.Call(Bracket, other.First.Arg).To(math.Round(ratio), false)
			site.Factor.Arg = SumOf(a.TermOf(a.Call(Bracket, site.Factor.Arg)).Times(v))
			site.Sum.Remove(other)
			return true
		}
	}
	return false
}

// SplitLog applies log(c*u) = log(u) + log(c). It reports whether the site is such a logarithm.
func (a *Arena) SplitLog(site Site) bool {
	f, inner := site.Factor, site.Factor.Arg.Only()
	if f.Op != tree.Log && f.Op != tree.Log10 || inner == nil || IsUnit(inner.Coef) {
		return false
	}
	offset := a.Free(f.Op.Apply(math.Abs(inner.Coef), 0))
	inner.Coef, inner.Free = math.Copysign(1, inner.Coef), false
	f.Become(a.Group(a.TermOf(a.Call(f.Op, f.Arg)), offset).To(f.Power, f.Free))
	return true
}

// SwapLogBase applies log(u) = ln(10)*log10(u), either way. It reports whether the
// site is a logarithm.
func SwapLogBase(site Site) bool {
	switch f := site.Factor; f.Op {
	case tree.Log:
		f.Op = tree.Log10
		site.Term.Scale(math.Pow(math.Ln10, f.Power), true)
	case tree.Log10:
		f.Op = tree.Log
		site.Term.Scale(math.Pow(math.Ln10, -f.Power), true)
	default:
		return false
	}
	return true
}

// TurnPhase takes quarter turns out of the phase of a sine or a cosine. It reports
// whether the site is such a wave.
func TurnPhase(site Site, quarters int) bool {
	f, phase := site.Factor, site.Factor.Arg.Constant()
	if f.Op != tree.Sin && f.Op != tree.Cos || !IsWhole(f.Power) || phase == nil {
		return false
	}
	phase.Coef, phase.Free = phase.Coef-float64(quarters)*math.Pi/2, true
	absorbTurns(f, site.Term, quarters)
	return true
}
