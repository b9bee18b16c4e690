package form

// The rewrites keep a simplified form's value, and leave it to be simplified again.

// FactorOut applies a*b + a*c = a*(b + c) to the terms of a sum that share the
// site's factor, and takes out whatever else they all share. If forced, it takes
// every term: a*b + c = a*(b + c/a). It reports whether it changed anything.
func (a *Arena) FactorOut(site Site, forced bool) bool {
	if site.Owner != nil && site.Owner.IsChoice() {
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
	if f.Op != Bracket || f.Power != 1 && f.Power != 2 {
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
