package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// This file turns the library's formulas into a model's, alike for fit and eval.

func (t *training) vocabulary(constants ...string) formulas.Vocabulary {
	definitions, _ := formulas.Define(t.aim.Definitions)
	return formulas.Vocabulary{Variables: append(recipe.Names(t.Variables), constants...), Definitions: definitions}
}

// takenNames are those that a constant cannot be given.
func (t *training) takenNames() []string {
	names := recipe.Names(slices.Concat(t.Variables, t.indicators))
	definitions := t.vocabulary().Definitions
	for _, op := range definitions.Ops().Ops() {
		names = append(names, definitions.NameOf(op))
	}
	return names
}

// groupNames names the constants that a search has let differ between groups: k1, k2 and so on.
func (t *training) groupNames(f gp.Formula) (names []string) {
	for n := 1; len(names) < len(f.PerGroup); n++ {
		if name := fmt.Sprint("k", n); !slices.Contains(t.takenNames(), name) {
			names = append(names, name)
		}
	}
	return names
}

// newPart returns the model of equation i, without its formulas or the fields of a search.
func (t *training) newPart(i int, more []gp.Warning) *model.Model {
	m := &model.Model{
		FormatVersion: model.FormatVersion, Version: version(), Warnings: append([]model.Warning{}, t.Warnings...),
		Data: t.path, Target: t.equations[i].target, Rows: len(t.Target), Variables: append(append([]model.Variable{}, t.Variables...), t.indicators...),
		Ranges: t.ranges(), Reading: *t.Recipe, Notes: t.Notes, Aim: t.aim,
	}
	m.Class = t.equations[i].class
	for _, warning := range more {
		m.Warnings = append(m.Warnings, model.Warning{Code: warning.Code, Message: warning.Message})
	}
	return m
}

// savedFormula describes a formula for equation i. loss is the one that it was scored by.
func (t *training) savedFormula(i int, f gp.Formula, groupNames []string, loss string) model.Formula {
	vocabulary, data := t.vocabulary(groupNames...), t.table(t.Data, i)
	fitted := len(f.Symbolic.Parameters())
	if f.Symbolic == nil {
		_, numbers := nameNumbers(f.Written, 0, nil, true)
		fitted = len(numbers)
	}
	fitted += len(slices.Concat(f.PerGroup...))
	saved := model.Formula{Text: vocabulary.Format(f.Written, 0), Size: f.Written.Size(), Errors: t.errorsOf(f, len(t.Target)-fitted)}
	saved.Curve = f.Curve
	for k, values := range f.PerGroup {
		for g, value := range values {
			saved.PerGroup = append(saved.PerGroup, model.GroupConstant{Name: groupNames[k], Group: t.Recipe.Levels[t.aim.Group][g], Value: value})
		}
	}
	if t.aim.Template != "" && f.Holes != nil {
		template, _ := t.vocabulary().ParseTemplate(t.aim.Template)
		saved.Parts = map[string]string{}
		for k, hole := range template.Holes {
			saved.Parts[hole.Name] = vocabulary.Format(f.Holes[k], 0)
		}
	}
	if saved.Units, _, _ = t.quantities(data, f, groupNames); t.held != nil {
		held := t.table(t.held.Having(nil, func(variable int) bool { return f.Tree.Uses(variable) > 0 }), i)
		held.Loss = loss
		scored, _ := gp.Evaluate(held, f) // whose figures are undefined if the formula is on some row
		saved.Test = &model.HeldOut{Rows: len(held.Target), Errors: t.errorsOf(scored, len(held.Target))}
	}
	return saved
}

func (t *training) errorsOf(f gp.Formula, freedom int) model.Errors {
	e := model.Errors{RMSE: model.Score(f.RMSE), R2: model.Score(f.R2)}
	if t.aim.Loss != "" || t.aim.Weights != "" {
		e.Loss = new(model.Score(f.Loss))
	}
	if t.aim.Sigma != "" {
		if e.ReducedChi2 = new(model.Score(f.ChiSquared / float64(freedom))); freedom < 1 {
			*e.ReducedChi2 = model.Score(math.NaN())
		}
	}
	if t.aim.Classes != nil {
		e.Accuracy, e.AUC = new(model.Score(f.Accuracy)), new(model.Score(f.AUC))
	}
	return e
}

// addTuning gives a model's best formula its constants and its noise. symbolic has the constants as its last variables.
func (t *training) addTuning(i int, m *model.Model, tuned *gp.Refitted, symbolic tree.Tree) {
	saved := &m.Best
	saved.Tuning = &model.Tuning{
		Constants: []model.Constant{}, RSS: model.Score(tuned.RSS), AIC: model.Score(tuned.AIC), BIC: model.Score(tuned.BIC),
		Symbolic: t.vocabulary(constantNames(tuned.Constants)...).Format(symbolic, 0), CovarianceRoot: tuned.CovarianceRoot,
	}
	numbered, groupNames := withValues(symbolic, len(t.Variables), tuned.Constants)
	_, units, _ := t.quantities(t.table(t.Data, i), gp.Formula{Written: numbered}, groupNames)
	saved.PerGroup = slices.Clone(saved.PerGroup)
	next := 0
	for j, c := range tuned.Constants {
		for _, stdErr := range c.PerGroupStdErr {
			saved.PerGroup[next].StdErr, next = new(model.Score(stdErr)), next+1
		}
		if unit := units[slices.Index(symbolic, tree.Variable(len(t.Variables)+j).Root())]; c.PerGroup == nil {
			saved.Constants = append(saved.Constants, model.Constant{Name: c.Name, Value: c.Value, StdErr: model.Score(c.StdErr), Unit: unit})
		}
	}
	t.addNoise(i, m, tuned)
}

// join returns the model of all the equations, given the best formula of each. That of a lone one is its own.
func (t *training) join(ctx context.Context, parts []*model.Model, best []gp.Formula) *model.Model {
	var trajectories []*model.Trajectory
	var doubts []model.Warning
	if t.motion != nil {
		trajectories, doubts = t.follow(ctx, best)
	}
	for i, trajectory := range trajectories {
		parts[i].Trajectory = trajectory
	}
	if len(parts) == 1 {
		parts[0].Warnings = append(parts[0].Warnings, doubts...)
		return parts[0]
	}
	whole := *parts[0]
	whole.Best, whole.Front, whole.Broken, whole.Trajectory, whole.Class, whole.DataHash = model.Formula{}, nil, nil, nil, "", ""
	whole.Classes, whole.Notes = t.aim.Classes, t.Notes
	whole.Noise, whole.Rivals, whole.NextSetting = nil, nil, nil
	whole.Targets, whole.Warnings, whole.Evaluations, whole.Loss = parts, append([]model.Warning{}, t.Warnings...), 0, t.aim.Loss
	for _, part := range parts {
		whole.Rows = max(whole.Rows, part.Rows)
		whole.Generations, whole.Evaluations = max(whole.Generations, part.Generations), whole.Evaluations+part.Evaluations
		if endings := []string{"solved", "stagnation", "generations", "evaluations", "time", "interrupt"}; slices.Index(endings, part.Stopped) > slices.Index(endings, whole.Stopped) {
			whole.Stopped = part.Stopped
		}
		for _, warning := range part.Warnings[len(t.Warnings):] {
			warning.Message = fmt.Sprintf("for %.60s, %s", part.Label(part.Target), warning.Message)
			whole.Warnings = append(whole.Warnings, warning)
		}
	}
	if whole.Warnings = append(whole.Warnings, doubts...); t.aim.Classes == nil {
		whole.Target = ""
	} else if whole.Classification = t.classify(t.Data, best); t.held != nil {
		whole.Classification.Test = t.classify(t.held, best)
	}
	return &whole
}

// classify gives each row the class of the greatest log-odds. The formulas have been scored on the training rows.
func (t *training) classify(rows *recipe.Data, best []gp.Formula) *model.Classification {
	greatest, isRight, auc := slices.Repeat([]float64{math.Inf(-1)}, len(rows.Target)), make([]float64, len(rows.Target)), 0.0
	for i, f := range best {
		data := t.table(rows, i)
		for row, logOdds := range data.Predict(f) {
			if math.IsNaN(logOdds) {
				greatest[row], isRight[row] = logOdds, 0
			} else if logOdds > greatest[row] {
				greatest[row], isRight[row] = logOdds, data.Target[row]
			}
		}
		if rows != t.Data {
			f, _ = gp.Evaluate(data, f)
		}
		auc += f.AUC / float64(len(best))
	}
	return &model.Classification{Accuracy: model.Score(stat.Mean(isRight, nil)), AUC: model.Score(auc)}
}
