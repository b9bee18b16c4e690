package front

import (
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/archive"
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
	stride := (p.Rows() + mostRows - 1) / mostRows
	thin := func(values []float64, scale batch.Scale) (thinned []float64) {
		for row := 0; row < len(values); row += stride {
			thinned = append(thinned, scale.Apply(values[row]))
		}
		return thinned
	}
	var arena form.Arena
	var best []archive.Finalist
	y, least := thin(p.Target.Values, p.Target.Scale), 1.0
	for j, feature := range p.Features {
		x := thin(feature.Values, feature.Scale)
		offset, slope := stat.LinearRegression(x, y, nil, false)
		if loss := 1 - stat.RSquared(x, y, nil, offset, slope); loss < least {
			line := form.SumOf(arena.Free(slope).Times(arena.Variable(j)), arena.Free(offset))
			best, least = []archive.Finalist{{Form: form.Pack(nil, line), Loss: loss}}, loss
		}
	}
	return best
}
