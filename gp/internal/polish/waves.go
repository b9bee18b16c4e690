package polish

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// This file writes waves as a textbook does: one wave for each frequency, a carrier as a product, and a small phase.

const (
	singleAngle = 500 // Beyond this, float32 errs by over 1e-4 radians.
	samePhase   = 0.3 // radians by which two arguments may drift apart, if they are to be tried as one
	sameShape   = 0.1 // the share by which two envelopes or amplitudes may differ, if they are to be tried as one
)

// hasLargeAngles reports whether a form's waves need float64.
func (w *worker) hasLargeAngles(s form.Sum) bool {
	isLarge := func(angles []float64) bool { return floats.Norm(angles, math.Inf(1)) > singleAngle }
	return slices.ContainsFunc(w.Angles(problem.Fitted{Tree: w.Style(false).Tree(s)}), isLarge)
}

// hasCycles reports whether a form has a wave of more than one cycle. A weak one fits as well under almost any function.
func (w *worker) hasCycles(s form.Sum) bool {
	return w.WaveNats(problem.Fitted{Tree: w.Style(false).Tree(s)}) > 0
}

func isUnwrapped(wave *form.Factor) bool {
	phase := wave.Arg.Constant()
	return phase != nil && math.Abs(phase.Coef) > math.Pi
}

// mergeWaves joins two terms that have waves into one, for as long as that shortens the description.
func (w *worker) mergeWaves(d draft) draft {
	for first := 0; !w.isLate(); first++ {
		w.sites.Collect(&d.sum)
		count := len(w.sites.Factors)
		if first >= count {
			break
		}
		for second := first + 1; second < count && w.sites.Factors[first].Factor.IsSinusoid(); second++ {
			s := w.Clone(d.sum)
			w.sites.Collect(&s)
			if !w.joinWaves(w.sites.Factors[first], w.sites.Factors[second]) {
				continue
			}
			joined := w.fit(s)
			for round := 0; round < 2 && !joined.isUnfit(); round++ {
				joined = w.tryPruning(joined)
			}
			if joined.length < d.length-1 {
				d, first = joined, -1
				break
			}
		}
	}
	return d
}

// joinWaves rewrites a*sin(u) + b*sin(v) as one term, and reports whether it could. If u and v differ by about a
// constant, that is one wave with a phase, or (a ± b)*sin(u). If a and b are about equal, it is a product of two waves.
func (w *worker) joinWaves(one, other form.Site) bool {
	isAdded := one.Sum == other.Sum && one.Term != other.Term && (one.Owner == nil || !one.Owner.IsChoice())
	if countWaves([]form.Site{one, other}) < 2 || !isAdded || !w.Ops.Has(tree.Sin) {
		return false
	}
	u, v := w.takeSine(one), w.takeSine(other)
	a, b := w.valuesOf(form.SumOf(w.CloneTerm(one.Term))), w.valuesOf(form.SumOf(w.CloneTerm(other.Term)))
	ratio := floats.Dot(a, b) / floats.Dot(a, a)
	isAlike := floats.Distance(floats.ScaleTo(a, ratio, a), b, 2) < sameShape*floats.Norm(b, 2)
	lag, isLocked := w.lagOf(u, &v)
	switch sin, cos := math.Sincos(lag); {
	case isLocked && isAlike:
		u.Add(w.Free(math.Atan2(ratio*sin, 1+ratio*cos)))
		one.Term.Times(w.Call(tree.Sin, u)).Scale(math.Hypot(ratio*sin, 1+ratio*cos), true)
	case isLocked && math.Abs(sin) < samePhase:
		other.Term.Scale(cos, true)
		one.Term.Become(w.TermOf(w.Group(w.CloneTerm(one.Term), w.CloneTerm(other.Term))).Times(w.Call(tree.Sin, u)))
	case !isLocked && isAlike && math.Abs(math.Abs(ratio)-1) < sameShape:
		if ratio < 0 {
			v.Add(w.Free(math.Pi))
		}
		mean, beat := w.halfOf(u, v, 1), w.halfOf(u, v, -1)
		beat.Add(w.Free(math.Pi / 2))
		one.Term.Times(w.Call(tree.Sin, mean)).Times(w.Call(tree.Sin, beat)).Scale(2, true)
	default:
		return false
	}
	one.Sum.Remove(other.Term)
	return true
}

// splitHarmonics writes a product of two waves of one frequency as a fundamental and its harmonic, if that is about as
// short. It applies 2*sin(u)*sin(v) = sin(u + v - pi/2) + cos(u - v), whose last term is then constant.
func (w *worker) splitHarmonics(d draft) draft {
	s, isSplit := w.Clone(d.sum), false
	if w.sites.Collect(&s); s.IsFramed() || w.isLate() || !w.Ops.Has(tree.Sin) || countWaves(w.sites.Factors) < 2 ||
		!w.multiplyOut(&s, w.MaxSize) {
		return d
	}
	for t := s.First; t != nil; t = t.Next {
		if t.Len() != 2 || countWaves([]form.Site{{Factor: t.First}, {Factor: t.First.Next}}) < 2 {
			continue
		}
		product := w.CloneTerm(t)
		one, other := form.Site{Term: product, Factor: product.First}, form.Site{Term: product, Factor: product.First.Next}
		u, v := w.takeSine(one), w.takeSine(other)
		if lag, isLocked := w.lagOf(u, &v); isLocked {
			u.AddAll(v)
			u.Add(w.Free(-math.Pi / 2))
			s.Add(w.Free(t.Coef / 2 * math.Cos(lag)))
			t.Become(w.Free(t.Coef / 2).Times(w.Call(tree.Sin, u)))
			isSplit = true
		}
	}
	if !isSplit {
		return d
	}
	tune.FreeOuter(s)
	if split := w.fit(s); !split.isUnfit() {
		if split = w.mergeWaves(w.tryPruning(split)); split.isWithin(textbookNats, d) {
			return split
		}
	}
	return d
}

// countWaves counts the sines and cosines that have no power.
func countWaves(sites []form.Site) (count int) {
	for _, site := range sites {
		if site.Factor.IsSinusoid() && site.Factor.Power == 1 {
			count++
		}
	}
	return count
}

// takeSine removes a wave from its term, and returns the argument that it has as a sine.
func (w *worker) takeSine(site form.Site) form.Sum {
	if site.Term.Remove(site.Factor); site.Factor.Op == tree.Cos {
		site.Factor.Arg.Add(w.Free(math.Pi / 2))
	}
	return site.Factor.Arg
}

// lagOf returns the mean of v - u, and whether that is about constant. If need be it turns v into pi - v, which has
// the same sine.
func (w *worker) lagOf(u form.Sum, v *form.Sum) (lag float64, isLocked bool) {
	us, vs := w.valuesOf(u), w.valuesOf(*v)
	if stat.Covariance(us, vs, nil) < 0 {
		v.Scale(-1, false)
		v.Add(w.Free(math.Pi))
		vs = w.valuesOf(*v)
	}
	lag, deviation := stat.MeanStdDev(floats.SubTo(vs, vs, us), nil)
	return lag, deviation < samePhase
}

// halfOf returns (u + sign*v)/2, with its numbers free.
func (w *worker) halfOf(u, v form.Sum, sign float64) form.Sum {
	half, other := w.Clone(u), w.Clone(v)
	other.Scale(sign, true)
	half.AddAll(other)
	half.Scale(0.5, true)
	return half
}

// turnWaves makes each wave the sine or the cosine that needs no phase, if the data allows. Otherwise it gives the wave
// a positive frequency and amplitude, and the least phase. A phase that has proved exact is left as it is.
func (w *worker) turnWaves(d draft) draft {
	before := d.sum
	for index := 0; ; index++ {
		s := w.Clone(d.sum)
		form.Orient(s)
		if w.sites.Collect(&s); index >= len(w.sites.Factors) {
			break
		}
		site := w.sites.Factors[index]
		if !site.Factor.IsWave() {
			continue
		} else if flat := w.Call(site.Factor.Op, w.opened(site.Factor.Arg)); isUnwrapped(flat) && !w.IsExact(d.loss) {
			site.Factor.Arg = flat.Arg // The phase may be inside a bracket.
		}
		phase := site.Factor.Arg.Constant()
		if phase == nil || !phase.Free && (w.IsExact(d.loss) || !isUnwrapped(site.Factor)) {
			continue
		}
		if site.Factor.WrapPhase(); !site.Factor.IsSinusoid() || w.Groups != nil {
			d.sum = s
			continue
		}
		bare := w.Clone(s)
		form.TurnPhase(site, form.QuarterTurns(site, w.Ops, false))
		d.sum = s

		w.sites.Collect(&bare)
		site = w.sites.Factors[index]
		form.TurnPhase(site, form.QuarterTurns(site, w.Ops, true))
		if phase = site.Factor.Arg.Constant(); math.Abs(phase.Coef) < samePhase && !w.isLate() {
			site.Factor.Arg.Remove(phase)
			if other := w.fit(bare); other.length < d.length {
				d, index = other, -1 // A fit reorders the factors.
			}
		}
	}
	if d.sum == before || w.isLate() {
		return d
	} else if d = w.snap(d); w.mayBeLaw(d.sum, d.loss) {
		return w.respell(d)
	}
	return d
}
