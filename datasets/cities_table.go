package datasets

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/internal/suggest"
)

// cityTable is a table of places, with each cell both as it is written and as a number.
type cityTable struct {
	*Table // of numbers, with NaN for any cell that is not one
	name   string
	header []string   // as written, or nil
	texts  [][]string // by column

	warnings []Warning
}

const cityTableForms = "give each place a row, under a header such as name,latitude,longitude or name,x,y, " +
	"or give a square matrix of distances, or a TSPLIB file"

// largestCityNumber keeps a squared distance and a tour's length finite.
const largestCityNumber = 1e150

func readCityTable(name string, content []byte) (*Cities, error) {
	t, err := loadCityTable(name, content, Options{})
	if err == nil && t.mayLackHeader() {
		t, err = loadCityTable(name, content, Options{Header: NoHeader})
	}
	if err != nil {
		return nil, err
	}
	axes, axesErr := t.findAxes()
	// The places of a matrix may be called X, Y or Long Beach, and a few coordinates may happen to look like a matrix.
	const mostAxes = 3
	cities, err := t.asMatrix()
	switch isMatrix := err == nil && (t.Rows > mostAxes || t.namesRowsInHeader()); {
	case isMatrix:
	case axesErr != nil && !t.namesRowsInHeader():
		return nil, axesErr
	case axes != nil && !t.namesRowsInHeader():
		cities, err = t.asPoints(axes)
	}
	if err != nil {
		return nil, err
	}
	cities.Warnings = t.warnings
	for city := range cities.Count {
		cities.Labels = append(cities.Labels, city+1)
	}
	return cities, nil
}

func loadCityTable(name string, content []byte, options Options) (*cityTable, error) {
	open := func(kind Kind) (*Reader, []Request, error) {
		r, err := NewReader(name, bytes.NewReader(content), options)
		if err != nil {
			return nil, nil, err
		}
		requests := make([]Request, len(r.names))
		for i := range requests {
			requests[i] = Request{i, kind}
		}
		return r, requests, nil
	}
	r, requests, err := open(Number)
	if err != nil {
		return nil, suggest.PlainTable(err)
	}
	t := &cityTable{name: name, header: r.written, texts: make([][]string, len(requests))}
	if t.Table, err = r.Read(context.Background(), requests); err != nil {
		return nil, suggest.PlainTable(err)
	}
	t.noteDroppedRows(r)
	if r, requests, err = open(Text); err != nil {
		return nil, err
	}
	// Read keeps only so many different words, and a block keeps all of its own.
	for b, err := range r.blocks(context.Background(), requests, false) {
		if err != nil {
			return nil, err
		}
		for i, column := range b.table().Columns {
			for _, level := range column.Values {
				text := ""
				if level == level {
					text = singleSpaced(column.Levels[int(level)])
				}
				t.texts[i] = append(t.texts[i], text)
			}
		}
	}
	return t, nil
}

// noteDroppedRows warns of every row that might have been a place.
func (t *cityTable) noteDroppedRows(r *Reader) {
	for _, warning := range r.Warnings() {
		warning.Message = suggest.WithoutFlags(warning.Message, "if it is no place, delete it")
		t.warnings = append(t.warnings, warning)
	}
	lines := slices.Clone(r.layout.Subtotals)
	if r.layout.FooterLine > 0 {
		lines = append(lines, r.layout.FooterLine)
	}
	if lines != nil {
		t.warnings = append(t.warnings, Warning{"skipped_rows", fmt.Sprintf("notes or totals begin on %s, and are "+
			"left out of the tour; if a place is among them, correct its numbers", NameLines(lines))})
	}
}

// mayLackHeader reports whether the reader may have taken the first row of a matrix, such as 0,1,2, for a header.
func (t *cityTable) mayLackHeader() bool {
	return len(t.header) > 1 && t.header[0] != "" && len(t.Columns) > t.Rows &&
		!slices.ContainsFunc(t.header[1:], func(name string) bool { return !isNumber(name) })
}

// errorAt blames a cell.
func (t *cityTable) errorAt(row, column int, format string, arguments ...any) error {
	return fmt.Errorf("%s: line %d, column %d: %s", t.name, t.Line(row), column+1, fmt.Sprintf(format, arguments...))
}

// number returns a cell that must hold one. what names it in an error.
func (t *cityTable) number(row, column int, what string) (float64, error) {
	switch c, text := &t.Columns[column], t.texts[column][row]; {
	case errors.Is(c.Fault, ErrAmbiguous):
		return 0, suggest.PlainTable(c.Fault)
	case text == "":
		return 0, t.errorAt(row, column, "%s is missing; fill it in", what)
	case c.Values[row] != c.Values[row]:
		return 0, t.errorAt(row, column, "%s is %.40q; write a finite number like the others", what, text)
	case max(c.Values[row], -c.Values[row]) > largestCityNumber:
		return 0, t.errorAt(row, column, "%s is beyond %g; use larger units", what, largestCityNumber)
	default:
		return c.Values[row], nil
	}
}

// distinctPlaces tells apart the places that share a name or have none, by their numbers from 1.
func distinctPlaces(written []string) []string {
	names, counts := slices.Clone(written), map[string]int{"": 1}
	for _, name := range written {
		counts[name]++
	}
	for i, name := range written {
		for isShared := counts[name] > 1; isShared; isShared = counts[names[i]] > 0 {
			names[i] = strings.TrimSpace(fmt.Sprintf("%s (row %d)", names[i], i+1))
		}
	}
	return names
}
