package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// breeder makes and changes forms for one island.
type breeder struct {
	form.Arena
	dice
	*columns
	*toolbox

	// New parts are made from these variables and motifs.
	pool   []int
	motifs []form.Packed
	sites  form.Sites

	table    rpn.Table // the island's rows
	compiler form.Compiler
	programs batch.Programs
	glimpsed [vec.Block]float32
}

// toolbox lists the allowed functions for each use. Repeats are weights.
type toolbox struct {
	ops                         tree.OpSet
	wraps, bends, swaps, choose []tree.Op
}

func newToolbox(ops tree.OpSet) *toolbox {
	allowed := func(all ...tree.Op) (kept []tree.Op) {
		for _, op := range all {
			// One logarithm is enough: they differ by a coefficient.
			if op == form.Bracket || ops.Has(op) && !(op == tree.Log10 && ops.Has(tree.Log)) {
				kept = append(kept, op)
			}
		}
		return kept
	}
	const bracket = form.Bracket
	return &toolbox{
		ops: ops,
		wraps: allowed(bracket, bracket, bracket, bracket, tree.Sin, tree.Sin, tree.Sin, tree.Cos, tree.Cos, tree.Cos,
			tree.Exp, tree.Exp, tree.Exp, tree.Log, tree.Log10, tree.Tanh, tree.Tan, tree.Atan, tree.Erf, tree.Sinh, tree.Cosh, tree.Floor),
		bends: allowed(tree.Sin, tree.Sin, tree.Tanh, tree.Tanh, tree.Asin, tree.Exp, tree.Exp, tree.Log, tree.Log10, tree.Cos,
			tree.Tan, tree.Atan, tree.Acos, tree.Erf, tree.Sinh),
		swaps: allowed(bracket, tree.Sin, tree.Cos, tree.Tan, tree.Exp, tree.Log, tree.Log10, tree.Tanh, tree.Erf,
			tree.Asin, tree.Acos, tree.Atan, tree.Sinh, tree.Cosh, tree.Abs, tree.Floor),
		choose: allowed(tree.Min, tree.Max, tree.Abs),
	}
}

func isLog(op tree.Op) bool { return op == tree.Log || op == tree.Log10 }

// glimpse returns a sum's values on the island's first few rows, until the next call.
func (b *breeder) glimpse(s form.Sum) []float32 {
	b.programs.Reset()
	b.compiler.AppendSum(&b.programs, s)
	b.table.Values(&b.programs, vec.Block, b.glimpsed[:])
	return b.glimpsed[:]
}

// glimpseTerm is glimpse for one term, which may be in a list.
func (b *breeder) glimpseTerm(t *form.Term) []float32 {
	alone := b.Fixed(1)
	alone.Become(t)
	return b.glimpse(form.Sum{First: alone})
}

// typicalSize returns the root mean square of a term, which may not be finite. New
// parts are scaled by it, so that the units of the data do not matter.
func (b *breeder) typicalSize(t *form.Term) float64 {
	if t.IsConstant() {
		return math.Abs(t.Coef)
	}
	squares := 0.0
	for _, x := range b.glimpseTerm(t) {
		squares += float64(x) * float64(x)
	}
	return math.Sqrt(squares / vec.Block)
}

func isUsable(scale float64) bool { return scale > 0 && scale < math.MaxFloat64 }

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
	if variables > 0 && len(b.motifs) > 0 && b.chance(motifChance) {
		t.Times(b.randomMotif().To(pick(&b.dice, 1, 1, 1, -1, -1, 2, 0.5), false))
		variables = b.below(variables)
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
	}
	return b.Call(op, form.SumOf(u, v))
}

func (b *breeder) randomPart() *form.Term {
	switch rare := b.uniform(); {
	case rare < 0.1 && b.choose != nil:
		return b.randomMonomial(b.count(0.3), true).Times(b.kinkedDifference())
	case rare > 0.1 && rare < 0.1+xDeep/float64(len(b.pool)):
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
		return b.randomKink(b.TermOf(b.Group(u, v)), b.Fixed(0))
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

// fullPowerLaw is the most variables that are all tried in one power law.
const fullPowerLaw = 9

// freePowers lets the fit move a term's powers. With addAbsent, the variables that
// it lacks join at the power zero, and the fit decides which of them belong.
func (b *breeder) freePowers(t *form.Term, addAbsent bool) {
	t.Free = true
	for f := t.First; f != nil; f = f.Next {
		if f.IsVariable() {
			f.Free = b.signs[f.Var] == form.Positive
		} else if f.Op == form.Bracket && f.Power != 1 && b.chance(0.5) {
			f.Free = true
		}
	}
	if !addAbsent {
		return
	}
	for _, index := range b.pool {
		tried := len(b.pool) <= fullPowerLaw || b.chance(4/float64(len(b.pool)))
		if tried && b.signs[index] == form.Positive && !hasVariable(t, index) {
			t.Times(b.Variable(index).To(0, true))
		}
	}
}

// freeCoefs frees every coefficient at every depth, and by chance the powers of a term.
func (b *breeder) freeCoefs(s form.Sum, powerChance float64) {
	for t := s.First; t != nil; t = t.Next {
		t.Free = t.Free || t.Coef != 0
		if powerChance > 0 && !t.IsConstant() && b.chance(powerChance) {
			b.freePowers(t, false)
		}
		for f := t.First; f != nil; f = f.Next {
			b.freeCoefs(f.Arg, powerChance)
		}
	}
}
