package polish

import (
	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// turnSteps writes a + b*step(c - x) as a + b - b*step(x - c), so that the constant holds up to the place.
func (w *worker) turnSteps(d draft) draft {
	s, isTurned := w.Clone(d.sum), false
	w.sites.Collect(&s)
	for _, site := range w.sites.Factors {
		f, t, constant := site.Factor, site.Term, site.Sum.Constant()
		isAdded := site.Owner == nil || !site.Owner.IsChoice()
		if f.Op == tree.Step && t.Only() != nil && constant != nil && isAdded && leadOf(f.Arg).Coef < 0 {
			constant.Coef, constant.Free, t.Coef, isTurned = constant.Coef+t.Coef, true, -t.Coef, true
			f.Arg.Scale(-1, false)
		}
	}
	if !isTurned {
		return d
	}
	if turned := w.moveSteps(w.fit(s)); turned.isWithin(textbookNats, d) {
		return w.tryPruning(turned)
	}
	return d
}

// moveSteps takes turns at placing a draft's steps and fitting its other numbers.
func (w *worker) moveSteps(d draft) draft {
	for round := 0; round < polishRounds && w.Groups == nil && !w.lacksTime(); round++ {
		s, isMoved := w.Clone(d.sum), false
		for place, profile := range changepoint.InForm(&w.Arena, s, w.everyRow()) {
			if profile != nil && profile.CanGain() {
				place.Coef, place.Free, isMoved = profile.Middle(), true, true
			}
		}
		if !isMoved {
			break
		}
		d = shorter(d, w.fit(s))
	}
	return d
}

// everyRow is what a step is placed by. A sample would leave a wider gap, in which other rows lie.
func (w *worker) everyRow() batch.Rows {
	rows := w.HeldRows()
	if w.InfersNoise {
		rows.Target = w.Observed.Values // The other has a formula's values in place of the strays.
	}
	return rows
}

// roundSteps gives the place of each step the fewest digits that part the rows as well.
func (w *worker) roundSteps(s form.Sum) {
	for place, profile := range changepoint.InForm(&w.Arena, s, w.everyRow()) {
		if profile != nil && place.Free && w.Groups == nil {
			place.Coef = profile.Roundest()
		}
	}
}
