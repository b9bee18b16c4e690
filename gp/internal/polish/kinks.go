package polish

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// kink is a formula written as rest + gain*max(distance, 0). The first variable term of the distance has the coefficient 1.
type kink struct {
	rest, distance form.Sum
	gain           float64
}

// respellKinks writes each kink of the outermost sum as a hinge, max(x - c, 0) or max(c - x, 0), unless that takes
// more numbers, as it does for abs(x - c). A formula that only levels off becomes a limit, such as min(a*u + b*v, c).
func (w *worker) respellKinks(d draft) draft {
	if w.Measure(d.sum).Needs&tree.NewOpSet(tree.Abs, tree.Min, tree.Max) == 0 || d.sum.IsFramed() {
		return d
	}
	d = w.foldLimits(d)
	// Simplify reorders the terms, so the kinks are known by their places.
	var done []float64
	for {
		k, ok := w.takeKink(d.sum, done)
		if !ok || len(done) > len(w.sites.Factors) || w.isLate() {
			return w.asLimit(d)
		}
		done = append(done, k.distance.Constant().Coef)
		best := draft{loss: math.Inf(1), length: math.Inf(1)}
		for _, falls := range [...]bool{false, true} {
			if other := w.refitted(w.hinged(k, falls)); other.length < best.length-0.1 {
				best = other
			}
		}
		if w.isAsPlain(best, d) {
			d = best
		}
	}
}

// refitted fits, prunes and snaps a form that has been respelt.
func (w *worker) refitted(s form.Sum) draft {
	d := w.fit(s)
	if math.IsInf(d.loss, 1) {
		return d
	}
	return w.snap(shorter(d, w.prune(d)))
}

// isAsPlain reports whether a textbook spelling has no more numbers than a draft, and is not much longer.
func (w *worker) isAsPlain(spelt, d draft) bool {
	numbers := func(s form.Sum) (count int) {
		w.sites.Collect(&s)
		for _, site := range w.sites.Terms {
			if t := site.Term; t.Coef != 0 && (t.Free || t.IsConstant() || !form.IsUnit(t.Coef)) {
				count++
			}
		}
		return count
	}
	return spelt.isWithin(textbookNats, d) && numbers(spelt.sum) <= numbers(d.sum)
}

// takeKink takes apart a copy of a form at a kink that has a place, other than some places.
func (w *worker) takeKink(s form.Sum, done []float64) (k kink, ok bool) {
	s = w.opened(w.Clone(s))
	for t := s.First; t != nil; t = t.Next {
		f := t.Only()
		if f == nil || f.Power != 1 || f.Free {
			continue
		}
		// |u| = -u + 2*max(u, 0), max(p, q) = q + max(p - q, 0), and min(p, q) = p - max(p - q, 0).
		var base form.Sum
		switch {
		case f.Op == tree.Abs:
			k.distance, base, k.gain = w.Clone(f.Arg), w.Clone(f.Arg), 2
			base.Scale(-1, false)
		case (f.Op == tree.Max || f.Op == tree.Min) && f.Arg.Len() == 2:
			p, q := f.Arg.First, f.Arg.First.Next
			k.distance, base, k.gain = form.SumOf(w.CloneTerm(q)), form.SumOf(w.CloneTerm(q)), 1
			if k.distance.Scale(-1, false); f.Op == tree.Min {
				base, k.gain = form.SumOf(w.CloneTerm(p)), -1
			}
			k.distance.Add(w.CloneTerm(p))
		default:
			continue
		}
		k.distance = w.opened(k.distance)
		lead := leadOf(k.distance)
		w.sites.Collect(&k.distance)
		if lead == nil || k.distance.Constant() == nil || slices.ContainsFunc(w.sites.Factors, isChoice) {
			continue
		}
		scale := lead.Coef
		if scale < 0 { // max(-u, 0) = -u + max(u, 0).
			turned := w.Clone(k.distance)
			turned.Scale(k.gain, false)
			base.AddAll(turned)
		}
		k.distance.Scale(1/scale, lead.Free)
		lead.Coef, lead.Free = 1, false
		isDone := func(place float64) bool { return math.Abs(place-k.distance.Constant().Coef) <= 1e-3*math.Abs(place) }
		if slices.ContainsFunc(done, isDone) {
			continue
		}
		s.Remove(t)
		base.Scale(t.Coef, true)
		s.AddAll(base)
		k.rest, k.gain = s, k.gain*t.Coef*math.Abs(scale)
		return k, true
	}
	return k, false
}

func isChoice(site form.Site) bool { return site.Factor.IsChoice() }

// leadOf returns the term of a sum that has the first variable, or nil if it is constant.
func leadOf(s form.Sum) (lead *form.Term) {
	for t := s.First; t != nil; t = t.Next {
		if !t.IsConstant() && (lead == nil || t.First.Var < lead.First.Var) {
			lead = t
		}
	}
	return lead
}

// opened multiplies out each term that is only a bracket, and merges like terms.
func (w *worker) opened(s form.Sum) (flat form.Sum) {
	for t := s.First; t != nil; t = t.Next {
		if f := t.Only(); f != nil && f.Op == form.Bracket && f.Power == 1 && !f.Free && !f.IsOffset() {
			inner := w.Clone(f.Arg)
			inner.Scale(t.Coef, t.Free)
			flat.AddAll(inner)
		} else {
			flat.Add(w.CloneTerm(t))
		}
	}
	w.Simplify(&flat)
	return flat
}

// hinged writes a kink with a hinge that rises beyond its place, or that falls towards it.
func (w *worker) hinged(k kink, falls bool) form.Sum {
	s, distance := w.Clone(k.rest), w.Clone(k.distance)
	if falls {
		line := w.Clone(k.distance)
		line.Scale(k.gain, true)
		s.AddAll(line)
		distance.Scale(-1, false)
	}
	s.Add(w.Free(k.gain).Times(w.Hinge(distance)))
	return w.opened(s)
}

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
