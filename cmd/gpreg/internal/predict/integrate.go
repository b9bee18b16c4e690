package predict

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// system is a model of rates, with the rows that it is to be integrated along.
type system struct {
	dynamics.System
	variables []model.Variable // of the columns
	lines     []int
	origin    string // if the times are dates

	groups []int // nil if the file or the model has none
	labels []string
}

// Integrate writes any group, the time and the states for each row. Only the first row of a trajectory needs the states.
func (p *Predictor) Integrate(ctx context.Context, out io.Writer, reader *datasets.Reader) (Remarks, error) {
	s, warnings, err := newSystem(p.saved, p.formula)
	if err != nil {
		return Remarks{}, err
	}
	if err := s.read(ctx, p.saved, reader); err != nil {
		return Remarks{}, err
	}
	cells, lost, err := s.tabulate(ctx, p.saved, reader.Name())
	if err != nil {
		return Remarks{}, err
	}
	remarks := Remarks{Warnings: append(recipe.ReaderWarnings(reader), warnings...)}
	if lost > 0 {
		remarks.Missing = "The states have no value in " + spell.Plural(lost, "row") +
			", after an input was missing, the group was new to the model, or the system blew up."
	}
	return remarks, display.Result{Records: cells}.Write(out, "csv", !p.NoHeader, false)
}

// tabulate integrates each trajectory, and counts the rows in which the states have no value.
func (s *system) tabulate(ctx context.Context, saved *model.Model, fileName string) (cells display.Grid, lost int, err error) {
	trajectories, repeated := dynamics.Split(s.Times, s.groups)
	if repeated >= 0 {
		return nil, 0, fmt.Errorf("%s: line %d: the time is that of the row before; keep one row for each time",
			fileName, s.lines[repeated])
	}

	cells = make(display.Grid, 1+len(s.lines))
	if s.groups != nil {
		cells[0] = []string{spell.Inert(saved.Group)}
	}
	cells[0] = append(cells[0], spell.Inert(saved.Time))
	for _, part := range saved.Parts() {
		cells[0] = append(cells[0], spell.Inert(part.Target))
	}
	for _, rows := range trajectories {
		for _, state := range s.States {
			if math.IsNaN(s.Columns[state][rows[0]]) {
				return nil, 0, fmt.Errorf("%s: line %d starts a trajectory, and %q is missing there; "+
					"fill it in or, if the time has only jumped, add times in between",
					fileName, s.lines[rows[0]], s.variables[state].Column)
			}
		}
		paths := s.Integrate(ctx, rows)
		for i, row := range rows {
			var record []string
			if s.groups != nil {
				record = []string{spell.Inert(s.labels[s.groups[row]])}
			}
			record = append(record, s.spellTime(s.Times[row]))
			for _, path := range paths {
				record = append(record, spell.Number(path[i]).String())
			}
			cells[1+row] = record
			if math.IsNaN(paths[0][i]) {
				lost++
			}
		}
	}
	return cells, lost, ctx.Err()
}

func newSystem(saved *model.Model, formula model.Formula) (*system, []model.Warning, error) {
	equations, err := saved.Equations(formula)
	if err != nil {
		return nil, nil, err
	}
	s, states := &system{variables: slices.Clone(saved.Variables)}, []string(nil)
	for i, part := range saved.Parts() {
		s.Rates, states = append(s.Rates, equations[i].Tree), append(states, part.Target)
	}
	u := recipe.Unfold(&saved.Reading, saved.Variables, states, s.place)
	for i, rate := range s.Rates {
		s.Rates[i] = u.Apply(rate)
	}
	s.variables = recipe.DropUnused(s.variables, s.Rates...)
	for _, state := range states {
		s.States = append(s.States, s.place(model.Variable{Column: state}))
	}
	return s, u.Warnings(), nil
}

// spellTime turns days back into a date, if the times were dates.
func (s *system) spellTime(at float64) string {
	const millisecondsPerDay = 86_400_000
	origin, isDate := datasets.ParseDate(s.origin)
	if !isDate {
		return spell.Number(at).String()
	}
	date := time.UnixMilli(int64(math.Round((origin + at) * millisecondsPerDay))).UTC()
	return strings.TrimSuffix(date.Format("2006-01-02 15:04:05.999"), " 00:00:00")
}

// place returns the index of a column of numbers or dates, which it adds if need be.
func (s *system) place(v model.Variable) int {
	at := recipe.IndexOfColumn(s.variables, v.Column)
	if at < 0 {
		at, s.variables = len(s.variables), append(s.variables, v)
	}
	return at
}

func (s *system) read(ctx context.Context, saved *model.Model, reader *datasets.Reader) error {
	s.origin = recipe.OriginOf(&saved.Reading, saved.Time)
	timeAt, keep := s.place(model.Variable{Column: saved.Time, Origin: s.origin}), []int(nil)
	if column, err := reader.Find(saved.Group); saved.Group != "" && err == nil {
		keep = []int{column}
	}
	s.Columns = make([][]float64, len(s.variables))
	numbers := map[string]int{}
	for batch, err := range recipe.Stream(ctx, &saved.Reading, reader, s.variables, keep) {
		if err != nil {
			return err
		}
		for j, values := range batch.Values {
			s.Columns[j] = append(s.Columns[j], values...)
		}
		for row := range batch.Rows {
			s.lines = append(s.lines, batch.Line(row))
			for _, column := range batch.Kept {
				if math.IsNaN(column.Values[row]) {
					return fmt.Errorf("%s: line %d: %q is missing; give every row a group",
						reader.Name(), batch.Line(row), saved.Group)
				}
				label := column.Levels[int(column.Values[row])]
				if _, isKnown := numbers[label]; !isKnown {
					numbers[label], s.labels = len(s.labels), append(s.labels, label)
				}
				s.groups = append(s.groups, numbers[label])
			}
		}
	}
	s.Times = s.Columns[timeAt]
	if row := slices.IndexFunc(s.Times, math.IsNaN); row >= 0 {
		return fmt.Errorf("%s: line %d: %q is missing; give every row a time", reader.Name(), s.lines[row], saved.Time)
	}
	return nil
}
