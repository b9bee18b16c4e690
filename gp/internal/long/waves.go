package long

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/gpreg/gpreg/gp/internal/anova"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/tree"
)

const (
	waveRows, waveColumns = 65_536, 8 // the most of which periodograms are taken
	smoothNats            = 10        // While bins show more evidence than this, no wave is sought.
)

// faintWave returns the strongest wave in the residuals of the many rows, as its values on the few, or else nil.
// Bins cannot follow a wave of many cycles. order lists the columns, the likeliest first.
func (t *Table) faintWave(ctx context.Context, r anova.Residuals, order []int) (values []float64, nats float64) {
	if !t.many.Ops.Has(tree.Sin) && !t.many.Ops.Has(tree.Cos) {
		return nil, 0
	}
	rng := rand.New(rand.NewPCG(7, 7))
	rows := problem.Draw(r.Rows, waveRows, rng.IntN)
	signal := make([]float64, len(rows))
	for i, row := range rows {
		residual, weight := r.At(row)
		signal[i] = weight * residual
	}
	var many []spectrum.Atom
	manyColumns, fewColumns := t.many.Compact(), t.few.Compact()
	for _, k := range order[:min(len(order), waveColumns)] {
		many = append(many, spectrum.PlainAtom(loss.Gather(manyColumns[k], rows), k, waveColumns))
	}
	wave, ok := spectrum.NewFinder(ctx, many, rng).Find(signal, spectrum.Effort{IsLinear: true})
	if !ok {
		return nil, 0
	}
	sineAt := func(columns [][]float64, row int) float64 {
		angle := wave.Phase
		for k, part := range wave.Parts {
			angle += wave.Rates[k] * columns[order[part[0]]][row]
		}
		return math.Sin(angle)
	}

	// The wave that suits some rows best may be an accident of theirs, so all rows give its amplitude and its evidence.
	var drawn, all regression
	for _, row := range rows {
		drawn.add(r, row, sineAt(manyColumns, row))
	}
	blocks := make([]regression, t.many.Blocks())
	_ = t.backend.Pool.Each(ctx, len(blocks), func(block int) error { // The caller checks the context.
		var sums regression
		for row := block * problem.BlockRows; row < min((block+1)*problem.BlockRows, r.Rows); row++ {
			sums.add(r, row, sineAt(manyColumns, row))
		}
		blocks[block] = sums
		return nil
	})
	for _, b := range blocks {
		all = regression{all.cross + b.cross, all.sines + b.sines, all.residuals + b.residuals}
	}
	if nats = wave.Evidence + all.nats(r.Independent) - drawn.nats(len(rows)); !(nats > 0) {
		return nil, 0
	}
	for row := range t.few.Rows() {
		values = append(values, all.cross/all.sines*sineAt(fewColumns, row))
	}
	return values, nats
}

// regression has the weighted sums of products for a fit of residuals by a sine.
type regression struct{ cross, sines, residuals float64 }

func (s *regression) add(r anova.Residuals, row int, sine float64) {
	if residual, w := r.At(row); w > 0 {
		s.cross, s.sines, s.residuals = s.cross+w*residual*sine, s.sines+w*sine*sine, s.residuals+w*residual*residual
	}
}

// nats returns the gain in the log likelihood of so many independent rows.
func (s *regression) nats(rows int) float64 {
	return -float64(rows) / 2 * math.Log1p(-s.cross*s.cross/(s.sines*s.residuals))
}
