package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// mutation is blind variation: it does not look at the residual. Most mutations
// keep the size of what they touch, so that the fit starts near the parent. Each
// is given a simplified form that is not empty, with its sites in b.sites.
type mutation struct {
	move
	weight int
	apply  func(b *breeder, s *form.Sum, mate form.Packed)
}

// mutate applies a random mutation, and returns which.
func (b *breeder) mutate(s *form.Sum, mate form.Packed) moveSet {
	if b.mutationTickets == nil {
		return 0
	}
	b.sites.Collect(s)
	row := pick(&b.random, b.mutationTickets...)
	row.apply(b, s, mate)
	return b.counts.try(row.move)
}

func (b *breeder) termSite() form.Site { return pick(&b.random, b.sites.Terms...) }
func (b *breeder) sumSite() *form.Sum  { return pick(&b.random, b.sites.Sums...).Sum }

// factorSite draws the site of a factor, and again a few times while that is unsuitable. For a constant it returns
// a site with no factor.
func (b *breeder) factorSite(isUnsuitable func(*form.Factor) bool) form.Site {
	if len(b.sites.Factors) == 0 {
		return form.Site{}
	}
	return b.redrawn(pick(&b.random, b.sites.Factors...), isUnsuitable)
}

func (b *breeder) redrawn(site form.Site, isUnsuitable func(*form.Factor) bool) form.Site {
	for i := 0; i < siteRedraws && isUnsuitable != nil && isUnsuitable(site.Factor); i++ {
		site = pick(&b.random, b.sites.Factors...)
	}
	return site
}

// randomFactor returns nil if the form is a constant.
func (b *breeder) randomFactor() *form.Factor { return b.factorSite(nil).Factor }

// rewrite keeps the value but changes the shape, and so what is shortest and what
// can be reached next.
func (b *breeder) rewrite(*form.Sum, form.Packed) {
	site := b.factorSite(nil)
	if site.Factor == nil || b.HalveAngle(site) || b.DoubleAngle(site) || b.MergeLogs(site) {
		return
	}
	site = b.redrawn(site, func(f *form.Factor) bool { return f.Op != form.Bracket })
	switch wheel := b.spin(); {
	case wheel.within(factorOutShare) || site.Factor.Op != form.Bracket:
		b.FactorOut(b.factorSite(nil), b.chance(forceOutChance))
	case wheel.within(multiplyOutShare):
		b.MultiplyOut(site)
	default:
		if by := b.randomFactor(); by.IsVariable() {
			b.Rescale(site, b.CloneFactor(by).To(by.Power*b.anySign(), by.Free))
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

// remove drops a term or a factor.
func (b *breeder) remove(*form.Sum, form.Packed) {
	if site := b.termSite(); site.Sum.Only() == nil && b.coin() {
		site.Sum.Remove(site.Term)
	} else if t := site.Term; !t.IsConstant() {
		b.keepingSize(t, keepSizeOnRemove, func() { t.Remove(b.anyFactor(t)) })
	}
}

func (b *breeder) changePower(*form.Sum, form.Packed) {
	switch f := b.randomFactor(); {
	case f == nil || b.coin():
		t := b.termSite().Term
		b.keepingSize(t, keepSizeOnPower, func() { t.Times(b.randomPower(false)) })
	case b.coin():
		f.To(f.Power+pick(&b.random, powerSteps...), !form.IsWhole(2*f.Power))
	default:
		f.To(pick(&b.random, plainPowers...), false)
	}
}

func (b *breeder) freePowerLaw(s *form.Sum, _ form.Packed) {
	b.freePowers(b.termSite().Term, true)
	if b.coin() {
		b.freeCoefs(*s, freeOtherPowersChance)
	}
}

// changeFactor swaps a function or a variable for another, or wraps or shifts a variable.
func (b *breeder) changeFactor(*form.Sum, form.Packed) {
	switch f := b.randomFactor(); {
	case f == nil:
	case f.IsChoice() && f.Op.IsOwn():
		f.Become(b.randomKink(f.Arg.First, f.Arg.First.Next).To(f.Power, f.Free))
	case f.IsChoice():
		f.Op = tree.Min + tree.Max - f.Op
	case !f.IsVariable():
		f.Op = pick(&b.random, b.swaps...)
		if b.coin() {
			f.To(1, false)
		}
	case b.chance(swapVariableChance):
		f.Var = uint16(b.randomVariable())
	case b.coin():
		f.Become(b.randomWrap(b.variableTerm(int(f.Var))))
	default:
		shift := b.Free(shiftSize * b.normal() * b.variables[f.Var].rms)
		f.Become(b.Group(b.variableTerm(int(f.Var)), shift).To(f.Power, f.Free))
	}
}

// partToInsert returns a new part, or one borrowed from the mate or from s itself. It overwrites b.sites.
func (b *breeder) partToInsert(s form.Sum, mate form.Packed) *form.Term {
	switch wheel := b.spin(); {
	case wheel.within(plainMateShare):
		return b.borrowPart(b.Unpack(mate))
	case wheel.within(mateShare):
		s = b.Unpack(mate)
	case wheel.within(ownPartShare):
	case wheel.within(powerPartShare):
		return b.randomMonomial(1, false)
	default:
		return b.randomPart()
	}
	part := b.borrowPart(s)
	if b.chance(wrapBorrowedChance) {
		return b.TermOf(b.randomWrap(part))
	}
	return part
}

func (b *breeder) addTerm(s *form.Sum, mate form.Packed) {
	site := b.termSite()
	part := b.partToInsert(*s, mate)
	if b.chance(fullTermChance) {
		part.Coef *= b.anySign()
	} else {
		part.Scale(newTermSize*b.normal()*b.typicalSize(site.Term)/b.typicalSize(part), true)
	}
	site.Sum.Add(part)
}

func (b *breeder) multiplyTerm(s *form.Sum, mate form.Packed) {
	t := b.termSite().Term
	part := b.partToInsert(*s, mate)
	if !t.IsConstant() && b.chance(displaceFactorChance) {
		t.Remove(b.anyFactor(t))
	}
	t.Times(b.Group(part).To(b.sign(divideChance), false))
}

func (b *breeder) replaceTerm(s *form.Sum, mate form.Packed) {
	t := b.termSite().Term
	part := b.partToInsert(*s, mate)
	if b.chance(keepSizeOnReplace) {
		part.Scale(math.Copysign(b.typicalSize(t)/b.typicalSize(part), t.Coef), true)
	}
	t.Become(part)
}
