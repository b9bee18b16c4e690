package form

import (
	"math"

	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Simplify brings s to a nearly canonical form with the same values. Besides
// shortening it, this removes the redundant numbers that make a fit singular.
// Parts whose numbers agree to 7 digits count as equal, unless the arena is Fine.
func (a *Arena) Simplify(s *Sum) {
	for link := &s.First; *link != nil; {
		t := *link
		if t.Coef == 0 {
			*link = t.Next
			continue
		}
		a.simplifyTerm(t)
		if !isNeedlessBracket(t) {
			link = &t.Next
			continue
		}
		rest := Sum{t.Next}
		t.First.Arg.Scale(t.Coef, t.Free)
		rest.AddAll(t.First.Arg)
		*link = rest.First
	}
	mergeLikeTerms(s)
}

// isNeedlessBracket is true of c*(a + b), unless opening it would copy c into several terms that have no coefficient.
func isNeedlessBracket(t *Term) bool {
	f := t.Only()
	if f == nil || f.Op != Bracket || f.Power != 1 || f.Free || f.IsOffset() {
		return false
	}
	served := 0
	for inner := f.Arg.First; inner != nil; inner = inner.Next {
		if !inner.Free && !inner.IsConstant() {
			served++
		}
	}
	return served <= 1 || !t.Free && IsUnit(t.Coef)
}

func mergeLikeTerms(s *Sum) {
	for link := &s.First; *link != nil; {
		t := *link
		for other := &t.Next; *other != nil; {
			if like := *other; like.hash == t.hash {
				t.Coef, t.Free, *other = t.Coef+like.Coef, t.Free || like.Free, like.Next
			} else {
				other = &like.Next
			}
		}
		if t.Coef == 0 {
			*link = t.Next
		} else {
			link = &t.Next
		}
	}
}

// hashNumber rounds x's digits but keeps its whole exponent, which in the user's
// units may be beyond float32's.
func (a *Arena) hashNumber(x float64) uint64 {
	const coarseDrop, fineDrop = 29, 6 // bits
	drop := uint(coarseDrop)
	if a.Fine {
		drop = fineDrop
	}
	return (math.Float64bits(x) + 1<<(drop-1)) >> drop * 0x9e3779b97f4a7c15
}

// simplifyTerm takes the factors off a list of pending ones, to which a rule may
// add, and merges each into the term.
func (a *Arena) simplifyTerm(t *Term) {
	pending := Term{First: t.First}
	t.First = nil
	for pending.First != nil {
		f := pending.First
		pending.First = f.Next
		if f.Power == 0 && !f.Free {
			continue
		}
		if f.IsVariable() {
			f.hash = run.Mix(uint64(f.Var) + 1)
		} else if !a.simplifyCall(f, t, &pending) {
			continue
		}
		like := t.Find(f)
		if like == nil {
			t.Times(f)
			continue
		}
		// A new power may open a bracket, so the merged factor is looked at again.
		t.Remove(like)
		pending.Times(like.To(like.Power+f.Power, like.Free || f.Free))
	}
	t.hash = 7
	for f := t.First; f != nil; f = f.Next {
		t.hash += run.Mix(f.hash + a.hashNumber(f.Power)) // a sum, so that order does not matter
	}
}

// simplifyCall reports whether f remains. It may scale t, and add to pending.
func (a *Arena) simplifyCall(f *Factor, t, pending *Term) bool {
	if f.Op == tree.Exp {
		gatherExponentials(f, t, pending)
	}
	switch {
	case f.Op == Frame || f.IsChoice() && f.Op.IsOwn() && f.Arg.Len() == 2:
		a.simplifyArguments(f, t)
		return true
	case f.IsChoice() && f.Op.IsOwn():
		f.Op = Bracket // A mutation has added or removed an argument.
	case f.IsChoice():
		a.simplifyChoices(f)
	}
	if !f.IsChoice() {
		a.Simplify(&f.Arg)
	}
	if only := f.Arg.Only(); f.Arg.First == nil || only != nil && only.IsConstant() {
		value, free := 0.0, f.Free
		if only != nil {
			value, free = only.Coef, free || only.Free
		}
		if f.Op != Bracket {
			value, free = a.Definitions.Apply(f.Op, value, 0), true
		}
		t.Scale(math.Pow(value, f.Power), free)
		return false
	}

	var rewritten bool
	keepsScale := a.KeepsScales && !t.Free && IsUnit(t.Coef)
	switch f.Op {
	case Bracket:
		if inner := f.Arg.Only(); inner != nil && a.powerDistributes(f, inner) {
			t.Scale(math.Pow(inner.Coef, f.Power), inner.Free || f.Free && inner.Coef != 1)
			for g := inner.First; g != nil; g = g.Next {
				g.To(g.Power*f.Power, g.Free || f.Free)
			}
			pending.TimesAll(inner)
			return false
		}
		fallthrough
	case tree.Min, tree.Max:
		if !keepsScale {
			normaliseScale(f, t)
		}
	case tree.Abs:
		if rewritten = a.absIsNeedless(f); rewritten {
			f.Op = Bracket
		} else {
			normaliseScale(f, t)
		}
	case tree.Step:
		normaliseScale(f, a.Fixed(1)) // A step does not depend on the scale of its argument.
		if f.Power > 0 {
			f.To(1, false)
		}
	case tree.Exp:
		rewritten = a.extractFromExponential(f, t, pending)
	default:
		rewritten = removeQuarterTurns(f, t) || a.cancelInverse(f)
	}
	if rewritten {
		pending.Times(f)
		return false
	}

	hash := uint64(f.Op)
	for inner := f.Arg.First; inner != nil; inner = inner.Next {
		hash += run.Mix(inner.hash + a.hashNumber(inner.Coef))
	}
	f.hash = run.Mix(hash)
	return true
}

// simplifyChoices flattens min(min(a, b), c), and drops a choice that is repeated
// or is a constant that never wins. A lone choice is left as a bracket.
func (a *Arena) simplifyChoices(f *Factor) {
	pending := f.Arg
	f.Arg = Sum{}
	for pending.First != nil {
		t := pending.First
		pending.First = t.Next
		if t.Coef == 0 {
			t.First = nil
		}
		a.simplifyTerm(t)
		if only := t.Only(); only != nil && only.Op == f.Op && only.Power == 1 && !only.Free && t.Coef > 0 {
			only.Arg.Scale(t.Coef, t.Free)
			pending.AddAll(only.Arg)
			continue
		}
		like := f.Arg.First
		for like != nil && (like.hash != t.hash || like.Coef != t.Coef && !t.IsConstant()) {
			like = like.Next
		}
		if like == nil {
			f.Arg.Add(t)
		} else {
			like.Coef = f.Op.Apply(like.Coef, t.Coef)
		}
	}
	if f.Arg.Len() < 2 {
		f.Op = Bracket
	}
}

// isNonNegative reports whether f's base is known never to be negative.
func (a *Arena) isNonNegative(f *Factor) bool {
	switch f.Op {
	case tree.Var:
		return a.Signs[f.Var] >= NonNegative
	case tree.Exp, tree.Abs, tree.Cosh, tree.Acos, tree.Step:
		return true
	case Bracket:
		for t := f.Arg.First; t != nil; t = t.Next {
			if t.Coef < 0 || !a.hasNonNegativeBases(t) {
				return !IsWhole(f.Power)
			}
		}
		return true
	}
	return !IsWhole(f.Power)
}

func (a *Arena) hasNonNegativeBases(t *Term) bool {
	for f := t.First; f != nil; f = f.Next {
		if !a.isNonNegative(f) {
			return false
		}
	}
	return true
}

// powerDistributes reports whether (c*x*y)^p = c^p * x^p * y^p.
func (a *Arena) powerDistributes(f *Factor, inner *Term) bool {
	if IsWhole(f.Power) && !f.Free {
		return true
	}
	only := inner.Only()
	if a.KeepsGroups && f.Free && only == nil && inner.Coef > 0 {
		return false
	}
	return inner.Coef > 0 && (only != nil && math.Abs(only.Power) == 1 || a.hasNonNegativeBases(inner))
}

func (a *Arena) absIsNeedless(f *Factor) bool {
	inner := f.Arg.Only()
	return IsWhole(f.Power/2) && !f.Free || inner != nil && inner.Coef > 0 && a.hasNonNegativeBases(inner)
}

// normaliseScale fixes one coefficient of c*(a*x + b)^p at 1 or -1, since it has a
// number too many. It prefers one that is already fixed, and then the constant.
func normaliseScale(f *Factor, t *Term) {
	var pivot *Term
	for inner := f.Arg.First; inner != nil; inner = inner.Next {
		switch {
		case inner.Coef == 0:
		case !inner.Free && IsUnit(inner.Coef):
			return
		case pivot == nil || !inner.Free || pivot.Free && inner.IsConstant():
			pivot = inner
		}
	}
	if pivot == nil {
		return
	}
	size := math.Abs(pivot.Coef)
	t.Scale(math.Pow(size, f.Power), pivot.Free || f.Free)
	for inner := f.Arg.First; inner != nil; inner = inner.Next {
		inner.Coef /= size
	}
	pivot.Free = false
}
