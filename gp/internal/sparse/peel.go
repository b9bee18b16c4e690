package sparse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/form"
)

// peel returns an empty fit for what is left of a parent's inner target, once some terms are taken off and an outer
// function is inverted. It returns nil if that function cannot give the signs of what is left.
func (s *Solver) peel(c choice) *fit {
	f := c.parent.clone()
	f.lost, f.Terms, f.hints = c.parent.nats/float64(s.rows)+lostNats, nil, nil
	var left []Term
	for k, t := range c.parent.Terms {
		if c.cut.has(k) {
			f.Terms = append(f.Terms, t)
		} else {
			left = append(left, t)
		}
	}
	s.compute(f)
	scale, isFromSeries := s.scaleBySeries(c.outer, left)
	if !isFromSeries {
		scale = s.guessScale(c, left, slices.Clone(s.error))
	}
	if scale.Coef == 0 {
		return nil
	}
	if left != nil && c.outer.absorbsProducts() {
		inside := left[0].times(&scale.Product, -1)
		f.hints = []Product{Product{}.times(&inside, int8(1/c.outer.Power))}
	}
	f.Layers, f.Terms = append(f.Layers, Layer{append(f.Terms, scale), c.outer}), nil
	s.setPriors(f.Layers)
	s.start(f)
	return f
}

// scaleBySeries returns the term that multiplies an odd function, if two terms can be the start of its Taylor series.
func (s *Solver) scaleBySeries(outer *Outer, terms []Term) (scale Term, isFound bool) {
	if len(terms) < 2 || outer.cubic*terms[0].Coef*terms[1].Coef <= 0 {
		return scale, false
	}
	argument := terms[1].times(&terms[0].Product, -1)
	for j := range argument {
		if argument[j]%4 != 0 {
			return scale, false
		}
		argument[j] /= 2
	}
	p := terms[0].times(&argument, -1)
	if !s.allows(&p) {
		return scale, false
	}
	scale = s.newTerm(p, false)
	scale.Coef = terms[0].Coef * math.Sqrt(outer.cubic*terms[0].Coef/terms[1].Coef)
	scale.error = math.Abs(scale.Coef * terms[1].error / terms[1].Coef)
	return scale, true
}

// guessScale returns a term to multiply the outer function, given the terms that are left and the values that it
// must give. Its coefficient is 0 if no product has their signs.
func (s *Solver) guessScale(c choice, left []Term, values []float64) Term {
	scale := s.one(false)
	var sign *Product
	if c.outer.isPositive {
		var agreeing float64
		if scale.Product, scale.Coef, agreeing = s.signOf(values); agreeing < leastAgreeing {
			return Term{}
		}
		sign = &scale.Product
	}
	switch way := s.random.IntN(4); {
	case c.outer.absorbsProducts():
	case left != nil && (way == 0 || way == 1 && c.cut.leavesSeries):
		scale.Product, scale.Coef = left[0].Product, math.Copysign(1, left[0].Coef)
	case way == 2 || c.outer.bound == 0:
		scale.Product = s.nearestProduct(s.plainSlopes(values), sign)
	}
	s.evaluate(scale.values, &scale.Product)
	if c.outer.bound > 0 {
		floats.Div(values, scale.values)
		scale.Coef *= s.guessCoef(values, c.outer.bound)
		scale.error = guessError * math.Abs(scale.Coef)
	}
	return scale
}

// setPriors rounds the numbers of some layers, and says how far each may move. What is left inside them is exact only
// if they are right, and a law's numbers are often round, so half of the fits hold those of one digit.
func (s *Solver) setPriors(layers []Layer) {
	holds, doubt := s.random.IntN(2) == 0, math.Pow(mostDoubt, s.random.Float64())
	for _, layer := range layers {
		for k := range layer.Terms {
			t := &layer.Terms[k]
			isRound := math.Abs(t.Coef) == 1
			if k < len(layer.Terms)-1 { // The last is only a guess, which rounding would not improve.
				var digits int
				t.error *= doubt
				t.Coef, digits = form.Shortest(t.Coef, roundingReach*t.error)
				isRound = digits == 1
			}
			if t.start, t.spread = t.Coef, t.error; holds && isRound {
				t.spread = 0
			}
		}
	}
}

// guessCoef returns a coefficient for a function whose values have a bound, so that it could give some values.
// Many laws have none.
func (s *Solver) guessCoef(values []float64, bound float64) float64 {
	slices.Sort(values)
	coef := max(-values[0], values[s.rows-1]) / bound * (1 + s.random.Float64()*s.random.Float64())
	mayBeOne := coef > 0.1 && coef < 2
	if math.IsInf(bound, 1) {
		coef = values[3*s.rows/4] - values[s.rows/4]
		mayBeOne = coef > 0.1 && coef < 10
	}
	if mayBeOne && s.random.IntN(4) > 0 {
		coef = 1
	}
	if math.IsInf(bound, 1) && s.random.IntN(3) == 0 {
		return -coef
	}
	return coef
}

// signOf returns the product of variables, with a coefficient of 1 or -1, that most often has the sign of some values,
// and the share of them on which it does.
func (s *Solver) signOf(values []float64) (best Product, coef, agreeing float64) {
	const mostFactors = 3
	var p Product
	var extend func(first, left int, signs []float64)
	extend = func(first, left int, signs []float64) {
		balance := 0.0
		for _, x := range signs {
			balance += math.Copysign(1, x)
		}
		if share := (1 + math.Abs(balance)/float64(len(signs))) / 2; share > agreeing {
			best, coef, agreeing = p, math.Copysign(1, balance), share
		}
		for j := first; j < s.variables && left > 0; j++ {
			if !s.atoms[j].IsNonNegative {
				product := slices.Clone(signs)
				floats.Mul(product, s.atoms[j].Values)
				p[j] = 2
				extend(j+1, left-1, product)
				p[j] = 0
			}
		}
	}
	extend(0, mostFactors, values)
	return best, coef, agreeing
}
