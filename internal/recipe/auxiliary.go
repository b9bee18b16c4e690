package recipe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/datasets"
)

// Auxiliary names the columns that serve a fit in some other way than as a feature or a target.
type Auxiliary struct {
	Weights string `json:"weights,omitempty"`
	Sigma   string `json:"sigma,omitempty"` // error bars
	Group   string `json:"group,omitempty"` // experiments, with constants of their own
	Time    string `json:"ode,omitempty"`   // makes the targets rates of change
}

// auxiliaryColumn is a field of Auxiliary, with the flag that sets it.
type auxiliaryColumn struct {
	flag   string
	column *string
}

// each lists the auxiliary columns that are named.
func (a *Auxiliary) each() []auxiliaryColumn {
	all := []auxiliaryColumn{{"--weights", &a.Weights}, {"--sigma", &a.Sigma}, {"--group", &a.Group}, {"--ode", &a.Time}}
	return slices.DeleteFunc(all, func(one auxiliaryColumn) bool { return *one.column == "" })
}

func (a *Auxiliary) columnNames() (names []string) {
	for _, one := range a.each() {
		names = append(names, *one.column)
	}
	return names
}

// markAuxiliary finds the auxiliary columns, and spells their names as the file does.
func (s *Survey) markAuxiliary() error {
	s.Auxiliary = s.choice.Auxiliary
	for _, one := range s.Auxiliary.each() {
		f, err := s.find(*one.column)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", one.flag, err)
		case f.auxiliary != "" || f.isTarget:
			return TwoRolesf("%q is named by both %s and %s; choose one", f.Name, cmp.Or(f.auxiliary, "--target"), one.flag)
		case f.isListed && one.flag != "--ode":
			return TwoRolesf("%q is the column of %s, and cannot be in --features too; remove it there", f.Name, one.flag)
		case one.flag == "--group" && f == s.heldGroup:
			return TwoRolesf("a group that --split holds out whole would have no constants of its own; leave out --split")
		case one.flag == "--group" && f.Formula != "":
			return fmt.Errorf("--group: %s is derived; name a column of the file", f.Name)
		}
		f.auxiliary, *one.column = one.flag, f.Name
		f.isVerbatim = one.flag == "--group"
	}
	return nil
}

// requireAuxiliary drops the rows that lack a value in an auxiliary column.
func (s *Survey) requireAuxiliary() error {
	for _, f := range s.Fields {
		switch {
		case f.auxiliary == "":
			continue
		case f.Fault != nil:
			return fmt.Errorf("%s: %w", f.auxiliary, f.Fault)
		case f.auxiliary != "--group" && (f.Levels != nil || f.Kind == datasets.Date && f.auxiliary != "--ode"):
			return fmt.Errorf("%s: %s: %q holds no numbers; name a column that does", f.auxiliary, s.fileName, f.Name)
		}
		s.require(f.Name, f.Values)
	}
	return nil
}

// GroupVariables returns an indicator for each group of the rows that were taken.
func (s *Survey) GroupVariables() ([]Variable, error) {
	const mostGroups = 100
	at := slices.IndexFunc(s.Fields, func(f *Field) bool { return f.auxiliary == "--group" })
	if at < 0 {
		return nil, nil
	}
	switch count := len(s.Levels[s.Group]); {
	case count < 2:
		return nil, fmt.Errorf("--group: %s: every row has the same %q; leave out --group", s.fileName, s.Group)
	case count > mostGroups || 2*count > s.count:
		return nil, fmt.Errorf("--group: %s: %q makes %d groups of %d rows; "+
			"name a column with at most %d, and several rows in each", s.fileName, s.Group, count, s.count, mostGroups)
	}
	return s.variablesOf(s.Fields[at:at+1], true)
}
