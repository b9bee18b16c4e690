package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// These mutations change which functions a form has.

// bend multiplies outer by f(k*u)/k in place of u. Nearly every f is near the
// identity for a small k*u, so the child starts near its parent, and the fit
// decides how far to bend.
func (b *breeder) bend(outer, inner *form.Term) {
	if b.bends == nil {
		outer.TimesAll(inner)
		return
	}
	op, power := pick(&b.dice, b.bends...), b.sign(0.25)
	for f := inner.First; f != nil; f = f.Next {
		f.Power *= power
	}
	k := 1.0
	if !b.chance(0.2) {
		k = b.logUniform(0.2, 2) / b.typicalSize(inner)
		if op == tree.Asin || op == tree.Acos || op == tree.Tan {
			k *= 0.2
		}
	}
	if op == tree.Exp {
		k *= b.sign(0.5)
	}
	inner.Coef, inner.Free = k, true
	if b.chance(0.5) {
		b.freePowers(inner, b.chance(0.5))
	}

	bent := b.Call(op, form.SumOf(inner))
	switch {
	case isLog(op):
		bent.Arg.Add(b.Fixed(1))
	case op == tree.Exp:
		bent = b.Group(b.Free(-1), b.TermOf(bent))
	case op == tree.Acos:
		bent = b.Group(b.Free(math.Pi/2), b.Fixed(-1).Times(bent))
	}
	outer.Times(bent.To(power, false)).Scale(math.Pow(k, -power), true)
	if b.chance(0.4) {
		b.freePowers(outer, b.chance(0.5))
	}
}

func (b *breeder) bendSum(*form.Sum, form.Packed) {
	s := b.sumSite()
	inner := b.TermOf(b.Call(form.Bracket, *s))
	*s = form.SumOf(b.Free(1))
	b.bend(s.First, inner)
}

func (b *breeder) bendFactors(*form.Sum, form.Packed) {
	t, inner, stayChance := b.termSite().Term, b.Fixed(1), pick(&b.dice, 0, 0.3, 0.5)
	for f := t.First; f != nil; {
		next := f.Next
		if !b.chance(stayChance) {
			t.Remove(f)
			inner.Times(f)
		}
		f = next
	}
	if !inner.IsConstant() {
		b.bend(t, inner)
	}
}

// clip puts a kink in a term or a base, where it passes a constant or another part.
func (b *breeder) clip(s *form.Sum, mate form.Packed) {
	f := b.randomFactor()
	if b.choose == nil || f == nil {
		b.changeFactor(s, mate)
		return
	}
	t, u := b.termSite().Term, b.Fixed(1)
	if b.chance(0.5) {
		u.Become(t)
	} else {
		t = nil
		u.Times(b.CloneFactor(f).To(1, false))
	}

	// The two sides meet on a random row.
	row := b.below(len(b.glimpsed))
	level, v := float64(b.glimpseTerm(u)[row]), b.Free(1)
	switch b.below(4) {
	case 0:
		v = b.randomMonomial(1, false)
	case 1:
		v = b.partToInsert(*s, mate)
	case 2:
		v = b.CloneTerm(u)
		if !v.IsConstant() {
			b.anyFactor(v).Power *= b.logUniform(0.3, 3)
		}
		b.freePowers(v, false)
	}
	v.Scale(level/float64(b.glimpseTerm(v)[row]), true)

	if kink := b.randomKink(u, v); t != nil {
		t.Become(b.TermOf(kink))
	} else {
		f.Become(kink.To(f.Power, f.Free))
	}
}

// substitute changes one base wherever it occurs, since laws repeat their parts.
func (b *breeder) substitute(*form.Sum, form.Packed) {
	old := b.randomFactor()
	if old == nil {
		return
	}
	base, other := b.TermOf(b.CloneFactor(old).To(1, false)), b.randomMonomial(1, true)
	// Like quantities need no coefficient.
	if ratio := b.typicalSize(base) / b.typicalSize(other); ratio > 5 || ratio < 0.2 {
		other.Scale(ratio, true)
	}
	var replacement *form.Factor
	switch draw := b.uniform(); {
	case draw < 0.3 && b.choose != nil:
		replacement = b.randomKink(base, other)
	case draw < 0.6:
		other.Coef *= b.sign(0.6)
		replacement = b.Group(base, other)
	case draw < 0.8 || old.IsVariable() || old.IsChoice():
		replacement = b.Group(base.TimesAll(other))
		base.Scale(1/b.typicalSize(b.TermOf(b.CloneFactor(replacement)))*b.typicalSize(b.TermOf(b.CloneFactor(old).To(1, false))), true)
	default:
		replacement = b.Call(pick(&b.dice, b.swaps...), base.First.Arg)
	}
	pattern := *old
	for _, site := range b.sites.Factors {
		if f := site.Factor; f.SameBase(&pattern) {
			f.Become(b.CloneFactor(replacement).To(f.Power, f.Free))
		}
	}
}

// takeLimit replaces a factor by what it may only be imitating: a tiny power by a
// logarithm, a huge one by an exponential, and a function by a parabola.
func (b *breeder) takeLimit(*form.Sum, form.Packed) {
	f := b.randomFactor()
	for range 3 {
		if f != nil && f.IsVariable() && math.Abs(f.Power) > 0.3 {
			f = b.randomFactor()
		}
	}
	if f == nil || f.IsChoice() {
		return
	}
	base := func() *form.Factor { return b.CloneFactor(f).To(1, false) }
	switch {
	case math.Abs(f.Power) <= 0.3:
		f.Become(b.Group(b.Fixed(1), b.Free(f.Power).Times(b.Call(tree.Log, form.SumOf(b.TermOf(base()))))))
	case f.Op == form.Bracket && f.Arg.Constant() != nil && f.Arg.Only() == nil:
		constant := f.Arg.Constant()
		f.Arg.Remove(constant)
		f.Arg.Scale(f.Power/constant.Coef, true)
		f.Op = tree.Exp
		f.To(1, false)
	case !f.IsVariable() && f.Op != form.Bracket:
		// Taylor's series about a typical argument.
		at, step := float64(b.glimpse(f.Arg)[b.below(len(b.glimpsed))]), 1e-3
		apply := func(x float64) float64 { return b.Definitions.Apply(f.Op, x, 0) }
		below, here, above := apply(at-step), apply(at), apply(at+step)
		slope, curve := (above-below)/(2*step), (above-2*here+below)/(2*step*step)*float64(b.count(0.5))
		argument := func(power float64) *form.Factor { return b.Call(form.Bracket, b.Clone(f.Arg)).To(power, false) }
		series := b.Group(b.Free(here-at*(slope-curve*at)), b.Free(slope-2*curve*at).Times(argument(1)), b.Free(curve).Times(argument(2)))
		f.Become(series.To(f.Power, f.Free))
	}
}

// rewrap keeps one inner term of a function or a bracket, and puts it under
// another function. The powers around it may have to move for that to fit.
func (b *breeder) rewrap(*form.Sum, form.Packed) {
	if len(b.sites.Factors) == 0 {
		return
	}
	site := pick(&b.dice, b.sites.Factors...)
	for range 3 {
		if site.Factor.IsVariable() {
			site = pick(&b.dice, b.sites.Factors...)
		}
	}
	inner := site.Factor.Arg.First
	for inner != nil && (inner.IsConstant() || inner.Next != nil && b.chance(0.3)) {
		inner = inner.Next
	}
	if inner == nil {
		return
	}
	inner = b.roundedPowers(b.CloneTerm(inner))
	b.keepingSize(site.Term, 1, func() {
		if b.chance(0.7) {
			site.Term.Remove(site.Factor)
		}
		if b.chance(0.5) {
			site.Term.Times(b.randomWrap(inner))
			return
		}
		// As a bend, it starts near the identity, so the term must give up the argument.
		site.Term.Times(b.Group(b.CloneTerm(inner)).To(-1, false))
		b.bend(site.Term, inner)
	})
}
