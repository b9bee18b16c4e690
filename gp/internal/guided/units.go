package guided

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/units"
)

// By Buckingham's pi theorem, a consistent law is a scale that has the target's unit times a function of a few
// dimensionless groups. A scout on those groups has fewer variables, and can breed nothing that is inconsistent.

// piBasis is such a scale and such groups, as powers of some variables. The scale is nil if there is none.
type piBasis struct {
	scale     rules.Monomial
	groups    []rules.Monomial
	variables []int
}

func (s *Search) unitsChance() float64 {
	switch {
	case s.problem.Rules.Dimensions == nil || s.problem.Template != nil:
		return 0
	case s.problem.Rules.IsStrict():
		return strictUnitsChance
	}
	return looseUnitsChance
}

// drawBasis returns a basis in the pool's variables. Short ones are likelier.
func (is *island) drawBasis() (best piBasis) {
	least := math.Inf(1)
	for range 1 + is.below(basisDraws) {
		order := problem.Draw(len(is.pool), len(is.pool), is.below)
		for i, k := range order {
			order[i] = is.pool[k]
		}
		scale, groups := is.problem.Rules.Dimensions.Groups(order)
		weight := scale.Weight()
		for i := range groups {
			groups[i] = is.shortened(groups[i], slices.Delete(slices.Clone(groups), i, i+1))
			weight += groups[i].Weight()
		}
		if weight < least {
			best, least = piBasis{scale, groups, order}, weight
		}
	}
	if best.scale != nil && is.coin() {
		best.scale = is.shortened(best.scale, best.groups)
	}
	return best
}

func (b piBasis) isUsable() bool { return b.scale != nil && len(b.groups) <= mostGroups }

// shortened multiplies m by groups wherever that shortens it, or by chance leaves it as long.
func (is *island) shortened(m rules.Monomial, groups []rules.Monomial) rules.Monomial {
	for range triesPerGroup * len(groups) {
		other := m.Times(pick(&is.random, groups...), is.anySign())
		if other.Weight() < m.Weight() || other.Weight() == m.Weight() && is.coin() {
			m = other
		}
	}
	return m
}

func (b *breeder) monomial(m rules.Monomial, variables []int, power float64) *form.Term {
	t := b.Fixed(1)
	for i, p := range m {
		if p != 0 {
			t.Times(b.Variable(variables[i]).To(p*power, false))
		}
	}
	return t
}

// reduceByUnits makes the reduction whose variables are dimensionless groups, and reports whether it could.
func (s *Search) reduceByUnits(w *worker, _ *task) bool {
	basis := w.drawBasis()
	if !basis.isUsable() {
		return false
	}
	if w.chance(fittedScaleChance) {
		w.fitScale(&basis)
	}
	var parts []*form.Term
	if w.chance(oneUnitChance) {
		parts, _ = w.separateOneUnit(&basis)
	}
	for _, group := range basis.groups {
		parts = append(parts, w.monomial(group, basis.variables, w.sign(invertGroupChance)))
	}
	return w.reduceToPower(basis, pick(&w.random, holePowers...), parts, w.chance(weighHoleChance))
}

// reduceToPower is reduce for the frame scale * hole^power.
func (w *worker) reduceToPower(basis piBasis, power float64, parts []*form.Term, weighsHole bool) bool {
	rows, scale := &w.rows.rows, w.monomial(basis.scale, basis.variables, 1)
	start := w.termValues(scale)
	for i, y := range rows.Target {
		start[i] = math.Pow(y/start[i], 1/power)
	}
	keepsSign := slices.Min(start) > 0 || slices.Max(start) < 0
	if math.Abs(power) != 1 && slices.Min(rows.Target) <= 0 || power != 1 && !keepsSign {
		return false
	}
	return w.reduce(form.SumOf(scale.Times(w.Variable(len(rows.Variables)).To(power, false))), start, parts, weighsHole)
}

// fitScale multiplies the scale by the whole powers of the groups that best follow the target.
func (w *worker) fitScale(basis *piBasis) {
	logs := make([][]float64, len(basis.groups))
	for k, group := range basis.groups {
		for _, x := range w.termValues(w.monomial(group, basis.variables, 1)) {
			logs[k] = append(logs[k], math.Log(math.Abs(x)))
		}
	}
	rest := w.termValues(w.monomial(basis.scale, basis.variables, 1))
	floats.DivTo(rest, w.rows.rows.Target, rest)
	for k, power := range regressLog(rest, nil, logs) {
		if math.Abs(power) < steepestGroup {
			basis.scale = basis.scale.Times(basis.groups[k], math.Round(power))
		}
	}
}

// separateOneUnit takes several variables of one unit out of a basis, since ratios would hide their sums and
// differences. It returns them, and the power of their unit that the scale now lacks.
func (is *island) separateOneUnit(basis *piBasis) (alike []*form.Term, degree float64) {
	all := is.problem.Rules.Dimensions.Features
	unit := all[pick(&is.random, basis.variables...)]
	isOther := func(index int) bool { return !all[index].Matches(unit) }
	if unit.IsPure() || len(slices.DeleteFunc(slices.Clone(basis.variables), isOther)) < fewestOfOneUnit {
		return nil, 0
	}
	for i, index := range basis.variables {
		if !isOther(index) {
			alike, degree = append(alike, is.variableTerm(index)), degree+basis.scale[i]
			basis.scale[i] = 0
		}
	}
	// A group of those variables alone would add nothing.
	basis.groups = slices.DeleteFunc(basis.groups, func(group rules.Monomial) bool {
		for i, index := range basis.variables {
			if group[i] != 0 && isOther(index) {
				return false
			}
		}
		return true
	})
	return alike, degree
}

// groupMotifs makes the island build new parts from dimensionless groups alone.
func (is *island) groupMotifs() {
	basis := is.drawBasis()
	is.motifs, is.isPure = nil, basis.groups != nil
	for _, group := range basis.groups {
		is.motifs = append(is.motifs, form.Pack(nil, form.SumOf(is.monomial(group, basis.variables, 1))))
	}
}

// isDimensionless reports whether a part may multiply any term.
func (b *breeder) isDimensionless(part form.Sum) bool {
	pure := *b.problem.Rules.Dimensions
	pure.Target = units.Unit{}
	return pure.Balance(b.problem.Style(false).Tree(part)).Carriers == 0
}

// fixPowers rounds the fitted powers of the variables that have units, which no fit would leave consistent.
func (is *island) fixPowers(s form.Sum) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if f.IsVariable() && f.Free && !is.problem.Rules.Dimensions.Features[f.Var].IsPure() {
				f.To(nearestHalf(f.Power), false)
			}
			is.fixPowers(f.Arg)
		}
	}
}
