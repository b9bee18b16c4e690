package problem

import (
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
)

// Draw returns wanted distinct numbers below n, or all of them, in random order.
// below draws one number below its argument.
func Draw(n, wanted int, below func(int) int) []int {
	// A shuffle of the first places only, with the displaced numbers in a map.
	picks, moved := make([]int, min(wanted, n)), make(map[int]int, min(wanted, n))
	at := func(i int) int {
		if number, ok := moved[i]; ok {
			return number
		}
		return i
	}
	for i := range picks {
		j := i + below(n-i)
		picks[i], moved[j] = at(j), at(i)
	}
	return picks
}

// Cover adds to some rows the ends of each feature that is constant on them, as a rare level is. A fit on
// those rows could otherwise drop such a feature at no cost.
func (p *Problem) Cover(rows []int, features []int) []int {
	drawn, values := slices.Clip(rows), make([]float64, len(rows))
	for _, j := range features {
		c := &p.Features[j]
		if p.Gather(values, j, drawn); !slices.ContainsFunc(values, func(x float64) bool { return x != values[0] }) {
			for end, value := range []float64{c.Min, c.Max} {
				if value != values[0] && !slices.Contains(rows[len(drawn):], c.edgeRows[end]) {
					rows = append(rows, c.edgeRows[end])
				}
			}
		}
	}
	return rows
}

// Thinned returns the problem on about so many rows, with its scales, the ends of its ranges and some of every group.
func (p *Problem) Thinned(rows int) *Problem {
	const leastOfGroup = 32
	if p.Rows() <= rows {
		return p
	}
	picks := Draw(p.Rows(), rows, rand.New(rand.NewPCG(4, 4)).IntN)
	for _, feature := range p.Features {
		picks = append(picks, feature.edgeRows[:]...)
	}
	met := make([]int, p.GroupCount)
	for row, group := range p.Groups {
		if met[group]++; met[group] <= leastOfGroup {
			picks = append(picks, row)
		}
	}
	slices.Sort(picks)
	picks = slices.Compact(picks)
	pick := func(values []float64) []float64 { return loss.Gather(values, picks) }
	thin := func(c Column) Column {
		thinned := describe(pick(c.Values))
		thinned.Scale = c.Scale
		return thinned
	}
	thinned := *p
	thinned.Target, thinned.Observed, thinned.table = thin(p.Target), thin(p.Observed), p.table.Map(pick)
	thinned.Objective, thinned.Groups = p.Objective.Pick(picks), loss.Gather(p.Groups, picks)
	thinned.DistinctRows = min(len(picks), p.DistinctRows)
	thinned.Features = describeTable(thinned.table)
	for j := range thinned.Features {
		c := &thinned.Features[j]
		if c.Scale, c.Values = p.Features[j].Scale, nil; p.Features[j].Values != nil {
			c.Values = thinned.table.Columns[j]
		}
	}
	if p.Weights != nil {
		thinned.setWeights(loss.Gather(p.Weights, picks))
	}
	return &thinned
}

// HeldRows returns all rows of the columns that are held, in the user's units and in their own memory.
func (p *Problem) HeldRows() batch.Rows {
	return batch.Rows{Variables: p.Columns(), Target: p.Target.Values, Weights: p.Weights}
}
