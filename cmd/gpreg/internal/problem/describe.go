package problem

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/spell"
)

// choices returns the built-in problems that the command can solve.
func (s *Spec) choices() []problems.Description {
	return slices.DeleteFunc(problems.List(), func(p problems.Description) bool { return s.NumbersOnly && p.Genome != "real" })
}

// Names lists the built-in problems that the command can solve.
func (s *Spec) Names() (names []string) {
	for _, p := range s.choices() {
		names = append(names, p.Name)
	}
	return names
}

// builtIn describes the problem that the spec names, and is zero if no built-in problem has that name.
func (s *Spec) builtIn() problems.Description {
	for _, p := range problems.List() {
		if p.Name == s.Name {
			return p
		}
	}
	return problems.Description{}
}

// Task begins the note that opens a search, as in "Minimising sphere of size 10".
func (s *Spec) Task(instance *problems.Instance) string {
	verb, subject := "Minimising", fmt.Sprintf("%s of size %d", s.Name, instance.Size)
	if s.Name == "" {
		subject = "over " + spell.Plural(instance.Size, "variable")
	}
	switch objectives := instance.Objectives; {
	case len(objectives) > 1 && s.Name == "":
		verb = fmt.Sprintf("Trading %d objectives", len(objectives))
	case len(objectives) > 1 || IsCFile(s.Name):
		verb = "Optimising"
	case s.Name == "" && objectives[0].Maximize || s.builtIn().Maximize:
		verb = "Maximising"
	}
	return verb + " " + subject
}

// List is the result of --problem list.
func (s *Spec) List(width int) display.Result {
	type record struct {
		Name       string `json:"name" csv:"name"`
		Genome     string `json:"genome" csv:"genome"`
		Maximize   bool   `json:"maximize" csv:"maximize"`
		Size       *int   `json:"size" csv:"size"` // the default, or nil where the instance decides
		Summary    string `json:"summary" csv:"summary"`
		Objectives int    `json:"objectives" csv:"objectives"`
	}
	var records []record
	list := display.Table{
		Header: []string{"name", "genome", "goal", "size", "summary"},
		Align:  tw.Alignment{tw.AlignLeft, tw.AlignLeft, tw.AlignLeft, tw.AlignRight, tw.AlignLeft},
		WrapAt: width, IsProse: true,
	}
	for _, p := range s.choices() {
		r := record{Name: p.Name, Genome: p.Genome, Maximize: p.Maximize, Summary: p.Summary, Objectives: p.Objectives}
		goal, size := "min", "-"
		if p.Maximize {
			goal = "max"
		}
		if p.Size > 0 {
			r.Size, size = &p.Size, strconv.Itoa(p.Size)
		}
		records = append(records, r)
		list.Rows = append(list.Rows, []string{p.Name, p.Genome, goal, size, p.Summary})
	}
	return display.Result{Document: map[string]any{"problems": records}, Records: records, Table: list}
}
