package polish

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// midpoints returns a copy of a form in which each sigmoid that turns within the data shows where it does, as in
// tanh(k*(x - c)) and a/(1 + exp(-k*(x - c))). It reports false if there is no such sigmoid with fitted numbers.
func (w *worker) midpoints(s form.Sum, loss float64) (_ form.Sum, ok bool) {
	if w.Groups != nil {
		return s, false
	}
	s = w.Clone(s)
	w.sites.Collect(&s)
	for _, site := range w.sites.Factors {
		if f := site.Factor; f.Op == tree.Tanh || f.Op == tree.Erf {
			if offset := f.Arg.Constant(); offset != nil && offset.Free && f.Arg.Len() == 2 {
				ok = w.centre(f, offset.Coef) || ok
			}
		} else if floor, rise := logisticParts(f); floor != nil && w.centre(rise.First, math.Log(rise.Coef/floor.Coef)) {
			site.Term.Scale(1/floor.Coef, floor.Free)
			floor.Coef, floor.Free, rise.Coef, rise.Free, ok = 1, false, 1, false, true
		}
	}
	if ok {
		w.shorten(draft{sum: s, loss: loss})
	}
	return s, ok
}

// logisticParts returns the two terms of 1/(a + b*exp(k*x)) if a or b is fitted, and otherwise nil.
func logisticParts(f *form.Factor) (floor, rise *form.Term) {
	if f.Op != form.Bracket || f.Power != -1 || f.Free || f.Arg.Len() != 2 || f.Arg.Constant() == nil {
		return nil, nil
	}
	floor, rise = f.Arg.Constant(), leadOf(f.Arg)
	exp := rise.Only()
	if exp == nil || exp.Op != tree.Exp || exp.Power != 1 || exp.Arg.Only() == nil || !floor.Free && !rise.Free {
		return nil, nil
	}
	return floor, rise
}

// centre makes k*(x - c) the argument of a function, in place of k*x plus an offset. It reports false, and changes
// nothing, unless c lies within the range of x.
func (w *worker) centre(f *form.Factor, offset float64) bool {
	line := leadOf(f.Arg)
	x := line.Only()
	if x == nil || !x.IsVariable() || x.Power != 1 || x.Free {
		return false
	}
	column, place := &w.Features[x.Var], -offset/line.Coef
	if !(column.Min < place && place < column.Max) || form.IsUnit(line.Coef) {
		return false
	}
	distance := w.From(form.SumOf(w.TermOf(w.Variable(int(x.Var)))), place)
	line.First, line.Next = w.Call(form.Bracket, distance), nil
	f.Arg = form.SumOf(line)
	return true
}
