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
	for range randomSeeds {
		s := form.SumOf(is.randomPart())
		if is.chance(0.5) {
			s.Add(is.Free(1))
		}
		is.offer(s)
	}
	is.seedPowerLaw()
}

// seedPowerLaw regresses log|y| on the logarithms of the positive variables.
func (is *island) seedPowerLaw() {
	law := is.Free(1)
	is.freePowers(law, true)
	n, rows := law.Len()+1, &is.sample.rows
	if n == 1 || n >= normal.Stride {
		return
	}
	var gram, factor normal.Matrix
	var powers, row normal.Vector
	for i, y := range rows.Target {
		if y == 0 {
			continue
		}
		weight, logY := 1.0, math.Log(math.Abs(y))
		if rows.Weights != nil {
			weight = rows.Weights[i]
		}
		row[0] = 1
		for j, f := 1, law.First; f != nil; j, f = j+1, f.Next {
			row[j] = rows.Variables[is.logs[f.Var]][i]
		}
		for j, x := range row[:n] {
			powers[j] += weight * x * logY
			for k, other := range row[:j+1] {
				gram.Row(j)[k] += weight * x * other
			}
		}
	}
	factor.Factor(&gram, 0, n, 1e-12, 0)
	factor.Solve(&powers, n)

	rounded := is.Free(1)
	for j, f := 1, law.First; f != nil; j, f = j+1, f.Next {
		f.Power = powers[j]
		rounded.Times(is.Variable(int(f.Var)).To(math.Round(f.Power), false))
	}
	// Each copy is pruned at another tolerance.
	is.offer(form.SumOf(is.CloneTerm(law)))
	is.offer(form.SumOf(law))
	is.offer(form.SumOf(rounded))
}
