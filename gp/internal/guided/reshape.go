package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// These mutations change which functions a form has.

// bend multiplies outer by f(k*u)/k, where u is inner. Nearly every f is near the
// identity for a small k*u, so the child starts near its parent, and the fit
// decides how far to bend.
func (b *breeder) bend(outer, inner *form.Term) {
	if b.bends == nil {
		outer.TimesAll(inner)
		return
	}
	op, power := pick(&b.random, b.bends...), b.sign(divideChance)
	for f := inner.First; f != nil; f = f.Next {
		f.Power *= power
	}
	k := 1.0
	if !b.chance(unitBendChance) {
		k = b.logUniform(bendSizes) / b.typicalSize(inner)
		if op == tree.Asin || op == tree.Acos || op == tree.Tan {
			k *= arcBendScale
		}
	}
	if op == tree.Exp {
		k *= b.anySign()
	}
	inner.Coef, inner.Free = k, true
	if b.coin() {
		b.freePowers(inner, b.coin())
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
	if b.chance(freeOuterChance) {
		b.freePowers(outer, b.coin())
	}
}

// bendSum puts a whole sum under a function, and bendFactors some factors of a term.
func (b *breeder) bendSum(*form.Sum, form.Packed) {
	s := b.sumSite()
	inner := b.TermOf(b.bracket(*s))
	*s = form.SumOf(b.Free(1))
	b.bend(s.First, inner)
}

func (b *breeder) bendFactors(*form.Sum, form.Packed) {
	t, inner, stayChance := b.termSite().Term, b.Fixed(1), pick(&b.random, stayChances...)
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
	if b.kinks == nil || f == nil {
		b.changeFactor(s, mate)
		return
	}
	t, u, clipsTerm := b.termSite().Term, b.baseOf(f), b.coin()
	if clipsTerm {
		u.Become(t)
	}

	// The two sides meet on a random row.
	row := b.below(len(b.previewed))
	level, v := float64(b.previewTerm(u)[row]), b.Free(1)
	switch b.below(4) {
	case 0:
		v = b.randomMonomial(1, false)
	case 1:
		v = b.partToInsert(*s, mate)
	case 2:
		v = b.CloneTerm(u)
		if !v.IsConstant() {
			b.anyFactor(v).Power *= b.logUniform(clipPowers)
		}
		b.freePowers(v, false)
	}
	v.Scale(level/float64(b.previewTerm(v)[row]), true)

	if kink := b.randomKink(u, v); clipsTerm {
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
	base, other := b.baseOf(old), b.randomMonomial(1, true)
	// Like quantities need no coefficient.
	if ratio := b.typicalSize(base) / b.typicalSize(other); ratio > likeRatio || ratio < 1.0/likeRatio {
		other.Scale(ratio, true)
	}
	var replacement *form.Factor
	switch wheel := b.spin(); {
	case wheel.within(substituteKinkShare) && b.kinks != nil:
		replacement = b.randomKink(base, other)
	case wheel.within(substituteSumShare):
		other.Coef *= b.sign(substituteMinusChance)
		replacement = b.Group(base, other)
	case wheel.within(substituteProductShare) || old.IsVariable() || old.IsChoice():
		replacement = b.Group(base.TimesAll(other))
		base.Scale(1/b.typicalSize(b.TermOf(b.CloneFactor(replacement)))*b.typicalSize(b.baseOf(old)), true)
	default:
		replacement = b.Call(pick(&b.random, b.swaps...), base.First.Arg)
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
	f := b.factorSite(func(f *form.Factor) bool { return f.IsVariable() && math.Abs(f.Power) > tinyPower }).Factor
	if f == nil || f.IsChoice() {
		return
	}
	switch {
	case math.Abs(f.Power) <= tinyPower:
		f.Become(b.Group(b.Fixed(1), b.Free(f.Power).Times(b.Call(tree.Log, form.SumOf(b.baseOf(f))))))
	case f.Op == form.Bracket && f.Arg.Constant() != nil && f.Arg.Only() == nil:
		constant := f.Arg.Constant()
		f.Arg.Remove(constant)
		f.Arg.Scale(f.Power/constant.Coef, true)
		f.Op = tree.Exp
		f.To(1, false)
	case !f.IsVariable() && f.Op != form.Bracket:
		// Taylor's series about a typical argument.
		at, step := float64(b.preview(f.Arg)[b.below(len(b.previewed))]), taylorStep
		apply := func(x float64) float64 { return b.Definitions.Apply(f.Op, x, 0) }
		below, here, above := apply(at-step), apply(at), apply(at+step)
		slope, curve := (above-below)/(2*step), (above-2*here+below)/(2*step*step)*float64(b.count(0.5))
		argument := func(power float64) *form.Factor { return b.bracket(b.Clone(f.Arg)).To(power, false) }
		linear, square := b.Free(slope-2*curve*at).Times(argument(1)), b.Free(curve).Times(argument(2))
		series := b.Group(b.Free(here-at*(slope-curve*at)), linear, square)
		f.Become(series.To(f.Power, f.Free))
	}
}

// rewrap keeps one inner term of a function or a bracket, and puts it under
// another function. The powers around it may have to move for that to fit.
func (b *breeder) rewrap(*form.Sum, form.Packed) {
	site := b.factorSite((*form.Factor).IsVariable)
	if site.Factor == nil {
		return
	}
	inner := site.Factor.Arg.First
	for inner != nil && (inner.IsConstant() || inner.Next != nil && b.chance(skipTermChance)) {
		inner = inner.Next
	}
	if inner == nil {
		return
	}
	inner = b.roundedPowers(b.CloneTerm(inner))
	b.keepingSize(site.Term, 1, func() {
		if b.chance(dropWrapperChance) {
			site.Term.Remove(site.Factor)
		}
		if b.coin() {
			site.Term.Times(b.randomWrap(inner))
			return
		}
		// As a bend, it starts near the identity, so the term must give up the argument.
		site.Term.Times(b.Group(b.CloneTerm(inner)).To(-1, false))
		b.bend(site.Term, inner)
	})
}
