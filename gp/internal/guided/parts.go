package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

func (b *breeder) randomVariable() int { return pick(&b.dice, b.pool...) }

// randomPower returns a variable to a small power or, if plain, to 1 or -1.
func (b *breeder) randomPower(plain bool) *form.Factor {
	index, power := b.randomVariable(), 0.0
	switch {
	case plain:
		power = b.sign(0.4)
	case b.chance(0.04):
		power = pick[float64](&b.dice, 4, -3, -4)
	default:
		power = pick(&b.dice, 1, 1, 1, 1, 1, -1, -1, -1, 2, 2, -2, 0.5, 3)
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

func (b *breeder) randomMonomial(variables int, plain bool) *form.Term {
	t := b.Fixed(1)
	if variables > 0 && len(b.motifs) > 0 && (b.isPure || b.chance(motifChance)) {
		t.Times(b.randomMotif().To(pick(&b.dice, 1, 1, 1, -1, -1, 2, 0.5), false))
		if variables = b.below(variables); b.isPure && variables > 0 {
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

// randomWrap puts a term inside a function or a (1 ± term)^p. One of moderate size
// often goes in as it is, since laws in natural units have no constant there. Any
// other is scaled to where the function bends.
func (b *breeder) randomWrap(inner *form.Term) *form.Factor {
	size := b.typicalSize(inner)
	if !isUsable(size) {
		size = 1
	}
	op, natural := pick(&b.dice, b.wraps...), size > 0.05 && size < 30 && b.chance(0.55)
	if isLog(op) && b.chance(0.4) {
		return b.Call(op, form.SumOf(inner))
	}
	if isLog(op) || op == form.Bracket {
		if !natural {
			inner.Coef *= b.logUniform(0.2, 5) / size
		}
		inner.Coef, inner.Free = inner.Coef*b.sign(0.3), !natural
		wrap := b.Call(op, form.SumOf(b.Fixed(1), inner))
		if op == form.Bracket {
			wrap.Power = pick(&b.dice, -1, -1, -1, -2, 0.5, -0.5, 2)
		}
		return wrap
	}

	wrap, gain := b.Call(op, form.SumOf(inner)), 0.0
	switch {
	case natural:
		gain = pick(&b.dice, 1, 1, 1, 1, 2, 0.5)
	case op == tree.Sin || op == tree.Cos || op == tree.Floor:
		gain = b.logUniform(0.5, 30) / size
	default:
		gain = b.logUniform(0.3, 6) / size
	}
	inner.Coef, inner.Free = inner.Coef*gain, gain != 1
	if op == tree.Exp {
		inner.Coef *= b.sign(0.65)
	} else if wrap.IsWave() && b.chance(0.15) {
		wrap.Power = 2
	}
	return wrap
}

func (b *breeder) variableTerm(index int) *form.Term { return b.TermOf(b.Variable(index)) }

// randomDifference returns x - c with c in the range of x, or x ± y.
func (b *breeder) randomDifference() form.Sum {
	i, j := b.randomVariable(), b.randomVariable()
	first := &b.variables[i]
	if i == j || b.chance(0.15) {
		return form.SumOf(b.variableTerm(i), b.Free(-first.low-b.uniform()*(first.high-first.low)))
	}
	second := b.variableTerm(j)
	second.Coef = b.sign(0.75)
	if ratio := first.rms / b.variables[j].rms; ratio > 8 || ratio < 1.0/8 {
		second.Scale(ratio, true)
	}
	return form.SumOf(b.variableTerm(i), second)
}

// randomKink returns u or v, whichever is less or greater, or else |u - v|.
func (b *breeder) randomKink(u, v *form.Term) *form.Factor {
	op := pick(&b.dice, b.choose...)
	if op == tree.Abs {
		v.Coef = -v.Coef
	} else if op.IsOwn() && b.chance(0.5) {
		u, v = v, u
	}
	return b.Call(op, form.SumOf(u, v))
}

func (b *breeder) randomPart() *form.Term {
	switch rare := b.uniform(); {
	case rare < 0.1 && b.choose != nil:
		return b.randomMonomial(b.count(0.3), true).Times(b.kinkedDifference())
	case rare > 0.1 && rare < 0.1+0.45/float64(len(b.pool)):
		return b.deepPart()
	case rare > 0.98 && b.ops.Has(tree.Pow):
		base := b.randomMonomial(1+b.count(0.3), true)
		return b.TermOf(b.Raise(form.SumOf(base), b.randomMonomial(1, true)))
	}
	switch kind := b.uniform(); {
	case kind < 0.3:
		return b.randomMonomial(1+b.below(4), false)
	case kind < 0.4:
		return b.TermOf(b.randomWrap(b.randomMonomial(1+b.below(3), false)))
	case kind < 0.65:
		return b.TermOf(b.randomWrap(b.randomMonomial(1+b.below(2)+b.count(0.2)+b.count(0.15), true)))
	case kind < 0.8:
		return b.randomMonomial(1+b.below(2), true).Times(b.randomWrap(b.randomMonomial(1+b.count(0.3), true)))
	case kind < 0.88:
		power := b.Call(form.Bracket, b.randomDifference()).To(pick[float64](&b.dice, 2, 2, 2, 1, -1), false)
		return b.randomMonomial(b.count(0.4), false).Times(power)
	}
	// A function of a difference.
	difference := b.Call(form.Bracket, b.randomDifference()).To(float64(1+b.count(0.3)), false)
	inner := b.randomMonomial(b.count(0.5), true).Times(difference)
	if wave := pick(&b.dice, tree.Sin, tree.Cos); b.ops.Has(wave) && inner.Only() != nil && difference.Power == 1 && b.chance(0.6) {
		return b.TermOf(b.Call(wave, difference.Arg))
	}
	return b.TermOf(b.randomWrap(inner))
}

// deepPart returns a function of a function, or a product of two. There is room for
// these only among few variables.
func (b *breeder) deepPart() *form.Term {
	inner := b.TermOf(b.randomWrap(b.randomMonomial(1+b.count(0.3), true)))
	switch draw := b.uniform(); {
	case draw < 0.3:
		return inner.Times(b.randomWrap(b.randomMonomial(1, true)))
	case draw < 0.5:
		return inner.Times(b.randomPower(false))
	case draw < 0.75 && b.ops.Has(tree.Log):
		// Joined under an exponential, a logarithm becomes a factor with a free power.
		argument := form.SumOf(inner)
		if b.chance(0.6) {
			inner.Coef = b.sign(0.5)
			argument.Add(b.Fixed(1))
		}
		return b.TermOf(b.Call(tree.Log, argument))
	}
	return b.TermOf(b.randomWrap(inner))
}

func (b *breeder) kinkedDifference() *form.Factor {
	difference := b.randomDifference()
	v, u := difference.First, difference.First.Next
	if b.chance(0.3) {
		return b.randomKink(b.TermOf(b.Group(u, v)), b.Fixed(0)).To(float64(1+b.count(0.3)), false)
	}
	v.Coef = -v.Coef
	if b.chance(0.15) {
		v = b.Fixed(0)
	}
	return b.randomKink(u, v)
}

// borrowPart returns a copy of a factor, term or sum of s, sometimes slightly
// changed. Laws tend to repeat their parts.
func (b *breeder) borrowPart(s form.Sum) *form.Term {
	b.sites.Collect(&s)
	var part *form.Term
	switch kind := b.uniform(); {
	case kind < 0.4 && len(b.sites.Factors) > 0:
		part = b.TermOf(b.CloneFactor(pick(&b.dice, b.sites.Factors...).Factor))
	case kind < 0.85:
		part = b.CloneTerm(pick(&b.dice, b.sites.Terms...).Term)
	default:
		part = b.TermOf(b.Call(form.Bracket, b.Clone(*pick(&b.dice, b.sites.Sums...).Sum)))
	}
	if b.chance(0.7) {
		part.Coef, part.Free = 1, false
	}
	if part.Len() > 1 && b.chance(0.2) {
		part.Remove(b.anyFactor(part))
	}
	if !part.IsConstant() && b.chance(0.25) {
		b.anyFactor(part).Power *= pick[float64](&b.dice, -1, 2)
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
