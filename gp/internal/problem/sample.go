package problem

import (
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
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

// WideTable is the most features for which a copy of some rows has every feature. A formula uses few, so on a wider
// table each piece of work copies only the features that it needs, and memory does not grow with the threads.
const WideTable = 512

// Narrowed returns the problem with values for some features, which may repeat. It keeps the other features' values
// only where that is cheap. No feature changes its index.
func (p *Problem) Narrowed(features []int) *Problem {
	if len(p.Features) <= WideTable && p.table.Categories == nil {
		return p
	}
	narrowed := *p
	narrowed.Features, narrowed.table.Columns = slices.Clone(p.Features), slices.Clone(p.table.Columns)
	for j := range narrowed.Features {
		narrowed.Features[j].Values = nil
	}
	for _, j := range features {
		values := narrowed.table.Column(j)
		narrowed.Features[j].Values, narrowed.table.Columns[j] = values, values
	}
	return &narrowed
}

func (p *Problem) All() []int {
	features := make([]int, len(p.Features))
	for j := range features {
		features[j] = j
	}
	return features
}

// Held lists the features that have values.
func (p *Problem) Held() (features []int) {
	for j := range p.Features {
		if p.Features[j].Values != nil {
			features = append(features, j)
		}
	}
	return features
}

// Gather writes to dst the values of any feature on some rows.
func (p *Problem) Gather(dst []float64, feature int, rows []int) { p.table.Gather(dst, feature, rows) }

// Named lists the features that the user's template, rules and guesses name, and those of the seeds. Some may repeat.
func (p *Problem) Named() []int {
	features := slices.Clone(p.Rules.Required)
	for _, guess := range p.Guesses {
		features = guess.Tree.AppendVariables(features, len(p.Features))
	}
	for _, seed := range p.Seeds {
		features = seed.AppendVariables(features, len(p.Features))
	}
	if t := p.Template; t != nil {
		features = t.Body.AppendVariables(features, t.FirstCall)
		for _, call := range t.Calls {
			features = append(features, call.Variables...)
		}
	}
	return features
}
