package sparse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/vec"
)

// stepwise is stepwise regression: it adds the term that orthogonal least squares ranks first, or exchanges many at
// once, and drops any that no longer pay. It returns the shortest fit that it meets. With mayDivide, terms may also
// join the divisor.
func (s *Solver) stepwise(f *fit, mayDivide bool) (best *fit) {
	s.tabu = s.tabu[:0]
	s.eliminate(f)
	if best = f.clone(); len(f.Terms) == 0 {
		best.length, best.IsExact = math.Inf(1), false
	}
	for round, idle := 1, 0; round <= mostRounds && idle < patience && !best.IsExact; round++ {
		if idle%2 == 1 || round%roundsPerExchange == 0 || len(f.Terms) >= s.mostTerms() {
			s.exchange(f)
		} else if f = s.add(f, mayDivide, round == 1 || idle > 0); f == nil {
			break
		}
		s.eliminate(f)
		if idle++; f.length < best.length-leastGain {
			idle = 0
		}
		if f.length < best.length {
			best = f.clone()
		}
	}
	return best
}

// add returns a copy of the fit last solved with one more term, or nil. With isStalled, it looks further afield.
func (s *Solver) add(f *fit, mayDivide, isStalled bool) (best *fit) {
	if isStalled && len(s.atoms) > s.variables {
		s.compute(f)
		f.hints = append(slices.Clip(f.hints), s.productOfFunctions(mapped(s.error, logSize)))
		s.refit(f, 0) // That regression used the memory of the fit's solution.
	}
	for _, t := range s.candidates(f, mayDivide) {
		trial := f.clone()
		trial.hints = nil
		if t.InDivisor && !f.IsRatio() {
			trial.Terms = append(trial.Terms, s.one(true))
		}
		trial.Terms = append(trial.Terms, t)
		if s.refit(trial, 1); best == nil || trial.length < best.length {
			best = trial
		}
	}
	return best
}

func (s *Solver) mostTerms() int { return min(mostTerms, s.rows/rowsPerTerm) }

// one returns the constant term 1.
func (s *Solver) one(inDivisor bool) Term {
	t := s.newTerm(Product{}, inDivisor)
	t.Coef = 1
	return t
}

// eliminate refits a fit, and drops the terms that are worth less than their price, the worst first.
func (s *Solver) eliminate(f *fit) {
	for s.refit(f, 1); ; s.refit(f, 1) {
		worst, least := -1, 0.0
		for k := range f.Terms {
			t := &f.Terms[k]
			if t.worth = s.worth(t, k); t.worth-s.termPrice(&t.Product) < least {
				worst, least = k, t.worth-s.termPrice(&t.Product)
			}
		}
		if worst < 0 || len(f.Terms) <= 1 {
			return
		}
		s.tabu = append(s.tabu, f.Terms[worst])
		f.Terms = slices.Delete(f.Terms, worst, worst+1)
	}
}

// worth returns the nats that the errors would grow by without term k of the fit last solved. Wald's test would
// make too much of a term that passes through two wild rows.
func (s *Solver) worth(t *Term, k int) (nats float64) {
	if t.error == 0 {
		return math.Inf(1)
	}
	s.qr.alone(s.scratch, k)
	strength, product := t.Coef/t.error, 1.0
	for _, x := range s.scratch {
		if product *= 1 + strength*x*strength*x/2; product > huge {
			nats, product = nats+math.Log(product), 1
		}
	}
	return nats + math.Log(product)
}

// candidates returns the best new term for N, which was solved last. For D it adds the best by Levy's equation, which
// is right if that term is the last one missing, and the best by the slope of the true error, which is safer otherwise.
func (s *Solver) candidates(f *fit, mayDivide bool) (terms []Term) {
	above, below := []Term{s.one(false), s.newTerm(f.guide, false)}, []Term(nil)
	for _, hint := range f.hints {
		if hint != f.guide && s.allows(&hint) {
			above = append(above, s.newTerm(hint, false))
		}
	}
	for _, t := range f.Terms {
		if t.InDivisor {
			below = append(below, t)
		} else if t.Product != (Product{}) && t.Product != f.guide {
			above = append(above, t)
		}
	}
	terms = s.appendBest(terms, f, above, f.roots)
	if !mayDivide || len(f.Terms) == 0 {
		return terms
	}
	if below == nil {
		below = []Term{s.one(true)}
	}
	s.compute(f)
	levy, slopes := make([]float64, s.rows), make([]float64, s.rows)
	for i, root := range f.roots {
		if root != 0 {
			levy[i], slopes[i] = root*s.inner[i], root*(s.inner[i]-s.error[i]/s.divisor[i])
		}
	}
	return s.appendBest(s.appendBest(terms, f, below, levy), f, below, slopes)
}

// appendBest appends the neighbour of some terms whose values, times gains, best explain the residual. A scan in
// float32 shortlists the neighbours of each term, and float64 decides among those.
func (s *Solver) appendBest(terms []Term, f *fit, bases []Term, gains []float64) []Term {
	column, best, most := make([]float64, s.qr.rows), Term{}, math.Inf(-1)
	for _, base := range bases {
		s.scan(floats.MulTo(column[:s.rows], base.values, gains))
		for taken := 0; taken < shortlist; {
			step := indexOfLeast(s.scores[:len(s.steps)])
			if step < 0 {
				break
			}
			s.scores[step] = math.MaxFloat32
			t := Term{Product: base.times(&s.steps[step], 1), InDivisor: base.InDivisor}
			isOld := slices.ContainsFunc(f.Terms, t.isLike) || t.InDivisor && t.isLike(base)
			if isOld || slices.ContainsFunc(s.tabu, t.isLike) || !s.allows(&t.Product) {
				continue
			}
			taken++
			clear(column)
			floats.Mul(s.evaluate(column[:s.rows], &t.Product), gains)
			left := max(1-s.qr.explainedBy(column), tiny)
			if worth := -float64(s.rows)/2*math.Log(left) - s.termPrice(&t.Product); worth > most {
				best, most = t, worth
			}
		}
	}
	if math.IsInf(most, -1) || slices.ContainsFunc(terms, best.isLike) {
		return terms
	}
	return append(terms, s.newTerm(best.Product, best.InDivisor))
}

// scan scores each step by the share of the residual that it would leave as a multiplier of a column, which it scales.
func (s *Solver) scan(column []float64) {
	floats.Scale(1/math.Sqrt(floats.Dot(column, column)), column)
	count := s.qr.count + 2
	s.probes = zeroed(s.probes, count*s.stride)
	probe := func(k int, scale float64, other []float64) {
		dst, other := s.probes[k*s.stride:][:len(column)], other[:len(column)]
		for i, x := range column {
			dst[i] = float32(scale * x * other[i])
		}
	}
	probe(0, 1, column)
	probe(1, 1/math.Sqrt(floats.Dot(s.qr.residual, s.qr.residual)), s.qr.residual)
	for k, q := range s.qr.q[:s.qr.count] {
		probe(k+2, 1, q)
	}
	vec.Best[float32]().Scan(s.scores, s.costs, s.values, s.probes, s.stride, count, float32(2*degreeNats/float64(s.rows)))
}

// productOfFunctions returns the product of atoms that best follows some logarithms, by forward selection. A scan
// would reach a product of several functions only by way of terms that fit no better than chance.
func (s *Solver) productOfFunctions(logs []float64) (p Product) {
	var chosen []int
	for {
		copy(s.qr.begin(s.rows), logs)
		for _, column := range s.regressors.Columns[:s.variables+1] {
			copy(s.qr.add(), column)
		}
		for _, j := range chosen {
			copy(s.qr.add(), s.atoms[j].logs)
		}
		s.qr.solve()
		best, most := -1, 2*termNats/float64(s.rows)
		for j := s.variables; j < len(s.atoms) && len(chosen) < mostFunctions; j++ {
			if share := s.qr.explainedBy(append(s.scratch[:0], s.atoms[j].logs...)); share > most {
				best, most = j, share
			}
		}
		if best < 0 {
			break
		}
		chosen = append(chosen, best)
	}
	slopes := s.qr.solution[:]
	p = s.nearestProduct(slopes, nil)
	for k, j := range chosen {
		p[j] = int8(2 * min(max(math.Round(slopes[s.variables+1+k]), -highestPower), highestPower))
	}
	return p
}
