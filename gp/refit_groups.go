package gp

import (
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

// refitGroups tunes constants of which some differ between groups, for so many rounds.
func refitGroups(data Data, t tree.Tree, constants []Constant, rounds int) (*Refitted, error) {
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
	if _, err := Evaluate(data, Formula{Tree: t, PerGroup: joint.PerGroup}); err != nil {
		return nil, err
	}
	joint.Tune(rounds, refitGain)

	result := &Refitted{Constants: slices.Clone(constants)}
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
	return result, nil
}
