package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/units"
)

// training is the data of a fit, the file that it came from, and what is to be made of it.
type training struct {
	*recipe.Data
	path string       // as it was given; messages use fileName
	held *recipe.Data // nil if no rows are held out

	testFile string                            // that the held rows came from, as messages call it
	source   *training                         // the same with the rows that have gaps, once those are left out
	uses     func(equation, variable int) bool // by which they were

	aim        model.Aim
	isSearch   bool
	isSquared  bool // the user has asked a search for plain least squares, which aim does not name
	equations  []equation
	indicators []model.Variable // of the groups
	motion     *motion          // nil unless the equations are of rates
}

func (t *training) fileName() string { return inputName(t.path) }

func (f *columnFlags) load(ctx context.Context, streams *streams, path string, aim *aimFlags) (*training, error) {
	survey, err := f.survey(ctx, streams, path, false)
	if err != nil {
		return nil, err
	}
	t := &training{path: path, isSearch: true, aim: model.Aim{Loss: aim.loss, Duties: survey.Duties, Definitions: aim.define}}
	if t.Data, err = survey.TrainingWithGaps(); err != nil {
		return nil, err
	}
	if t.indicators, err = survey.GroupVariables(); err != nil {
		return nil, err
	}
	return t, t.interpret(survey.TargetNames(), aim)
}

// prepare makes the training of a formula that is given: it has the rows with all of its variables.
func (t *training) prepare(targets []string, aim *aimFlags, _ bool) error {
	if err := t.interpret(targets, aim); err != nil {
		return err
	}
	return t.narrow(func(_, _ int) bool { return true })
}

// interpret works out what the targets' formulas stand for, and brings the rows into line with that.
func (t *training) interpret(targets []string, aim *aimFlags) error {
	if err := t.checkOperatorNames(); err != nil {
		return err
	}
	if t.equations == nil {
		if err := t.setEquations(targets, t.isSearch); err != nil {
			return err
		}
	}
	if err := t.checkSigma(); err != nil {
		return err
	}
	if aim.isAsked || aim.isRefused || aim.dimensionlessConstants || t.isSearch {
		if err := t.setUnits(&aim.unitFlags); err != nil {
			return err
		}
	}
	if t.dropWeightless(t.Data); t.aim.Time != "" {
		return t.setRates()
	}
	return nil
}

// checkSigma refuses error bars that are not those of what is fitted.
func (t *training) checkSigma() error {
	if t.aim.Sigma != "" && t.aim.Time != "" {
		return usagef("--sigma gives the error bars of a state, and --ode fits its rate, whose errors it works out itself; leave out --sigma, or use --weights")
	}
	unitOf := func(column string) (units.Unit, bool) {
		inHeader, _ := units.InHeader(column)
		unit, err := units.Parse(cmp.Or(inHeader, t.UnitRow[column]))
		return unit, err == nil && cmp.Or(inHeader, t.UnitRow[column]) != ""
	}
	bars, hasUnit := unitOf(t.aim.Sigma)
	for _, e := range t.equations {
		own, isKnown := unitOf(e.target)
		ratio := bars.Times(own, -1)
		if _, size := ratio.SI(); hasUnit && isKnown && (!ratio.IsPure() || math.Abs(size-1) > 1e-9) {
			return fmt.Errorf("%s: the error bars %.60q are in %v, and %.60q is in %v; convert one in the file, since no column is converted", t.fileName(), t.aim.Sigma, bars, e.target, own)
		}
	}
	return nil
}

// read returns the rows of a file that a recipe gives, with any gaps in the variables.
func (t *training) read(ctx context.Context, r *recipe.Recipe, reader *datasets.Reader, variables []model.Variable) (*recipe.Data, error) {
	targets, required := t.targets(), recipe.ColumnsOf(t.aim.Duties)
	if t.aim.Time != "" {
		targets, required = targets[:1], append(required, targets[1:]...)
	}
	return recipe.ReadWithGaps(ctx, r, reader, targets, variables, required)
}

// targets names each once, though classes have one between them.
func (t *training) targets() (names []string) {
	for _, e := range t.equations {
		names = append(names, e.target)
	}
	return slices.Compact(names)
}

// notes say what was read, and what was assumed.
func (t *training) notes(verb string) []string {
	columns := map[string]bool{}
	for _, v := range t.Variables {
		columns[v.Column] = true
	}
	labels, rows := []string(nil), 0
	for i := range t.equations {
		labels, rows = append(labels, strconv.Quote(t.label(i))), max(rows, len(t.of(i).Target))
	}
	notes := []string{fmt.Sprintf("%s %s from %s and %s.", verb, strings.Join(labels, ", "), plural(len(columns), "column"), plural(rows, "row"))}
	const mostListed = 20
	for _, v := range t.Variables {
		if meaning := meaningOf(v); meaning != "" && len(notes) <= mostListed {
			notes = append(notes, fmt.Sprintf("  %s is %s", v.Name, meaning))
		} else if meaning != "" {
			notes = append(notes, "  The JSON result lists the other variables.")
			break
		}
	}
	return slices.Concat(notes, t.Notes)
}

// meaningOf is empty for a variable that is simply its column.
func meaningOf(v recipe.Variable) string {
	switch {
	case v.Level != "":
		return fmt.Sprintf("1 where %q is %q, and otherwise 0", v.Column, v.Level)
	case v.Origin != "":
		return fmt.Sprintf("the days from %s to %q", v.Origin, v.Column)
	case v.Name != v.Column:
		return fmt.Sprintf("the column %q", v.Column)
	}
	return ""
}
