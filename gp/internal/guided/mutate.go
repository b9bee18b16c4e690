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
	row := pick(&b.dice, b.mutationTickets...)
	row.apply(b, s, mate)
	return b.counts.try(row.move)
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
	case f.IsChoice() && f.Op.IsOwn():
		f.Become(b.randomKink(f.Arg.First, f.Arg.First.Next).To(f.Power, f.Free))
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
