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

const (
	probeCount = 1024
	// Beyond this argument a wave is noise, which could fit anything.
	largestAngle  = 300
	hugePower     = 10
	trickHandicap = 0.05
	proofBoxes    = 64 // A form that takes more to prove finite is seldom far from a pole.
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

// standing returns the loss under which a form is filed, which is infinite if it
// deserves no place. At home, one that is not close to a law must stay defined and
// in bounds near the rows: it would be refused in the end, and its offspring with it.
func (is *island) standing(s form.Sum, m form.Measures, loss float64) float64 {
	const hopelessLag = 20 // a place at home would soon be lost to thinning
	if is.problem.SpareRows(m) < 1 || is.sample.isHome && loss > is.population.front(max(m.Complexity()-hopelessLag, 0)) {
		return math.Inf(1)
	}
	tricks, tame := is.tricks(s)
	if !tame {
		return math.Inf(1)
	}
	if !is.sample.isHome || is.problem.Groups != nil || criterion.MayBeLaw(m.Size, is.problem.Share(loss)) {
		return loss
	}
	loss *= 1 + trickHandicap*float64(tricks)
	if !is.population.wants(is.population.cellOf(m), m.Size, loss) {
		return loss
	}
	is.programs.Reset()
	is.compiler.AppendSum(&is.programs, s)
	if is.probes.Values(&is.programs, probeCount, is.probed[:]); problem.Explodes(is.problem, is.probed[:], is.problem.Target.Scale) {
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

// tricks counts the waves of more than one cycle and the huge powers. Such a part
// can gain a little on almost any data, so it has to gain more. A form is not tame
// if it has a wave that is mere noise.
func (b *breeder) tricks(s form.Sum) (count int, tame bool) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if math.Abs(f.Power) > hugePower {
				count++
			}
			if f.IsWave() {
				angles := b.glimpse(f.Arg)
				low, high := slices.Min(angles), slices.Max(angles)
				if !(low > -largestAngle && high < largestAngle) {
					return 0, false
				}
				if high-low > 2*math.Pi {
					count++
				}
			}
			inside, tame := b.tricks(f.Arg)
			if count += inside; !tame {
				return 0, false
			}
		}
	}
	return count, true
}
