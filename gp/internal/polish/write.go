package polish

import (
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Formula is a written formula over the user's columns.
type Formula struct {
	problem.Fitted
	// Symbolic has the values of Tree, with a parameter for each number that has an error.
	Symbolic tree.Tree
	Holes    []tree.Tree // what fills a template
	form.Measures
	IsStandard bool // it is a standard curve, or one with a term left out
	FittedRows int  // 0 if the numbers were not fitted here
}

// Draft returns a finalist in the user's units, without the cost of polishing it.
func Draft(p *problem.Problem, finalist archive.Finalist) tree.Tree {
	if finalist.Tree != nil {
		return p.Unscale(finalist.Tree)
	}
	_, s := New(p, run.Fast, nil).begin(finalist)
	form.Orient(s)
	return p.Style(true).Tree(s)
}

// spellings yields a form with numbers such as 2*pi spelt out, and then without, which takes fewer nodes.
// Any textbook ratio comes first, at the price of the form itself. It reports whether yield wants more.
func (w *worker) spellings(s form.Sum, loss float64, yield func(Formula) bool) bool {
	if ratio, ok := w.asRatio(s, loss); ok {
		yieldAtPrice := func(f Formula) bool {
			f.Measures = w.Measure(s)
			return yield(f)
		}
		if !w.spell(ratio, loss, yieldAtPrice) {
			return false
		}
	}
	return w.spell(s, loss, yield)
}

func (w *worker) spell(s form.Sum, loss float64, yield func(Formula) bool) bool {
	form.Orient(s)
	uncertain := w.uncertain(s, loss)
	spelt, plain := w.Style(true), w.Style(false)
	centred, hasSigmoid := w.midpoints(s, loss)
	if usual, hasPeak := w.widths(centred, loss); hasSigmoid || hasPeak {
		f := w.write(spelt, usual, w.uncertain(usual, loss))
		if f.Measures = w.write(spelt, s, uncertain).Measures; !yield(f) { // The spelling does not change the price.
			return false
		}
	}
	return yield(w.write(spelt, s, uncertain)) &&
		(slices.Equal(spelt.Tree(s), plain.Tree(s)) || yield(w.write(plain, s, uncertain)))
}

// uncertain returns a copy of s in which every number that has an error is free. Only a fit that is
// exact shows that a rounded number is exact too.
func (w *worker) uncertain(s form.Sum, loss float64) form.Sum {
	const slack = 100 // The features are rounded too.
	if w.IsExact(loss) || loss < NearlyExact && loss <= slack*w.DigitsLoss {
		return s
	}
	s = w.Clone(s)
	w.freeCoefs(&s, w.isLoose(s, loss))
	spare := batch.MaxFree - w.Measure(s).Free
	for _, site := range w.sites.Factors {
		if f := site.Factor; !f.Free && !form.IsWhole(2*f.Power) && spare > 0 {
			f.Free, spare = true, spare-1
		}
	}
	for t := s.First; t != nil && !s.IsFramed() && spare > 0; t = t.Next {
		if !t.Free {
			t.Free, spare = true, spare-1
		}
	}
	return s
}

// write takes a form, and a version of it in which the numbers that have errors are free.
func (w *worker) write(style form.Style, s, uncertain form.Sum) Formula {
	if w.Groups != nil {
		return w.writeGrouped(style, s)
	}
	return w.writeShared(style, s, uncertain)
}

// writeShared is write for numbers that do not differ between groups.
func (w *worker) writeShared(style form.Style, s, uncertain form.Sum) Formula {
	f := Formula{Measures: w.Measure(s)}
	if f.Tree, f.Extra = w.Rules.Price(style.Tree(s)); w.Template != nil {
		f.Holes = style.Holes(s)
	}
	if w.sample != nil {
		f.FittedRows = w.sample.count
	}
	new(form.Parameters).Collect(uncertain)
	style.Marks = true
	f.Symbolic, _ = w.Rules.Price(style.Tree(uncertain))
	f.Symbolic = f.Symbolic.Renumbered()
	return f
}

// markAll makes a parameter of every number that a fit may tune.
func markAll(t tree.Tree) tree.Tree {
	t = slices.Clone(t)
	for _, i := range t.FittableNumbers() {
		t[i].Param = uint16(i + 1)
	}
	return t.Renumbered()
}

// AsWritten returns a formula that is to be reported as it stands, such as a guess.
func (p *Polisher) AsWritten(fitted problem.Fitted) Formula {
	arena := form.Arena{Signs: p.signs}
	p.Prepare(&arena)
	first := fitted.InGroup(len(p.Features), 0)
	s := arena.FromTree(first)
	arena.Simplify(&s)
	f := Formula{Fitted: fitted, Measures: form.Measure(s, p.Ops)}
	priced, extra := p.Rules.Price(first)
	f.Size, f.Extra, f.Shared = first.Size(), extra, max(f.Free-len(fitted.PerGroup), 0)
	if fitted.PerGroup == nil {
		f.Tree = priced
	}
	f.Symbolic = markAll(f.Tree)
	return f
}
