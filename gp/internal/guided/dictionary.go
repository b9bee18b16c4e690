package guided

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

// The usual library imitates the laws of science. The dictionary holds instead the plain terms of empirical formulas,
// as in McConaghy's FFX: a basis function of a variable, a ratio or a difference, and products of those.

const (
	// The rest are basis functions of a sum or a difference of two variables.
	singleShare, plainProductShare, bentProductShare           = 0.4, 0.15, 0.15
	scaledBasisShare, twoBasesShare, centredProductShare       = 0.1, 0.07, 0.07
	thirdVariableChance                                        = 0.25
	powerBasisShare, logBasisShare, shiftedLogShare            = 0.15, 0.08, 0.07 // The rest are hinges.
	decayShare, saturationShare, parabolaShare, sigmoidalShare = 0.15, 0.08, 0.12, 0.1
	largestExponent                                            = 20 // of a decay, at the mean of its argument
)

var (
	basisPowers = []float64{-1, -1, 2, 2, 0.5, -2, 3}
	basisKinks  = []tree.Op{tree.Min, tree.Min, tree.Max, tree.Max, tree.Abs}
	basisWidths = span{0.2, 2} // in deviations of the argument
)

// listPlainParts offers the parts of the dictionary.
func (b *breeder) listPlainParts(l *library, size int, offer func(*form.Term)) {
	l.endCore()
	for tries := 0; tries < triesPerPart*size && l.len() < size; tries++ {
		offer(b.plainPart())
	}
}

// plainPart returns a plain term in one to three of the pool's variables.
func (b *breeder) plainPart() *form.Term {
	i, j := b.randomVariable(), b.randomVariable()
	x, y := b.variableTerm(i), b.variableTerm(j)
	switch wheel := b.spin(); {
	case wheel.within(singleShare):
		return b.basisOf(x)
	case wheel.within(plainProductShare):
		return b.randomMonomial(2+b.count(thirdVariableChance), b.coin())
	case wheel.within(bentProductShare):
		return b.basisOf(b.plainMonomial(2, thirdVariableChance))
	case wheel.within(scaledBasisShare):
		return b.basisOf(x).Times(b.randomPower(true))
	case wheel.within(twoBasesShare):
		return b.basisOf(x).TimesAll(b.basisOf(y))
	case wheel.within(centredProductShare):
		return b.TermOf(b.Group(x, b.Free(-b.placeOn(x)))).Times(b.Group(y, b.Free(-b.placeOn(y))))
	}
	y.Scale(b.normal()*b.variables[i].deviation/b.variables[j].deviation, true)
	return b.basisOf(b.TermOf(b.Group(x, y)))
}

// placeOn returns a value of a term midway between those on two rows, so that places are dense where the rows are.
func (b *breeder) placeOn(t *form.Term) float64 {
	values := b.previewTerm(t)
	return float64(pick(&b.random, values...)+pick(&b.random, values...)) / 2
}

// basisOf returns a power, a logarithm, a decay, a saturation, a parabola, a sigmoid or a hinge of u, which bends
// within the range of u.
func (b *breeder) basisOf(u *form.Term) *form.Term {
	var values [vec.Block]float64
	for i, value := range b.previewTerm(u) {
		values[i] = float64(value)
	}
	mean, deviation := stat.MeanStdDev(values[:], nil)
	place, width := b.placeOn(u), deviation*b.logUniform(basisWidths)
	switch wheel := b.spin(); {
	case wheel.within(powerBasisShare):
		return b.TermOf(b.Group(u).To(pick(&b.random, basisPowers...), false))
	case wheel.within(logBasisShare):
		return b.apply(tree.Log, u)
	case wheel.within(shiftedLogShare):
		return b.apply(tree.Log, u, b.Free(width))
	case wheel.within(decayShare):
		u.Scale(b.sign(decayChance)/max(width, math.Abs(mean)/largestExponent), true)
		return b.apply(tree.Exp, u)
	case wheel.within(saturationShare):
		return b.TermOf(b.Group(u, b.Free(width)).To(-1, false))
	case wheel.within(parabolaShare):
		return b.TermOf(b.Group(u, b.Free(-place)).To(2, false))
	case wheel.within(sigmoidalShare):
		if u.Scale(1/width, true); math.Abs(place) < deviation {
			return b.apply(tree.Tanh, u)
		}
		return b.apply(tree.Tanh, u, b.Free(-place/width))
	}
	if op := pick(&b.random, basisKinks...); op != tree.Abs {
		return b.apply(op, u, b.Free(place))
	}
	return b.apply(tree.Abs, u, b.Free(-place))
}
