package problems

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/suggest"
)

// ReadTable reads a file as package datasets does. Errors call it fileName.
func ReadTable(ctx context.Context, name, fileName string, source io.Reader) (Table, error) {
	text, err := io.ReadAll(source)
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", fileName, err)
	}
	t, err := readTable(ctx, fileName, text, datasets.Options{})
	isNumbered := func(c Column) bool { _, err := strconv.ParseFloat(c.Name, 64); return err == nil }
	// A first row such as 0,1,2 may number the columns, or be the first row of a matrix.
	switch width := len(t.Columns); {
	case err != nil || width < 2 || slices.ContainsFunc(t.Columns[1:], func(c Column) bool { return !isNumbered(c) }):
	case !isNumbered(t.Columns[0]):
		t.Columns[0].IsLabel = true
	case len(t.Columns[0].Values) == width-1:
		t, err = readTable(ctx, fileName, text, datasets.Options{Header: datasets.NoHeader})
	case len(t.Columns[0].Values) != width:
		t.Warnings = append(t.Warnings, ga.Warning{Code: "numeric_header", Message: fmt.Sprintf(
			"%s: its first row was taken for the names of its columns; if it is data, put names above it", fileName)})
	}
	t.Name = name
	return t, err
}

func readTable(ctx context.Context, fileName string, text []byte, options datasets.Options) (t Table, err error) {
	reader, err := datasets.NewReader(fileName, bytes.NewReader(text), options)
	if err != nil {
		return t, suggest.PlainTable(err)
	}
	defer reader.Close()
	requests := make([]datasets.Request, len(reader.Columns()))
	for i := range requests {
		requests[i].Column = i
	}
	read, err := reader.Read(ctx, requests)
	if err != nil {
		return t, suggest.PlainTable(err)
	}
	for _, w := range reader.Warnings() {
		t.Warnings = append(t.Warnings, ga.Warning{Code: w.Code, Message: suggest.WithoutFlags(w.Message, "check the file")})
	}
	hasHeader := reader.Layout().HeaderLine > 0 || reader.Layout().Format == "parquet"
	for i, c := range read.Columns {
		column := Column{Name: c.Name, Values: c.Values}
		// With no header, only the columns at the edges can be anything but numbers.
		mayBeLabel := hasHeader || i == 0 || i == len(read.Columns)-1
		column.IsLabel = c.Kind != datasets.Number && mayBeLabel || c.IsIndex
		switch gap := slices.IndexFunc(c.Values, math.IsNaN); {
		case c.Fault != nil:
			column.Fault = suggest.PlainTable(c.Fault)
		case c.Kind == datasets.Category || c.Kind == datasets.Text:
			column.Fault = fmt.Errorf("%s: the column %.40q holds words; use one of numbers", fileName, c.Name)
		case gap >= 0:
			column.Fault = fmt.Errorf("%s: line %d has no number in the column %.40q; fill it in",
				fileName, read.Line(gap), c.Name)
		}
		t.Columns = append(t.Columns, column)
	}
	return t, nil
}
