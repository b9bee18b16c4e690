package gp

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/tree"
)

func perGroupOf(constants []Constant) [][]float64 {
	values := make([][]float64, len(constants))
	for j, c := range constants {
		values[j] = c.PerGroup
	}
	return values
}

func hasGroups(constants []Constant) bool {
	return slices.ContainsFunc(constants, func(c Constant) bool { return c.PerGroup != nil })
}

// refitGroups assesses constants of which some differ between groups, and may tune them first.
func refitGroups(ctx context.Context, given Data, t tree.Tree, constants []Constant, tunes bool) (*Refitted, error) {
	const roundsAtOnce = 25 // between looks at ctx
	data := given.counted()
	bounded, err := withBounds(constants)
	if err != nil {
		return nil, err
	}
	groups := len(slices.MaxFunc(constants, func(a, b Constant) int { return len(a.PerGroup) - len(b.PerGroup) }).PerGroup)
	joint := grouped.Joint{Features: data.Features, Groups: data.Groups, Measure: data.measure()}
	joint.Tree = t
	for _, c := range bounded {
		values := slices.Clone(c.PerGroup)
		if values == nil {
			values = slices.Repeat([]float64{c.Value}, groups)
		}
		joint.PerGroup, joint.IsShared = append(joint.PerGroup, values), append(joint.IsShared, c.PerGroup == nil)
		joint.Bounds = append(joint.Bounds, [2]float64{c.Low, c.High})
	}
	if _, err := Evaluate(given, Formula{Tree: t, PerGroup: joint.PerGroup}); err != nil {
		return nil, err
	}
	converged := !tunes
	for round := 0; round < reweighings && !converged && ctx.Err() == nil; round += roundsAtOnce {
		converged = joint.Tune(roundsAtOnce, reweighingGain)
	}

	result := &Refitted{Constants: slices.Clone(constants)}
	if !converged {
		result.Warnings = append(result.Warnings, notConverged)
	}
	numbers, stdErrs := make([]tree.Tree, len(constants)), joint.StdErrs(0)
	for j, values := range joint.PerGroup {
		if c := &result.Constants[j]; joint.IsShared[j] {
			c.Value, c.StdErr, numbers[j] = values[0], stdErrs[j][0], tree.Constant(values[0])
		} else {
			c.Value, c.StdErr, c.PerGroup, c.PerGroupStdErr = values[0], math.NaN(), values, stdErrs[j]
			numbers[j], result.PerGroup = tree.Variable(len(data.Features)+len(result.PerGroup)), append(result.PerGroup, values)
		}
	}
	result.Tree = t.Substitute(len(data.Features), numbers)
	if result.Formula, err = Evaluate(data, result.Formula); err != nil {
		return nil, err
	}
	result.setCriteria(data, joint.Free())
	result.explainGaps(&joint, stdErrs)
	return result, nil
}

// explainGaps says why a constant has no standard error in some group.
func (r *Refitted) explainGaps(joint *grouped.Joint, stdErrs [][]float64) {
	var names, held, idle []string
	for j, c := range r.Constants {
		switch g := slices.IndexFunc(stdErrs[j], math.IsNaN); {
		case g < 0:
			continue
		case slices.Contains(joint.Bounds[j][:], joint.PerGroup[j][g]):
			held = append(held, c.Name)
		default:
			idle = append(idle, c.Name)
		}
		names = append(names, c.Name)
	}
	if rows := len(joint.Groups); rows <= joint.Free() {
		r.warnOfFewRows(names, rows, joint.Free())
	} else {
		r.warnOfUndetermined(held, idle, nil)
	}
}
