package surrogate

import (
	"math"
	"slices"
)

// A regression or a Gaussian process meets a constraint only within its own error, which is far more than an
// equality's tolerance. So a point that misses is corrected by Newton's method, on its replies and the models' slopes.
// This is called feasibility restoration.

// mostCorrections is how many such corrections one point gets.
const mostCorrections = 4

// restore returns the point nearest to the centre of a frame that meets some models of the constraints.
func (s *Search) restore(f frame, constraints []quadratic) []float64 {
	p := s.newSubproblem(f, slices.Concat([]quadratic{ball(len(f.axes), 1).quadratic}, constraints))
	for j := range p.constraints {
		c := &p.constraints[j]
		c.tighten(c.excessAt(make([]float64, len(f.axes))) / 4) // It aims a little inside, since the slopes are inexact.
	}
	genes, _ := p.solve(1)
	return genes
}

// quietConstraints returns the outputs that are constraints, need an evaluation, and have shown no noise.
func (s *Search) quietConstraints(at []float64) []int {
	return slices.DeleteFunc(s.askedConstraints(at), func(k int) bool { return !s.isQuiet(k) })
}

// miss returns by how much a sample breaks the quiet constraints, and is infinite if it has no answer.
func (s *Search) miss(p *sample) (sum float64) {
	if p == nil || p.hasFailed() {
		return math.Inf(1)
	}
	for _, k := range s.quietConstraints(p.Genes) {
		sum += s.excess(k, p.Outputs[k])
	}
	return sum
}

func (s *Search) needsRestoring(p *sample) bool {
	miss := s.miss(p)
	return miss > 0 && !math.IsInf(miss, 1) && len(s.axes) > 0
}

// restoreCentre queues a correction of the response surface's centre, and reports whether it did.
func (s *Search) restoreCentre() bool {
	r := s.Surface.Region
	centre, f := s.find(r.Centre), s.frameOf(r)
	if !s.needsRestoring(centre) {
		return false
	}
	fit := s.regress(f)
	return fit != nil && s.moveCentre(s.restore(f, fit.models[1:]))
}

// moveCentre queues a new centre for the response surface, and reports whether it did.
func (s *Search) moveCentre(genes []float64) bool {
	if !s.request(genes) {
		return false
	}
	s.Surface.Region.Centre, s.Surface.Before = s.Queue[0].Genes, 0
	return true
}

// restoreAndEnd ends a descent that noise has stopped, once its centre meets the quiet constraints. Its merit can no
// longer tell which of two points is nearer to them.
func (s *Search) restoreAndEnd() {
	d := s.Descent
	for _, genes := range d.Tried {
		if s.miss(s.find(genes)) < s.miss(s.find(d.Region.Centre)) {
			d.Region.Centre = genes
		}
	}
	f, centre := s.frameOf(d.Region), s.find(d.Region.Centre)
	if d.Corrections++; d.Corrections <= mostCorrections && s.needsRestoring(centre) {
		if l := s.fitLocal(f, centre); l != nil && s.request(s.restore(f, l.models[1:])) {
			d.Tried = [][]float64{s.Queue[0].Genes}
			return
		}
	}
	s.endDescent()
}

// restoreLatest queues corrections of the last round's points, if there are equalities, and reports whether it did.
// A search for several objectives needs this because it has no descents.
func (s *Search) restoreLatest(acq *acquisition) bool {
	const radius, step = 0.3, 1e-3
	isEquality := func(k int) bool { return k >= s.Objectives+s.Inequalities }
	for _, p := range s.Samples[max(len(s.Samples)-s.AtOnce, 0):] {
		if !s.needsRestoring(p) || !slices.ContainsFunc(s.quietConstraints(p.Genes), isEquality) {
			continue
		}
		f, n := s.frameOf(s.newRegion(p.Genes, radius)), len(s.axes)
		constraints := slices.Repeat([]quadratic{{slope: make([]float64, n)}}, s.outputs()-s.Objectives)
		asked := s.askedConstraints(p.Genes)
		for i, k := range asked[:min(len(asked), mostProcesses)] {
			model, here := quadratic{value: p.Outputs[k]}, acq.constraints[i].predict(p.Genes).mean
			for a := range n {
				z := make([]float64, n)
				z[a] = step
				model.slope = append(model.slope, (acq.constraints[i].predict(f.genes(z)).mean-here)/step)
			}
			constraints[k-s.Objectives] = model
		}
		if len(s.Queue) < s.AtOnce {
			s.request(s.restore(f, constraints))
		}
	}
	return len(s.Queue) > 0
}
