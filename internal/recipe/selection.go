package recipe

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/category"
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
	Features   [][]float64 // by variable, and nil for those that Categories stand for
	// Categories has the codes of each column with many levels, which are NaN where it has none.
	Categories []category.Category
	// Others has any further targets and the auxiliary columns, by name. Here and in Target, a word is its place among
	// the recipe's levels.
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

// Table returns the variables.
func (d *Data) Table() category.Table {
	return category.Table{Columns: d.Features, Categories: d.Categories}
}

// Expand gives every variable its values, in place of any codes.
func (d *Data) Expand() {
	d.Features = slices.Clone(d.Features)
	for _, c := range d.Categories {
		run := d.Variables[c.First:][:c.Levels]
		copy(d.Features[c.First:], indicators(c.Codes, d.Recipe.Levels[run[0].Column], run))
	}
	d.Categories = nil
}

// Column returns the target or one of the others, or nil.
func (d *Data) Column(name string) []float64 {
	if name == d.TargetName {
		return d.Target
	}
	return d.Others[name]
}

// SetColumn replaces the target or one of the others.
func (d *Data) SetColumn(name string, values []float64) {
	if name == d.TargetName {
		d.Target = values
	} else {
		d.Others[name] = values
	}
}

// Part moves some rows out of d, and returns them.
func (d *Data) Part(isMoved func(row int) bool) *Data {
	marks := make([]bool, len(d.Target))
	for row := range marks {
		marks[row] = isMoved(row)
	}
	d.table.Columns = nil // They would keep the whole file in memory.
	moved := d.pick(marked(marks))
	moved.losses, moved.Notes, moved.Warnings = losses{}, nil, nil
	for row := range marks {
		marks[row] = !marks[row]
	}
	d.keep(marked(marks))
	return moved
}

// Repeating returns a copy with the rows in a list, which has every row and some more than once.
func (d *Data) Repeating(rows []int) *Data { return d.pick(rows) }

// pick returns a copy with some of the rows.
func (d *Data) pick(rows []int) *Data {
	picked := *d
	picked.Features, picked.Others = slices.Clone(d.Features), maps.Clone(d.Others)
	picked.keep(rows)
	return &picked
}

// keep drops the other rows, one column at a time, so that each may be freed before the next is copied.
func (d *Data) keep(rows []int) {
	if len(rows) == len(d.Target) {
		return
	}
	if d.rows == nil {
		d.rows = rows
	} else {
		d.rows = Gather(d.rows, rows)
	}
	d.Target, d.groups, d.Categories = Gather(d.Target, rows), Gather(d.groups, rows), slices.Clone(d.Categories)
	for j, values := range d.Features {
		d.Features[j] = Gather(values, rows)
	}
	for i, c := range d.Categories {
		d.Categories[i].Codes = Gather(c.Codes, rows)
	}
	for name, values := range d.Others {
		d.Others[name] = Gather(values, rows)
	}
	d.findGaps()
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
		return nil, fmt.Errorf("%s: none of the %d rows meets --where %.60q; gpreg inspect shows what each column holds",
			fileName, f.rows, p.Where)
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

// requireAny drops the rows that have none of some targets, and returns them.
func (s *selection) requireAny(targets []string) (lost []int) {
	for row, value := range s.columns[targets[0]].Values {
		hasValue := func(target string) bool { return !math.IsNaN(s.columns[target].Values[row]) }
		if value != value && s.kept[row] && !slices.ContainsFunc(targets[1:], hasValue) {
			s.kept[row], lost = false, append(lost, row)
		}
	}
	s.add(targets[0], len(lost))
	s.count -= len(lost)
	return lost
}

// restore brings back rows that were dropped for a gap in a column.
func (s *selection) restore(column string, rows []int) {
	for _, row := range rows {
		s.kept[row] = true
	}
	s.add(column, -len(rows))
	s.count, s.gaps = s.count+len(rows), slices.DeleteFunc(s.gaps, func(g gap) bool { return g.rows == 0 })
}

// read returns a target or an auxiliary column, or the places of a category's words, and remembers any word that the
// recipe does not know.
func (s *selection) read(column string) []float64 {
	values, cells := s.values(s.frame, Variable{Column: column}), s.columns[column]
	for row := 0; row < s.rows && cells.Levels != nil; row++ {
		if level := cells.Values[row]; s.kept[row] && math.IsNaN(values[row]) && level < float64(len(cells.Levels)) {
			s.unseen[column] = cells.Levels[int(level)]
			break
		}
	}
	return values
}

// readFeatures gives d its variables. Where those are all the many levels of a category, it keeps only their codes.
func (s *selection) readFeatures(d *Data) {
	const fewLevels = 20
	isLevel := func(v Variable, level string) bool { return v.Level == level }
	for run := range runsOf(d.Variables) {
		levels := s.Levels[run[0].Column]
		if run[0].Level == "" {
			d.Features = append(d.Features, s.values(s.frame, run[0]))
		} else if places := s.read(run[0].Column); len(run) > fewLevels && slices.EqualFunc(run, levels, isLevel) {
			d.Categories = append(d.Categories, category.Category{First: len(d.Features), Levels: len(run), Codes: places})
			d.Features = append(d.Features, make([][]float64, len(run))...)
		} else {
			d.Features = append(d.Features, indicators(places, levels, run)...)
		}
	}
}

// take returns the rows that have one of the targets, and every auxiliary column. In a time series a row needs no
// target, since it may hold an input.
func (s *selection) take(targets []string, variables []Variable, auxiliary Auxiliary) (*Data, error) {
	required := auxiliary.columnNames()
	d := &Data{Recipe: s.Recipe, TargetName: targets[0], Variables: variables, Others: map[string][]float64{}, table: s.table}
	for _, name := range slices.Concat(targets, required) {
		d.Others[name] = s.read(name)
	}
	switch {
	case auxiliary.Time != "":
	case len(targets) > 1:
		s.requireAny(targets)
	default:
		s.require(d.TargetName, d.Others[d.TargetName])
	}
	for _, name := range required {
		s.require(name, d.Others[name])
	}
	if s.count == 0 {
		return nil, s.noRowsError()
	}
	d.Target = d.Others[d.TargetName]
	delete(d.Others, d.TargetName)
	s.readFeatures(d)
	if s.count < s.rows {
		d.keep(marked(s.kept))
	}
	lost, _ := s.describe()
	d.Notes, d.Warnings, d.losses, d.offered = s.notes, s.warnings, s.losses, s.count+lost
	d.percents = s.percents()
	d.findGaps()
	return d, nil
}
