package recipe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/datasets"
)

// Duties are the columns that serve a fit in some other way than as a feature or a target.
type Duties struct {
	Weights string `json:"weights,omitempty"`
	Sigma   string `json:"sigma,omitempty"` // error bars
	Group   string `json:"group,omitempty"` // experiments, with constants of their own
	Time    string `json:"ode,omitempty"`   // makes the targets rates of change
}

// duty is one of those.
type duty struct {
	flag   string
	column *string
}

// each lists the duties that have a column.
func (d *Duties) each() []duty {
	all := []duty{{"--weights", &d.Weights}, {"--sigma", &d.Sigma}, {"--group", &d.Group}, {"--ode", &d.Time}}
	return slices.DeleteFunc(all, func(one duty) bool { return *one.column == "" })
}

// ColumnsOf returns the columns that have a duty.
func ColumnsOf(d Duties) (columns []string) {
	for _, duty := range d.each() {
		columns = append(columns, *duty.column)
	}
	return columns
}

// markDuties spells each duty's column as the file does.
func (s *Survey) markDuties() error {
	s.Duties = s.choice.Duties
	for _, duty := range s.Duties.each() {
		f, err := s.find(*duty.column)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", duty.flag, err)
		case f.duty != "" || f.isTarget:
			return fmt.Errorf("%w: %q is named by both %s and %s; choose one", ErrTwoRoles, f.Name, cmp.Or(f.duty, "--target"), duty.flag)
		case f.isListed && duty.flag != "--ode":
			return fmt.Errorf("%w: %q is the column of %s, and cannot be in --features too; remove it there", ErrTwoRoles, f.Name, duty.flag)
		case duty.flag == "--group" && f == s.heldGroup:
			return fmt.Errorf("%w: a group that --split holds out whole would have no constants of its own; leave out --split", ErrTwoRoles)
		case duty.flag == "--group" && f.Formula != "":
			return fmt.Errorf("--group: %s is derived; name a column of the file", f.Name)
		}
		f.duty, *duty.column = duty.flag, f.Name
		f.isVerbatim = duty.flag == "--group"
	}
	return nil
}

// requireDuties drops the rows that lack a duty's value.
func (s *Survey) requireDuties() error {
	for _, f := range s.Fields {
		switch {
		case f.duty == "":
			continue
		case f.Fault != nil:
			return fmt.Errorf("%s: %w", f.duty, f.Fault)
		case f.duty != "--group" && (f.Levels != nil || f.Kind == datasets.Date && f.duty != "--ode"):
			return fmt.Errorf("%s: %s: %q holds no numbers; name a column that does", f.duty, s.fileName, f.Name)
		}
		s.require(f.Name, f.Values)
	}
	return nil
}

// GroupVariables returns an indicator for each group of the rows that were taken.
func (s *Survey) GroupVariables() ([]Variable, error) {
	const mostGroups = 100
	at := slices.IndexFunc(s.Fields, func(f *Field) bool { return f.duty == "--group" })
	if at < 0 {
		return nil, nil
	}
	switch count := len(s.Levels[s.Duties.Group]); {
	case count < 2:
		return nil, fmt.Errorf("--group: %s: every row has the same %q; leave out --group", s.fileName, s.Duties.Group)
	case count > mostGroups || 2*count > s.count:
		return nil, fmt.Errorf("--group: %s: %q makes %d groups of %d rows; name a column with at most %d, and several rows in each", s.fileName, s.Duties.Group, count, s.count, mostGroups)
	}
	return s.variablesOf(s.Fields[at:at+1], true)
}
