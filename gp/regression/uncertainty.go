package regression

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/spell"
	"github.com/gpreg/gpreg/tree"
)

// assess gives a model the standard errors and the noise of the best formula that a search found on data.
// root, if set, is that of the covariance of a system that the formula was fitted in.
func (p *part) assess(m *model.Model, data gp.Data, f gp.Formula, root [][]float64) {
	var constants []gp.Constant
	groupNames, values := m.Best.GroupNames(), f.Symbolic.Parameters()
	for k, name := range groupNames {
		constants = append(constants, gp.Constant{Name: name, Value: f.PerGroup[k][0], PerGroup: f.PerGroup[k]})
	}
	for j, name := range parameterNames(f, append(p.takenNames(), groupNames...)) {
		constants = append(constants, gp.Constant{Name: name, Value: values[j]})
	}
	symbolic := f.Symbolic.ParametersToVariables(len(p.rows.Variables) + len(f.PerGroup))
	data.Loss = m.Loss
	if assessed, err := gp.Assess(data, p.expand(symbolic), constants, f); err == nil {
		if root != nil {
			setErrors(assessed, root)
		}
		p.addTuning(m, data, assessed, symbolic)
	}
}

// addTuning gives a model's best formula its constants and its noise. symbolic has the constants as its last variables.
func (p *part) addTuning(m *model.Model, data gp.Data, tuned *gp.Refitted, symbolic tree.Tree) {
	saved, first := &m.Best, len(p.rows.Variables)
	saved.Tuning = &model.Tuning{
		Constants: []model.Constant{}, RSS: model.Score(tuned.RSS), AIC: model.Score(tuned.AIC), BIC: model.Score(tuned.BIC),
		Symbolic: p.vocabulary(constantNames(tuned.Constants)...).Format(symbolic, 0), CovarianceRoot: tuned.CovarianceRoot,
	}
	numbered, groupNames := withValues(symbolic, first, tuned.Constants)
	_, unitAt, _ := p.quantities(data, numbered, groupNames)
	saved.PerGroup = slices.Clone(saved.PerGroup)
	next := 0
	for j, c := range tuned.Constants {
		for _, stdErr := range c.PerGroupStdErr {
			saved.PerGroup[next].StdErr = new(model.Score(stdErr))
			next++
		}
		if c.PerGroup == nil {
			unit := unitAt[slices.Index(symbolic, tree.Variable(first+j).Root())]
			saved.Constants = append(saved.Constants,
				model.Constant{Name: c.Name, Value: c.Value, StdErr: model.Score(c.StdErr), Unit: unit})
		}
	}
	if p.fitted == nil { // A system's noise is that of its states, and not of their rates.
		p.addNoise(m, tuned)
	}
}

// checkConstants warns of the constants whose very sign the data leaves open.
func checkConstants(t *model.Tuning) []model.Warning {
	if t == nil {
		return nil
	}
	var vague []string
	for _, c := range t.Constants {
		if float64(c.StdErr) > math.Abs(c.Value) {
			vague = append(vague, fmt.Sprintf("%s = %.3g ± %.2g", c.Name, c.Value, c.StdErr))
		}
	}
	if vague == nil {
		return nil
	}
	return warningf("uncertain_constants", "the best formula has %s with a standard error above its value (%s), "+
		"so the data does not settle its form; search for longer, add rows, or take a smaller formula of the front",
		spell.Plural(len(vague), "constant"), strings.Join(vague, ", "))
}
