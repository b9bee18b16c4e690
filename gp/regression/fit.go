// Package regression fits formulas to a table in a file, as gpreg fit does, and returns a model that can be saved.
// It also scores and refits given formulas, as gpreg eval does.
//
// Package gp searches for a formula of one column of numbers. This package turns each kind of fit into such searches:
// plain targets, classes, groups, several targets and rates of change. It also handles units, missing values, held-out
// rows and the bootstrap. Its errors name gpreg's flags.
package regression

import (
	"context"
	"time"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/run"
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
	p.clock = survey.Clock()
	p.isSecondOrder = func(series *gp.Series, lifted func() *gp.Series) bool {
		return gp.IsSecondOrder(ctx, series, lifted, options.Search)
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
		tables = append(tables, p.searchTable(i))
	}
	return tables
}

// Settings returns the options for the search, whose time limit leaves room for Finish and any bootstrap.
func (p *Problem) Settings() gp.Options {
	settings := p.options.Search
	if p.options.Bootstrap > 0 {
		settings.Limits.Time -= settings.Limits.Time / 2
	}
	if p.system != nil {
		settings.Series, settings.InfersStateNoise = p.system.searched(p), !p.isSquared && p.spec.Weights == ""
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
	if p.system != nil {
		return &Result{Model: p.Model(ctx, searches), Problem: p, Searches: p.withSystem(searches), searched: p}
	}
	final, searches := p.extend(ctx, searches)
	return &Result{Model: final.Model(ctx, searches), Problem: final, Searches: searches, searched: p}
}
