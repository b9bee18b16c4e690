package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// fromModel reads DATA as a saved model says, and judges it by the model's loss unless a flag gives another.
func (o *evalOptions) fromModel(ctx context.Context, streams *streams) (*subject, error) {
	saved, _, err := loadModel(ctx, streams, o.formula, "", 0)
	if err != nil {
		return nil, err
	}
	// Of several formulas --target picks one, though classes may be in a column of another name.
	asked, part := strings.Join(o.columns.Targets, ","), ""
	if _, notPart := partOf(saved, asked); saved.Targets != nil && (saved.Classes == nil || notPart == nil) {
		asked, part = "", asked
	}
	saved, formula, err := choose(saved, inputName(o.formula), part, o.pick)
	if err = cmp.Or(err, o.checkForModel(saved)); err != nil {
		return nil, err
	}
	reader, closeData, err := o.columns.openFor(ctx, streams, o.data, saved)
	if err != nil {
		return nil, err
	}
	defer closeData()
	s := &subject{training: training{path: o.data, aim: saved.Aim}}
	s.aim.Class = ""
	s.taken = slices.Concat(recipe.Names(saved.Variables), reader.Columns(), formulas.VariableNames(reader.Columns()))
	used, err := s.addClaims(saved, formula, reader, asked, o.refit)
	if err != nil {
		return nil, err
	}
	notes, err := o.overrideAim(s, saved, reader)
	if err != nil {
		return nil, err
	}
	defer collectSooner()()
	reading := saved.Reading
	reading.Missing = slices.Concat(reading.Missing, o.columns.Missing)
	reading.Levels = s.levelsFor(saved)
	if o.columns.Where != "" {
		if err := recipe.SetWhere(&reading, o.columns.Where, reader, saved.Variables); err != nil {
			return nil, err
		}
	}
	if s.Data, err = s.read(ctx, &reading, reader, used); err != nil {
		return nil, err
	}
	s.DoubtPercents(saved.Ranges)
	s.Notes, s.UnitRow = append(s.Notes, notes...), map[string]string{}
	for _, column := range reader.Columns() {
		s.UnitRow[column] = ""
	}
	if err := s.interpret(nil, &o.aim); err != nil {
		return nil, err
	}
	return s, s.narrow(func(i, variable int) bool { return s.claims[i].formula.Uses(variable) > 0 })
}

// of is training.of for a subject.
func (s *subject) of(i int) *subject {
	own := *s
	own.training = *s.training.of(i)
	return &own
}

// levelsFor gives the target the model's classes, whatever its column is called. Groups that only part trajectories may be new ones.
func (s *subject) levelsFor(saved *model.Model) map[string][]string {
	levels := maps.Clone(saved.Reading.Levels)
	if words := levels[saved.Target]; saved.Classes != nil && words != nil {
		levels[s.equations[0].target] = words
	}
	if s.aim.Group != "" && s.indicators == nil && levels != nil {
		levels[s.aim.Group] = []string{}
	}
	return levels
}

func (o *evalOptions) checkForModel(saved *model.Model) error {
	switch names := o.constants.names(); {
	case len(names) > 0:
		return usagef("a saved model has numbers, and no constant named %s; give its formula as text, with the name in it", names[0])
	case o.columns.Derive != nil || o.columns.Categories != nil:
		return usagef("a saved model makes its own variables; leave out --derive and --categories, or give its formula as text")
	case o.columns.Group != "" || o.columns.Time != "" || o.aim.define != nil || o.constants.shared != nil:
		return usagef("a saved model has its own --group, --shared, --ode and --define; leave them out, or give its formula as text")
	case saved != nil && o.aim.loss != "" && slices.ContainsFunc(saved.Parts(), func(part *model.Model) bool {
		return (o.aim.loss == logistic) != (part.Classes != nil)
	}):
		return usagef("--loss logistic is for a model of classes, which can have no other; leave out --loss")
	}
	return nil
}

// addClaims returns the variables that the formulas use.
func (s *subject) addClaims(saved *model.Model, formula model.Formula, reader *datasets.Reader, asked string, refits bool) (used []model.Variable, err error) {
	var trees []tree.Tree
	hasGroups := false
	for _, part := range saved.Parts() {
		if part != saved {
			formula = part.Best
		}
		c, e := claim{loss: part.Loss, isSaved: true}, equation{class: part.Class}
		c.infersNoise = part.Noise != nil && part.Noise.IsInferred
		if _, lacks := reader.Find(part.Target); lacks != nil && part != saved && saved.Classes == nil && !isDerived(part, part.Target) {
			return nil, fmt.Errorf("the data lacks one of the model's targets, so choose another with --target: %w", lacks)
		}
		if e.target, err = targetOf(part, reader, asked); err != nil {
			return nil, err
		}
		if isWords := len(part.Reading.Levels[e.target]) > 0; isWords && part.Classes == nil {
			return nil, fmt.Errorf("%s: the target %q is read as words by the model; choose a column of numbers", reader.Name(), e.target)
		}
		if c.formula, _, err = part.Written(formula); err != nil {
			return nil, err
		}
		levels := part.Reading.Levels[part.Group]
		for _, name := range formula.GroupNames() {
			c.tuned, hasGroups = append(c.tuned, gp.Constant{Name: name, PerGroup: make([]float64, len(levels))}), true
		}
		for _, value := range formula.PerGroup {
			c.tuned[slices.Index(formula.GroupNames(), value.Name)].PerGroup[slices.Index(levels, value.Group)] = value.Value
		}
		if part.Template != "" {
			s.keepTemplate(&c, part, formula, refits)
		} else if refits {
			c.keepCurve(part, formula)
		}
		s.claims, s.equations, trees = append(s.claims, c), append(s.equations, e), append(trees, c.formula)
	}
	if used = recipe.DropUnused(saved.Variables, trees...); hasGroups {
		s.indicators = slices.DeleteFunc(slices.Clone(saved.Variables), func(v model.Variable) bool { return v.Column != saved.Group })
	} else if _, lacks := reader.Find(saved.Group); lacks != nil || saved.Time == "" {
		s.aim.Group = ""
	}
	if target := s.equations[0].target; saved.Time == "" && slices.ContainsFunc(used, func(v model.Variable) bool { return v.Column == target }) {
		return nil, usesTarget(target)
	}
	return used, nil
}

// overrideAim applies the flags, and gives up the model's weights or error bars if the data lacks them.
func (o *evalOptions) overrideAim(s *subject, saved *model.Model, reader *datasets.Reader) (notes []string, err error) {
	if o.aim.loss != "" {
		s.aim.Loss = strings.TrimPrefix(o.aim.loss, gp.Losses()[0])
		for i := range s.claims {
			s.claims[i].loss, s.claims[i].infersNoise = "", false
		}
	}
	for _, duty := range []struct {
		flag, asked string
		column      *string
	}{{"--weights", o.columns.Weights, &s.aim.Weights}, {"--sigma", o.columns.Sigma, &s.aim.Sigma}} {
		if _, lacks := reader.Find(*duty.column); duty.asked != "" {
			column, err := recipe.Find(reader, duty.asked)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", duty.flag, err)
			}
			if *duty.column = reader.Columns()[column]; slices.ContainsFunc(s.equations, func(e equation) bool { return e.target == *duty.column }) {
				return nil, usagef("%w: %q is both the target and the column of %s; choose another", recipe.ErrTwoRoles, *duty.column, duty.flag)
			}
		} else if lacks != nil && *duty.column != "" && !isDerived(saved, *duty.column) {
			notes = append(notes, fmt.Sprintf("The model was fitted with %s %q, which this data lacks, so all rows count alike.", duty.flag, *duty.column))
			*duty.column = ""
		}
	}
	return notes, nil
}

func isDerived(saved *model.Model, column string) bool {
	return slices.ContainsFunc(saved.Reading.Derive, func(d recipe.Derivation) bool { return d.Name == column })
}

func targetOf(saved *model.Model, reader *datasets.Reader, asked string) (string, error) {
	target := cmp.Or(asked, saved.Target)
	if name := recipe.Unquote(target); isDerived(saved, name) {
		return name, nil
	}
	if asked == "" {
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
