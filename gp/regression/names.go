package regression

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// This file names the constants of formulas, and moves between their names and their values.

// vocabulary has the problem's variables, then some constants, and the user's own operators.
func (p *Problem) vocabulary(constants ...string) formulas.Vocabulary {
	definitions, _ := formulas.Define(p.spec.Definitions)
	return formulas.Vocabulary{Variables: append(p.Names(), constants...), Definitions: definitions}
}

// expand writes out the user's own operators.
func (p *Problem) expand(t tree.Tree) tree.Tree { return p.vocabulary().Definitions.Expand(t) }

// takenNames are the names that a constant cannot be given.
func (p *Problem) takenNames() []string {
	return slices.Concat(p.Names(), recipe.Names(p.indicators), operatorNames(p.vocabulary().Definitions))
}

func operatorNames(definitions tree.Definitions) (names []string) {
	for _, definition := range definitions {
		names = append(names, definition.Name)
	}
	return names
}

func constantNames(constants []gp.Constant) (names []string) {
	for _, c := range constants {
		names = append(names, c.Name)
	}
	return names
}

// groupNames names the constants that a search has let differ between groups: k1, k2 and so on.
func (p *Problem) groupNames(f gp.Formula) (names []string) {
	for n := 1; len(names) < len(f.PerGroup); n++ {
		if name := fmt.Sprint("k", n); !slices.Contains(p.takenNames(), name) {
			names = append(names, name)
		}
	}
	return names
}

// parameterNames gives a standard curve's numbers their usual names, and other numbers c1, c2 and so on.
func parameterNames(f gp.Formula, taken []string) (names []string) {
	count := 0
	for j := range f.Symbolic.Parameters() {
		name := ""
		if j < len(f.Parameters) {
			name = variableName(f.Parameters[j])
		}
		for name == "" || slices.Contains(taken, name) {
			if j < len(f.Parameters) {
				name += "_"
			} else {
				count++
				name = fmt.Sprint("c", count)
			}
		}
		names, taken = append(names, name), append(taken, name)
	}
	return names
}

// withValues returns t with the constants' values in place of its variables from first on. Those that differ
// between groups stay, and their names are returned. They and any later variables move down to fill the gaps.
func withValues(t tree.Tree, first int, constants []gp.Constant) (_ tree.Tree, groupNames []string) {
	nodes := make([]tree.Node, len(constants))
	for j, c := range constants {
		nodes[j] = tree.Constant(c.Value).Root()
		if c.PerGroup != nil {
			nodes[j], groupNames = tree.Variable(first+len(groupNames)).Root(), append(groupNames, c.Name)
		}
	}
	t = slices.Clone(t)
	for i, node := range t {
		switch j := int(node.Index) - first; {
		case node.Op != tree.Var || j < 0:
		case j < len(constants):
			t[i] = nodes[j]
		default:
			t[i].Index -= uint16(len(constants) - len(groupNames))
		}
	}
	return t, groupNames
}

// nameNumbers turns the fittable numbers of t into the variables from first on, and names them c1, c2 and so on,
// skipping names that are taken. A 1 in a formula that a search found is part of its form, and stays.
func nameNumbers(t tree.Tree, first int, taken []string, isFound bool) (tree.Tree, []gp.Constant) {
	t = slices.Clone(t)
	var constants []gp.Constant
	count := 0
	for _, i := range t.FittableNumbers() {
		value := t[i].Value
		if isFound && math.Abs(value) == 1 {
			continue
		}
		for count++; slices.Contains(taken, "c"+strconv.Itoa(count)); {
			count++
		}
		t[i] = tree.Variable(first + len(constants)).Root()
		constants = append(constants, gp.Constant{Name: "c" + strconv.Itoa(count), Value: value})
	}
	return t, constants
}
