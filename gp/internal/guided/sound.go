package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

const (
	probeCount = 1024
	// Beyond this argument a wave is noise, which could fit anything.
	largestAngle  = 300
	hugePower     = 10
	trickHandicap = 0.05
	poleTricks    = 4  // which is about what the front charges for one
	longestLaw    = 40 // A longer form that is not exact is an approximation, however closely it fits.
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
	probes := problem.ProbesFor(probeCount, loss)
	mayBeLaw := probes < probeCount && (m.Size <= longestLaw || loss <= nearlyExact)
	if !is.sample.isHome || is.problem.Groups != nil || mayBeLaw {
		return loss
	}
	if problem.IsWild(is.problem, is.probe(s, probes), probeCount, is.problem.Target.Scale) {
		return math.Inf(1)
	}
	if is.hasPole(s, probes) {
		tricks += poleTricks
	}
	return loss * (1 + trickHandicap*float64(tricks))
}

// probe returns a sum's values on the first probes, until the next call.
func (is *island) probe(s form.Sum, count int) []float32 {
	is.programs.Reset()
	is.compiler.AppendSum(&is.programs, s)
	is.probes.Values(&is.programs, count, is.probed[:count])
	return is.probed[:count]
}

// hasPole finds the poles that are narrow enough to slip between the probes, since their divisors still change sign.
func (is *island) hasPole(s form.Sum, probes int) bool {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if f.Power < 0 && f.Op != tree.Exp && !f.IsVariable() {
				divisor := form.SumOf(is.TermOf(is.CloneFactor(f).To(1, false)))
				if values := is.probe(divisor, probes); slices.Min(values) < 0 && slices.Max(values) > 0 {
					return true
				}
			}
			if is.hasPole(f.Arg, probes) {
				return true
			}
		}
	}
	return false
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
