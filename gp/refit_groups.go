package gp

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/tree"
)

// fitGroups fits constants of which some differ between groups, and changes their values in place.
func fitGroups(ctx context.Context, data Data, t tree.Tree, constants []Constant) (converged bool) {
	const roundsAtOnce = 25 // between looks at ctx
	groups := len(slices.MaxFunc(perGroupOf(constants), func(a, b []float64) int { return len(a) - len(b) }))
	joint := grouped.Joint{Features: data.Features, Groups: data.Groups, Measure: data.measure()}
	joint.Tree, joint.Bounds = t, boundsOf(constants)
	for _, c := range constants {
		values := slices.Clone(c.PerGroup)
		if values == nil {
			values = slices.Repeat([]float64{c.Value}, groups)
		}
		joint.PerGroup, joint.IsShared = append(joint.PerGroup, values), append(joint.IsShared, c.PerGroup == nil)
	}
	for round := 0; round < reweighings && !converged && ctx.Err() == nil; round += roundsAtOnce {
		converged = joint.Tune(roundsAtOnce, reweighingGain)
	}
	for j, values := range joint.PerGroup {
		constants[j].Value = values[0]
		if !joint.IsShared[j] {
			constants[j].PerGroup = values
		}
	}
	return converged
}

// Groups may need very different starts, as for peaks in different places, so each group is also searched alone.

// dataByGroup returns the rows of each group, or all rows if no constant differs between groups.
func (c *globalFit) dataByGroup() (groups []Data) {
	if !hasGroups(c.constants) {
		return []Data{c.data}
	}
	for _, rows := range grouped.Split(c.data.Groups) {
		groups = append(groups, c.data.pick(rows))
	}
	return groups
}

// tryStartsByGroup starts the shared constants at the median of the groups' own minima, and then at the best so far.
func (c *globalFit) tryStartsByGroup(ctx context.Context) {
	groups, effort := c.dataByGroup(), c.effort
	c.effort = max(effort/len(groups), 1)
	defer func() { c.effort = effort }()

	start, alone := c.startingAt(valuesIn(c.constants, 0)), make([][]float64, len(c.constants))
	for g, data := range groups {
		if len(data.Target) == 0 {
			continue
		}
		t, rows := c.firstProblem(data)
		for _, values := range c.minima(ctx, t, rows, nil, 1) {
			for j, value := range values {
				if alone[j] = append(alone[j], value); start[j].PerGroup != nil {
					start[j].PerGroup[g] = value
				}
			}
		}
	}
	for j, values := range alone {
		if slices.Sort(values); values != nil {
			start[j].Value = values[len(values)/2]
		}
	}
	c.descendFrom(ctx, c.improvedByGroup(ctx, groups, start), c.clearGain())
	if c.best != nil && !c.isExact() {
		c.descendFrom(ctx, c.improvedByGroup(ctx, groups, c.best.Constants), c.clearGain())
	}
}

// improvedByGroup searches for each group's own constants, with the shared ones held.
func (c *globalFit) improvedByGroup(ctx context.Context, groups []Data, constants []Constant) []Constant {
	constants = withStarts(constants)
	var own []int
	for j, constant := range c.constants {
		if constant.PerGroup != nil {
			own = append(own, j)
		}
	}
	options := multistart.Options{Effort: c.effort, Bounds: loss.Gather(boundsOf(c.constants), own)}
	for g, data := range groups {
		if len(data.Target) == 0 {
			continue
		}
		t, rows := c.firstProblem(data)
		t = multistart.Freeing(t.WithParameters(valuesIn(constants, g)), own)
		rows = multistart.Thinned(rows, multistartRows)
		for _, values := range multistart.Minima(ctx, t, rows, options, 1) {
			const clearGain = 0.99
			if multistart.SquaredError(t.WithParameters(values), rows) < clearGain*multistart.SquaredError(t, rows) {
				for k, value := range values {
					constants[own[k]].PerGroup[g] = value
				}
			}
		}
	}
	return constants
}
