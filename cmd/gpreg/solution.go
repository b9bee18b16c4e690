package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/shell"
)

// solutionRecord is the best solution, or one of a front.
type solutionRecord struct {
	Fitness     *number            `json:"fitness,omitempty"`
	Objectives  []number           `json:"objectives,omitempty"`
	Genome      any                `json:"genome"`
	Values      named              `json:"values,omitempty"`
	Outputs     named              `json:"outputs,omitempty"`
	Feasible    bool               `json:"feasible"`
	Violation   number             `json:"violation,omitzero"`
	Constraints []constraintRecord `json:"constraints,omitzero"`
	Printed     string             `json:"printed,omitempty"`
	Seed        *uint64            `json:"seed,omitempty"`
}

type constraintRecord struct {
	Expression string `json:"expression"`
	Slack      number `json:"slack"`
}

// named is a JSON object that keeps its order. Each value is a number, a slice of them, or a word.
type named []field

type field struct {
	name  string
	value any
}

func (n named) MarshalJSON() ([]byte, error) {
	var members []string
	for _, f := range n {
		name, _ := json.Marshal(f.name)
		value, err := json.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		members = append(members, string(name)+":"+string(value))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// flat gives each element of a vector its own field.
func (n named) flat() (all named) {
	for _, f := range n {
		elements, isVector := f.value.([]number)
		if !isVector {
			all = append(all, f)
		}
		for i, element := range elements {
			all = append(all, field{fmt.Sprintf("%s[%d]", f.name, i), element})
		}
	}
	return all
}

func (f field) cell() string {
	if word, isWord := f.value.(string); isWord {
		return inert(word)
	}
	return fmt.Sprint(f.value)
}

func (f field) rounded() string {
	if value, isNumber := f.value.(number); isNumber {
		return value.rounded()
	}
	return shell.Printable(fmt.Sprint(f.value))
}

// at is NaN where a solution could not be scored.
func at(values []float64, i int) number {
	if i >= len(values) {
		return number(math.NaN())
	}
	return number(values[i])
}

func newSolutionRecord(instance *problems.Instance, s ga.Solution, objectives int) solutionRecord {
	r := solutionRecord{Genome: jsonGenome(s), Feasible: isFeasible(s), Violation: number(s.Violation), Printed: s.Text}
	for k := range objectives {
		r.Objectives = append(r.Objectives, at(s.Objectives, k))
	}
	if objectives == 0 {
		r.Fitness = new(number(s.Fitness))
	}
	values := s.Values
	for _, v := range instance.Variables {
		var value any = number(values[0])
		if v.Length > 0 {
			value = numbers(values[:v.Length])
		} else if v.Levels != nil {
			value = v.Levels[int(values[0])]
		}
		r.Values, values = append(r.Values, field{v.Name, value}), values[max(v.Length, 1):]
	}
	for i, name := range instance.Outputs {
		r.Outputs = append(r.Outputs, field{name, at(s.Outputs, i)})
	}
	if instance.Variables != nil {
		r.Constraints = []constraintRecord{}
	}
	for i, label := range instance.Constraints {
		r.Constraints = append(r.Constraints, constraintRecord{label, at(s.Slacks, i)})
	}
	return r
}

// objectiveNames uses an objective's own name where it is no more than one.
func objectiveNames(instance *problems.Instance, count int) (names []string) {
	for k := range count {
		name := fmt.Sprint("f", k+1)
		if k < len(instance.Objectives) {
			own := strings.TrimSpace(instance.Objectives[k].Expression)
			if slices.Contains(instance.Outputs, own) || formulas.VariableNames([]string{own})[0] == own {
				name = own
			}
		}
		names = append(names, name)
	}
	return names
}

// fields returns a row's columns after those that it begins with. A value that is also an objective is not repeated.
func (r solutionRecord) fields(first named, objectives []string) named {
	row := slices.Clone(first)
	for k, name := range objectives {
		row = append(row, field{name, r.Objectives[k]})
	}
	for _, f := range slices.Concat(r.Values.flat(), r.Outputs) {
		if !slices.Contains(objectives, f.name) {
			row = append(row, f)
		}
	}
	for i, c := range r.Constraints {
		row = append(row, field{fmt.Sprint("slack", i+1), c.Slack})
	}
	return row
}

// gridOf returns rows for CSV under a header, in which a name that repeats gains an underscore.
func gridOf(rows []named) grid {
	cells, taken := grid{nil}, map[string]bool{}
	for _, f := range rows[0] {
		for taken[f.name] {
			f.name += "_"
		}
		cells[0], taken[f.name] = append(cells[0], f.name), true
	}
	for _, row := range rows {
		var line []string
		for _, f := range row {
			line = append(line, f.cell())
		}
		cells = append(cells, line)
	}
	return cells
}

// mostListed is the rows of values or constraints that a table for people shows.
const mostListed = 40

func (r solutionRecord) valuesTable() *table {
	values := &table{header: []string{"name", "value"}, align: tw.Alignment{tw.AlignLeft, tw.AlignRight}}
	all := r.Values.flat()
	if len(all) > mostListed {
		values.footer = fmt.Sprintf("--format json gives all %d values.", len(all))
	}
	for _, f := range slices.Concat(all[:min(len(all), mostListed)], r.Outputs) {
		values.rows = append(values.rows, []string{f.name, f.rounded()})
	}
	return values
}

// constraintsTable lists a long list's broken constraints first.
func (r solutionRecord) constraintsTable(width int) *table {
	constraints := &table{header: []string{"slack", "", "constraint"}, align: tw.Alignment{tw.AlignRight, tw.AlignLeft, tw.AlignLeft}, wrapAt: width, prose: true}
	listed := r.Constraints
	if len(listed) > mostListed {
		listed = slices.Concat(r.broken(), slices.DeleteFunc(slices.Clone(listed), constraintRecord.fails))[:mostListed]
		constraints.footer = fmt.Sprintf("--format json gives all %d constraints.", len(r.Constraints))
	}
	for _, c := range listed {
		verdict := "holds"
		if c.fails() {
			verdict = "fails"
		}
		constraints.rows = append(constraints.rows, []string{c.Slack.rounded(), verdict, shell.Printable(c.Expression)})
	}
	return constraints
}

func (c constraintRecord) fails() bool { return !(c.Slack >= 0) }

func (r solutionRecord) broken() []constraintRecord {
	return slices.DeleteFunc(slices.Clone(r.Constraints), func(c constraintRecord) bool { return !c.fails() })
}
