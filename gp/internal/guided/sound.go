package guided

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

const (
	probeCount = 1024
	// Beyond this argument a wave is noise, which could fit anything.
	largestAngle = 300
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

// isSound reports whether a form deserves a place. At home, one that is not close
// to a law must also stay defined and in bounds near the rows; it would be
// refused in the end, and its offspring with it.
func (is *island) isSound(s form.Sum, m form.Measures, loss float64) bool {
	const hopelessLag = 20 // a place at home would soon be lost to thinning
	if is.sample.isHome && loss > is.population.front(max(m.Complexity()-hopelessLag, 0)) {
		return false
	}
	if is.problem.SpareRows(m) < 1 || !is.hasTameWaves(s) {
		return false
	}
	if !is.sample.isHome || problem.ProbesFor(probeCount, loss) < probeCount {
		return true
	}
	is.programs.Reset()
	is.compiler.AppendSum(&is.programs, s)
	is.probes.Values(&is.programs, probeCount, is.probed[:])
	return !problem.IsWild(is.problem, is.probed[:], probeCount, is.problem.Target.Scale)
}

func (b *breeder) hasTameWaves(s form.Sum) bool {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if f.IsWave() {
				for _, angle := range b.glimpse(f.Arg) {
					if !(angle > -largestAngle && angle < largestAngle) {
						return false
					}
				}
			}
			if !b.hasTameWaves(f.Arg) {
				return false
			}
		}
	}
	return true
}
