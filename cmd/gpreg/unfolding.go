package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// unfolding makes the columns that are derived from states move with those as they are integrated.
// Read from the file instead, they would lead the states along the data.
type unfolding struct {
	variables []model.Variable
	parts     []tree.Tree
	isStuck   []bool
	read      []string // those that some rate takes from the file all the same
}

func newUnfolding(reading *recipe.Recipe, variables []model.Variable, states []string, place func(model.Variable) int) *unfolding {
	parts, isStuck := recipe.Unfold(reading, variables, states, place)
	return &unfolding{variables: variables, parts: parts, isStuck: isStuck}
}

// apply returns a copy of a rate, in terms of the states.
func (u *unfolding) apply(rate tree.Tree) tree.Tree {
	unfolded := rate.Substitute(0, u.parts)
	for j, v := range u.variables {
		if (u.isStuck[j] || unfolded == nil && u.parts[j] != nil) && rate.Uses(j) > 0 && !slices.Contains(u.read, v.Name) {
			u.read = append(u.read, v.Name)
		}
	}
	if unfolded == nil { // It would be too long.
		return slices.Clone(rate)
	}
	return unfolded
}

func (u *unfolding) warnings() []model.Warning {
	if u.read == nil {
		return nil
	}
	return []model.Warning{{Code: "states_from_data", Message: fmt.Sprintf(
		"the integration takes %s from the data, and not from the integrated states, so it follows the data too well; derive by plain arithmetic from the states",
		strings.Join(u.read, ", "))}}
}
