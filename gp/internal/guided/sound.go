package guided

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// drawProbes returns the problem's probes with the columns of a sample.
func drawProbes(p *problem.Problem, c *columns) batch.Rows {
	newColumn := func() []float64 { return make([]float64, probeCount) }
	variables := append(p.Probes(probeCount, c.held), make([][]float64, len(c.logged))...)
	c.rescale(p, variables, newColumn)
	return batch.Rows{Variables: variables, Target: newColumn()}
}

// scaledSurroundings returns the box in which a form should be finite, as the search sees it.
func scaledSurroundings(p *problem.Problem) interval.Box {
	box := problem.Surroundings(p.Box())
	for j, r := range box {
		box[j].Low, box[j].High = p.Features[j].Scale.Apply(r.Low), p.Features[j].Scale.Apply(r.High)
	}
	return box
}

// penalisedLoss returns the loss under which a form competes for a cell, which is infinite if it deserves none.
// In the archive, a form that is not close to a law must stay defined and in bounds near the rows. Otherwise it
// would be refused in the end, and its offspring with it.
func (is *island) penalisedLoss(s form.Sum, m form.Measures, loss float64) float64 {
	if is.problem.SpareRows(m) < 1 || is.sample.isArchival && loss > is.population.front(m.Complexity()-hopelessLag) {
		return math.Inf(1)
	}
	if is.sample.isArchival && is.hasDoubtfulStep(s, m) {
		return math.Inf(1)
	}
	if !is.sample.isArchival || is.problem.Groups != nil || criterion.MayBeLaw(m.Size, is.problem.Share(loss)) {
		return loss
	}
	loss *= 1 + hugePowerPenalty*float64(hugePowers(s))
	if !is.population.wants(is.population.cellOf(m), m.Size, loss) {
		return loss
	}
	is.programs.Reset()
	is.compiler.AppendSum(&is.programs, s)
	is.probes.Values(&is.programs, probeCount, is.probed[:])
	if problem.Explodes(is.problem, is.probed[:], is.problem.Target.Scale) {
		return math.Inf(1)
	}
	if is.problem.Template == nil && is.problem.Definitions == nil {
		is.proved = form.AppendTree(is.proved[:0], s)
	} else {
		is.proved = is.problem.Definitions.Expand(is.problem.Style(false).Tree(s))
	}
	if verdict, _ := interval.Finite(is.proved, is.surroundings, proofBoxes); verdict != interval.Proven {
		return loss * criterion.UnsoundFactor
	}
	return loss
}

// hugePowers counts the powers that are so large that they can gain a little on almost any data.
func hugePowers(s form.Sum) (count int) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if count += hugePowers(f.Arg); math.Abs(f.Power) > hugePower {
				count++
			}
		}
	}
	return count
}
