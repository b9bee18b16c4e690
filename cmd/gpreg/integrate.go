package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
)

// course is a model of rates with the rows that it is to be integrated along.
type course struct {
	dynamics.System
	variables []model.Variable // of the columns
	lines     []int
	origin    string // if the times are dates

	groups []int // nil if the file or the model has none
	labels []string
}

// integrate prints any group, the time and the states for each row. Only the first row of each trajectory needs to have the states.
func integrate(ctx context.Context, streams *streams, saved *model.Model, formula model.Formula, reader *datasets.Reader, withHeader bool) error {
	c, warning, err := newCourse(saved, formula)
	if err != nil {
		return err
	}
	if err := c.read(ctx, saved, reader); err != nil {
		return err
	}
	trajectories, err := dynamics.Split(c.Times, c.groups)
	if fault, ok := errors.AsType[*dynamics.OrderError](err); ok {
		return fmt.Errorf("%s: line %d: the time is that of the row before; keep one row for each time", reader.Name(), c.lines[fault.Row])
	}

	cells, lost := make(grid, 1+len(c.lines)), 0
	if c.groups != nil {
		cells[0] = []string{inert(saved.Group)}
	}
	cells[0] = append(cells[0], inert(saved.Time))
	for _, part := range saved.Parts() {
		cells[0] = append(cells[0], inert(part.Target))
	}
	for _, rows := range trajectories {
		for _, state := range c.States {
			if math.IsNaN(c.Columns[state][rows[0]]) {
				return fmt.Errorf("%s: line %d starts a trajectory, and %q is missing there; fill it in or, if the time has only jumped, add times in between", reader.Name(), c.lines[rows[0]], c.variables[state].Column)
			}
		}
		paths := c.Integrate(ctx, rows)
		for i, row := range rows {
			var record []string
			if c.groups != nil {
				record = []string{inert(c.labels[c.groups[row]])}
			}
			record = append(record, c.spell(c.Times[row]))
			for _, path := range paths {
				record = append(record, number(path[i]).String())
			}
			if cells[1+row] = record; math.IsNaN(paths[0][i]) {
				lost++
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if streams.warn(append(recipe.Doubts(reader), warning...)); lost > 0 {
		streams.notef("The states have no value in %s, after an input was missing, the group was new to the model, or the system blew up.", plural(lost, "row"))
	}
	return (&formatFlags{format: "csv", noHeader: !withHeader}).print(streams, report{records: cells})
}

func newCourse(saved *model.Model, formula model.Formula) (*course, []model.Warning, error) {
	equations, err := saved.Equations(formula)
	if err != nil {
		return nil, nil, err
	}
	c, states := &course{variables: slices.Clone(saved.Variables)}, []string(nil)
	for i, part := range saved.Parts() {
		c.Rates, states = append(c.Rates, equations[i].Tree), append(states, part.Target)
	}
	u := newUnfolding(&saved.Reading, saved.Variables, states, c.place)
	for i, rate := range c.Rates {
		c.Rates[i] = u.apply(rate)
	}
	c.variables = recipe.DropUnused(c.variables, c.Rates...)
	for _, state := range states {
		c.States = append(c.States, c.place(model.Variable{Column: state}))
	}
	return c, u.warnings(), nil
}

// spell turns days back into a date, if they were one.
func (c *course) spell(at float64) string {
	const millisecondsPerDay = 86_400_000
	origin, isDate := datasets.ParseDate(c.origin)
	if !isDate {
		return number(at).String()
	}
	date := time.UnixMilli(int64(math.Round((origin + at) * millisecondsPerDay))).UTC()
	return strings.TrimSuffix(date.Format("2006-01-02 15:04:05.999"), " 00:00:00")
}

// place returns the index of a column of numbers or dates, which it adds if need be.
func (c *course) place(v model.Variable) int {
	at := slices.IndexFunc(c.variables, func(used model.Variable) bool { return used.Column == v.Column })
	if at < 0 {
		at, c.variables = len(c.variables), append(c.variables, v)
	}
	return at
}

func (c *course) read(ctx context.Context, saved *model.Model, reader *datasets.Reader) error {
	clock := model.Variable{Column: saved.Time}
	if at := slices.IndexFunc(saved.Reading.Inputs, func(v model.Variable) bool { return v.Column == saved.Time }); at >= 0 {
		clock = saved.Reading.Inputs[at]
	}
	c.origin = clock.Origin
	timeAt, keep := c.place(clock), []int(nil)
	if column, err := reader.Find(saved.Group); saved.Group != "" && err == nil {
		keep = []int{column}
	}
	c.Columns = make([][]float64, len(c.variables))
	numbers := map[string]int{}
	for batch, err := range recipe.Stream(ctx, &saved.Reading, reader, c.variables, keep) {
		if err != nil {
			return err
		}
		for j, values := range batch.Values {
			c.Columns[j] = append(c.Columns[j], values...)
		}
		for row := range batch.Rows {
			c.lines = append(c.lines, batch.Line(row))
			for _, column := range batch.Kept {
				if math.IsNaN(column.Values[row]) {
					return fmt.Errorf("%s: line %d: %q is missing; give every row a group", reader.Name(), batch.Line(row), saved.Group)
				}
				label := column.Levels[int(column.Values[row])]
				if _, isKnown := numbers[label]; !isKnown {
					numbers[label], c.labels = len(c.labels), append(c.labels, label)
				}
				c.groups = append(c.groups, numbers[label])
			}
		}
	}
	c.Times = c.Columns[timeAt]
	if row := slices.IndexFunc(c.Times, math.IsNaN); row >= 0 {
		return fmt.Errorf("%s: line %d: %q is missing; give every row a time", reader.Name(), c.lines[row], saved.Time)
	}
	return nil
}
