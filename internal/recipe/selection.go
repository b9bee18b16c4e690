package recipe

import (
	"cmp"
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

// Data is complete rows, ready to be fitted or scored.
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

	table  *datasets.Table
	kept   []bool
	groups []float64 // of the rows, if the choice named a column for them
}

// Line returns the line of the file on which a row starts.
func (d *Data) Line(row int) int {
	for original, isKept := range d.kept {
		if isKept {
			if row--; row < 0 {
				return d.table.Line(original)
			}
		}
	}
	return 0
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
	count := 0
	for row := range d.Target {
		count += int(truth(isMoved(row)))
	}
	part := func(values []float64) (kept, moved []float64) {
		if values != nil {
			kept, moved = make([]float64, 0, len(values)-count), make([]float64, 0, count)
		}
		for row, value := range values {
			if isMoved(row) {
				moved = append(moved, value)
			} else {
				kept = append(kept, value)
			}
		}
		return kept, moved
	}
	moved := &Data{Recipe: d.Recipe, TargetName: d.TargetName, Variables: d.Variables, Features: slices.Clone(d.Features), Others: map[string][]float64{}}
	d.Target, moved.Target = part(d.Target)
	d.groups, _ = part(d.groups)
	for j, values := range d.Features {
		d.Features[j], moved.Features[j] = part(values)
	}
	for name, values := range d.Others {
		d.Others[name], moved.Others[name] = part(values)
	}
	row := 0
	for original, isKept := range d.kept {
		if isKept {
			d.kept[original], row = !isMoved(row), row+1
		}
	}
	d.table.Columns = nil // which would keep the whole file in memory
	return moved
}

// selection is the rows of a file that are still in use.
type selection struct {
	*program
	frame
	fileName string
	table    *datasets.Table
	kept     []bool
	count    int

	notes    []string
	warnings []Warning
	gaps     []gap
}

// gap is how many rows went for want of one column.
type gap struct {
	column string
	rows   int
	word   string // one that the recipe does not know, if that is the cause
}

func (p *program) newSelection(fileName string, table *datasets.Table, f frame) (*selection, error) {
	s := &selection{program: p, frame: f, fileName: fileName, table: table, kept: slices.Repeat([]bool{true}, f.rows), count: f.rows}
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
	g, cells := gap{column: column}, s.columns[column]
	for row, value := range values {
		if !math.IsNaN(value) || !s.kept[row] {
			continue
		}
		s.kept[row], s.count, g.rows = false, s.count-1, g.rows+1
		if g.word == "" && cells != nil && cells.Levels != nil && cells.Values[row] < float64(len(cells.Levels)) {
			g.word = cells.Levels[int(cells.Values[row])]
		}
	}
	if g.rows > 0 {
		s.gaps = append(s.gaps, g)
	}
}

func (s *selection) take(target string, variables []Variable, others []string) (*Data, error) {
	d := &Data{Recipe: s.Recipe, TargetName: target, Variables: variables, Others: map[string][]float64{}, table: s.table, kept: s.kept}
	d.Target = s.values(s.frame, Variable{Column: target})
	s.require(target, d.Target)
	for _, name := range others {
		d.Others[name] = s.values(s.frame, Variable{Column: name})
		s.require(name, d.Others[name])
	}
	for _, v := range variables {
		d.Features = append(d.Features, s.values(s.frame, v))
		s.require(v.Column, d.Features[len(d.Features)-1])
	}
	if s.count == 0 {
		return nil, s.noRowsError()
	}
	if lost, why := s.describeGaps(); lost > 0 {
		s.warnf("rows_dropped", "%d of %d rows are left out for a missing value: %s", lost, lost+s.count, why)
	}
	d.Target = s.compact(d.Target)
	for j, values := range d.Features {
		d.Features[j] = s.compact(values)
	}
	for name, values := range d.Others {
		d.Others[name] = s.compact(values)
	}
	d.Notes, d.Warnings = s.notes, s.warnings
	return d, nil
}

func (s *selection) noRowsError() error {
	_, why := s.describeGaps()
	return fmt.Errorf("%s: every row has a missing value (%s); fill them in, or use other columns", s.fileName, why)
}

func (s *selection) describeGaps() (lost int, why string) {
	var causes []string
	for _, g := range slices.SortedStableFunc(slices.Values(s.gaps), func(a, b gap) int { return cmp.Compare(b.rows, a.rows) }) {
		cause := fmt.Sprintf("%d in %.60q", g.rows, g.column)
		if g.word != "" {
			cause += fmt.Sprintf(", where the model has not seen %.40q", g.word)
		}
		lost, causes = lost+g.rows, append(causes, cause)
	}
	return lost, list(causes)
}

func (s *selection) compact(values []float64) []float64 {
	if s.count == len(values) {
		return values
	}
	kept := make([]float64, 0, s.count)
	for row, value := range values {
		if s.kept[row] {
			kept = append(kept, value)
		}
	}
	return kept
}
