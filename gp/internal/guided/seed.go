package guided

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/normal"
)

func (s *Search) hasKnownForms(t *task) bool {
	isFirst := t.index == 0 && s.status.Generations == 0
	return isFirst && (s.problem.Guesses != nil || s.problem.Seeds != nil || s.unitsChance() > 0)
}

// offerKnownForms offers the archive any standard curves and guesses, and a product that has the target's unit.
func (s *Search) offerKnownForms(ctx context.Context, w *worker, t *task) error {
	w.moveTo(&w.view.archival, t.found)
	starts := slices.Clone(s.problem.Seeds)
	for _, guess := range s.problem.Guesses {
		starts = append(starts, guess.InGroup(len(s.problem.Features), 0))
	}
	for _, start := range starts {
		if rescaled := s.problem.Rescale(start); rescaled != nil {
			w.offer(w.FromTree(rescaled))
		}
	}
	w.pool = append(w.pool[:0], w.view.columns.varying...)
	if s.unitsChance() > 0 {
		if basis := w.drawBasis(); basis.scale != nil {
			w.offer(form.SumOf(w.monomial(basis.scale, basis.variables, 1)))
		}
	}
	return s.fitAndConfirm(ctx, w, t)
}

// seed offers the first forms of a new island.
func (is *island) seed() {
	is.offer(form.SumOf(is.Free(1)))
	for i := 0; i < randomSeeds && !is.off.has(seedRandomMove); i++ {
		s := form.SumOf(is.randomPart())
		if is.chance(seedOffsetChance) {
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
		weight, logY := loss.WeightAt(weights, i), math.Log(math.Abs(y))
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
