package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// subject is what eval scores: a formula, and the columns that it needs.
type subject struct {
	training
	formula      tree.Tree // over the variables, then the fixed constants, then the tuned ones
	tuned, fixed []gp.Constant
	targetColumn int
	reader       *datasets.Reader
}

func (o *evalOptions) load(ctx context.Context, streams *streams) (*subject, error) {
	file, err := streams.open(ctx, o.data)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := datasets.NewReader(file.name, file)
	if err != nil {
		return nil, err
	}
	s, err := o.interpret(ctx, streams, file.name, reader)
	if err != nil {
		return nil, err
	}
	s.path, s.target, s.reader = o.data, reader.Columns()[s.targetColumn], reader
	s.dropUnusedColumns()
	columns := []int{s.targetColumn}
	for _, name := range s.columns {
		column, err := reader.Find(name)
		if err != nil {
			return nil, fmt.Errorf("the data lacks a column that the model needs: %w", err)
		}
		if name == s.target {
			return nil, fmt.Errorf("the formula uses %q, which is the target; choose another with --target", name)
		}
		columns = append(columns, column)
	}
	defer collectSooner()()
	values, _, err := reader.Read(ctx, columns)
	if err != nil {
		return nil, err
	}
	s.Data = gp.Data{Target: values[0], Features: values[1:]}
	return s, nil
}

var (
	// No formula has an extension, or starts as a path does.
	surelyPath = regexp.MustCompile(`^(-$|\.*/|~)|\.[A-Za-z]{2,}$`)
	maybePath  = regexp.MustCompile(`^[\w./-]+$`)
)

// interpret reads FORMULA as text or as a model's file, and refuses one that could be either.
func (o *evalOptions) interpret(ctx context.Context, streams *streams, dataName string, reader *datasets.Reader) (*subject, error) {
	if surelyPath.MatchString(o.formula) {
		return o.fromModel(ctx, streams, dataName, reader)
	}
	s, err := o.fromText(dataName, reader)
	info := streams.stat(o.formula)
	switch isFile := info != nil && !info.IsDir(); {
	case isFile && err == nil:
		return nil, usagef("%s is both a file and a formula; write ./%[1]s for the file, or '(%[1]s)' for the formula", o.formula)
	case isFile:
		return o.fromModel(ctx, streams, dataName, reader)
	case errors.Is(err, formulas.ErrUnknownName) && maybePath.MatchString(o.formula):
		return nil, fmt.Errorf("no file is named %s, so it was read as the %w", o.formula, err)
	case err == nil && o.pick > 0:
		return nil, usagef("--pick chooses among the formulas of a saved model; leave it out")
	}
	return s, err
}

func (o *evalOptions) fromModel(ctx context.Context, streams *streams, dataName string, reader *datasets.Reader) (*subject, error) {
	saved, formula, err := loadModel(ctx, streams, o.formula, o.pick)
	if err != nil {
		return nil, err
	}
	if names := o.constants.names(); len(names) > 0 {
		return nil, usagef("a saved model has numbers, and no constant named %s; give its formula as text, with the name in it", names[0])
	}
	s := &subject{}
	if o.columns.target == "" && saved.Target != "" {
		if s.targetColumn, err = reader.Find(saved.Target); err != nil {
			return nil, fmt.Errorf("the data lacks the model's target, so name another with --target: %w", err)
		}
	} else if err := s.chooseTarget(&o.columns, dataName, reader); err != nil {
		return nil, err
	}
	for _, variable := range saved.Variables {
		s.variables, s.columns = append(s.variables, variable.Name), append(s.columns, variable.Column)
	}
	s.formula, err = saved.Tree(formula)
	return s, err
}

func (o *evalOptions) fromText(dataName string, reader *datasets.Reader) (*subject, error) {
	s := &subject{tuned: o.constants.tuned, fixed: o.constants.fixed}
	err := s.chooseTarget(&o.columns, dataName, reader)
	if err != nil {
		return nil, err
	}
	target := reader.Columns()[s.targetColumn]
	s.columns = slices.Delete(reader.Columns(), s.targetColumn, s.targetColumn+1)
	s.variables = formulas.VariableNames(s.columns)
	targetNames := append(formulas.VariableNames([]string{target}), target)

	declared := o.constants.names()
	for _, name := range declared {
		if slices.Contains(slices.Concat(s.variables, s.columns, targetNames), name) {
			return nil, fmt.Errorf("the constant %s is also a column of %s; give the constant another name", name, dataName)
		}
	}
	if s.formula, err = formulas.Parse(o.formula, slices.Concat(s.variables, declared)); err != nil {
		if _, otherwise := formulas.Parse(o.formula, slices.Concat(s.variables, declared, targetNames)); otherwise == nil {
			return nil, fmt.Errorf("the formula uses %q, which is the target; choose another with --target", target)
		}
		return nil, explainFormula(o.formula, err)
	}
	for j, name := range declared {
		if !slices.Contains(s.formula, tree.Variable(len(s.variables)+j).Root()) {
			return nil, usagef("the constant %s is not in the formula; use it there, or leave out its flag", name)
		}
	}
	return s, nil
}

func explainFormula(text string, err error) error {
	if strings.Contains(text, "=") {
		return fmt.Errorf("formula %.60q: write only what follows the =, and name the target with --target", text)
	}
	if errors.Is(err, formulas.ErrUnknownName) {
		return fmt.Errorf("formula %.60q: %w (a constant needs --constant or --set)", text, err)
	}
	return fmt.Errorf("formula %.60q: %w", text, err)
}

func (s *subject) chooseTarget(flags *columnFlags, dataName string, reader *datasets.Reader) (err error) {
	s.targetColumn, err = flags.chooseTarget(dataName, reader, make([]bool, len(reader.Columns())))
	s.targetGuessed = flags.target == ""
	return err
}

// dropUnusedColumns renumbers the variables, so that the other columns may hold anything.
func (s *subject) dropUnusedColumns() {
	used := make([]bool, len(s.variables)+len(s.tuned)+len(s.fixed))
	for _, node := range s.formula {
		if node.Op == tree.Var {
			used[node.Index] = true
		}
	}
	var variables, columns []string
	renumbered, count := make([]uint16, len(used)), uint16(0)
	for j := range used {
		if !used[j] {
			continue
		}
		renumbered[j], count = count, count+1
		if j < len(s.variables) {
			variables, columns = append(variables, s.variables[j]), append(columns, s.columns[j])
		}
	}
	for i, node := range s.formula {
		if node.Op == tree.Var {
			s.formula[i].Index = renumbered[node.Index]
		}
	}
	s.variables, s.columns = variables, columns
}

func (s *subject) describe(undefined *gp.UndefinedError) string {
	return fmt.Sprintf("no value on %d of %s, first on line %d", undefined.Rows, plural(len(s.Target), "row"), s.reader.Line(undefined.First))
}
