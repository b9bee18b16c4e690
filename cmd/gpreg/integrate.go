package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
)

// integrate prints the time and the states for each row. Only the first row of each trajectory needs to have the states.
func integrate(ctx context.Context, streams *streams, saved *model.Model, formula model.Formula, reader *datasets.Reader, withHeader bool) error {
	equations, err := saved.Equations(formula)
	if err != nil {
		return err
	}
	var system dynamics.System
	for _, e := range equations {
		system.Rates = append(system.Rates, slices.Clone(e.Tree))
	}
	variables, header := recipe.DropUnused(saved.Variables, system.Rates...), []string{inert(saved.Time)}
	place := func(v model.Variable) int {
		at := slices.IndexFunc(variables, func(used model.Variable) bool { return used.Column == v.Column })
		if at < 0 {
			at, variables = len(variables), append(variables, v)
		}
		return at
	}
	for _, part := range saved.Parts() {
		system.States, header = append(system.States, place(model.Variable{Column: part.Target})), append(header, inert(part.Target))
	}
	clock := model.Variable{Column: saved.Time}
	if at := slices.IndexFunc(saved.Reading.Inputs, func(v model.Variable) bool { return v.Column == saved.Time }); at >= 0 {
		clock = saved.Reading.Inputs[at]
	}
	timeAt := place(clock)

	system.Columns = make([][]float64, len(variables))
	var lines []int
	for batch, err := range saved.Reading.Stream(ctx, reader, variables, nil) {
		if err != nil {
			return err
		}
		for j, values := range batch.Values {
			system.Columns[j] = append(system.Columns[j], values...)
		}
		for row := range batch.Rows {
			lines = append(lines, batch.Line(row))
		}
	}
	if system.Times = system.Columns[timeAt]; slices.ContainsFunc(system.Times, math.IsNaN) {
		return fmt.Errorf("%s: line %d: %q is missing; give every row a time", reader.Name(), lines[slices.IndexFunc(system.Times, math.IsNaN)], saved.Time)
	}
	trajectories, err := dynamics.Split(system.Times, nil)
	if fault, ok := errors.AsType[*dynamics.OrderError](err); ok {
		return fmt.Errorf("%s: line %d: the time is that of the row before; keep one row for each time", reader.Name(), lines[fault.Row])
	}

	cells, lost := grid{header}, 0
	for _, rows := range trajectories {
		for _, state := range system.States {
			if math.IsNaN(system.Columns[state][rows[0]]) {
				return fmt.Errorf("%s: line %d starts a trajectory, and %q is missing there; fill it in", reader.Name(), lines[rows[0]], variables[state].Column)
			}
		}
		paths := system.Integrate(ctx, rows)
		for i, row := range rows {
			record := []string{number(system.Times[row]).String()}
			for _, path := range paths {
				record = append(record, number(path[i]).String())
			}
			if cells = append(cells, record); math.IsNaN(paths[0][i]) {
				lost++
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if lost > 0 {
		streams.notef("The states have no value in %s, after an input was missing or the system blew up.", plural(lost, "row"))
	}
	return (&formatFlags{format: "csv", noHeader: !withHeader}).print(streams, report{records: cells})
}
