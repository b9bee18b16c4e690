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
	isUnusable := func(f *Field) bool { return !s.mayPredict(f) || f.Kind == datasets.Text }
	return s.variablesOf(slices.DeleteFunc(slices.Clone(s.Fields), isUnusable), true)
}

// Clock returns the variable of the time of differential equations, or nil if the user has listed the features.
func (s *Survey) Clock() *Variable {
	at := slices.IndexFunc(s.Fields, func(f *Field) bool { return f.auxiliary == "--ode" })
	if at < 0 || len(s.choice.Features) > 0 || s.Fields[at].isIgnored {
		return nil
	}
	return new(s.Fields[at].asVariable())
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
			return nil, fmt.Errorf("%s: %q has more than %d different words, too many for a variable each; leave it out",
				s.fileName, f.Name, mostIndicators)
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
				place[[2]string{f.Name, level}] = len(labels)
				labels = append(labels, f.Variable+" "+signWords.Replace(level))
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
	isUsed, kept := make([]bool, len(f.Levels)), s.rowsOf(f)
	for row, level := range f.Values {
		if kept[row] && level < float64(len(isUsed)) && !isUsed[int(level)] {
			isUsed[int(level)], levels = true, append(levels, f.Levels[int(level)])
		}
	}
	slices.Sort(levels)
	return levels
}

// mayPredict is false of a target, unless it is the state whose rate is predicted, and of an auxiliary column but the time.
func (s *Survey) mayPredict(f *Field) bool {
	return (!f.isTarget || s.Time != "") && (f.auxiliary == "" || f.auxiliary == "--ode")
}

// Take returns some variables, in the rows that have every auxiliary column and, outside a time series, a target.
func (s *Survey) Take(variables []Variable) (*Data, error) {
	isUsed := map[string]bool{}
	for _, name := range append(s.TargetNames(), s.Group) {
		isUsed[name] = true
	}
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
	for _, f := range s.Fields {
		if isUsed[f.Name] || f.auxiliary != "" || f == s.heldGroup || IndexOfColumn(s.Inputs, f.Name) >= 0 {
			s.warnOfWords(f)
			s.rememberSpelling(&f.Column)
		}
	}
	s.warnOfValues(used)
	s.warnOfHeader(used)
	if s.Time != "" {
		s.restore(s.Target.Name, s.targetless)
		s.targetless = nil
	}
	d, err := s.take(s.TargetNames(), variables, s.Auxiliary)
	if err != nil {
		return nil, err
	}
	if s.Time == "" && s.Target.Levels == nil {
		d.warnOfCopies()
	}
	d.UnitRow = map[string]string{}
	for _, f := range s.Fields {
		d.UnitRow[f.Name] = f.Unit
	}
	return d, nil
}

// DropUnused returns the variables that some trees use, and renumbers the trees in place to match.
// Any further variables of the trees, such as named constants, are renumbered to follow.
func DropUnused(variables []Variable, trees ...tree.Tree) (used []Variable) {
	isUsed, renumbered := make([]bool, len(variables)), make([]uint16, len(variables))
	for _, node := range slices.Concat(trees...) {
		if node.Op == tree.Var && int(node.Index) < len(variables) {
			isUsed[node.Index] = true
		}
	}
	for j, v := range variables {
		renumbered[j] = uint16(len(used))
		if isUsed[j] {
			used = append(used, v)
		}
	}
	for _, t := range trees {
		for i, node := range t {
			if node.Op == tree.Var && int(node.Index) < len(variables) {
				t[i].Index = renumbered[node.Index]
			} else if node.Op == tree.Var {
				t[i].Index -= uint16(len(variables) - len(used))
			}
		}
	}
	return used
}
