package front

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

const nudgedProbes = 1024

// nudge returns the first probes, with each feature moved by its rounding error.
func (j *judge) nudge() [][]float64 {
	const coarsest = 1e-3 // values with fewer digits are likelier settings than measurements
	rng := rand.New(rand.NewPCG(3, 3))
	columns := make([][]float64, len(j.Features))
	for k := range columns {
		columns[k] = slices.Clone(j.probes[k][:nudgedProbes])
		if step := j.Features[k].Rounding(); step < coarsest*j.Features[k].Deviation {
			for i := range columns[k] {
				columns[k][i] += step * float64(2*rng.IntN(2)-1)
			}
		}
	}
	return columns
}

// creditedLoss raises a loss to what rounded features would leave if t were the
// law. Such errors gather on the steepest rows, where a spare term can fit them.
// A loss far below that shows that the features are exact.
func (j *judge) creditedLoss(t tree.Tree, loss float64) float64 {
	const (
		allowance = 2 // for a sum that a few rows dominate
		disproof  = 10
	)
	if loss <= j.exactLoss || loss > lawLoss {
		return loss
	}
	var values, moved [nudgedProbes]float64
	rpn.Values(t, j.probes, values[:])
	rpn.Values(t, j.nudged, moved[:])
	expected := j.roundingLoss
	for i, value := range values {
		expected += math.Pow((moved[i]-value)/j.Target.Deviation, 2) / nudgedProbes
	}
	if expected < disproof*loss {
		return max(loss, allowance*expected)
	}
	return loss
}
