package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

func (b *breeder) randomVariable() int { return pick(&b.random, b.pool...) }

// randomPower returns a variable to a small power or, if plain, to 1 or -1.
func (b *breeder) randomPower(plain bool) *form.Factor {
	index, power := b.randomVariable(), 0.0
	switch {
	case plain:
		power = b.sign(plainDivideChance)
	case b.chance(rarePowerChance):
		power = pick(&b.random, rarePowers...)
	default:
		power = pick(&b.random, usualPowers...)
	}
	if !b.variables[index].nonZero || !b.ops.Has(tree.Div) {
		power = math.Abs(power)
	}
	if power == 0.5 && b.signs[index] == form.AnySign {
		power = 2
	}
	return b.Variable(index).To(power, false)
}

func hasVariable(t *form.Term, index int) bool {
	for f := t.First; f != nil; f = f.Next {
		if f.IsVariable() && int(f.Var) == index {
			return true
		}
	}
	return false
}

// randomMonomial returns a product of powers of so many distinct variables, some of which a motif may replace.
func (b *breeder) randomMonomial(variables int, plain bool) *form.Term {
	t := b.Fixed(1)
	if variables > 0 && len(b.motifs) > 0 && (b.isPure || b.chance(motifChance)) {
		t.Times(b.bracket(b.Unpack(pick(&b.random, b.motifs...))).To(pick(&b.random, motifPowers...), false))
		variables = b.below(variables)
		if b.isPure && variables > 0 {
			return t.TimesAll(b.randomMonomial(variables, plain))
		}
	}
	for left := min(variables, len(b.pool)); left > 0; {
		if f := b.randomPower(plain); !hasVariable(t, int(f.Var)) {
			t.Times(f)
			left--
		}
	}
	return t
}

// plainMonomial returns a product or quotient of least variables, or of one more with the given chance.
func (b *breeder) plainMonomial(least int, moreChance float64) *form.Term {
	return b.randomMonomial(least+b.count(moreChance), true)
}

// randomWrap puts a term inside a function or a (1 ± term)^p, as it is or scaled to where the function bends.
func (b *breeder) randomWrap(inner *form.Term) *form.Factor {
	size := b.typicalSize(inner)
	if !isUsable(size) {
		size = 1
	}
	op, natural := pick(&b.random, b.wraps...), size > leastNatural && size < mostNatural && b.chance(naturalChance)
	if isLog(op) && b.chance(bareLogChance) {
		return b.Call(op, form.SumOf(inner))
	}
	if isLog(op) || op == form.Bracket {
		if !natural {
			inner.Coef *= b.logUniform(bracketSizes) / size
		}
		inner.Coef, inner.Free = inner.Coef*b.sign(oneMinusChance), !natural
		wrap := b.Call(op, form.SumOf(b.Fixed(1), inner))
		if op == form.Bracket {
			wrap.Power = pick(&b.random, bracketPowers...)
		}
		return wrap
	}

	wrap, gain := b.Call(op, form.SumOf(inner)), 0.0
	switch {
	case natural:
		gain = pick(&b.random, naturalGains...)
	case op == tree.Sin || op == tree.Cos || op == tree.Floor:
		gain = b.logUniform(waveSizes) / size
	default:
		gain = b.logUniform(callSizes) / size
	}
	inner.Coef, inner.Free = inner.Coef*gain, gain != 1
	if op == tree.Exp {
		inner.Coef *= b.sign(decayChance)
	} else if wrap.IsWave() && b.chance(squaredWaveChance) {
		wrap.Power = 2
	}
	return wrap
}

// randomDifference returns x - c with c in the range of x, or x ± y.
func (b *breeder) randomDifference() form.Sum {
	i, j := b.randomVariable(), b.randomVariable()
	first := &b.variables[i]
	if i == j || b.chance(shiftChance) {
		return form.SumOf(b.variableTerm(i), b.Free(-first.low-b.uniform()*(first.high-first.low)))
	}
	s := b.difference(i, j, b.sign(subtractChance))
	if ratio := first.rms / b.variables[j].rms; ratio > unlikeRatio || ratio < 1.0/unlikeRatio {
		s.First.Scale(ratio, true)
	}
	return s
}

// randomKink returns u or v, whichever is less or greater, or else |u - v|.
func (b *breeder) randomKink(u, v *form.Term) *form.Factor {
	op := pick(&b.random, b.kinks...)
	if op == tree.Abs {
		v.Coef = -v.Coef
	} else if op.IsOwn() && b.coin() {
		u, v = v, u
	}
	return b.Call(op, form.SumOf(u, v))
}

// randomPart returns a small term in the pool's variables, for the library or for a mutation.
func (b *breeder) randomPart() *form.Term {
	switch rare := b.uniform(); {
	case rare < kinkPartShare && b.kinks != nil:
		return b.plainMonomial(0, extraChance).Times(b.kinkedDifference())
	case rare > kinkPartShare && rare < kinkPartShare+deepPartShare/float64(len(b.pool)):
		return b.deepPart()
	case rare > 1-variablePowerShare && b.ops.Has(tree.Pow):
		return b.TermOf(b.Raise(form.SumOf(b.plainMonomial(1, extraChance)), b.randomMonomial(1, true)))
	}
	switch wheel := b.spin(); {
	case wheel.within(monomialShare):
		return b.randomMonomial(1+b.below(mostInMonomial), false)
	case wheel.within(wrapShare):
		return b.TermOf(b.randomWrap(b.randomMonomial(1+b.below(mostInWrap), false)))
	case wheel.within(plainWrapShare):
		return b.TermOf(b.randomWrap(b.plainMonomial(1+b.below(2)+b.count(thirdChance), fourthChance)))
	case wheel.within(productShare):
		return b.randomMonomial(1+b.below(2), true).Times(b.randomWrap(b.plainMonomial(1, extraChance)))
	case wheel.within(differenceShare):
		power := b.bracket(b.randomDifference()).To(pick(&b.random, differencePowers...), false)
		return b.randomMonomial(b.count(scaledDifferenceChance), false).Times(power)
	}
	difference := b.bracket(b.randomDifference()).To(float64(1+b.count(extraChance)), false)
	inner, wave := b.plainMonomial(0, scaledArgumentChance).Times(difference), pick(&b.random, tree.Sin, tree.Cos)
	if b.ops.Has(wave) && inner.Only() != nil && difference.Power == 1 && b.chance(bareWaveChance) {
		return b.TermOf(b.Call(wave, difference.Arg))
	}
	return b.TermOf(b.randomWrap(inner))
}

// deepPart returns a function of a function, or a product of two. A library has room for these only among few variables.
func (b *breeder) deepPart() *form.Term {
	inner := b.TermOf(b.randomWrap(b.plainMonomial(1, extraChance)))
	switch wheel := b.spin(); {
	case wheel.within(twoCallsShare):
		return inner.Times(b.randomWrap(b.randomMonomial(1, true)))
	case wheel.within(callAndPowerShare):
		return inner.Times(b.randomPower(false))
	case wheel.within(logOfCallShare) && b.ops.Has(tree.Log):
		// Joined under an exponential, a logarithm becomes a factor with a free power.
		argument := form.SumOf(inner)
		if b.chance(logOfSumChance) {
			inner.Coef = b.anySign()
			argument.Add(b.Fixed(1))
		}
		return b.TermOf(b.Call(tree.Log, argument))
	}
	return b.TermOf(b.randomWrap(inner))
}

func (b *breeder) kinkedDifference() *form.Factor {
	difference := b.randomDifference()
	v, u := difference.First, difference.First.Next
	if b.chance(hingeChance) {
		return b.randomKink(b.TermOf(b.Group(u, v)), b.Fixed(0)).To(float64(1+b.count(extraChance)), false)
	}
	v.Coef = -v.Coef
	if b.chance(zeroKinkChance) {
		v = b.Fixed(0)
	}
	return b.randomKink(u, v)
}

// borrowPart returns a copy of a factor, term or sum of s, sometimes slightly
// changed. Laws tend to repeat their parts.
func (b *breeder) borrowPart(s form.Sum) *form.Term {
	b.sites.Collect(&s)
	var part *form.Term
	switch wheel := b.spin(); {
	case wheel.within(borrowFactorShare) && len(b.sites.Factors) > 0:
		part = b.TermOf(b.CloneFactor(b.randomFactor()))
	case wheel.within(borrowTermShare):
		part = b.CloneTerm(b.termSite().Term)
	default:
		part = b.TermOf(b.bracket(b.Clone(*b.sumSite())))
	}
	if b.chance(dropCoefChance) {
		part.Coef, part.Free = 1, false
	}
	if part.Len() > 1 && b.chance(dropFactorChance) {
		part.Remove(b.anyFactor(part))
	}
	if !part.IsConstant() && b.chance(borrowPowerChance) {
		b.anyFactor(part).Power *= pick[float64](&b.random, -1, 2)
	}
	return part
}

func (b *breeder) anyFactor(t *form.Term) *form.Factor {
	f := t.First
	for range b.below(t.Len()) {
		f = f.Next
	}
	return f
}
