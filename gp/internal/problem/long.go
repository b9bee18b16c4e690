package problem

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/internal/run"
)

// IsLong reports whether the table has several times the rows that a search looks at, and so may hold terms that are
// too faint for those.
func (p *Problem) IsLong() bool {
	const leastRows = 8192
	return p.DistinctRows >= leastRows
}

// BlockRows is how many rows of a long table one thread takes at a time.
const BlockRows = 1 << 14

// PoolFor returns the threads for a look at some columns before a search has any. Long ones get all cores, as in reading.
func PoolFor(columns [][]float64) *run.Pool {
	if slices.ContainsFunc(columns, func(values []float64) bool { return len(values) > 8*BlockRows }) {
		return run.NewPool(run.Threads(0))
	}
	return run.NewPool(1)
}

// Blocks returns the number of blocks of rows.
func (p *Problem) Blocks() int { return (p.Rows() + BlockRows - 1) / BlockRows }

// EachBlock is Predict for a long table. It hands use the values on each block of rows, from any of a pool's threads.
func (p *Problem) EachBlock(ctx context.Context, pool *run.Pool, f Fitted, use func(first int, values []float64)) error {
	f.Tree = p.Definitions.Expand(f.Tree)
	whole := p.table.ColumnsFor(f.Tree)
	return pool.Each(ctx, p.Blocks(), func(block int) error {
		first, end := block*BlockRows, min((block+1)*BlockRows, p.Rows())
		columns, groups := make([][]float64, len(whole)), p.Groups
		for j, column := range whole {
			if column != nil {
				columns[j] = column[first:end]
			}
		}
		if groups != nil {
			groups = groups[first:end]
		}
		use(first, f.Values(columns, groups, end-first))
		return nil
	})
}

// Strided returns a stratified sample: one row at random from each run of so many. It is far quicker than Thinned,
// since it keeps the statistics of the whole columns. The problem must have no groups.
func (p *Problem) Strided(stride int, pool *run.Pool) *Problem {
	if stride == 1 {
		return p
	}
	picks := stratified(p.Rows(), stride)
	pick := func(values []float64) (picked []float64) {
		if values != nil {
			picked = make([]float64, len(picks))
		}
		pool.All((len(picked)+BlockRows-1)/BlockRows, func(block int) {
			for i := block * BlockRows; i < min((block+1)*BlockRows, len(picks)); i++ {
				picked[i] = values[picks[i]]
			}
		})
		return picked
	}
	strided := *p
	strided.table, strided.Features = p.table.Map(pick), slices.Clone(p.Features)
	for j := range strided.Features {
		strided.Features[j].Values = strided.table.Columns[j]
	}
	strided.Objective, strided.Weights = p.Objective.Pick(picks), pick(p.Weights)
	strided.Target.Values, strided.Observed.Values = pick(p.Target.Values), strided.Objective.Target
	strided.DistinctRows = max(p.DistinctRows/stride, 1)
	return &strided
}

func stratified(rows, stride int) []int {
	rng, picks := rand.New(rand.NewPCG(5, 5)), make([]int, rows/stride)
	for i := range picks {
		picks[i] = i*stride + rng.IntN(stride)
	}
	return picks
}

// WithTarget returns the problem with another target in the same range, whose rows are independent measurements.
func (p *Problem) WithTarget(values []float64) *Problem {
	other := *p
	other.Target, other.DistinctRows = describe(values), len(values)
	other.Target.Scale, other.Target.Min, other.Target.Max = p.Target.Scale, p.Target.Min, p.Target.Max
	other.Observed, other.Objective.Target = other.Target, values
	if p.Weights != nil {
		other.setWeights(slices.Clone(p.Weights))
	}
	return &other
}

// Compact returns the features that are in no category, and the codes of each category.
func (p *Problem) Compact() [][]float64 { return p.table.Compact() }

// MeanWeight returns the mean of the weights, which is 1 if there are none.
func (p *Problem) MeanWeight() float64 { return p.meanWeight }
