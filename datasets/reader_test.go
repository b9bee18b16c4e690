package datasets

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func readAll(t testing.TB, file string, options Options) (*Table, Layout, error) {
	reader, err := NewReader("f.csv", strings.NewReader(file), options)
	if err != nil {
		return nil, Layout{}, err
	}
	defer reader.Close()
	var requests []Request
	for column := range reader.Columns() {
		requests = append(requests, Request{Column: column})
	}
	table, err := reader.Read(t.Context(), requests)
	return table, reader.Layout(), err
}

// show writes each column as its name and values, or as its fault.
func show(table *Table) string {
	var columns []string
	for i := 0; table != nil && i < len(table.Columns); i++ {
		c := table.Columns[i]
		cells := make([]any, len(c.Values))
		for row, value := range c.Values {
			if cells[row] = value; c.Levels != nil && !math.IsNaN(value) {
				cells[row] = "'" + c.Levels[int(value)] + "'"
			}
		}
		if columns = append(columns, fmt.Sprint(c.Name, cells)); c.Fault != nil {
			columns[i] = c.Fault.Error()
		}
	}
	return strings.Join(columns, " ")
}
