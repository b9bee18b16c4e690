package regression

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// survey reads the table or, with wantsAll unset, as much of it as a fit may use.
func (p *Problem) survey(ctx context.Context, wantsAll bool) (*recipe.Survey, error) {
	return p.surveyBy(ctx, wantsAll, func([]string) []string { return p.options.Targets })
}

// surveyBy is survey for targets that depend on which columns there are, the derived ones too.
func (p *Problem) surveyBy(ctx context.Context, wantsAll bool, targetsAmong func(columns []string) []string) (
	*recipe.Survey, error) {
	// The survey applies any names itself, to remember the header that they replace.
	reader, closeAll, err := p.source.NewReader(&model.Model{}, p.options.Options, nil)
	if err != nil {
		return nil, err
	}
	defer closeAll()
	choice, columns := p.options.Columns, slices.Clone(reader.Columns())
	if choice.Names != nil {
		columns = slices.Clone(choice.Names)
	}
	for _, d := range choice.Derive {
		columns = append(columns, d.Name)
	}
	choice.Targets = targetsAmong(columns)
	return recipe.NewSurvey(ctx, reader, choice, wantsAll)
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
