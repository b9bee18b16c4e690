package sparse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// fit is a formula while it is being fitted. Inverting its layers turns the target into the inner target u, which
// should equal N/D, the ratio of its two sums. Levy's equation error u*D - N is linear in their coefficients.
type fit struct {
	Formula
	roots []float64 // of the rows' weights, under which an equation error is about 1
	guide Product   // the size of the errors goes most nearly as this, so a missing term may be near it
	hints []Product // for the next term
	lost  float64   // the nats of a row on which the layers cannot be inverted
	nats  float64   // of the errors
}

func (f *fit) clone() *fit {
	c := *f
	c.Terms, c.Layers, c.roots = slices.Clone(f.Terms), slices.Clone(f.Layers), slices.Clone(f.roots)
	for i := range c.Layers {
		c.Layers[i].Terms = slices.Clone(c.Layers[i].Terms)
	}
	return &c
}

// rowValues are the values of the fit that was last computed.
type rowValues struct {
	inner, slope   []float64   // u, and its slope in the target; both are 0 on a row that cannot be inverted
	shifts         [][]float64 // the slopes of u in the layers' numbers
	numbers        []*Term     // those numbers
	divisor, error []float64   // D, and u*D - N
	size           []float64   // the sum of the sizes of N's terms
	divisorSize    []float64
	leverage       []float64 // of each row in the last solution
}

func (s *Solver) compute(f *fit) {
	s.invert(f.Layers)
	s.divisor, s.error = zeroed(s.divisor, s.rows), zeroed(s.error, s.rows)
	s.size, s.divisorSize = zeroed(s.size, s.rows), zeroed(s.divisorSize, s.rows)
	for k := range f.Terms {
		t, sum, size := &f.Terms[k], s.error, s.size
		if t.InDivisor {
			sum, size = s.divisor, s.divisorSize
		}
		for i, x := range t.values {
			sum[i] += t.Coef * x
			size[i] += math.Abs(t.Coef * x)
		}
	}
	if !f.IsRatio() {
		fill(s.divisor, 1)
		fill(s.divisorSize, 1)
	}
	for i, u := range s.inner {
		s.error[i] = u*s.divisor[i] - s.error[i]
	}
}

// solve takes a Gauss-Newton step from the values last computed, which must be f's. For a ratio it holds the mean
// size of D fixed, since the equation error would otherwise fall by shrinking D. The layers' numbers move too, each
// held back by a row that stands for what is known of it.
func (s *Solver) solve(f *fit) {
	target := s.qr.begin(s.rows + len(s.numbers))[:s.rows]
	for i, root := range f.roots {
		if s.slope[i] == 0 {
			f.roots[i] = 0
		} else {
			target[i] = root * s.error[i]
		}
	}
	shares, pivot := s.divisorShares(f)
	for k := range f.Terms {
		t, column := &f.Terms[k], s.qr.add()[:s.rows]
		if !t.InDivisor {
			floats.MulTo(column, t.values, f.roots)
		} else if k != pivot {
			for i, x := range t.values {
				column[i] = f.roots[i] * s.inner[i] * (shares[k]*s.divisor[i] - x)
			}
		}
	}
	for k, number := range s.numbers {
		column := s.qr.add()
		for i, shift := range s.shifts[k] {
			column[i] = -f.roots[i] * s.divisor[i] * shift
		}
		column[s.rows+k], s.qr.residual[s.rows+k] = 1/number.spread, (number.start-number.Coef)/number.spread
	}
	s.qr.solve()

	kept := 1 - floats.Dot(shares[:len(f.Terms)], s.qr.solution[:len(f.Terms)])
	for k := range f.Terms {
		t := &f.Terms[k]
		if t.InDivisor {
			t.Coef *= kept
		}
		if t.Coef, t.error = t.Coef+s.qr.solution[k], s.qr.errors[k]; k == pivot {
			t.error = 0
		}
	}
	for k, number := range s.numbers {
		number.Coef, number.error = number.Coef+s.qr.solution[len(f.Terms)+k], s.qr.errors[len(f.Terms)+k]
	}
	s.leverage = zeroed(s.leverage, s.rows)
	for _, q := range s.qr.q[:s.qr.count] {
		for i, x := range q[:s.rows] {
			s.leverage[i] += x * x
		}
	}
}

// divisorShares returns how much of D each of its products holds, and the term that holds most, or -1.
func (s *Solver) divisorShares(f *fit) (shares [mostColumns]float64, pivot int) {
	if pivot = -1; !f.IsRatio() {
		return shares, pivot
	}
	s.scratch = zeroed(s.scratch, s.rows)
	for i, size := range s.divisorSize {
		if size > 0 {
			s.scratch[i] = s.divisor[i] / size / size
		}
	}
	whole := floats.Dot(s.scratch, s.divisor)
	for k := range f.Terms {
		if t := &f.Terms[k]; t.InDivisor {
			shares[k] = floats.Dot(s.scratch, t.values) / whole
			if pivot < 0 || shares[k]*t.Coef > shares[pivot]*f.Terms[pivot].Coef {
				pivot = k
			}
		}
	}
	return shares, pivot
}

// refit reweighs and solves a fit some times.
func (s *Solver) refit(f *fit, rounds int) {
	s.compute(f)
	s.solve(f)
	for range rounds {
		s.reweigh(f)
		s.compute(f)
		s.solve(f)
	}
}

func (s *Solver) termPrice(p *Product) float64 { return termNats + degreeNats*float64(s.cost(p)) }

func (s *Solver) price(f *Formula) (nats float64) {
	for k := range f.Terms {
		nats += s.termPrice(&f.Terms[k].Product)
	}
	for _, layer := range f.Layers {
		nats += s.price(&Formula{Terms: layer.Terms})
	}
	return nats
}
