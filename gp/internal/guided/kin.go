package guided

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
)

// Kin are several variables of one unit, such as coordinates. The units fix a law's degree in them, and the
// plainest functions of any degree are powers of linear and of quadratic forms, which least squares finds at once.

// releaseKin lets several variables of one unit stand for themselves, and takes them out of the scale. As ratios
// they would hide their differences, such as a distance. It returns them, the groups that have other variables too,
// and the power of their unit that the scale now lacks.
func (is *island) releaseKin(scale rules.Monomial, groups []rules.Monomial, variables []int) (kin []*form.Term, rest []rules.Monomial, degree float64) {
	const fewest = 3
	all := is.problem.Rules.Dimensions.Features
	unit := all[pick(&is.dice, variables...)]
	isStranger := func(index int) bool { return !all[index].Matches(unit) }
	if unit.IsPure() || len(slices.DeleteFunc(slices.Clone(variables), isStranger)) < fewest {
		return nil, groups, 0
	}
	for i, index := range variables {
		if !isStranger(index) {
			scale[i], degree, kin = 0, degree+scale[i], append(kin, is.variableTerm(index))
		}
	}
	return kin, slices.DeleteFunc(groups, func(group rules.Monomial) bool {
		for i, index := range variables {
			if group[i] != 0 && isStranger(index) {
				return false
			}
		}
		return true
	}), degree
}

func (s *Search) triesKin(t *task) bool { return t.index < 2 && s.unitsChance() > 0 && !s.IsExact() }

// fitKin tries a power of a form of some order, as a scout that breeds nothing.
func (s *Search) fitKin(ctx context.Context, w *worker, t *task) error {
	order := t.index + 1
	const rows, copies = 512, 3
	w.pool = append(w.pool[:0], w.view.columns.varying...)
	w.rows.fill(s.problem, &w.view.columns, drawRows(s.problem, &w.dice, s.someGroup(&w.dice), rows))
	scale, groups, variables := w.drawGroups()
	if scale == nil || len(groups) > mostGroups {
		return nil
	}
	scale = w.fittedScale(scale, groups, variables, &w.rows.rows)
	kin, _, degree := w.releaseKin(scale, groups, variables)
	if degree == 0 || !w.shrinkToPower(&w.reduction, &w.rows.rows, w.monomial(scale, variables, 1), degree/float64(order), kin, true) {
		return nil
	}
	w.enterReduction()
	if err := w.rows.load(s.backend, s.isDouble()); err != nil {
		return err
	}
	defer w.rows.device.Release()
	w.scouts.reset(s.problem.MaxSize)
	w.settle(&w.rows, &w.scouts)
	w.enforced = 0
	for range copies { // each pruned at another tolerance
		w.enqueue(candidate{sum: w.completeForm(len(w.reduction.variables), order), isDense: true})
	}
	if err := w.drain(ctx); err != nil {
		return err
	}
	return s.promote(ctx, w, t, true)
}

// completeForm returns a sum that spans every linear or every quadratic form, for pruning to thin.
// Its cross terms are squared differences, which products would take three terms to spell.
func (b *breeder) completeForm(variables, order int) (s form.Sum) {
	for i := range variables {
		s.Add(b.Free(1).Times(b.Variable(i).To(float64(order), false)))
		for j := 0; j < i && order == 2; j++ {
			s.Add(b.Free(1).Times(b.Group(b.variableTerm(j), b.Fixed(-1).Times(b.Variable(i))).To(2, false)))
		}
	}
	return s
}
