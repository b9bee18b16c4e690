package surrogate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/internal/genetic"
)

// A response surface meets a noisy inequality only if its form is right and its samples are well spread. So the last
// evaluations of a search confirm the chosen point by its own replies, and correct it if they disagree.

// noisyInequalities returns the outputs that are inequalities and have shown noise.
func (s *Search) noisyInequalities() (noisy []int) {
	for k := 1; k <= s.Inequalities; k++ {
		if !s.isQuiet(k) {
			noisy = append(noisy, k)
		}
	}
	return noisy
}

// confirmations returns how many of the search's last evaluations are for that.
func (s *Search) confirmations() int {
	if s.noisyInequalities() == nil {
		return 0
	}
	return genetic.FinalRepeats(s.Budget)
}

// breach returns by how much a sample breaks the constraints, if each noisy inequality is some standard errors above its
// mean. It is infinite if the sample has no answer.
func (s *Search) breach(p *sample, errors float64) float64 {
	sum := s.miss(p)
	if math.IsInf(sum, 1) {
		return sum
	}
	for _, k := range s.noisyInequalities() {
		noise, _ := deviation(s.Samples, k)
		sum += s.excess(k, p.Outputs[k]+errors*noise/math.Sqrt(float64(p.Answers)))
	}
	return sum
}

// confirm is a sequential test of the response surface's centre. At first only a clear breach counts, and any does once
// the centre has had two thirds of the evaluations that it could.
func (s *Search) confirm() {
	state := s.Surface
	if state == nil {
		s.repeat(s.safest().Genes, s.AtOnce)
		return
	}
	centre, draws := s.find(state.Region.Centre), float64(s.drawsAt(state.Region.Centre))
	leeway := 3 * max(1-1.5*draws/(draws+float64(s.left())), 0)
	if centre != nil && s.breach(centre, -leeway) > 0 {
		if s.correctCentre(centre) {
			return
		}
		safest := s.safest()
		state.Region.Centre, state.Before = safest.Genes, safest.Draws
	}
	s.repeat(state.Region.Centre, s.AtOnce)
}

// correctCentre queues a Newton step from the centre's own means to the inside of the constraints, and reports whether
// it did. The margin is for the error of those means, and of the mean by which the result will be judged.
func (s *Search) correctCentre(centre *sample) bool {
	f := s.frameOf(s.Surface.Region)
	fit := s.regress(f)
	if fit == nil || centre.hasFailed() {
		return false
	}
	share := math.Sqrt(1/float64(centre.Answers) + 1/float64(genetic.FinalRepeats(s.Budget)))
	for _, k := range s.noisyInequalities() {
		noise, _ := deviation(s.Samples, k)
		fit.models[k].value = centre.Outputs[k] + share*noise
	}
	return s.moveCentre(s.restore(f, fit.models[1:]))
}

// safest returns the best sample that surely meets the noisy inequalities. Its margin is wider while few repeats have
// measured the noise.
func (s *Search) safest() *sample {
	const confidence, leastFreedom = 0.98, 2
	_, freedom := deviation(s.Samples, 0)
	return s.bestByBound(1, distuv.StudentsT{Sigma: 1, Nu: float64(max(freedom, leastFreedom))}.Quantile(confidence))
}
