package recipe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/shell"
)

// Choice is what the user asked for. A column is given by its name, its variable or its number from 1.
type Choice struct {
	datasets.Options
	Names            []string
	Target           string
	Features, Ignore []string
	Categories       []string
	Derive           []Derivation
	Where            string
}

// Survey is a file that has been read without a model, and what its columns are good for.
type Survey struct {
	*selection
	Layout datasets.Layout
	Fields []*Field // the file's columns, then the derived ones
	Target *Field   // once it is chosen

	reader *datasets.Reader
	choice Choice
}

// Field is a column with its part in a fit.
type Field struct {
	datasets.Column
	Variable string
	Formula  string // if it is derived
	Role     Role
	Reason   string // why it is unused

	isRead, isListed, isIgnored, isVerbatim bool
}

// Role is a column's part in a fit.
type Role string

// The roles.
const (
	Unused  Role = "unused"
	Feature Role = "feature"
	Target  Role = "target"
)

// NewSurvey reads a file, derives columns and applies the condition. With wantsAll unset, it reads only
// the columns that the choice leaves open.
func NewSurvey(ctx context.Context, reader *datasets.Reader, choice Choice, wantsAll bool) (*Survey, error) {
	s := &Survey{reader: reader, choice: choice}
	if err := s.nameFields(); err != nil {
		return nil, err
	}
	inputs, err := s.findInputs()
	if err != nil {
		return nil, err
	}
	if err := s.markFields(); err != nil {
		return nil, err
	}
	var requests []datasets.Request
	for column, f := range s.Fields[:len(reader.Columns())] {
		isOpen := !f.isIgnored && (f.isListed || choice.Features == nil || s.Target == nil)
		if f.isRead = wantsAll || isOpen || f == s.Target || slices.Contains(inputs, f); f.isRead {
			requests = append(requests, datasets.Request{Column: column, Kind: map[bool]datasets.Kind{true: datasets.Text}[f.isVerbatim]})
		}
	}
	table, err := reader.Read(ctx, requests)
	if err != nil {
		return nil, err
	}
	s.Layout = reader.Layout()
	f := frame{table.Rows, map[string]*datasets.Column{}}
	for i, request := range requests {
		field := s.Fields[request.Column]
		if field.Column, f.columns[field.Name] = table.Columns[i], &field.Column; field.isVerbatim {
			field.Kind = datasets.Category
		}
	}
	if err := s.selectRows(table, f, inputs); err != nil {
		return nil, err
	}
	s.notes = append(s.layoutNotes(), s.notes...)
	return s, nil
}

// FileName returns what errors call the file.
func (s *Survey) FileName() string { return s.fileName }

// Rows counts the rows of data in the file.
func (s *Survey) Rows() int { return s.rows }

// Remarks returns the notes and warnings so far.
func (s *Survey) Remarks() ([]string, []Warning) { return s.notes, s.warnings }

func (s *Survey) nameFields() error {
	columns := s.reader.Columns()
	for i, variable := range formulas.VariableNames(columns) {
		s.Fields = append(s.Fields, &Field{Column: datasets.Column{Name: columns[i]}, Variable: variable, Role: Unused})
	}
	for _, d := range s.choice.Derive {
		if slices.ContainsFunc(s.Fields, func(f *Field) bool { return f.Name == d.Name || f.Variable == d.Name }) {
			return fmt.Errorf("--derive: %s already has a column %s; choose another name", s.reader.Name(), d.Name)
		}
		s.Fields = append(s.Fields, &Field{Column: datasets.Column{Name: d.Name}, Variable: d.Name, Formula: d.Formula, Role: Unused})
	}
	return nil
}

// findInputs returns the file's columns that the expressions use, and finds their mistakes before the rows are read.
func (s *Survey) findInputs() (inputs []*Field, err error) {
	var variables []Variable
	for _, f := range s.Fields {
		variables = append(variables, Variable{Name: f.Variable, Column: f.Name})
	}
	used, inFile := map[string]bool{}, len(s.Fields)-len(s.choice.Derive)
	for i, d := range append(slices.Clip(s.choice.Derive), Derivation{Formula: s.choice.Where}) {
		flag := "--derive " + d.Name + "="
		if d.Name == "" {
			if flag = "--where "; d.Formula == "" {
				break
			}
		}
		c := computation{variables: variables[:inFile+i]}
		if c.Expression, err = formulas.ParseExpression(d.Formula, Names(c.variables)); errors.Is(err, formulas.ErrUnknownName) && strings.Contains(d.Formula, "=") {
			return nil, fmt.Errorf("%s%.60q: %w (a word needs quotes)", flag, d.Formula, err)
		} else if err != nil {
			return nil, fmt.Errorf("%s%.60q: %w", flag, d.Formula, err)
		}
		c.uses(true, func(v Variable) { used[v.Column] = true })
	}
	return slices.DeleteFunc(slices.Clone(s.Fields[:inFile]), func(f *Field) bool { return !used[f.Name] }), nil
}

// Find returns the index of the column that the user means by a name, a variable or a number from 1.
func Find(reader *datasets.Reader, name string) (int, error) {
	name = strings.TrimSpace(name)
	columns := reader.Columns()
	if column := slices.Index(columns, name); column >= 0 {
		return column, nil
	}
	if column := slices.Index(formulas.VariableNames(columns), name); column >= 0 {
		return column, nil
	}
	if number, _ := strconv.Atoi(name); number >= 1 && number <= len(columns) {
		return number - 1, nil
	}
	return reader.Find(name)
}

func (s *Survey) markFields() error {
	mark := func(flag string, names []string, set func(*Field)) error {
		for _, name := range names {
			column := slices.IndexFunc(s.Fields, func(f *Field) bool { return f.Formula != "" && f.Name == strings.TrimSpace(name) })
			if column < 0 {
				var err error
				if column, err = Find(s.reader, name); err != nil {
					return fmt.Errorf("%s: %w", flag, err)
				}
			}
			set(s.Fields[column])
		}
		return nil
	}
	for _, err := range []error{
		mark("--target", slices.DeleteFunc([]string{s.choice.Target}, func(name string) bool { return name == "" }), func(f *Field) { s.Target = f }),
		mark("--features", s.choice.Features, func(f *Field) { f.isListed = true }),
		mark("--ignore", s.choice.Ignore, func(f *Field) { f.isIgnored = true }),
		mark("--categories", s.choice.Categories, func(f *Field) { f.isVerbatim = true }),
	} {
		if err != nil {
			return err
		}
	}
	if s.Target != nil && (s.Target.isListed || s.Target.isIgnored || s.Target.isVerbatim) {
		return fmt.Errorf("the target %q %w", s.Target.Name, ErrTargetListed)
	}
	return nil
}

// ErrTargetListed is a mistake in the flags, whatever the file holds.
var ErrTargetListed = errors.New("is also in --features, --ignore or --categories; remove it there")

func (s *Survey) newRecipe() *Recipe {
	r := &Recipe{
		Encoding: s.choice.Encoding, Sheet: s.choice.Sheet, Missing: s.choice.Missing, Dates: s.Layout.Dates, Decimal: s.Layout.Decimal,
		Levels: map[string][]string{}, Derive: s.choice.Derive, Where: s.choice.Where,
	}
	if s.choice.Names != nil || s.Layout.HeaderLine == 0 {
		r.Names = s.reader.Columns()
	}
	for _, f := range s.Fields {
		if f.isVerbatim {
			r.Verbatim = append(r.Verbatim, f.Name)
		}
	}
	return r
}

func (s *Survey) selectRows(table *datasets.Table, f frame, inputs []*Field) error {
	r := s.newRecipe()
	for _, input := range inputs {
		if input.Fault != nil {
			return input.Fault
		}
		if slices.Contains(input.Values, float64(len(input.Levels))) && input.Levels != nil {
			return fmt.Errorf("%s: %q has too many different words to compare; use another column", s.reader.Name(), input.Name)
		}
		if r.Inputs = append(r.Inputs, input.asVariable()); input.Levels != nil {
			r.Levels[input.Name] = []string{}
		}
	}
	p, err := r.compile()
	if err != nil {
		return err
	}
	for _, c := range append(slices.Collect(maps.Values(p.derived)), p.where) {
		if err := checkWords(c, f); err != nil {
			return err
		}
	}
	p.derive(f, func(string) bool { return true })
	for _, field := range s.Fields[len(s.Fields)-len(r.Derive):] {
		field.Column, field.isRead = *f.columns[field.Name], true
	}
	s.selection, err = p.newSelection(s.reader.Name(), table, f)
	return err
}

// checkWords refuses a comparison with a word that its column never holds, which is a slip.
func checkWords(c *computation, f frame) error {
	for i := 0; c != nil && i < len(c.Steps); i++ {
		if step := c.Steps[i]; comparesText(step) {
			if column := f.columns[c.variables[step.Args[0].Root().Index].Column]; column.Levels != nil && !slices.Contains(column.Levels, step.Text) {
				return fmt.Errorf("%.60q is never %.40q; it holds %s", column.Name, step.Text, list(quoted(column.Levels)))
			}
		}
	}
	return nil
}

func quoted(names []string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = fmt.Sprintf("%.60q", name)
	}
	return all
}

// asVariable counts dates from the midnight before the first.
func (f *Field) asVariable() Variable {
	v := Variable{Name: f.Variable, Column: f.Name}
	if f.Kind == datasets.Date {
		v.Origin = DateOf(math.Floor(Describe(f.Values, nil).Min))
	}
	return v
}

// DateOf spells a value of a Date column.
func DateOf(days float64) string {
	moment := time.Unix(int64(math.Round(days*24*60*60)), 0).UTC()
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
}

func (f *Field) flag(name string) string {
	return name + " " + shell.Quote(f.Variable)
}

func (s *Survey) layoutNotes() (notes []string) {
	l := s.Layout
	if len(l.Sheets) > 1 && s.choice.Sheet == "" {
		notes = append(notes, fmt.Sprintf("Reading the sheet %q; --sheet chooses from %s.", l.Sheet, list(quoted(l.Sheets))))
	}
	if l.HeaderLine == 0 && s.choice.Names == nil {
		notes = append(notes, fmt.Sprintf("There is no header, so the columns are x1 to x%d; --names or --header gives them others.", len(s.reader.Columns())))
	}
	if l.SkippedAbove > 0 && l.HeaderLine > 0 {
		notes = append(notes, fmt.Sprintf("The header is on line %d, and the text above it is skipped; --header chooses another line.", l.HeaderLine))
	} else if l.SkippedAbove > 0 {
		notes = append(notes, fmt.Sprintf("The data starts on line %d, and the text above it is skipped.", l.FirstLine))
	}
	if l.UnitsLine > 0 {
		notes = append(notes, fmt.Sprintf("Line %d gives units; if it gives the names, pass --header %[1]d.", l.UnitsLine))
	}
	if l.FooterLine > 0 && s.choice.Footer == nil {
		notes = append(notes, fmt.Sprintf("The notes or totals from line %d on are skipped; --footer 0 reads them as data.", l.FooterLine))
	}
	return notes
}
