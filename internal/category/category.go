// Package category keeps a column of many levels as one column of codes. A column of 0 and 1 for each level
// would take a thousand times the memory, and a formula uses only a few of them.
package category

import (
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// Category stands for some neighbouring features, each of which is 1 on the rows of one level and 0 on the others.
type Category struct {
	First  int       // the feature of level 0
	Levels int       // how many features there are
	Codes  []float64 // the level of each row
}

// Table is features by column. Those of its categories may be nil.
type Table struct {
	Columns    [][]float64
	Categories []Category
}

// Find returns the category that a feature belongs to, or nil.
func (t Table) Find(feature int) *Category {
	for i := range t.Categories {
		if c := &t.Categories[i]; feature >= c.First && feature < c.First+c.Levels {
			return c
		}
	}
	return nil
}

// Column returns a feature's values, and makes them if it has none yet.
func (t Table) Column(feature int) []float64 {
	c := t.Find(feature)
	if t.Columns[feature] != nil || c == nil {
		return t.Columns[feature]
	}
	values, level := make([]float64, len(c.Codes)), float64(feature-c.First)
	for row, code := range c.Codes {
		if code == level {
			values[row] = 1
		}
	}
	return values
}

// Gather writes a feature's values on some rows to dst.
func (t Table) Gather(dst []float64, feature int, rows []int) {
	if column := t.Columns[feature]; column != nil {
		for i, row := range rows {
			dst[i] = column[row]
		}
		return
	}
	c := t.Find(feature)
	level := float64(feature - c.First)
	for i, row := range rows {
		dst[i] = 0
		if c.Codes[row] == level {
			dst[i] = 1
		}
	}
}

// ColumnsFor returns the columns, with values for every feature that some trees use.
func (t Table) ColumnsFor(trees ...tree.Tree) [][]float64 {
	if t.Categories == nil {
		return t.Columns
	}
	t.Columns = slices.Clone(t.Columns)
	for _, j := range slices.Concat(trees...).AppendVariables(nil, len(t.Columns)) {
		t.Columns[j] = t.Column(j)
	}
	return t.Columns
}

// Compact returns the codes of each category and the other features, which say all that the table does.
func (t Table) Compact() (columns [][]float64) {
	for j, column := range t.Columns {
		if c := t.Find(j); c == nil {
			columns = append(columns, column)
		} else if j == c.First {
			columns = append(columns, c.Codes)
		}
	}
	return columns
}

// Map returns the table with a function applied to each column that has values, and to the codes of each category.
func (t Table) Map(change func([]float64) []float64) Table {
	changed := Table{slices.Clone(t.Columns), slices.Clone(t.Categories)}
	for j, column := range t.Columns {
		if column != nil {
			changed.Columns[j] = change(column)
		}
	}
	for i, c := range t.Categories {
		changed.Categories[i].Codes = change(c.Codes)
	}
	return changed
}
