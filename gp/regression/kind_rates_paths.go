package regression

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// unfolding turns formulas of the model's variables into formulas of the series' columns.
func (r *rates) unfolding(p *Problem) *recipe.Unfolding {
	return recipe.Unfold(p.rows.Recipe, p.rows.Variables, p.targets(), func(v model.Variable) int {
		return recipe.IndexOfColumn(r.variables, v.Column)
	})
}

// systemAlong returns the rows of a run, as a system that has no rates yet.
func (r *rates) systemAlong(own thinnedRun, isFitted bool) dynamics.System {
	s := dynamics.System{Times: own.pick(r.series.Times), IsResolved: isFitted}
	for _, v := range r.series.Variables {
		if s.Columns = append(s.Columns, own.pick(v.Values)); isFitted {
			s.Slopes = append(s.Slopes, own.pick(v.Slopes))
		}
	}
	for _, state := range r.series.States {
		s.States = append(s.States, state.Variable)
	}
	return s
}

// StateErrors returns the standard error of each state along the Curve of one run of the problem's model, from the
// doubt about its constants and its start. It is nil unless those were fitted to the trajectory.
func (p *Problem) StateErrors(ctx context.Context, m *model.Model, run int) [][]float64 {
	moved, err := m.MovedSystems(m.Best)
	equations, _ := m.Equations(m.Best)
	if err != nil || equations == nil || p.fitted == nil {
		return nil
	}
	own, unfolding := p.system.thinned(p.fitted.Runs)[run], p.system.unfolding(p)
	indicators := slices.Repeat([]tree.Tree{tree.Constant(0)}, len(p.indicators))
	if own.Group < len(indicators) {
		indicators[own.Group] = tree.Constant(1)
	}
	var best []tree.Tree
	for _, equation := range equations {
		best = append(best, equation.Tree)
	}
	s, curve := p.system.systemAlong(own, true), m.Parts()[0].Trajectory.Runs[run].Curve
	s.IsResolved = floats.HasNaN(curve) // A whole curve may have needed more steps than that allows.
	return model.StateErrors(best, moved, m.Starts()[run], len(curve), func(rates []tree.Tree, starts []float64) [][]float64 {
		s.Rates = nil
		for k, rate := range rates {
			s.Rates = append(s.Rates, unfolding.Apply(rate.Substitute(len(p.rows.Variables), indicators)))
			s.Columns[s.States[k]][0] = starts[k]
		}
		var curves [][]float64
		for _, path := range s.Trace(ctx) {
			curves = append(curves, path.Values)
		}
		return curves
	})
}
