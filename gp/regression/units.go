package regression

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/internal/units"
	"github.com/gpreg/gpreg/tree"
)

// Units say where the columns' units come from. The zero value uses them only if the header has each in square brackets.
type Units struct {
	Given      map[string]string // by column, as in {"r": "km"}; the header must have the rest
	FromHeader bool              // every column must have a unit, even if none is given
	None       bool              // no units are used
}

func isClassic(o gp.Options) bool {
	return o.Engine == "classic" || o.Operators != 0 && !o.Operators.Has(tree.Mul)
}

// setUnits gives every column in use its unit.
func (p *Problem) setUnits() error {
	o, search := p.options.Units, p.options.Search
	isGiven := o.FromHeader || len(o.Given) > 0
	isAsked := isGiven || search.DimensionlessConstants
	switch {
	case o.None && search.DimensionlessConstants:
		return recipe.Usagef("--dimensionless-constants needs units, and --units none refuses them; leave one out")
	case o.None || isClassic(search) && !isAsked: // The classic engine takes no units.
		p.spec.Units = nil
		return nil
	case !isAsked && !p.isSearch, p.spec.Units != nil && !isGiven:
		return nil
	}
	given, err := p.givenUnits()
	if err != nil {
		return err
	}
	known := func(column string) string { return cmp.Or(given[column], p.spec.Units[column]) }
	var headings []units.Heading
	for _, column := range p.measuredColumns() {
		inHeader, _ := units.InHeader(column)
		inRow, _ := units.InHeader("x " + p.rows.UnitRow[column])
		unit := cmp.Or(known(column), inHeader, inRow, p.rows.UnitRow[column])
		headings = append(headings, units.Heading{Name: column, Unit: unit})
	}
	meant, ambiguous := units.Meant(headings)
	all, hasSquare, fault := map[string]string{}, false, error(nil)
	for i, h := range headings {
		_, isSquare := units.InHeader(h.Name)
		hasSquare = hasSquare || isSquare
		if isAsked || isSquare {
			all[h.Name] = cmp.Or(known(h.Name), meant[i])
		}
		fault = cmp.Or(fault, checkUnit(h.Name, all[h.Name]))
	}
	switch {
	case fault != nil && isAsked:
		return p.errorf("%w", fault)
	case fault != nil && hasSquare:
		p.notef("The header's units are not used, since %v.", fault)
	case fault == nil && len(all) > 0:
		if !isAsked {
			p.notef("The formulas are consistent with the header's units; --units none frees them.")
		}
		for _, i := range ambiguous {
			if known(headings[i].Name) == "" {
				p.rows.Warnings = append(p.rows.Warnings, warnOfDegrees(headings[i], meant[i])...)
			}
		}
		p.spec.Units = all
	}
	return nil
}

func variableName(column string) string { return formulas.VariableNames([]string{column})[0] }

func checkUnit(column, unit string) error {
	if unit == "" {
		return fmt.Errorf("%q has no unit; give it one, as in --units %s=m, or %[2]s=1 for a pure number",
			column, variableName(column))
	}
	if _, err := units.Parse(unit); err != nil {
		return fmt.Errorf("in the header of %q, %w; correct it, or pass --units %s=UNIT", column, err, variableName(column))
	}
	return nil
}

func warnOfDegrees(h units.Heading, meant string) []model.Warning {
	reading := "as degrees, such as °C, and not as coulombs or farads"
	if meant == h.Unit {
		reading = "as coulombs or farads, and not as degrees, such as °C"
	}
	return warningf("ambiguous_unit", "the unit %.40q of %.60q is read %s; to settle it, pass --units %s=UNIT",
		h.Unit, h.Name, reading, variableName(h.Name))
}

// givenUnits finds the column of each unit by its name, its variable, or its name without the unit.
func (p *Problem) givenUnits() (map[string]string, error) {
	columns := slices.AppendSeq(p.measuredColumns(), maps.Keys(p.rows.UnitRow))
	slices.Sort(columns)
	columns = slices.Compact(columns)
	given := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.options.Units.Given)) {
		unit := p.options.Units.Given[name]
		if !slices.Contains(columns, name) {
			name = recipe.Unquote(name)
		}
		column, ok := findColumn(columns, name)
		if at := slices.Index(p.Names(), name); at >= 0 {
			column, ok = p.rows.Variables[at].Column, true
		}
		if !ok {
			return nil, fmt.Errorf("--units: %s has no column %.60q; %s", p.source.label(), name, suggest.Name(name, columns))
		} else if given[column] != "" {
			return nil, recipe.Usagef("--units: %.60q has two units; keep one", column)
		}
		given[column] = unit
	}
	return given, nil
}

// findColumn finds the one column that has a name as its own, as its variable's, or before its unit.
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

// measuredColumns are the columns in use that hold numbers. Words have no unit, and dates are in days.
func (p *Problem) measuredColumns() (columns []string) {
	for _, v := range p.rows.Variables {
		if v.Level == "" && v.Origin == "" {
			columns = append(columns, v.Column)
		}
	}
	for _, e := range p.equations {
		if e.class == "" {
			columns = append(columns, e.target)
		}
	}
	return append(columns, p.alsoMeasured...)
}

// checkSigmaUnit refuses error bars that are not in the unit of a target.
func (p *Problem) checkSigmaUnit() error {
	heading := func(column string) units.Heading {
		inHeader, _ := units.InHeader(column)
		return units.Heading{Name: column, Unit: cmp.Or(inHeader, p.rows.UnitRow[column])}
	}
	for _, target := range p.targets() {
		meant, _ := units.Meant([]units.Heading{heading(p.spec.Sigma), heading(target)})
		bars, barsErr := units.Parse(meant[0])
		own, ownErr := units.Parse(meant[1])
		if cmp.Or(barsErr, ownErr) == nil && !slices.Contains(meant, "") && !units.AreEqual(meant[0], meant[1]) {
			return p.errorf("the error bars %.60q are in %v, and %.60q is in %v; "+
				"convert one in the file, since no column is converted", p.spec.Sigma, bars, target, own)
		}
	}
	return nil
}

// unitOf takes a column without a unit for days if it holds dates, and otherwise for a pure number.
func (p *Problem) unitOf(column string, isDate bool) units.Unit {
	usual := "1"
	if isDate {
		usual = "day"
	}
	unit, _ := units.Parse(cmp.Or(p.spec.Units[column], usual))
	return unit
}

// unitList has the unit of each variable, and then of the target. It is nil if there are no units.
func (p *part) unitList() (list []string) {
	if p.spec.Units == nil {
		return nil
	}
	spelt := map[[2]string]string{} // A wide table has few different units, so each is parsed once.
	for _, v := range p.rows.Variables {
		key := [2]string{p.spec.Units[v.Column], v.Origin}
		if _, isKnown := spelt[key]; !isKnown {
			spelt[key] = p.unitOf(v.Column, v.Origin != "").String()
		}
		list = append(list, spelt[key])
	}
	return append(list, p.unitOf(p.target, false).String())
}

// quantities returns the numbers of a written formula that carry units, and their units by node.
func (p *part) quantities(data gp.Data, written tree.Tree, groupNames []string) (
	list []model.Quantity, byNode map[int]string, isConsistent bool) {
	numbers, isConsistent, _ := gp.UnitsOf(data, written, p.vocabulary().Definitions...)
	byNode = map[int]string{}
	for _, n := range numbers {
		node := written[n.Node]
		q := model.Quantity{Value: model.Score(math.Abs(node.Value)), Unit: n.Unit, SIUnit: n.SIUnit}
		if node.Op == tree.Var {
			q.Name, q.Value = groupNames[int(node.Index)-len(p.rows.Variables)], model.Score(math.NaN())
		}
		q.SIValue = model.Score(form.RoundTo(float64(q.Value)*n.InSI, 14)) // This hides the rounding of the conversion.
		list, byNode[n.Node] = append(list, q), n.Unit
	}
	return list, byNode, isConsistent && p.scalesAgree(data, written)
}

// scalesAgree is false of a formula that lacks a factor between two units of one dimension.
func (p *part) scalesAgree(data gp.Data, written tree.Tree) bool {
	if data.Units == nil {
		return true
	}
	all, last := make([]units.Unit, len(data.Units)), len(data.Units)-1
	for j, text := range data.Units {
		column := p.rows.TargetName
		if j < last {
			column = p.rows.Variables[j].Column
		}
		if !slices.Contains(p.rows.Recipe.Percent, column) { // Cells with a % sign are fractions already.
			all[j], _ = units.Parse(text)
		}
	}
	return units.ScalesAgree(p.expand(written), all[:last], all[last])
}
