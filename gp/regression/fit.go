// Package regression fits formulas to a table in a file, as gpreg fit does, and returns a model that can be saved.
// It also scores and refits given formulas, as gpreg eval does.
//
// Package gp searches for a formula of one column of numbers. This package turns each kind of fit into such searches:
// plain targets, classes, groups, several targets and rates of change. It also handles units, missing values, held-out
// rows and the bootstrap. Its errors name gpreg's flags.
package regression

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/spell"
)

// Fit reads a table, and finds formulas for its targets. If ctx is cancelled during the search, it returns the best so far.
// A caller that needs to act between its steps can take them itself.
func Fit(ctx context.Context, source Source, options Options) (*model.Model, error) {
	problem, err := Prepare(ctx, source, options)
	if err != nil {
		return nil, err
	}
	searches, err := gp.FitAll(ctx, problem.Tables(), problem.Settings())
	if err != nil {
		return nil, problem.Locate(err)
	}
	result := problem.Finish(ctx, searches)
	for i := 0; i < len(searches) && options.Bootstrap > 0 && err == nil; i++ {
		err = result.Bootstrap(ctx, i, nil)
	}
	return result.Model, err
}

// Prepare reads a table, works out the kinds of fit that it needs, and chooses the rows for the search.
func Prepare(ctx context.Context, source Source, options Options) (*Problem, error) {
	if options.Search.Start.IsZero() {
		options.Search.Start = time.Now()
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	p := &Problem{source: source, options: options.configured(), isSearch: true}
	survey, err := p.survey(ctx, false)
	if err != nil {
		return nil, err
	}
	if p.rows, err = survey.TrainingWithGaps(); err != nil {
		return nil, err
	}
	if err := p.adopt(survey); err != nil {
		return nil, err
	}
	if err := p.holdOut(ctx); err != nil {
		return nil, err
	}
	if err := p.chooseRows(everyVariable); err != nil {
		return nil, err
	}
	for _, guess := range options.Guesses {
		if err := p.AddGuess(guess); err != nil {
			return nil, err
		}
	}
	return p, p.resolveRules()
}

// Tables returns what the search needs of each equation. They are plain data, so any kind of fit can run on a cluster.
func (p *Problem) Tables() (tables []gp.Data) {
	for i := range p.equations {
		part := p.part(i)
		tables = append(tables, part.table(part.rows))
	}
	return tables
}

// Settings returns the options for the search, whose time limit leaves room for Finish and any bootstrap.
func (p *Problem) Settings() gp.Options {
	settings := p.options.Search
	if p.options.Bootstrap > 0 {
		settings.Limits.Time -= settings.Limits.Time / 2
	}
	settings.Reserve += p.timeToFinish(run.Threads(settings.Threads))
	return settings
}

// Result is a finished fit.
type Result struct {
	Model    *model.Model
	Problem  *Problem     // with the rows that the model rests on
	Searches []*gp.Result // for each equation

	searched *Problem // with the rows that the search had
}

// Finish refits the results of the searches to any rows that only unused variables kept out, and makes their model.
func (p *Problem) Finish(ctx context.Context, searches []*gp.Result) *Result {
	final, searches := p.extend(ctx, searches)
	return &Result{Model: final.Model(ctx, searches), Problem: final, Searches: searches, searched: p}
}

// survey reads the table or, with wantsAll unset, as much of it as a fit may use.
func (p *Problem) survey(ctx context.Context, wantsAll bool) (*recipe.Survey, error) {
	// The survey applies any names itself, to remember the header that they replace.
	reader, closeAll, err := p.source.NewReader(&model.Model{}, p.options.Options, nil)
	if err != nil {
		return nil, err
	}
	defer closeAll()
	return recipe.NewSurvey(ctx, reader, p.options.Columns, wantsAll)
}

// adopt gives the problem an equation for each target of a survey whose rows have been taken, and interprets them.
func (p *Problem) adopt(survey *recipe.Survey) (err error) {
	o := p.options
	p.spec = model.Specification{Loss: o.Loss, Auxiliary: survey.Auxiliary, Definitions: o.Search.Define, Kinds: o.Kinds}
	for _, target := range survey.TargetNames() {
		p.equations = append(p.equations, equation{target: target})
	}
	if p.indicators, err = survey.GroupVariables(); err != nil {
		return err
	}
	return p.interpret()
}

// interpret works out what the formulas stand for, and brings the rows into line with that.
func (p *Problem) interpret() error {
	for _, step := range []func() error{p.checkOperatorNames, p.detectKinds, p.checkSigmaUnit, p.setUnits} {
		if err := step(); err != nil {
			return err
		}
	}
	return p.transform(p.rows, p.source.label())
}

// transform brings rows that have just been read into line with the kinds of fit.
func (p *Problem) transform(rows *recipe.Data, fileName string) error {
	// Rows that count for nothing should set neither the ranges nor their neighbours' rates.
	if weights := rows.Others[p.spec.Weights]; slices.Contains(weights, 0) && slices.Max(weights) != 0 {
		dropped := rows.Part(func(row int) bool { return weights[row] == 0 })
		rows.Notes = append(rows.Notes, fmt.Sprintf("Left out for a weight of 0: %s.", spell.Plural(len(dropped.Target), "row")))
	}
	for _, k := range p.kinds {
		if err := k.transform(p, rows, fileName); err != nil {
			return err
		}
	}
	return nil
}
