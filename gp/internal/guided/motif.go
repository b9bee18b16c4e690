package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// A motif is an inner part of a good form, which an island uses as if it were a
// variable. Long approximations of a law tend to hold its true arguments, such as
// x/sqrt(a*t), long before they hold its functions.

const (
	largestMotif = 13
	motifChance  = 0.35 // that a motif stands where a variable was to
)

// chooseMotifs takes up to count motifs from the forms that is.selector offers.
func (is *island) chooseMotifs(count int) {
	is.motifs = is.motifs[:0]
	for tries := 0; tries < 8*count && len(is.motifs) < count; tries++ {
		is.root = is.Unpack(is.selector.choose(&is.dice).Form)
		is.sites.Collect(&is.root)
		site := is.termSite()
		switch {
		case site.Owner == nil:
			continue
		case site.Owner.IsChoice() || is.chance(0.65):
			is.root = form.SumOf(is.roundedPowers(is.CloneTerm(site.Term)))
		case is.chance(0.6):
			is.root = form.SumOf(is.TermOf(is.Call(form.Bracket, *site.Sum)))
		default:
			is.root = form.SumOf(is.TermOf(is.Call(site.Owner.Op, *site.Sum)))
		}
		is.Simplify(&is.root)
		if m := form.Measure(is.root, is.ops); m.Size >= 3 && m.Size <= largestMotif && m.Freedom <= 2 {
			is.motifs = append(is.motifs, form.Pack(nil, is.root))
		}
	}
}

// roundedPowers returns t with no coefficient, and with its powers rounded to
// halves after one of them has been brought to 1.
func (b *breeder) roundedPowers(t *form.Term) *form.Term {
	if t.Coef, t.Free = 1, false; t.IsConstant() {
		return t
	}
	unit := 1.0
	if t.HasFreePower() || b.chance(0.4) {
		unit = b.anyFactor(t).Power
	}
	for f := t.First; f != nil; f = f.Next {
		f.To(math.Round(2*f.Power/unit)/2, false)
	}
	return t
}

func (b *breeder) randomMotif() *form.Factor {
	return b.Call(form.Bracket, b.Unpack(pick(&b.dice, b.motifs...)))
}

// functionsOfMotifs lists the usual functions of each motif, at several scales.
func (b *breeder) functionsOfMotifs(offer func(*form.Term)) {
	for _, motif := range b.motifs {
		raised := func(power float64) *form.Term {
			return b.TermOf(b.Call(form.Bracket, b.Unpack(motif)).To(power, false))
		}
		for _, power := range []float64{1, -1, 2, -2, 0.5, -0.5} {
			offer(raised(power))
			for range 8 {
				offer(b.TermOf(b.randomWrap(raised(power))))
			}
			if b.ops.Has(tree.Exp) {
				decay := raised(power)
				decay.Coef = b.sign(0.5)
				offer(b.TermOf(b.Group(b.Fixed(1), b.Fixed(b.sign(0.7)).Times(b.Call(tree.Exp, form.SumOf(decay)))).To(b.sign(0.6), false)))
			}
		}
	}
}
