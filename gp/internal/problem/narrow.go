package problem

import "slices"

// WideTable is the most features for which a copy of some rows has every feature. A formula uses few, so on a wider
// table each piece of work copies only the features that it needs, and memory does not grow with the threads.
const WideTable = 512

// Narrowed returns the problem with values for some features, which may repeat. It keeps the other features' values
// only where that is cheap. No feature changes its index.
func (p *Problem) Narrowed(features []int) *Problem {
	if len(p.Features) <= WideTable && p.table.Categories == nil {
		return p
	}
	return p.Only(features)
}

// Only is Narrowed for a table of any width.
func (p *Problem) Only(features []int) *Problem {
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
