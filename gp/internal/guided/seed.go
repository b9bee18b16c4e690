package guided

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/normal"
)

// seed offers the first forms of a new island.
func (is *island) seed() {
	const randomSeeds = 12
	is.offer(form.SumOf(is.Free(1)))
	for i := 0; i < randomSeeds && !is.off.has(seedRandomMove); i++ {
		s := form.SumOf(is.randomPart())
		if is.chance(0.5) {
			s.Add(is.Free(1))
		}
		is.offer(s, seedRandomMove)
	}
	if !is.off.has(seedPowerLawMove) {
		is.seedPowerLaw()
	}
}

// seedPowerLaw regresses log|y| on the logarithms of the positive variables.
func (is *island) seedPowerLaw() {
	law := is.Free(1)
	is.freePowers(law, true)
	var logs [][]float64
	for f := law.First; f != nil; f = f.Next {
		logs = append(logs, is.sample.rows.Variables[is.logs[f.Var]])
	}
	powers := regressLog(is.sample.rows.Target, is.sample.rows.Weights, logs)
	if len(powers) == 0 {
		return
	}

	rounded := is.Free(1)
	for j, f := 0, law.First; f != nil; j, f = j+1, f.Next {
		f.Power = powers[j]
		rounded.Times(is.Variable(int(f.Var)).To(math.Round(f.Power), false))
	}
	// Each copy is pruned at another tolerance.
	is.offer(form.SumOf(is.CloneTerm(law)), seedPowerLawMove)
	is.offer(form.SumOf(law), seedPowerLawMove)
	is.offer(form.SumOf(rounded), seedPowerLawMove)
}

// regressLog returns the slope of log|y| on each of some columns, or nil if they are too many.
func regressLog(target, weights []float64, columns [][]float64) []float64 {
	n := len(columns) + 1
	if n >= normal.Stride {
		return nil
	}
	var gram, factor normal.Matrix
	var slopes, row normal.Vector
	for i, y := range target {
		if y == 0 {
			continue
		}
		weight, logY := 1.0, math.Log(math.Abs(y))
		if weights != nil {
			weight = weights[i]
		}
		row[0] = 1
		for j, column := range columns {
			row[j+1] = column[i]
		}
		for j, x := range row[:n] {
			slopes[j] += weight * x * logY
			for k, other := range row[:j+1] {
				gram.Row(j)[k] += weight * x * other
			}
		}
	}
	factor.Factor(&gram, 0, n, 1e-12, 0)
	factor.Solve(&slopes, n)
	return slopes[1:n]
}
