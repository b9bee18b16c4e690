package recipe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/tree"
)

const (
	mostVariables  = 1 << 16 // that a tree can index
	mostIndicators = 1000    // that one column may become
)

// Variables returns all that a formula for the target may use.
func (s *Survey) Variables() ([]Variable, error) {
	return s.variablesOf(slices.DeleteFunc(slices.Clone(s.Fields), func(f *Field) bool { return f == s.Target || f.Kind == datasets.Text }), true)
}

// variablesOf gives a category a variable for each level in use. Of two levels, a search needs only the last.
func (s *Survey) variablesOf(fields []*Field, wantsBoth bool) (variables []Variable, err error) {
	for _, f := range fields {
		if f.Levels == nil {
			variables = append(variables, f.asVariable())
			continue
		}
		levels := s.levelsInUse(f)
		if len(levels) > mostIndicators {
			return nil, fmt.Errorf("%s: %q has more than %d different words, too many for a variable each; leave it out", s.fileName, f.Name, mostIndicators)
		}
		for i, level := range levels {
			if i > 0 || len(levels) != 2 || wantsBoth {
				variables = append(variables, Variable{Column: f.Name, Level: level})
			}
		}
	}
	s.nameIndicators(variables)
	return variables, nil
}

// nameIndicators names each after its column and level. Every level of the file takes part, so that a
// name never depends on which rows and columns are in use.
func (s *Survey) nameIndicators(variables []Variable) {
	var labels []string
	for _, f := range s.Fields {
		labels = append(labels, f.Variable)
	}
	place := map[[2]string]int{}
	for _, f := range s.Fields {
		if f.Kind == datasets.Category || f.isListed {
			for _, level := range slices.Sorted(slices.Values(f.Levels)) {
				place[[2]string{f.Name, level}], labels = len(labels), append(labels, f.Variable+" "+signWords.Replace(level))
			}
		}
	}
	names := formulas.VariableNames(labels)
	for i, v := range variables {
		if v.Level != "" {
			variables[i].Name = names[place[[2]string{v.Column, v.Level}]]
		}
	}
}

// signWords keeps levels such as A+ and A apart.
var signWords = strings.NewReplacer("+", " plus ", "<", " under ", ">", " over ")

func (s *Survey) levelsInUse(f *Field) (levels []string) {
	isUsed := make([]bool, len(f.Levels))
	for row, level := range f.Values {
		if s.kept[row] && level < float64(len(isUsed)) && !isUsed[int(level)] {
			isUsed[int(level)], levels = true, append(levels, f.Levels[int(level)])
		}
	}
	slices.Sort(levels)
	return levels
}

// Take returns the rows that have the target and all of some variables.
func (s *Survey) Take(variables []Variable) (*Data, error) {
	isUsed := map[string]bool{s.Target.Name: true}
	for _, v := range variables {
		isUsed[v.Column] = true
	}
	used := slices.DeleteFunc(slices.Clone(s.Fields), func(f *Field) bool { return !isUsed[f.Name] })
	for _, f := range used {
		if f.Fault != nil {
			return nil, f.Fault
		}
		if f.Levels != nil {
			s.Levels[f.Name] = s.levelsInUse(f)
		}
	}
	s.doubtValues(used)
	s.doubtHeader(used)
	d, err := s.take(s.Target.Name, variables)
	if err == nil {
		d.doubtCopies()
	}
	return d, err
}

// DropUnused returns the variables that a tree uses, and renumbers it in place. Any of
// its variables that follow the given ones move up.
func DropUnused(t tree.Tree, variables []Variable) (used []Variable) {
	isUsed, renumbered := make([]bool, len(variables)), make([]uint16, len(variables))
	for _, node := range t {
		if node.Op == tree.Var && int(node.Index) < len(variables) {
			isUsed[node.Index] = true
		}
	}
	for j, v := range variables {
		if renumbered[j] = uint16(len(used)); isUsed[j] {
			used = append(used, v)
		}
	}
	for i, node := range t {
		if node.Op == tree.Var && int(node.Index) < len(variables) {
			t[i].Index = renumbered[node.Index]
		} else if node.Op == tree.Var {
			t[i].Index -= uint16(len(variables) - len(used))
		}
	}
	return used
}
