package guided

import (
	"math"
	"slices"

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
)

// drawProbes returns the problem's probes with the columns of a sample.
func drawProbes(p *problem.Problem, c *columns) batch.Rows {
	rows := batch.Rows{Variables: p.Probes(probeCount), Target: make([]float64, probeCount)}
	for j, column := range rows.Variables {
		for i, x := range column {
			column[i] = p.Features[j].Scale.Apply(x)
		}
	}
	for _, j := range c.logged {
		logs := make([]float64, probeCount)
		for i, x := range rows.Variables[j] {
			logs[i] = math.Log(x)
		}
		rows.Variables = append(rows.Variables, logs)
	}
	return rows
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
	if !is.sample.isHome || is.problem.Groups != nil || problem.ProbesFor(probeCount, loss) < probeCount {
		return loss
	}
	is.programs.Reset()
	is.compiler.AppendSum(&is.programs, s)
	is.probes.Values(&is.programs, probeCount, is.probed[:])
	if problem.IsWild(is.problem, is.probed[:], probeCount, is.problem.Target.Scale) {
		return math.Inf(1)
	}
	return loss * (1 + trickHandicap*float64(tricks))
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
