package guided

import (
	"context"

	"github.com/gpreg/gpreg/internal/form"
)

// triesPolynomial is true of the first two tasks, which try the degrees 1 and 2.
func (s *Search) triesPolynomial(t *task) bool {
	return t.index < 2 && s.unitsChance() > 0 && !s.IsExact()
}

// fitPolynomialPower fits scale * (a homogeneous polynomial)^p in variables of one unit, by sparse regression: it fits
// a complete basis by least squares, and prunes. The units fix p, so nothing needs to be bred.
func (s *Search) fitPolynomialPower(ctx context.Context, w *worker, t *task) error {
	degree := t.index + 1
	w.pool = append(w.pool[:0], w.view.columns.varying...)
	s.drawOwnRows(w, polynomialRows)
	basis := w.drawBasis()
	if !basis.isUsable() {
		return nil
	}
	w.fitScale(&basis)
	alike, lacking := w.separateOneUnit(&basis)
	if lacking == 0 || !w.reduceToPower(basis, lacking/float64(degree), alike, true) {
		return nil
	}
	w.enterReduction()
	if err := s.startScout(w, s.problem.MaxSize); err != nil {
		return err
	}
	defer w.rows.device.Release()
	for _, sign := range crossTermSigns {
		w.enqueue(candidate{sum: w.completePolynomial(len(w.reduction.variables), degree, sign), isDense: true})
	}
	if err := w.fitQueue(ctx); err != nil {
		return err
	}
	return s.promote(ctx, w, t, true)
}

// completePolynomial returns a sum that spans every homogeneous polynomial of degree 1 or 2.
// A quadratic form that is short in one basis is long in another, so the cross terms are (x + sign*y)^2, or x*y if
// sign is 0.
func (b *breeder) completePolynomial(variables, degree int, sign float64) (s form.Sum) {
	for i := range variables {
		s.Add(b.Free(1).Times(b.Variable(i).To(float64(degree), false)))
		for j := 0; j < i && degree == 2; j++ {
			if sign == 0 {
				s.Add(b.Free(1).Times(b.Variable(j)).Times(b.Variable(i)))
			} else {
				s.Add(b.Free(1).Times(b.bracket(b.difference(j, i, sign)).To(2, false)))
			}
		}
	}
	return s
}
