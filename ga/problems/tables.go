package problems

import (
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/internal/formula"
	"github.com/gpreg/gpreg/internal/suggest"
)

// Table is numbers that expressions use by a name: as a matrix, as a vector if it has one row or one column, and a
// column at a time, as in items.weight.
type Table struct {
	Name     string
	Columns  []Column
	Warnings []ga.Warning // about how its file was read
}

// Column is one column of a table.
type Column struct {
	Name   string
	Values []float64
	// IsLabel keeps a column that only names the rows out of the matrix.
	IsLabel bool
	Fault   error // why it cannot be used
}

// Matrix returns the table of some rows, whose columns have no names.
func Matrix(name string, rows [][]float64) Table {
	t := Table{Name: name}
	for _, row := range rows {
		for j, x := range row {
			if j == len(t.Columns) {
				t.Columns = append(t.Columns, Column{})
			}
			t.Columns[j].Values = append(t.Columns[j].Values, x)
		}
	}
	return t
}

// checked returns a copy whose columns have one length, and a fault wherever they are not finite.
func (t Table) checked() (*Table, error) {
	t.Columns = slices.Clone(t.Columns)
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.Values = slices.Clone(c.Values); len(c.Values) != len(t.Columns[0].Values) {
			return nil, errors.New("its rows differ in length; fill them in")
		}
		if at := slices.IndexFunc(c.Values, func(x float64) bool { return x-x != 0 }); at >= 0 && c.Fault == nil {
			c.Fault = fmt.Errorf("%s[%d, %d] is %v; give it a finite number", t.Name, at, i, c.Values[at])
		}
	}
	if len(t.Columns) == 0 || len(t.Columns[0].Values) == 0 {
		return nil, errors.New("it has no numbers; give it at least one row")
	}
	return &t, nil
}

func (t *Table) whole() (*formula.Value, error) {
	columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.IsLabel })
	if len(columns) == 0 {
		return nil, fmt.Errorf("the table %s has no column of numbers; check its file", t.Name)
	}
	cells := make([]float64, len(columns)*len(columns[0].Values))
	for j, c := range columns {
		if c.Fault != nil {
			return nil, c.Fault
		}
		for i, x := range c.Values {
			cells[i*len(columns)+j] = x
		}
	}
	if len(columns) == 1 || len(columns) == len(cells) {
		return formula.Vector(cells), nil
	}
	return formula.Matrix(cells, len(columns)), nil
}

// column finds a column by its own name, or by that as a variable would spell it. T is otherwise the transpose.
func (t *Table) column(name string) (*formula.Value, error) {
	var names []string
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	spelled := formulas.VariableNames(names)
	at := slices.Index(names, name)
	if at < 0 {
		at = slices.Index(spelled, name)
	}
	switch {
	case at < 0 && name == "T":
		return nil, nil
	case at < 0 && strings.Join(names, "") == "":
		return nil, fmt.Errorf("the columns of %s have no names; write one as %[1]s[:, 0]", t.Name)
	case at < 0:
		return nil, fmt.Errorf("the table %s has no column %.40q; %s", t.Name, name, suggest.Name(name, spelled))
	case t.Columns[at].Fault != nil:
		return nil, t.Columns[at].Fault
	}
	return formula.Vector(t.Columns[at].Values), nil
}

func (t *Table) digest(into hash.Hash) {
	for _, c := range t.Columns {
		fmt.Fprintf(into, "table %s %q %t %g\n", t.Name, c.Name, c.IsLabel, c.Values)
	}
}
