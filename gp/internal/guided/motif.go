package guided

import (
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// A motif is an inner part of a good form, which an island uses as if it were a
// variable. Long approximations of a law tend to hold its true arguments, such as
// x/sqrt(a*t), long before they hold its functions.

// chooseMotifs takes up to count motifs from the forms that is.selector offers.
func (is *island) chooseMotifs(count int) {
	is.motifs = is.motifs[:0]
	for tries := 0; tries < triesPerMotif*count && len(is.motifs) < count; tries++ {
		is.root = is.Unpack(is.selector.choose(&is.random).Form)
		is.sites.Collect(&is.root)
		site := is.termSite()
		switch {
		case site.Owner == nil:
			continue
		case site.Owner.IsChoice() || is.chance(termMotifChance):
			is.root = form.SumOf(is.roundedPowers(is.CloneTerm(site.Term)))
		case is.chance(sumMotifChance):
			is.root = form.SumOf(is.TermOf(is.bracket(*site.Sum)))
		default:
			is.root = form.SumOf(is.TermOf(is.Call(site.Owner.Op, *site.Sum)))
		}
		is.Simplify(&is.root)
		m := form.Measure(is.root, is.ops)
		if m.Size >= smallestMotif && m.Size <= largestMotif && m.Freedom <= motifFreedom {
			is.motifs = append(is.motifs, form.Pack(nil, is.root))
		}
	}
}

// roundedPowers returns t with no coefficient, and with its powers rounded to
// halves after one of them has been brought to 1.
func (b *breeder) roundedPowers(t *form.Term) *form.Term {
	t.Coef, t.Free = 1, false
	if t.IsConstant() {
		return t
	}
	unit := 1.0
	if t.HasFreePower() || b.chance(rescaleMotifChance) {
		unit = b.anyFactor(t).Power
	}
	for f := t.First; f != nil; f = f.Next {
		f.To(nearestHalf(f.Power/unit), false)
	}
	return t
}

// functionsOfMotifs lists the usual functions of each motif, at several scales.
func (b *breeder) functionsOfMotifs(offer func(*form.Term)) {
	for _, motif := range b.motifs {
		raised := func(power float64) *form.Term { return b.TermOf(b.bracket(b.Unpack(motif)).To(power, false)) }
		for _, power := range listedMotifPowers {
			offer(raised(power))
			for range wrapsPerMotifPower {
				offer(b.TermOf(b.randomWrap(raised(power))))
			}
			if b.ops.Has(tree.Exp) {
				decay := raised(power)
				decay.Coef = b.anySign()
				exp := b.Fixed(b.sign(expMinusChance)).Times(b.Call(tree.Exp, form.SumOf(decay)))
				offer(b.TermOf(b.Group(b.Fixed(1), exp).To(b.sign(expDivideChance), false)))
			}
		}
	}
}
