package recipe

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
)

// Warning is something to know before trusting a result. Its code is stable.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Data is rows to fit or to score. A variable, or one of several targets, may be NaN in some, which Having leaves out.
type Data struct {
	Recipe     *Recipe
	TargetName string
	Variables  []Variable
	Target     []float64
	Features   [][]float64 // by variable
	// Others has any further targets and the columns of duties, by name. Here and in Target, a word is its place among the recipe's levels.
	Others map[string][]float64
	// UnitRow has every column of a surveyed file, with what its row of units says, if there is one.
	UnitRow map[string]string

	Notes    []string
	Warnings []Warning

	losses
	percents []string        // the columns that have % signs
	offered  int             // the rows that met the condition
	gappy    map[string]bool // by column of the variables
	table    *datasets.Table
	rows     []int     // in the table, or nil if it has no others
	groups   []float64 // of the rows, if the choice named a column for them
}

// Line returns the line of the file on which a row starts.
func (d *Data) Line(row int) int {
	if d.rows != nil {
		row = d.rows[row]
	}
	return d.table.Line(row)
}

// Column returns the target or one of the others, or nil.
func (d *Data) Column(name string) []float64 {
	if name == d.TargetName {
		return d.Target
	}
	return d.Others[name]
}

// Part moves some rows out of d, and returns them.
func (d *Data) Part(isMoved func(row int) bool) *Data {
	var kept, gone []int
	for row := range d.Target {
		if isMoved(row) {
			gone = append(gone, row)
		} else {
			kept = append(kept, row)
		}
	}
	part := func(values []float64) (_, _ []float64) { return gather(values, kept), gather(values, gone) }
	moved := &Data{Recipe: d.Recipe, TargetName: d.TargetName, Variables: d.Variables, Others: map[string][]float64{}, table: d.table}
	moved.Features, moved.rows = make([][]float64, len(d.Features)), d.tableRows(gone)
	d.table.Columns = nil // which would keep the whole file in memory
	d.Target, moved.Target = part(d.Target)
	d.groups, d.rows = gather(d.groups, kept), d.tableRows(kept)
	for j, values := range d.Features {
		d.Features[j], moved.Features[j] = part(values)
	}
	for name, values := range d.Others {
		d.Others[name], moved.Others[name] = part(values)
	}
	d.findGaps()
	moved.findGaps()
	return moved
}

// tableRows returns the places of some rows in the table.
func (d *Data) tableRows(rows []int) []int {
	if d.rows == nil {
		return rows
	}
	return gather(d.rows, rows)
}

// selection is the rows of a file that are still in use.
type selection struct {
	*program
	frame
	losses
	table *datasets.Table
	kept  []bool
	count int

	notes    []string
	warnings []Warning
}

func (p *program) newSelection(fileName string, table *datasets.Table, f frame) (*selection, error) {
	s := &selection{program: p, frame: f, table: table, kept: slices.Repeat([]bool{true}, f.rows), count: f.rows}
	s.losses = losses{fileName: fileName, unseen: map[string]string{}}
	if p.where == nil {
		return s, nil
	}
	for row, meets := range p.compute(f, p.where) {
		if !isTrue(meets) {
			s.kept[row], s.count = false, s.count-1
		}
	}
	if s.count == 0 {
		return nil, fmt.Errorf("%s: none of the %d rows meets --where %.60q; gpreg inspect shows what each column holds", fileName, f.rows, p.Where)
	}
	s.notef("%d of %d rows meet --where %.60q.", s.count, f.rows, p.Where)
	return s, nil
}

func (s *selection) notef(format string, arguments ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, arguments...))
}

func (s *selection) warnf(code, format string, arguments ...any) {
	s.warnings = append(s.warnings, Warning{code, fmt.Sprintf(format, arguments...)})
}

// countMissing counts among the rows that are kept, or among all for nil.
func countMissing(values []float64, kept []bool) (count int) {
	for row, value := range values {
		if math.IsNaN(value) && (kept == nil || kept[row]) {
			count++
		}
	}
	return count
}

// require drops the rows in which a column has no value.
func (s *selection) require(column string, values []float64) {
	lost := dropMissing(s.kept, values)
	s.add(column, lost)
	s.count -= lost
}

// requireAny drops the rows that have none of some targets.
func (s *selection) requireAny(targets []string) {
	merged := slices.Clone(s.columns[targets[0]].Values)
	for _, target := range targets[1:] {
		for row, value := range s.columns[target].Values {
			if value == value {
				merged[row] = value
			}
		}
	}
	s.require(targets[0], merged)
}

// read returns some variables in every row, and remembers any word that the recipe does not know.
func (s *selection) read(variables ...Variable) [][]float64 {
	all := s.allValues(s.frame, variables)
	for j, v := range variables {
		cells := s.columns[v.Column]
		if cells.Levels == nil || j > 0 && variables[j-1].Column == v.Column {
			continue
		}
		for row, level := range cells.Values {
			if s.kept[row] && math.IsNaN(all[j][row]) && level < float64(len(cells.Levels)) {
				s.unseen[v.Column] = cells.Levels[int(level)]
				break
			}
		}
	}
	return all
}

// take returns the rows that have one of the targets, and all of the required columns.
func (s *selection) take(targets []string, variables []Variable, required []string) (*Data, error) {
	d := &Data{Recipe: s.Recipe, TargetName: targets[0], Variables: variables, Others: map[string][]float64{}, table: s.table}
	for _, name := range slices.Concat(targets, required) {
		d.Others[name] = s.read(Variable{Column: name})[0]
	}
	if len(targets) > 1 {
		s.requireAny(targets)
	} else {
		s.require(d.TargetName, d.Others[d.TargetName])
	}
	for _, name := range required {
		s.require(name, d.Others[name])
	}
	if s.count == 0 {
		return nil, s.noRowsError()
	}
	d.Target, d.Features = d.Others[d.TargetName], s.read(variables...)
	delete(d.Others, d.TargetName)
	if s.count < s.rows {
		d.rows = marked(s.kept)
		d.Target = gather(d.Target, d.rows)
		for j, values := range d.Features {
			d.Features[j] = gather(values, d.rows)
		}
		for name, values := range d.Others {
			d.Others[name] = gather(values, d.rows)
		}
	}
	lost, _ := s.describe()
	d.Notes, d.Warnings, d.losses, d.offered = s.notes, s.warnings, s.losses, s.count+lost
	d.percents = s.percents()
	d.findGaps()
	return d, nil
}
