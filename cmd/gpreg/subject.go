package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// subject is what eval scores: a formula, and the columns that it needs.
type subject struct {
	training
	formula      tree.Tree // over the variables, then the fixed constants, then the tuned ones
	tuned, fixed []gp.Constant
	taken        []string // names that a constant cannot have
}

var (
	// No formula has an extension, or starts as a path does.
	surelyPath = regexp.MustCompile(`^(-$|\.*/|~)|\.[A-Za-z]{2,}$`)
	maybePath  = regexp.MustCompile(`^[\w./-]+$`)
)

// load reads FORMULA as text or as a model's file, and refuses one that could be either.
func (o *evalOptions) load(ctx context.Context, streams *streams) (*subject, error) {
	info := streams.stat(o.formula)
	isFile := info != nil && !info.IsDir()
	if surelyPath.MatchString(o.formula) || isFile && !o.mayBeFormula() {
		return o.fromModel(ctx, streams)
	}
	if isFile {
		return nil, usagef("%s is both a file and a formula; write ./%[1]s for the file, or '(%[1]s)' for the formula", o.formula)
	}
	s, err := o.fromText(ctx, streams)
	switch {
	case errors.Is(err, formulas.ErrUnknownName) && maybePath.MatchString(o.formula) && strings.HasPrefix(err.Error(), "formula"):
		return nil, fmt.Errorf("no file is named %s, so it was read as the %w", o.formula, err)
	case err == nil && o.pick > 0:
		return nil, usagef("--pick chooses among the formulas of a saved model; leave it out")
	}
	return s, err
}

// mayBeFormula reports whether FORMULA is one over the columns of DATA, as far as can be told without using up a pipe.
func (o *evalOptions) mayBeFormula() bool {
	names := slices.Concat(formulas.VariableNames(peekColumns(o.data, o.columns.Options)), o.constants.names())
	_, err := formulas.Parse(o.formula, names)
	return err == nil
}

func (o *evalOptions) fromModel(ctx context.Context, streams *streams) (*subject, error) {
	saved, formula, err := loadModel(ctx, streams, o.formula, o.pick)
	if err != nil {
		return nil, err
	}
	if names := o.constants.names(); len(names) > 0 {
		return nil, usagef("a saved model has numbers, and no constant named %s; give its formula as text, with the name in it", names[0])
	}
	if o.columns.Derive != nil || o.columns.Categories != nil {
		return nil, usagef("a saved model makes its own variables; leave out --derive and --categories, or give its formula as text")
	}
	reader, closeData, err := o.columns.openFor(ctx, streams, o.data, saved)
	if err != nil {
		return nil, err
	}
	defer closeData()
	s := &subject{training: training{path: o.data}}
	var used []model.Variable
	if s.formula, used, err = saved.Compact(formula); err != nil {
		return nil, err
	}
	s.taken = slices.Concat(recipe.Names(saved.Variables), reader.Columns(), formulas.VariableNames(reader.Columns()))
	target, err := o.targetOf(saved, reader)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(used, func(v model.Variable) bool { return v.Column == target }) {
		return nil, usesTarget(target)
	}
	defer collectSooner()()
	reading := saved.Reading
	reading.Missing = slices.Concat(reading.Missing, o.columns.Missing)
	if o.columns.Where != "" {
		if err := reading.SetWhere(o.columns.Where, reader, saved.Variables); err != nil {
			return nil, err
		}
	}
	s.Data, err = reading.Read(ctx, reader, target, used)
	return s, err
}

func (o *evalOptions) targetOf(saved *model.Model, reader *datasets.Reader) (string, error) {
	target := cmp.Or(o.columns.Target, saved.Target)
	if slices.ContainsFunc(saved.Reading.Derive, func(d recipe.Derivation) bool { return d.Name == target }) {
		return target, nil
	}
	if o.columns.Target == "" {
		if _, err := reader.Find(target); err != nil {
			return "", fmt.Errorf("the data lacks the model's target, so name another with --target: %w", err)
		}
		return target, nil
	}
	column, err := recipe.Find(reader, target)
	if err != nil {
		return "", fmt.Errorf("--target: %w", err)
	}
	return reader.Columns()[column], nil
}

func usesTarget(target string) error {
	return fmt.Errorf("the formula uses %q, which is the target; choose another with --target", target)
}

func (o *evalOptions) fromText(ctx context.Context, streams *streams) (*subject, error) {
	survey, err := o.columns.survey(ctx, streams, o.data, true)
	if err != nil {
		return nil, err
	}
	if err := survey.ChooseTarget(); err != nil {
		return nil, err
	}
	variables, err := survey.Variables()
	if err != nil {
		return nil, err
	}
	s := &subject{training: training{path: o.data}, tuned: o.constants.tuned, fixed: o.constants.fixed, taken: recipe.Names(variables)}
	for _, field := range survey.Fields {
		s.taken = append(s.taken, field.Name, field.Variable)
	}
	declared := o.constants.names()
	for _, name := range declared {
		if slices.Contains(s.taken, name) {
			return nil, fmt.Errorf("the constant %s is also a column of %s; give the constant another name", name, survey.FileName())
		}
	}
	names := slices.Concat(recipe.Names(variables), declared)
	if s.formula, err = formulas.Parse(o.formula, names); err != nil {
		return nil, explainFormula(o.formula, names, survey, err)
	}
	for j, name := range declared {
		if !slices.Contains(s.formula, tree.Variable(len(variables)+j).Root()) {
			return nil, usagef("the constant %s is not in the formula; use it there, or leave out its flag", name)
		}
	}
	s.Data, err = survey.Take(recipe.DropUnused(s.formula, variables))
	return s, err
}

func explainFormula(text string, names []string, survey *recipe.Survey, err error) error {
	for _, field := range survey.Fields {
		if field != survey.Target && field.Levels == nil {
			continue
		}
		if _, otherwise := formulas.Parse(text, append(names, field.Variable, field.Name)); otherwise == nil && field == survey.Target {
			return usesTarget(field.Name)
		} else if otherwise == nil {
			return fmt.Errorf("%s: the formula uses %q, which holds words such as %.40q; use the variable of one of them, which gpreg inspect lists",
				survey.FileName(), field.Name, field.Levels[0])
		}
	}
	if strings.Contains(text, "=") {
		return fmt.Errorf("formula %.60q: write only what follows the =, and name the target with --target", text)
	}
	if errors.Is(err, formulas.ErrUnknownName) {
		return fmt.Errorf("formula %.60q: %w (a constant needs --constant or --set)", text, err)
	}
	return fmt.Errorf("formula %.60q: %w", text, err)
}

func (s *subject) describe(undefined *gp.UndefinedError) string {
	return fmt.Sprintf("no value on %d of %s, first on line %d", undefined.Rows, plural(len(s.Target), "row"), s.Line(undefined.First))
}
