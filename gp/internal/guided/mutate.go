package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// mutation is blind variation: it does not look at the residual. Most mutations
// keep the size of what they touch, so that the fit starts near the parent. Each
// is given a simplified form that is not empty, with its sites in b.sites.
type mutation func(b *breeder, s *form.Sum, mate form.Packed)

type weightedMutation struct {
	weight int
	apply  mutation
}

var mutations = tickets([]weightedMutation{
	{3, (*breeder).rewrite},
	{2, (*breeder).remove},
	{2, (*breeder).changePower},
	{3, (*breeder).freePowerLaw},
	{2, (*breeder).changeFactor},
	{2, (*breeder).addTerm},
	{2, (*breeder).multiplyTerm},
	{2, (*breeder).replaceTerm},
	{1, (*breeder).bendSum},
	{3, (*breeder).bendFactors},
	{1, (*breeder).addConstant},
	{1, (*breeder).jolt},
	{1, (*breeder).unwrap},
	{1, (*breeder).clip},
	{int(xSub), (*breeder).substitute},
	{int(xSub), (*breeder).takeLimit},
	{int(xSub), (*breeder).rewrap},
})

func tickets(table []weightedMutation) (all []mutation) {
	for _, row := range table {
		for range row.weight {
			all = append(all, row.apply)
		}
	}
	return all
}

func (b *breeder) mutate(s *form.Sum, mate form.Packed) {
	b.sites.Collect(s)
	pick(&b.dice, mutations...)(b, s, mate)
}

func (b *breeder) termSite() form.Site { return pick(&b.dice, b.sites.Terms...) }
func (b *breeder) sumSite() *form.Sum  { return pick(&b.dice, b.sites.Sums...).Sum }

// randomFactor returns nil if the form is a constant.
func (b *breeder) randomFactor() *form.Factor {
	if len(b.sites.Factors) == 0 {
		return nil
	}
	return pick(&b.dice, b.sites.Factors...).Factor
}

// rewrite keeps the value but changes the shape, and so what is shortest and what
// can be reached next.
func (b *breeder) rewrite(*form.Sum, form.Packed) {
	if len(b.sites.Factors) == 0 {
		return
	}
	site := pick(&b.dice, b.sites.Factors...)
	if b.HalveAngle(site) || b.DoubleAngle(site) || b.MergeLogs(site) {
		return
	}
	for range 3 { // most rewrites want a bracket
		if site.Factor.Op != form.Bracket {
			site = pick(&b.dice, b.sites.Factors...)
		}
	}
	switch draw := b.uniform(); {
	case draw < 0.45 || site.Factor.Op != form.Bracket:
		b.FactorOut(pick(&b.dice, b.sites.Factors...), b.chance(0.35))
	case draw < 0.8:
		b.MultiplyOut(site)
	default:
		if by := b.randomFactor(); by.IsVariable() {
			b.Rescale(site, b.CloneFactor(by).To(by.Power*b.sign(0.5), by.Free))
		}
	}
}

// keepingSize runs an edit of t, and by chance restores the term's size.
func (b *breeder) keepingSize(t *form.Term, chance float64, edit func()) {
	if !b.chance(chance) {
		edit()
		return
	}
	before := b.typicalSize(t)
	edit()
	if ratio := before / b.typicalSize(t); isUsable(ratio) {
		t.Scale(ratio, true)
	}
}

func (b *breeder) remove(*form.Sum, form.Packed) {
	if site := b.termSite(); site.Sum.Only() == nil && b.chance(0.5) {
		site.Sum.Remove(site.Term)
	} else if t := site.Term; !t.IsConstant() {
		b.keepingSize(t, 0.7, func() { t.Remove(b.anyFactor(t)) })
	}
}

func (b *breeder) changePower(*form.Sum, form.Packed) {
	switch f := b.randomFactor(); {
	case f == nil || b.chance(0.5):
		t := b.termSite().Term
		b.keepingSize(t, 0.5, func() { t.Times(b.randomPower(false)) })
	case b.chance(0.5):
		f.To(f.Power+pick[float64](&b.dice, 1, -1, 1, -1, 2, -2), !form.IsWhole(2*f.Power))
	default:
		f.To(pick(&b.dice, 1, -1, 2, -2, 0.5, -0.5, 3), false)
	}
}

func (b *breeder) freePowerLaw(s *form.Sum, _ form.Packed) {
	b.freePowers(b.termSite().Term, true)
	if b.chance(0.5) {
		b.freeCoefs(*s, 0.5)
	}
}

func (b *breeder) changeFactor(*form.Sum, form.Packed) {
	switch f := b.randomFactor(); {
	case f == nil:
	case f.IsChoice():
		f.Op = tree.Min + tree.Max - f.Op
	case !f.IsVariable():
		if f.Op = pick(&b.dice, b.swaps...); b.chance(0.5) {
			f.To(1, false)
		}
	case b.chance(0.6):
		f.Var = uint16(b.randomVariable())
	case b.chance(0.5):
		f.Become(b.randomWrap(b.variableTerm(int(f.Var))))
	default:
		shift := b.Free(0.3 * b.bell() * b.variables[f.Var].rms)
		f.Become(b.Group(b.variableTerm(int(f.Var)), shift).To(f.Power, f.Free))
	}
}

// partToInsert may borrow from the mate, which is the only crossover. It leaves
// b.sites spoilt.
func (b *breeder) partToInsert(s form.Sum, mate form.Packed) *form.Term {
	source := b.uniform()
	switch {
	case source >= 0.7:
		return b.randomPart()
	case source >= 0.55:
		return b.randomMonomial(1, false)
	case source < 0.35:
		s = b.Unpack(mate)
	}
	part := b.borrowPart(s)
	if source > 0.2 && b.chance(0.4) {
		return b.TermOf(b.randomWrap(part))
	}
	return part
}

func (b *breeder) addTerm(s *form.Sum, mate form.Packed) {
	site := b.termSite()
	part := b.partToInsert(*s, mate)
	if b.chance(0.3) {
		part.Coef *= b.sign(0.5)
	} else {
		part.Scale(0.1*b.bell()*b.typicalSize(site.Term)/b.typicalSize(part), true)
	}
	site.Sum.Add(part)
}

func (b *breeder) multiplyTerm(s *form.Sum, mate form.Packed) {
	t := b.termSite().Term
	part := b.partToInsert(*s, mate)
	if !t.IsConstant() && b.chance(0.4) {
		t.Remove(b.anyFactor(t))
	}
	t.Times(b.Group(part).To(b.sign(0.25), false))
}

func (b *breeder) replaceTerm(s *form.Sum, mate form.Packed) {
	t := b.termSite().Term
	part := b.partToInsert(*s, mate)
	if b.chance(0.6) {
		part.Scale(math.Copysign(b.typicalSize(t)/b.typicalSize(part), t.Coef), true)
	}
	t.Become(part)
}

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

func (b *breeder) addConstant(*form.Sum, form.Packed) { b.sumSite().Add(b.Free(0.3 * b.bell())) }

// jolt is a way out of a local minimum of the fit.
func (b *breeder) jolt(*form.Sum, form.Packed) {
	by := -1.0
	if !b.chance(0.2) {
		by = math.Exp(b.bell() * pick(&b.dice, 0.1, 0.7))
	}
	b.termSite().Term.Scale(by, true)
}

// unwrap drops a function, or lets its argument replace the whole form or any sum.
func (b *breeder) unwrap(s *form.Sum, _ form.Packed) {
	switch f := b.randomFactor(); {
	case f == nil || f.IsVariable():
	case b.chance(0.5):
		f.Op = form.Bracket
	case b.chance(0.5):
		*b.termSite().Sum = b.Clone(f.Arg)
	default:
		*s = f.Arg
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
		below, here, above := f.Op.Apply(at-step, 0), f.Op.Apply(at, 0), f.Op.Apply(at+step, 0)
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
