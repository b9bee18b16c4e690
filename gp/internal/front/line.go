package front

import (
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// straightLine returns the best line through one feature, if there is any. A search
// drops it for any curve of its size that fits a hair better, but it is what every
// reader tries first, and the final choice asks more of a curve.
func straightLine(p *problem.Problem) []archive.Finalist {
	const mostRows = 2048
	if !p.CanScale() || p.Rules.IsStrict() {
		return nil
	}
	var rows []int
	for row := 0; row < p.Rows(); row += (p.Rows() + mostRows - 1) / mostRows {
		rows = append(rows, row)
	}
	rescale := func(values []float64, scale batch.Scale) {
		for i, value := range values {
			values[i] = scale.Apply(value)
		}
	}
	var arena form.Arena
	var best []archive.Finalist
	x, y, least := make([]float64, len(rows)), loss.Gather(p.Target.Values, rows), 1.0
	rescale(y, p.Target.Scale)
	for j := range p.Features {
		p.Gather(x, j, rows)
		rescale(x, p.Features[j].Scale)
		offset, slope := stat.LinearRegression(x, y, nil, false)
		if share := 1 - stat.RSquared(x, y, nil, offset, slope); share < least {
			line := form.SumOf(arena.Free(slope).Times(arena.Variable(j)), arena.Free(offset))
			best, least = []archive.Finalist{{Form: form.Pack(nil, line), Loss: share}}, share
		}
	}
	return best
}
