package front

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
)

// Weighted returns any rows of the table as weighted least squares, for the noise that a formula from Lead shows.
// Its DistinctRows are the independent measurements that the rows are worth.
func (r *Selector) Weighted(ctx context.Context, p *problem.Problem, lead Formula) (*problem.Problem, error) {
	return r.holding(r.featuresOf(lead)).scorer.weighted(ctx, p, lead)
}

func (s *scorer) weighted(ctx context.Context, p *problem.Problem, f Formula) (*problem.Problem, error) {
	isStray := func(_, _ float64) bool { return false }
	if s.table != nil {
		isStray = s.table.StrayTest(f.Noise.Model, s.forNoise(f))
	}
	values, strays := make([]float64, p.Rows()), make([][]int, p.Blocks())
	err := p.EachBlock(ctx, s.pool, f.Fitted, func(first int, block []float64) {
		for i, value := range block {
			if values[first+i] = value; math.IsNaN(value) {
				values[first+i] = p.Observed.Values[first+i]
			}
		}
		strays[first/problem.BlockRows] = straysAmong(p, isStray, first, block)
	})
	if err != nil {
		return nil, err
	}
	errors := f.Noise
	if errors.Strays = slices.Concat(strays...); errors.Shared == 0 {
		errors.Rows = p.Rows() - len(errors.Strays)
	}
	weighted := p.WeightedForNoise(nil, errors, values)
	independent := criterion.Evidence{Rows: int(float64(weighted.DistinctRows) / s.inflation(weighted, values))}
	weighted.DistinctRows = max(independent.Tempered(errors.Kurtosis).Rows, 1)
	return weighted, nil
}

// inflation returns the factor by which the likeness of neighbouring errors raises the variance of their mean, by the
// method of batch means. A long table is often a log, whose slow drift would otherwise pass for a faint term.
func (s *scorer) inflation(p *problem.Problem, values []float64) float64 {
	const batches = 512
	var sums, squares [batches]float64
	s.pool.All(batches, func(k int) {
		var sum, square float64
		for row := k * p.Rows() / batches; row < (k+1)*p.Rows()/batches; row++ {
			miss := (p.Target.Values[row] - values[row]) / p.Target.Deviation * math.Sqrt(loss.WeightAt(p.Weights, row))
			sum, square = sum+miss, square+miss*miss
		}
		sums[k], squares[k] = sum, square
	})
	var mean, between, within float64
	for _, sum := range sums {
		mean += sum / batches
	}
	for k, sum := range sums {
		between, within = between+(sum-mean)*(sum-mean), within+squares[k]
	}
	if !(between > within) {
		return 1
	}
	return between / within
}
