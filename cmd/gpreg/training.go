package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
)

// training is the data of a fit, with its names.
type training struct {
	gp.Data
	path          string
	target        string
	targetGuessed bool
	columns       []string // of the features
	variables     []string
}

func (f *columnFlags) load(ctx context.Context, streams *streams, path string) (*training, error) {
	file, err := streams.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := datasets.NewReader(file.name, file)
	if err != nil {
		return nil, err
	}
	features, target, err := f.choose(file.name, reader)
	if err != nil {
		return nil, err
	}
	defer collectSooner()()
	values, _, err := reader.Read(ctx, append([]int{target}, features...))
	if fault, ok := errors.AsType[*datasets.ColumnError](err); ok && slices.Contains(features, fault.Column) {
		return nil, fmt.Errorf("%w, or leave the column out with %s", err, ignoreFlag(reader, fault.Column))
	} else if err != nil {
		return nil, err
	}
	header := reader.Columns()
	t := &training{
		Data: gp.Data{Target: values[0], Features: values[1:]},
		path: path, target: header[target], targetGuessed: f.target == "",
	}
	for _, column := range features {
		t.columns = append(t.columns, header[column])
	}
	t.variables = formulas.VariableNames(t.columns)
	return t, nil
}

// notes say what was read, and what was assumed.
func (t *training) notes(verb string) []string {
	notes := []string{fmt.Sprintf("%s %q from %s and %s.", verb, t.target, plural(len(t.columns), "column"), plural(len(t.Target), "row"))}
	if t.targetGuessed {
		notes = append(notes, "The target is the last numeric column; choose another with --target.")
	}
	const mostListed = 20
	renamed := 0
	for i, variable := range t.variables {
		if variable == t.columns[i] {
			continue
		}
		if renamed++; renamed > mostListed {
			return append(notes, "  The JSON result lists the other variables.")
		}
		notes = append(notes, fmt.Sprintf("  %s is the column %q", variable, t.columns[i]))
	}
	return notes
}

// warnings are doubts about how the file was read.
func (t *training) warnings() []gp.Warning {
	// One cell of text, in a column that is left out, makes a row of data pass for a header.
	for _, name := range append([]string{t.target}, t.columns...) {
		if _, err := strconv.ParseFloat(name, 64); err != nil {
			return nil
		}
	}
	return []gp.Warning{{
		Code:    "numeric_header",
		Message: "the first row was read as column names, but those used are all numbers; if it is data, add a header above it",
	}}
}
