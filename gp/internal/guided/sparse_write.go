package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/sparse"
	"github.com/gpreg/gpreg/internal/form"
)

// writeFormula returns a formula of a sparse regression as a form.
func (b *breeder) writeFormula(atoms []*form.Factor, f *sparse.Formula) form.Sum {
	var above, below []sparse.Term
	for _, t := range f.Terms {
		if t.InDivisor {
			below = append(below, t)
		} else {
			above = append(above, t)
		}
	}
	inner := b.writeSum(atoms, above)
	if below != nil {
		inner = form.SumOf(b.writeFactored(atoms, above).Times(b.Group(b.writeFactored(atoms, below)).To(-1, false)))
	} else if n := len(f.Layers); n > 0 && f.Layers[n-1].Op == form.Bracket && f.Layers[n-1].Power != 1 {
		inner = form.SumOf(b.writeFactored(atoms, above))
	}
	return b.wrapInLayers(atoms, f.Layers, inner)
}

func (b *breeder) wrapInLayers(atoms []*form.Factor, layers []sparse.Layer, inner form.Sum) form.Sum {
	for _, layer := range slices.Backward(layers) {
		outer := b.writeSum(atoms, layer.Terms)
		outer.First.Times(b.Call(layer.Op, inner).To(layer.Power, false))
		inner = outer
	}
	return inner
}

// writeSum returns a sum whose first term is the last of those given.
func (b *breeder) writeSum(atoms []*form.Factor, terms []sparse.Term) (s form.Sum) {
	for _, t := range terms {
		term := b.Free(t.Coef)
		for j, halves := range t.Product {
			if halves != 0 {
				term.Times(b.Group(b.TermOf(b.CloneFactor(atoms[j]))).To(float64(halves)/2, false))
			}
		}
		s.Add(term)
	}
	return s
}

// writeFactored returns a sum as a product times a polynomial.
func (b *breeder) writeFactored(atoms []*form.Factor, terms []sparse.Term) *form.Term {
	if len(terms) == 0 {
		return b.Fixed(0)
	}
	common := sparse.Term{Product: terms[0].Product, Coef: 1}
	for _, t := range terms {
		for j, halves := range t.Product {
			common.Product[j] = min(common.Product[j], halves)
		}
	}
	terms = slices.Clone(terms)
	for k := range terms {
		for j, halves := range common.Product {
			terms[k].Product[j] -= halves
		}
	}
	return b.writeSum(atoms, []sparse.Term{common}).First.Times(b.bracket(b.writeSum(atoms, terms)))
}

// completePowers rewrites the polynomials in one variable of an exact formula in powers of x + c, wherever that leaves
// fewer terms. This is completing the square, for any degree. It returns the atoms with each new x + c.
func (b *breeder) completePowers(atoms []*form.Factor, f *sparse.Formula) (_ []*form.Factor, isShorter bool) {
	const cancelled = 1e-9 // the share of a coefficient that rounding may leave
	for j := 0; j < len(atoms) && atoms[j].IsVariable() && len(atoms) < sparse.MostAtoms-1; j++ {
		for _, inDivisor := range [...]bool{false, true} {
			var coefs []float64
			others := slices.DeleteFunc(slices.Clone(f.Terms), func(t sparse.Term) bool {
				power := int(t.Product[j]) / 2
				if t.Product[j] -= int8(2 * power); t.InDivisor != inDivisor || power < 0 || t.Product != (sparse.Product{}) {
					return false
				}
				coefs = append(coefs, make([]float64, max(power+1-len(coefs), 0))...)
				coefs[power] = t.Coef
				return true
			})
			degree := len(coefs) - 1
			if degree < 2 {
				continue
			}
			// Horner's scheme shifts the polynomial, and its sizes show which coefficients have cancelled.
			shift, sizes := coefs[degree-1]/(float64(degree)*coefs[degree]), make([]float64, degree+1)
			for low := range degree {
				for k := degree - 1; k >= low; k-- {
					sizes[k], coefs[k] = max(sizes[k], math.Abs(coefs[k])), coefs[k]-shift*coefs[k+1]
				}
			}
			for k, coef := range coefs {
				if t := (sparse.Term{Coef: coef, InDivisor: inDivisor}); math.Abs(coef) > cancelled*sizes[k] {
					t.Product[len(atoms)] = int8(2 * k)
					others = append(others, t)
				}
			}
			if len(others) < len(f.Terms) {
				atoms = append(slices.Clip(atoms), b.Group(b.TermOf(b.CloneFactor(atoms[j])), b.Free(shift)))
				f.Terms, isShorter = others, true
			}
		}
	}
	return atoms, isShorter
}
