package guided

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/units"
)

// Units shrink a problem: a consistent law is a scale times a function of a few dimensionless
// groups. A scout on those has fewer variables, and can breed nothing that is inconsistent.

const mostGroups = 12

// unitsChance is that of such a scout. Where numbers may carry units, the law may need one that does.
func (s *Search) unitsChance() float64 {
	switch {
	case s.problem.Rules.Dimensions == nil || s.problem.Template != nil:
		return 0
	case s.problem.Rules.IsStrict():
		return 0.65
	}
	return 0.2
}

// drawGroups returns a scale and a basis of groups for the pool's variables. Short ones are likelier.
func (is *island) drawGroups() (scale rules.Monomial, groups []rules.Monomial, variables []int) {
	least := math.Inf(1)
	for range 1 + is.below(4) {
		order := problem.Draw(len(is.pool), len(is.pool), is.below)
		for i, k := range order {
			order[i] = is.pool[k]
		}
		drawn, basis := is.problem.Rules.Dimensions.Groups(order)
		weight := drawn.Weight()
		for i := range basis {
			basis[i] = is.shortened(basis[i], slices.Delete(slices.Clone(basis), i, i+1))
			weight += basis[i].Weight()
		}
		if weight < least {
			scale, groups, variables, least = drawn, basis, order, weight
		}
	}
	if scale != nil && is.chance(0.5) {
		scale = is.shortened(scale, groups)
	}
	return scale, groups, variables
}

// shortened multiplies m by groups wherever that shortens it, or by chance leaves it as long.
func (is *island) shortened(m rules.Monomial, groups []rules.Monomial) rules.Monomial {
	for range 4 * len(groups) {
		other := m.Times(pick(&is.dice, groups...), is.sign(0.5))
		if other.Weight() < m.Weight() || other.Weight() == m.Weight() && is.chance(0.5) {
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

// reduceByUnits reports whether the pool's variables give a scale and some groups.
func (s *Search) reduceByUnits(is *worker, _ *task) bool {
	r, rows := &is.reduction, &is.rows.rows
	scale, groups, variables := is.drawGroups()
	if scale == nil || len(groups) > mostGroups {
		return false
	}
	if is.chance(0.6) {
		scale = is.fittedScale(scale, groups, variables, rows)
	}
	var parts []*form.Term
	if is.chance(0.3) {
		parts, groups, _ = is.releaseKin(scale, groups, variables)
	}
	for _, group := range groups {
		parts = append(parts, is.monomial(group, variables, is.sign(0.3)))
	}
	// A law may be a plain sum in the reciprocal or the square of what the scale leaves.
	power := pick(&is.dice, 1, 1, 1, 1, -1, -1, 0.5)
	return is.shrinkToPower(r, rows, is.monomial(scale, variables, 1), power, parts, is.chance(0.6))
}

// shrinkToPower is shrink for the frame scale * hole^power.
func (is *island) shrinkToPower(r *reduction, rows *batch.Rows, scale *form.Term, power float64, parts []*form.Term, isFaithful bool) bool {
	start := is.valuesOf(form.SumOf(scale), rows.Variables)
	for i, y := range rows.Target {
		start[i] = math.Pow(y/start[i], 1/power)
	}
	if math.Abs(power) != 1 && slices.Min(rows.Target) <= 0 || power != 1 && !(slices.Min(start) > 0 || slices.Max(start) < 0) {
		return false
	}
	r.hole = len(rows.Variables)
	return is.shrink(r, rows, form.SumOf(scale.Times(is.Variable(r.hole).To(power, false))), start, parts, isFaithful)
}

// fittedScale multiplies a scale by the whole powers of the groups that best follow the target.
func (is *island) fittedScale(scale rules.Monomial, groups []rules.Monomial, variables []int, rows *batch.Rows) rules.Monomial {
	const steepest = 4
	valuesOf := func(m rules.Monomial) []float64 {
		return is.valuesOf(form.SumOf(is.monomial(m, variables, 1)), rows.Variables)
	}
	logs := make([][]float64, len(groups))
	for k, group := range groups {
		for _, x := range valuesOf(group) {
			logs[k] = append(logs[k], math.Log(math.Abs(x)))
		}
	}
	rest := valuesOf(scale)
	floats.DivTo(rest, rows.Target, rest)
	for k, power := range regressLog(rest, nil, logs) {
		if math.Abs(power) < steepest {
			scale = scale.Times(groups[k], math.Round(power))
		}
	}
	return scale
}

// groupMotifs makes the dimensionless groups the only stuff of new parts.
func (is *island) groupMotifs() {
	_, groups, variables := is.drawGroups()
	is.motifs = nil
	for _, group := range groups {
		is.motifs = append(is.motifs, form.Pack(nil, form.SumOf(is.monomial(group, variables, 1))))
	}
	is.isPure = groups != nil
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
				f.To(math.Round(2*f.Power)/2, false)
			}
			is.fixPowers(f.Arg)
		}
	}
}
