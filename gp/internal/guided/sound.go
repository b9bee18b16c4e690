package guided

import (
	"math"
	"slices"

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
	flexible, isSmooth := is.flexibleParts(s)
	if !isSmooth {
		return math.Inf(1)
	}
	if !is.sample.isArchival || is.problem.Groups != nil || criterion.MayBeLaw(m.Size, is.problem.Share(loss)) {
		return loss
	}
	loss *= 1 + flexibilityPenalty*float64(flexible)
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

// flexibleParts counts the waves of more than one cycle and the huge powers, which can gain a little on almost any
// data. A form is not smooth if it has a wave so fast as to be mere noise.
func (b *breeder) flexibleParts(s form.Sum) (count int, isSmooth bool) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if math.Abs(f.Power) > hugePower {
				count++
			}
			if f.IsWave() {
				angles := b.preview(f.Arg)
				low, high := slices.Min(angles), slices.Max(angles)
				if !(low > -largestAngle && high < largestAngle) {
					return 0, false
				}
				if high-low > 2*math.Pi {
					count++
				}
			}
			inside, isSmooth := b.flexibleParts(f.Arg)
			if !isSmooth {
				return 0, false
			}
			count += inside
		}
	}
	return count, true
}
