package ode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// scanner chooses the terms of one equation by sparse regression, on the innovations of the whole system.
type scanner struct {
	*worker
	*shooting.Scan
	layout   *layout
	points   [][]float64
	equation int
	source   int // the equation that loses what that one gains, or -1
	witness  int // the state whose measurements are used, or -1 for all
}

// scan returns other rates for equation k of a system, whose estimate is that of one group.
func (w *worker) scan(table *shooting.Table, parent system, e shooting.Estimate, k int) (rates []form.Sum) {
	const mostTerms, mostVariables, mostInFamily = 8, 16, 6
	parent = w.clone(parent)
	w.untie(parent[k])
	l := layOut(parent)
	e.Numbers = [][]float64{l.numbers}
	s := &scanner{w, table.NewScan(l.compile(w.Definitions), e), l, table.Points(&e.Path), k, -1, table.Witness(e.Noise, k)}
	if s.Scan == nil {
		return nil
	}
	defer s.Close()

	d := w.newDictionary(s.points)
	var own []int
	var coefficients []float64
	for _, t := range termsOf(parent[k]) {
		if !d.add(d.partOf(t), unit) {
			return nil
		}
		own, coefficients = append(own, len(own)), append(coefficients, t.Coef)
	}
	var held []int
	for _, t := range d.terms {
		held = append(held, t[0])
	}
	variables := w.sample(w.plain, mostVariables)
	linear, quadratic := d.addMonomials(variables)
	starts := [][]int{nil, own}
	for j, t := range d.terms {
		if t[0] == unit || t[1] == unit && slices.Contains(linear, t[0]) {
			starts = append(starts, []int{j})
		}
	}
	for j := range own {
		starts = append(starts, slices.Delete(slices.Clone(own), j, j+1))
	}
	for _, other := range w.sought {
		for _, t := range termsOf(parent[other]) {
			if other != k && d.add(d.partOf(t), unit) {
				d.parts[len(d.parts)-1].nats = min(d.parts[len(d.parts)-1].nats, 4)
			}
		}
	}
	d.addProducts(held, linear, len(held)*len(linear))
	if w.chance(familyChance) {
		d.addFamily(w.sample(variables, mostInFamily), linear, quadratic, held)
	}
	if w.Time >= 0 && w.chance(forcingChance) {
		s.addForcing(d, linear, held)
	}

	keepsInner := w.chance(0.5)
	r := s.regress(d, coefficients, func(p place) bool { return p.equation != k || keepsInner && !p.isOuter })
	if r.freedom < 2 {
		return nil
	}
	bySize, least := r.bestSubsets(d.prices(), starts, min(mostTerms, int(r.freedom)-1), beamWidth), math.Inf(1)
	for _, set := range slices.Concat(bySize...) {
		least = min(least, set.length)
	}
	for _, sets := range bySize {
		for rank, set := range sets {
			if gap := set.length - least; gap > nearNats && (rank >= subsetsOfEachSize || gap > r.freedom+2*nearNats) {
				break
			}
			var rate form.Sum
			for i, j := range set.members {
				rate.Add(d.term(j, set.coefficients[i]))
			}
			rates = append(rates, rate)
		}
	}
	return rates
}

// flows returns the system with one more term, which moves something into state k from another.
func (w *worker) flows(table *shooting.Table, parent system, e shooting.Estimate, k int) (systems []system) {
	const mostVariables, kept = 6, 4
	source := w.sought[(slices.Index(w.sought, k)+1+w.random.IntN(len(w.sought)-1))%len(w.sought)]
	// It may take the place of some terms at either end.
	parent = w.clone(parent)
	for _, end := range []int{k, source} {
		for _, t := range termsOf(parent[end]) {
			if w.chance(dropChance) {
				parent[end].Remove(t)
			}
		}
	}
	l := layOut(parent)
	e.Numbers = [][]float64{l.numbers}
	s := &scanner{w, table.NewScan(l.compile(w.Definitions), e), l, table.Points(&e.Path), k, source, -1}
	if s.Scan == nil {
		return nil
	}
	defer s.Close()
	d, variables := w.newDictionary(s.points), w.sample(w.plain, mostVariables)
	if linear, quadratic := d.addMonomials(variables); w.chance(0.5) {
		d.addFamily(variables, linear, quadratic, nil)
	}
	for _, set := range s.regress(d, nil, func(place) bool { return true }).bestSubsets(d.prices(), [][]int{nil}, 1, kept)[1] {
		child, term := w.clone(parent), d.term(set.members[0], set.coefficients[0])
		taken := w.CloneTerm(term)
		taken.Coef = -term.Coef
		child[k].Add(term)
		child[source].Add(taken)
		systems = append(systems, child)
	}
	return systems
}

// untie lets the coefficients of a rate move by themselves.
func (w *worker) untie(rate form.Sum) {
	for t := rate.First; t != nil; t = t.Next {
		if t.Free {
			t.Coef *= 1 + 1e-13*(1+w.random.Float64())
		}
	}
}

// regress returns the regression of the innovations on a dictionary. Its first terms are taken out of the equation, in
// which they have some coefficients. The numbers at some places of the system are refitted along with any subset.
func (s *scanner) regress(d *dictionary, coefficients []float64, isRefitted func(place) bool) *regression {
	width, numbers := len(d.terms), len(s.layout.numbers)
	all := s.Terms(s.equation, s.source, width, d.fill())
	var refitted []int
	for _, p := range s.layout.places {
		if isRefitted(p) && !slices.Contains(refitted, p.number) {
			refitted = append(refitted, p.number)
		}
	}
	columns, nuisance := all[:0], make([][]float64, len(refitted))
	var target []float64
	for i, state := range s.Scan.States {
		if s.witness >= 0 && state != s.witness {
			continue
		}
		row, own := all[i*width:][:width], s.Numbers[i*(numbers+1):][:numbers+1]
		target = append(target, floats.Dot(row[:len(coefficients)], coefficients)-own[numbers])
		for n, number := range refitted {
			nuisance[n] = append(nuisance[n], own[number])
		}
		columns = append(columns, row...)
	}
	return newRegression(columns, target, nuisance)
}

// addForcing enters functions of the time: a ramp, decays, and the wave at the peak of a periodogram.
func (s *scanner) addForcing(d *dictionary, linear, own []int) {
	const oversampling, mostRates = 4, 256
	t, span := s.Time, s.ranges[s.Time].width()
	parts := []int{d.part(d.Variable(t))}
	for _, rate := range d.grid(1/span, 30/span, 3) {
		parts = append(parts, d.part(d.ofScaled(tree.Exp, -rate, t)))
	}

	// The waves compete with the terms that the equation has, and with linear ones.
	waves := s.newDictionary(s.points)
	for _, p := range slices.Concat([]int{unit}, own, linear) {
		waves.parts = append(waves.parts, d.parts[max(p, unit)])
		waves.add(len(waves.parts)-1, unit)
	}
	step := 2 * math.Pi / span / oversampling
	count := min(mostRates, len(s.points[t])/2)
	first := step * (0.5 + s.random.Float64())
	if bands := len(s.points[t]) / 2 / count; bands > 1 && s.chance(0.5) {
		first += step * float64(count*s.random.IntN(bands))
	}
	rate, phase, ok := s.periodogram(waves, first, step, count)
	if ok {
		wave := form.SumOf(d.Free(rate).Times(d.Variable(t)), d.Free(phase))
		parts = append(parts, d.part(d.Call(tree.Sin, wave)))
	}
	d.addProducts(parts, append(slices.Clip(linear), unit), math.MaxInt)
}

// periodogram returns the wave sin(rate*t + phase) that adds most to the terms of a dictionary, among evenly spaced rates.
func (s *scanner) periodogram(others *dictionary, first, step float64, count int) (rate, phase float64, ok bool) {
	terms := len(others.terms)
	fillOthers, width := others.fill(), terms+2*count
	all := s.Terms(s.equation, -1, width, func(point int, values []float64) {
		fillOthers(point, values)
		t := s.points[s.Time][point]
		sin, cos := math.Sincos(first * t)
		turnSin, turnCos := math.Sincos(step * t)
		for j := terms; j < width; j += 2 {
			values[j], values[j+1] = sin, cos
			sin, cos = sin*turnCos+cos*turnSin, cos*turnCos-sin*turnSin
		}
	})
	numbers := len(s.layout.numbers)
	columns, nuisance := all[:0], make([][]float64, terms+numbers)
	var target []float64
	for i, state := range s.Scan.States {
		if row, own := all[i*width:][:width], s.Numbers[i*(numbers+1):][:numbers+1]; s.witness < 0 || state == s.witness {
			for n := range nuisance {
				if n < terms {
					nuisance[n] = append(nuisance[n], row[n])
				} else {
					nuisance[n] = append(nuisance[n], own[n-terms])
				}
			}
			target, columns = append(target, -own[numbers]), append(columns, row[terms:]...)
		}
	}
	r, most := newRegression(columns, target, nuisance), 0.0
	for j := 0; j < 2*count; j += 2 {
		cross := 0.0
		for row := range slices.Chunk(columns, 2*count) {
			cross += row[j] * row[j+1]
		}
		determinant := r.squares[j]*r.squares[j+1] - cross*cross
		bySin := (r.squares[j+1]*r.products[j] - cross*r.products[j+1]) / determinant
		byCos := (r.squares[j]*r.products[j+1] - cross*r.products[j]) / determinant
		if gain := bySin*r.products[j] + byCos*r.products[j+1]; gain > most {
			most, rate, phase, ok = gain, first+step*float64(j/2), math.Atan2(byCos, bySin), true
		}
	}
	return rate, phase, ok
}
