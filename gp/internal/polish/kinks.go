package polish

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// kink is a formula written as rest + gain*max(distance, 0). The first variable term of the distance has the coefficient 1.
type kink struct {
	rest, distance form.Sum
	gain           float64
	side           float64 // 1 if it was written as max(distance, 0), -1 if as max(-distance, 0), and otherwise 0
}

// respellKinks writes each kink of the outermost sum as a hinge, max(x - c, 0) or max(c - x, 0), unless that takes
// more numbers, as it does for abs(x - c). A formula that only levels off becomes a limit, such as min(a*u + b*v, c).
func (w *worker) respellKinks(d draft) draft {
	if w.Measure(d.sum).Needs&tree.NewOpSet(tree.Abs, tree.Min, tree.Max) == 0 || d.sum.IsFramed() {
		return d
	}
	d = w.foldLimits(d)
	for i := 0; !w.lacksTime(); i++ {
		kinks := w.kinksOf(d.sum)
		if i >= len(kinks) {
			break
		}
		if side := w.steeperSide(kinks[i]); side != kinks[i].side {
			if hinged := w.refitted(w.hinged(kinks[i], side)); w.isAsPlain(hinged, d) {
				d = hinged
			}
		}
	}
	return w.asLimit(d)
}

// kinksOf takes a form apart at each kink that has a place. Simplify reorders terms, so they are sorted by place.
func (w *worker) kinksOf(s form.Sum) (kinks []kink) {
	s = w.opened(s)
	for t := s.First; t != nil; t = t.Next {
		k, ok := w.kinkOf(t)
		if !ok {
			continue
		}
		for other := s.First; other != nil; other = other.Next {
			if other != t {
				k.rest.Add(w.CloneTerm(other))
			}
		}
		kinks = append(kinks, k)
	}
	slices.SortFunc(kinks, func(a, b kink) int { return cmp.Compare(b.distance.Constant().Coef, a.distance.Constant().Coef) })
	return kinks
}

// kinkOf reports whether a term is a multiple of one kink that has a place, and takes a copy of it apart.
func (w *worker) kinkOf(t *form.Term) (k kink, ok bool) {
	f := t.Only()
	if f == nil || f.Power != 1 || f.Free {
		return k, false
	}
	switch {
	case f.Op == tree.Abs: // |u| = -u + 2*max(u, 0)
		k = kink{rest: w.scaled(f.Arg, -1), distance: f.Arg, gain: 2}
	case (f.Op == tree.Max || f.Op == tree.Min) && f.Arg.Len() == 2: // max(p, q) = q + max(p - q, 0)
		p, q := w.CloneTerm(f.Arg.First), w.CloneTerm(f.Arg.First.Next)
		if p.IsConstant() {
			p, q = q, p
		}
		k = kink{rest: form.SumOf(q), distance: w.scaled(form.SumOf(q), -1), gain: 1}
		if k.distance.Add(p); f.Op == tree.Min { // min(p, q) = q - max(q - p, 0)
			k.distance, k.gain = w.scaled(k.distance, -1), -1
		} else if q.Coef == 0 {
			k.side = 1
		}
	default:
		return k, false
	}
	k.distance = w.opened(k.distance)
	lead := leadOf(k.distance)
	w.sites.Collect(&k.distance)
	if lead == nil || k.distance.Constant() == nil || slices.ContainsFunc(w.sites.Factors, isChoice) {
		return k, false
	}
	scale := lead.Coef
	if scale < 0 { // max(u, 0) = u + max(-u, 0)
		k.rest.AddAll(w.scaled(k.distance, k.gain))
		k.side = -k.side
	}
	k.distance.Scale(1/scale, lead.Free)
	lead.Coef, lead.Free = 1, false
	k.rest.Scale(t.Coef, true)
	k.gain *= t.Coef * math.Abs(scale)
	return k, true
}

func isChoice(site form.Site) bool { return site.Factor.IsChoice() }

// steeperSide returns the side of a kink on which the formula is steeper: 1 beyond the place, or -1 short of it.
// A hinge on that side leaves the lesser slope outside, which is often none.
func (w *worker) steeperSide(k kink) float64 {
	lead, slope := leadOf(k.distance), 0.0
	for t := w.opened(k.rest).First; t != nil; t = t.Next {
		if f := t.Only(); f != nil && lead.Only() != nil && f.SameBase(lead.First) && f.Power == lead.First.Power {
			slope = t.Coef
		}
	}
	return math.Copysign(1, math.Abs(slope+k.gain)-math.Abs(slope))
}

// hinged writes a kink with a hinge on one side.
func (w *worker) hinged(k kink, side float64) form.Sum {
	s := w.Clone(k.rest)
	if side < 0 {
		line := w.Clone(k.distance)
		line.Scale(k.gain, true)
		s.AddAll(line)
	}
	s.Add(w.Free(k.gain).Times(w.Hinge(w.scaled(k.distance, side))))
	return w.opened(s)
}
