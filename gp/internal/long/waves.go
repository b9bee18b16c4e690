package long

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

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
	signal, weights := make([]float64, len(rows)), 0.0
	for i, row := range rows {
		residual, weight := r.At(row)
		signal[i], weights = weight*residual, weights+weight
	}
	var many, few []spectrum.Atom
	manyColumns, fewColumns := t.many.Compact(), t.few.Compact()
	for _, k := range order[:min(len(order), waveColumns)] {
		many = append(many, spectrum.PlainAtom(loss.Gather(manyColumns[k], rows), k, waveColumns))
		few = append(few, spectrum.Atom{Values: fewColumns[k]})
	}
	wave, ok := spectrum.NewFinder(ctx, many, rng).Find(signal, spectrum.Effort{IsLinear: true})
	if !ok {
		return nil, 0
	}
	sines := func(atoms []spectrum.Atom) []float64 {
		angles := make([]float64, len(atoms[0].Values))
		for k, part := range wave.Parts {
			floats.AddScaled(angles, wave.Rates[k], atoms[part[0]].Values)
		}
		for i, angle := range angles {
			angles[i] = math.Sin(angle + wave.Phase)
		}
		return angles
	}
	values = sines(few)
	floats.Scale(2*floats.Dot(signal, sines(many))/weights, values)
	return values, wave.Evidence * float64(r.Rows) / float64(len(rows))
}
