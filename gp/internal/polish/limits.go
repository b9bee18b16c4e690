package polish

import (
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// asLimit writes a formula that only levels off, such as c - a*max(u, 0), as min(c - a*u, c). A floor under one
// variable stays a hinge.
func (w *worker) asLimit(d draft) draft {
	limit := w.limitOf(d.sum)
	if limit == nil {
		return d
	}
	s := form.SumOf(w.TermOf(limit))
	if m := w.Measure(s); m.Variables == 1 && !m.Needs.Has(tree.Min) {
		return d
	}
	w.KeepsScales = true
	defer func() { w.KeepsScales = false }()
	if spelt := w.refitted(s); w.isAsPlain(spelt, d) {
		return spelt
	}
	return d
}

// foldLimits writes a bracket such as (c - max(c - x, 0)) as min(x, c), where that is shorter.
func (w *worker) foldLimits(d draft) draft {
	for index := 0; ; index++ {
		if w.sites.Collect(&d.sum); index >= len(w.sites.Factors) {
			return d
		}
		if f := w.sites.Factors[index].Factor; f.Op != form.Bracket {
			continue
		} else if limit := w.limitOf(f.Arg); limit != nil {
			s := w.Clone(d.sum)
			w.sites.Collect(&s)
			w.sites.Factors[index].Factor.Arg = form.SumOf(w.TermOf(limit))
			d = shorter(d, w.refitted(s))
		}
	}
}

// limitOf returns a + b*min(p, k) as min(a + b*p, a + b*k), and likewise for a maximum and for any such sum inside.
// It returns nil for a sum of another shape.
func (w *worker) limitOf(s form.Sum) *form.Factor {
	s = w.opened(s)
	offset := s.Constant()
	if offset != nil {
		s.Remove(offset)
	}
	t := s.Only()
	if t == nil || t.Only() == nil {
		return nil
	}
	f := t.First
	if f.Op != tree.Min && f.Op != tree.Max || f.Power != 1 || f.Free || f.Arg.Constant() == nil {
		return nil
	}
	limit := w.Call(f.Op, form.Sum{})
	if t.Coef < 0 {
		limit.Op = tree.Min + tree.Max - f.Op
	}
	for argument := f.Arg.First; argument != nil; argument = argument.Next {
		side := form.SumOf(w.CloneTerm(argument))
		if side.Scale(t.Coef, true); offset != nil {
			side.Add(w.CloneTerm(offset))
		}
		inner := w.limitOf(side)
		if inner == nil {
			inner = w.Call(form.Bracket, w.opened(side))
		}
		limit.Arg.Add(w.TermOf(inner))
	}
	return limit
}
