package problem

import (
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/tree"
)

// WaveNats returns the price of the cycles of a formula's waves.
func (p *Problem) WaveNats(f Fitted) (nats float64) {
	for _, angles := range p.Angles(f) {
		nats += criterion.WaveNats(spectrum.Cycles(angles))
	}
	return nats
}

// Angles returns the argument of each sine, cosine and tangent of a formula, on a few rows and in the first group.
func (p *Problem) Angles(f Fitted) (all [][]float64) {
	const mostRows = 256
	var columns [][]float64
	t, count := p.Definitions.Expand(f.InGroup(len(p.Features), 0)), min(p.Rows(), mostRows)
	for i, node := range t {
		if node.Op != tree.Sin && node.Op != tree.Cos && node.Op != tree.Tan {
			continue
		}
		if columns == nil {
			columns = p.spacedRows(t.AppendVariables(nil, len(p.Features)), count)
		}
		all = append(all, Fitted{Tree: t.Subtree(i - 1)}.Values(columns, nil, count))
	}
	return all
}

// spacedRows returns the columns of some features on so many evenly spaced rows. The other columns are nil.
func (p *Problem) spacedRows(features []int, count int) [][]float64 {
	rows, columns := make([]int, count), make([][]float64, len(p.Features))
	for i := range rows {
		rows[i] = i * p.Rows() / count
	}
	for _, j := range features {
		columns[j] = make([]float64, count)
		p.Gather(columns[j], j, rows)
	}
	return columns
}
