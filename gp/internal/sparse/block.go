package sparse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Where products are much alike, terms that are added one at a time only imitate the right ones. If a block of many
// terms spans the law, its fit is exact, and backward elimination finds the few that matter.

// completeRatio is Levy's method. It fits the ratio of two complete polynomials, for each degree that the rows allow,
// and eliminates terms from the shortest. It returns nil if there are too many variables.
func (s *Solver) completeRatio(f *fit) (best *fit) {
	const iterations = 3 // of Sanathanan and Koerner's weights
	f.Terms = []Term{s.one(true), s.one(false)}
	for newest := s.nextDegree([]Product{{}}); s.hasRoom(f, 2*len(newest)); newest = s.nextDegree(newest) {
		if newest == nil || !s.allows(&newest[0]) {
			break
		}
		for k := range f.Terms {
			f.Terms[k].Coef = 0
		}
		f.Terms[0].Coef = 1
		for _, p := range newest {
			f.Terms = append(f.Terms, s.newTerm(p, false), s.newTerm(p, true))
		}
		fill(f.roots, 1)
		if s.refit(f, iterations); best == nil || f.length < best.length {
			best = f.clone()
		}
	}
	if best != nil {
		s.thin(best, mostInBlock)
		s.eliminate(best)
	}
	return best
}

func (s *Solver) hasRoom(f *fit, more int) bool {
	return len(f.Terms)+more <= min(mostInBlock, s.rows/2)
}

// nextDegree returns the monomials whose degree is one more than that of some others.
func (s *Solver) nextDegree(monomials []Product) (next []Product) {
	for _, p := range monomials {
		for j := range s.variables {
			next = append(next, p)
			if next[len(next)-1][j] += 2; p[j] != 0 {
				break
			}
		}
	}
	return next
}

// exchange adds to each sum of a fit a block of the simplest products around its terms, and thins it again.
func (s *Solver) exchange(f *fit) {
	above, below := s.around(f, false), s.around(f, true)
	if s.random.Float64() < loneAtomsChance {
		above = append(s.loneAtoms(f), above...)
	}
	for k := 0; k < max(len(above), len(below)) && s.hasRoom(f, 2); k++ {
		if k < len(above) {
			f.Terms = append(f.Terms, s.newTerm(above[k], false))
		}
		if k < len(below) {
			f.Terms = append(f.Terms, s.newTerm(below[k], true))
		}
	}
	s.thin(f, min(mostAfterBlock, s.mostTerms()-1))
}

// loneAtoms returns the cheap atoms that are not yet terms of a fit.
func (s *Solver) loneAtoms(f *fit) (products []Product) {
	for j := range s.atoms {
		var t Term
		if t.Product[j] = 2; s.atoms[j].Surcharge <= 1 && !slices.ContainsFunc(f.Terms, t.isLike) {
			products = append(products, t.Product)
		}
	}
	return products
}

// around returns the new products in a box about those of one sum, from its middle outwards.
func (s *Solver) around(f *fit, inDivisor bool) (near []Product) {
	var products []Product
	for _, t := range f.Terms {
		if t.InDivisor == inDivisor {
			products = append(products, t.Product)
		}
	}
	if products == nil {
		return nil
	}
	// The middle is the median of the powers, or else their common factor.
	var middle, low, high Product
	powers, byMedian, wholeOnly := make([]int8, len(products)), s.random.IntN(3) == 0, s.random.IntN(2) == 0
	for j := range s.atoms {
		for k := range products {
			powers[k] = products[k][j]
		}
		slices.Sort(powers)
		low[j], high[j] = powers[0], powers[len(powers)-1]
		if middle[j] = min(max(0, low[j]), high[j]); byMedian {
			middle[j] = powers[len(powers)/2]
		}
		if low[j] < high[j] {
			low[j], high[j] = min(low[j], middle[j]-int8(2*s.random.IntN(2))), high[j]+1
		}
	}
	for k := 0; k < len(s.steps) && len(near) < mostInBlock; k++ {
		isInside := true
		for j := 0; j < len(s.atoms) && isInside; j++ {
			step := s.steps[k][j]
			isInside = low[j] <= middle[j]+step && middle[j]+step <= high[j] && !(wholeOnly && step%2 != 0)
		}
		if isInside {
			if p := middle.times(&s.steps[k], 1); s.allows(&p) && !slices.Contains(products, p) {
				near = append(near, p)
			}
		}
	}
	return near
}

// thin solves a fit that has many terms, and drops the weakest by Wald's test until few enough are left and each pays.
// Of terms that are equally strong, the simplest stay.
func (s *Solver) thin(f *fit, most int) {
	s.refit(f, 0)
	numbers, prices := make([]*Term, len(f.Terms)), make([]float64, len(f.Terms))
	for k := range f.Terms {
		numbers[k], prices[k] = &f.Terms[k], s.termPrice(&f.Terms[k].Product)
	}
	numbers = append(numbers, s.numbers...)
	squares := floats.Dot(s.qr.residual, s.qr.residual)
	for left := len(f.Terms); left > 1; left-- {
		weakest, least, growth := -1, math.Inf(1), 0.0
		for k, price := range prices {
			strength := f.Terms[k].Coef / s.qr.errors[k]
			if rank := math.Abs(strength) / (price * price); price > 0 && f.Terms[k].error != 0 && rank < least {
				weakest, least, growth = k, rank, strength*strength
			}
		}
		if weakest < 0 || growth/squares > exactGrowth && left <= s.mostTerms() ||
			left <= most && float64(s.rows)/2*math.Log1p(growth/squares) > blockPrice*prices[weakest] {
			break
		}
		s.qr.drop(weakest, numbers)
		squares, prices[weakest] = squares+growth, 0
	}
	f.Terms = slices.DeleteFunc(f.Terms, func(t Term) bool { return t.Coef == 0 })
}
