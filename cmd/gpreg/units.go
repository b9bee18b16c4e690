package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/internal/units"
	"github.com/gpreg/gpreg/tree"
)

// unitFlags give the columns their units.
type unitFlags struct {
	units                  [][2]string // names and units
	isAsked, isRefused     bool
	dimensionlessConstants bool
	ignoresHeader          bool // unless units are asked for, since the engine takes none
}

func (f *unitFlags) register(cmd *cobra.Command) {
	cmd.Flags().Func("units", "keep formulas consistent with this `LIST`, such as 'r=km,g=m/s^2,k=1', and with units in the header; or just: header, none", f.addUnits)
	complete(cmd, "units", "header", "none")
	cmd.Flags().BoolVar(&f.dimensionlessConstants, "dimensionless-constants", false, "let no number in a formula carry a unit")
}

// unitItem ends at the first comma after any name in quotes.
var unitItem = regexp.MustCompile(`(\s*(?:"[^"]*")*[^,]*),`)

func (f *unitFlags) addUnits(list string) error {
	if f.isAsked, f.isRefused = list != "none", list == "none"; list == "none" || list == "header" {
		return nil
	}
	for _, match := range unitItem.FindAllStringSubmatch(list+",", -1) {
		item := match[1]
		at := strings.LastIndex(item, "=")
		if at < 0 {
			return errors.New("write COLUMN=UNIT with commas between, such as r=km,g=m/s^2,k=1; or header, or none")
		}
		name, unit := strings.TrimSpace(item[:at]), strings.TrimSpace(item[at+1:])
		if _, err := units.Parse(unit); err != nil {
			return err
		}
		if slices.ContainsFunc(f.units, func(other [2]string) bool { return other[0] == name }) {
			return fmt.Errorf("%.60s has two units; keep one", name)
		}
		f.units = append(f.units, [2]string{name, unit})
	}
	return nil
}

// setUnits gives every column in use its unit. Unless they are asked for, it does so only if each has one in square brackets.
func (t *training) setUnits(f *unitFlags) error {
	isAsked := f.isAsked || f.dimensionlessConstants
	if f.isRefused && f.dimensionlessConstants {
		return usagef("--dimensionless-constants needs units, and --units none refuses them; leave one out")
	} else if f.isRefused || f.ignoresHeader && !isAsked {
		t.aim.Units = nil
		return nil
	} else if t.aim.Units != nil && !f.isAsked {
		return nil
	}
	given, err := t.givenUnits(f)
	if err != nil {
		return err
	}
	all, saved, hasSquare := map[string]string{}, t.aim.Units, false
	var fault error
	columns, headings := t.measuredColumns(), []units.Heading(nil)
	for _, column := range columns {
		inHeader, _ := units.InHeader(column)
		inRow, _ := units.InHeader("x " + t.UnitRow[column])
		headings = append(headings, units.Heading{Name: column, Unit: cmp.Or(given[column], saved[column], inHeader, inRow, t.UnitRow[column])})
	}
	meant, doubted := units.Meant(headings)
	for i, column := range columns {
		_, isSquare := units.InHeader(column)
		if hasSquare = hasSquare || isSquare; isAsked || isSquare {
			all[column] = cmp.Or(given[column], saved[column], meant[i])
		}
		name := formulas.VariableNames([]string{column})[0]
		if _, err := units.Parse(all[column]); all[column] == "" && fault == nil {
			fault = fmt.Errorf("%q has no unit; give it one, as in --units %s=m, or %[2]s=1 for a pure number", column, name)
		} else if err != nil && fault == nil {
			fault = fmt.Errorf("in the header of %q, %w; correct it, or pass --units %s=UNIT", column, err, name)
		}
	}
	switch {
	case fault != nil && isAsked:
		return fmt.Errorf("%s: %w", t.fileName(), fault)
	case fault != nil && hasSquare:
		t.Notes = append(t.Notes, fmt.Sprintf("The header's units are not used, since %v.", fault))
	case fault == nil && len(all) > 0:
		if t.aim.Units = all; !isAsked {
			t.Notes = append(t.Notes, "The formulas are consistent with the header's units; --units none frees them.")
		}
		for _, i := range doubted {
			if column := columns[i]; given[column] == "" && saved[column] == "" {
				t.Warnings = append(t.Warnings, doubtDegrees(headings[i], meant[i]))
			}
		}
	}
	return nil
}

func doubtDegrees(h units.Heading, meant string) model.Warning {
	reading := "as degrees, such as °C, and not as coulombs or farads"
	if meant == h.Unit {
		reading = "as coulombs or farads, and not as degrees, such as °C"
	}
	return model.Warning{Code: "ambiguous_unit", Message: fmt.Sprintf("the unit %.40q of %.60q is read %s; to settle it, pass --units %s=UNIT",
		h.Unit, h.Name, reading, formulas.VariableNames([]string{h.Name})[0])}
}

// givenUnits finds the column of each unit by its name, its variable, or its name without the unit.
func (t *training) givenUnits(f *unitFlags) (map[string]string, error) {
	columns := slices.AppendSeq(t.measuredColumns(), maps.Keys(t.UnitRow))
	slices.Sort(columns)
	columns = slices.Compact(columns)
	given := map[string]string{}
	for _, pair := range f.units {
		if !slices.Contains(columns, pair[0]) {
			pair[0] = recipe.Unquote(pair[0])
		}
		column, ok := findColumn(columns, pair[0])
		if at := slices.IndexFunc(t.Variables, func(v model.Variable) bool { return v.Name == pair[0] }); at >= 0 {
			column, ok = t.Variables[at].Column, true
		}
		if !ok {
			return nil, fmt.Errorf("--units: %s has no column %.60q; %s", t.fileName(), pair[0], suggest.Name(pair[0], columns))
		} else if given[column] != "" {
			return nil, usagef("--units: %.60q has two units; keep one", column)
		}
		given[column] = pair[1]
	}
	return given, nil
}

func findColumn(columns []string, name string) (string, bool) {
	stems := slices.Clone(columns)
	for i, column := range columns {
		stems[i] = strings.TrimSpace(column[:strings.IndexAny(column+"[", "[(")])
	}
	for _, spellings := range [][]string{columns, formulas.VariableNames(columns), stems} {
		if at := slices.Index(spellings, name); at >= 0 && !slices.Contains(spellings[at+1:], name) {
			return columns[at], true
		}
	}
	return "", false
}

// measuredColumns are those in use that hold numbers. Words have no unit, and dates are in days.
func (t *training) measuredColumns() (columns []string) {
	for _, v := range t.Variables {
		if v.Level == "" && v.Origin == "" {
			columns = append(columns, v.Column)
		}
	}
	for _, e := range t.equations {
		if e.class == "" {
			columns = append(columns, e.target)
		}
	}
	if t.aim.Time != "" && !t.isTimeInDays() {
		columns = append(columns, t.aim.Time)
	}
	return columns
}

func (t *training) isTimeInDays() bool {
	return slices.ContainsFunc(t.Recipe.Inputs, func(v model.Variable) bool { return v.Column == t.aim.Time && v.Origin != "" })
}

// unitsFor lists the unit of each variable, and then of what an equation gives. It is nil if there are none.
func (t *training) unitsFor(e equation) (list []string) {
	if t.aim.Units == nil {
		return nil
	}
	parsed := map[string]units.Unit{} // A wide table has few different ones.
	of := func(column string, isDate bool) units.Unit {
		text := cmp.Or(t.aim.Units[column], map[bool]string{true: "day", false: "1"}[isDate])
		if _, isKnown := parsed[text]; !isKnown {
			parsed[text], _ = units.Parse(text)
		}
		return parsed[text]
	}
	for _, v := range t.Variables {
		list = append(list, of(v.Column, v.Origin != "").String())
	}
	target := of(e.target, false)
	if t.aim.Time != "" {
		target = target.Times(of(t.aim.Time, true), -1)
	}
	return append(list, target.String())
}

// quantities returns the numbers of a written formula that carry units, by node too.
func (t *training) quantities(data gp.Data, f gp.Formula, groupNames []string) (list []model.Quantity, byNode map[int]string, isConsistent bool) {
	numbers, isConsistent, _ := gp.UnitsOf(data, f.Written, t.vocabulary().Definitions...)
	byNode = map[int]string{}
	for _, n := range numbers {
		node := f.Written[n.Node]
		q := model.Quantity{Value: model.Score(math.Abs(node.Value)), Unit: n.Unit, SIUnit: n.SIUnit}
		if node.Op == tree.Var {
			q.Name, q.Value = groupNames[int(node.Index)-len(t.Variables)], model.Score(math.NaN())
		}
		q.SIValue = model.Score(numberOr(fmt.Sprintf("%.14g", float64(q.Value)*n.InSI), math.NaN())) // without the conversion's rounding
		list, byNode[n.Node] = append(list, q), n.Unit
	}
	return list, byNode, isConsistent && t.scalesAgree(data, f)
}

// scalesAgree is false of a formula that lacks a factor between two units of one dimension.
func (t *training) scalesAgree(data gp.Data, f gp.Formula) bool {
	if data.Units == nil {
		return true
	}
	all := make([]units.Unit, len(data.Units))
	for j, text := range data.Units {
		column := t.TargetName
		if j < len(t.Variables) {
			column = t.Variables[j].Column
		}
		if !slices.Contains(t.Recipe.Percent, column) { // Cells with a % sign are fractions already.
			all[j], _ = units.Parse(text)
		}
	}
	last := len(all) - 1
	return units.ScalesAgree(t.vocabulary().Definitions.Expand(f.Written), all[:last], all[last])
}
