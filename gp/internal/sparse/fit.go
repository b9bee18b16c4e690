package sparse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/normal"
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

// reweigh computes a fit, and sets its weights and its length. The errors, each with its own row left out, are
// taken to follow Cauchy's distribution, so that neither a pole nor a wrong branch of an inverse owns the fit. Their
// scale is a power law in the variables, as that of a missing term is. It has also a power of the scale that even noise in
// the target would give them, which is Sanathanan and Koerner's weight, and a power of the size of the terms.
func (s *Solver) reweigh(f *fit) {
	s.compute(f)
	logs, fixed := s.scratch, s.variables+1
	noise, sizes := s.regressors[fixed], s.regressors[fixed+1]
	count, mean, exact := 0.0, 0.0, 0
	f.nats = 0
	for i, slope := range s.slope {
		gain := math.Abs(slope * s.divisor[i])
		floor := rounding * (s.size[i] + math.Abs(s.inner[i])*s.divisorSize[i] + gain*math.Abs(s.table.Target[i]))
		s.error[i] = math.Abs(s.error[i])/max(1-s.leverage[i], leastFreedom) + floor
		noise[i], sizes[i] = logSize(s.divisor[i])+s.logNoise[i], logSize(s.size[i])
		if f.roots[i] = 0; gain > tiny && gain < 1/tiny && s.error[i] > tiny && s.error[i] < 1/tiny {
			logs[i], f.roots[i] = math.Log(s.error[i]), 1
			count, mean, f.nats = count+1, mean+logs[i], f.nats-math.Log(gain)
			if s.error[i] < min(3*floor, exactError*gain*math.Abs(s.table.Target[i])) {
				exact++
			}
		}
	}
	for i, root := range f.roots {
		if root == 0 {
			logs[i], f.nats = mean/count, f.nats+f.lost
		}
	}
	f.IsExact = float64(exact) > exactShare*float64(s.rows)
	s.factorRegressors(fixed, fixed+2)
	powers := s.regress(logs, fixed+2)
	f.guide = s.nearestProduct(s.regress(logs, fixed), nil)
	clear(logs)
	for j, column := range s.regressors {
		floats.AddScaled(logs, powers[j], column)
	}
	for i, root := range f.roots {
		if root != 0 {
			scale := math.Exp(logs[i])
			squares := (s.error[i] / scale) * (s.error[i] / scale)
			f.roots[i] = 1 / (scale * math.Sqrt(1+squares/freedom))
			f.nats += math.Log(1+squares) + logs[i]
		}
	}
	if f.length = f.nats + s.price(&f.Formula); math.IsNaN(f.length) {
		f.length = math.Inf(1)
	}
}

// logSize returns the logarithm of a number's size, or 0 for 0.
func logSize(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	return math.Log(math.Abs(x))
}

// regress returns the slopes of some logarithms on the first count regressors.
func (s *Solver) regress(logs []float64, count int) (slopes normal.Vector) {
	for j, column := range s.regressors[:count] {
		slopes[j] = floats.Dot(column, logs)
	}
	s.factor.Solve(&slopes, count)
	return slopes
}

func (s *Solver) factorRegressors(first, end int) {
	for j := first; j < end; j++ {
		for k, other := range s.regressors[:j+1] {
			s.gram.Row(j)[k] = floats.Dot(s.regressors[j], other)
		}
	}
	s.factor.Factor(&s.gram, first, end, 0, 1e-9)
}

// nearestProduct rounds the slopes on the variables' logarithms. If sign is given, the product has the same sign.
func (s *Solver) nearestProduct(slopes normal.Vector, sign *Product) (p Product) {
	for j := range s.variables {
		a, step, offset := &s.atoms[j], 2.0, 0.0
		if a.root != nil {
			step = 1
		} else if sign != nil && !a.IsNonNegative {
			step, offset = 4, float64(sign[j])
		}
		halves := offset + step*math.Floor((2*slopes[j+1]-offset)/step+0.5)
		if p[j] = int8(offset); math.Abs(halves) <= 2*highestPower && a.allows(int8(halves)) {
			p[j] = int8(halves)
		}
	}
	return p
}

// settle reweighs and solves a fit some times.
func (s *Solver) settle(f *fit, rounds int) {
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
