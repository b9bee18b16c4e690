package regression

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// keepCurve has a standard curve refitted in its usual parameters. A model's file may have been edited, so it
// changes nothing if those parameters no longer make the saved formula.
func (g *givenFormula) keepCurve(part *model.Model, saved model.Formula) {
	if saved.Curve == "" || saved.Tuning == nil || saved.PerGroup != nil {
		return
	}
	var tuned []gp.Constant
	for _, constant := range saved.Constants {
		tuned = append(tuned, gp.Constant{Name: constant.Name, Value: constant.Value})
	}
	symbolic, err := formulas.Parse(saved.Symbolic, append(recipe.Names(part.Variables), constantNames(tuned)...))
	if err != nil {
		return
	}
	filled, _ := withValues(symbolic, len(part.Variables), tuned)
	if formula, err := part.Tree(saved); err == nil && agreeInRanges(part, formula, filled) {
		g.formula, g.tuned, g.curve = symbolic, tuned, saved.Curve
	}
}

// agreeInRanges compares two formulas loosely, since an exact formula has rounder numbers than the curve that names it.
func agreeInRanges(m *model.Model, a, b tree.Tree) bool {
	const steps, tolerance = 64, 1e-3
	var values, differences []float64
	row := make([]float64, len(m.Variables))
	for i := range steps + 1 {
		for j, v := range m.Variables {
			ends := m.Ranges[v.Name]
			row[j] = ends[0] + (ends[1]-ends[0])*float64(i)/steps
		}
		if value := a.Eval(row); !math.IsNaN(value) {
			values, differences = append(values, value), append(differences, b.Eval(row)-value)
		}
	}
	return values != nil && floats.Norm(differences, 2) <= tolerance*(floats.Max(values)-floats.Min(values))
}
