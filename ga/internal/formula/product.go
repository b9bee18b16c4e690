package formula

import (
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

// A matrix times a vector is a pass for each row, as a card runs it. The CPU loads the vector once for all of them.

// findProducts returns, for the first pass of each product, its number of rows, and 0 for any other pass.
func (p *Program) findProducts() []int {
	const leastRows = 4
	rows := make([]int, len(p.passes))
	for first := 0; first < len(p.passes); {
		next := first
		for next < len(p.passes) && p.isRowLike(&p.passes[next], &p.passes[first]) {
			next++
		}
		if next-first >= leastRows {
			rows[first] = next - first
		}
		first = max(next, first+1)
	}
	return rows
}

// isRowLike reports whether a pass is the dot product of some constants and the vector of the first pass.
func (p *Program) isRowLike(pass, first *genetic.Pass) bool {
	if pass.Fold != genetic.FoldSum || pass.Length != 1 || pass.InputCount != 2 || pass.Count != first.Count {
		return false
	}
	row, vector := p.inputs[pass.Inputs], p.inputs[pass.Inputs+1]
	return tree.Op(p.code[pass.Code].Op%batch.Swapped) == tree.Mul && row.From == genetic.FromTable && row.Stride == 1 &&
		vector.From != fromLookup && vector == p.inputs[first.Inputs+1]
}

func (m *Machine[T]) multiply(rows []genetic.Pass, genomes []genetic.Genome) {
	count := int(rows[0].Count)
	m.vector = slices.Grow(m.vector[:0], count)[:count]
	for g := range genomes {
		m.load(m.vector, m.inputs[rows[0].Inputs+1], &tile{genomes[g : g+1], g, 0, count})
		for i := range rows {
			row, x := m.table[m.inputs[rows[i].Inputs].Offset:][:count], m.vector
			// Four totals let no addition wait for its neighbour.
			var a, b, c, d T
			for ; len(row) >= 4 && len(x) >= 4; row, x = row[4:], x[4:] {
				a, b, c, d = a+T(row[0]*x[0]), b+T(row[1]*x[1]), c+T(row[2]*x[2]), d+T(row[3]*x[3])
			}
			for j := range row {
				a += T(row[j] * x[j])
			}
			m.kept[int(rows[i].Result)*m.group+g] = (a + b) + (c + d)
		}
	}
}
