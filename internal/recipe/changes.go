package recipe

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/units"
)

// This file warns of new data that is written otherwise than the data of the fit, where only the user can say what is meant.

// changes returns the warnings about some rows.
func (b *binding) changes(f frame) (warnings []Warning) {
	for _, name := range b.columns {
		column := f.columns[name]
		if levels := b.Levels[name]; len(levels) > 0 {
			warnings = append(warnings, warnOfMatches(column, levels)...)
		}
		if fitted := b.UnitRow[name]; fitted != "" && column.Unit != "" && !units.AreEqual(fitted, column.Unit) {
			warnings = append(warnings, Warning{"unit_changed", fmt.Sprintf(
				"%.60q is in %.40q, and the model was fitted in %.40q; convert it in the file, since no column is converted",
				name, column.Unit, fitted)})
		}
	}
	return warnings
}

// percents lists the columns that have a % sign.
func (f frame) percents() (columns []string) {
	for name, column := range f.columns {
		if column.IsPercent {
			columns = append(columns, name)
		}
	}
	slices.Sort(columns)
	return columns
}

// warnOfPercents finds a variable that has gained or lost its % signs, and is a hundred times too large or too small for
// its range.
func (r *Recipe) warnOfPercents(percents []string, variables []Variable, values [][]float64,
	ranges map[string][2]float64) (warnings []Warning) {
	for j, v := range variables {
		ends, hasRange := ranges[v.Name]
		hasSigns := slices.Contains(percents, v.Column)
		if !hasRange || hasSigns == slices.Contains(r.Percent, v.Column) {
			continue
		}
		now := Describe(values[j], nil)
		decades := math.Log10(max(-now.Min, now.Max) / max(-ends[0], ends[1]))
		if hasSigns && decades < -1 {
			warnings = append(warnings, Warning{"percent_changed", fmt.Sprintf(
				"%.60q has %% signs, so that 50%% is read as 0.5, and the model was fitted to plain numbers from %.4g to %.4g; "+
					"if those were percentages, remove the signs",
				v.Column, ends[0], ends[1])})
		} else if !hasSigns && decades > 0.5 {
			warnings = append(warnings, Warning{"percent_changed", fmt.Sprintf(
				"%.60q has no %% signs, and the model was fitted with them, so that 50%% was 0.5; "+
					"if these are percentages, add the signs or divide by 100", v.Column)})
		}
	}
	return warnings
}

// Changes warns of what differs from the data of the fit, whose variables had some ranges.
func (b *Batch) Changes(ranges map[string][2]float64) []Warning {
	return append(b.binding.changes(b.frame), b.binding.warnOfPercents(b.frame.percents(), b.variables, b.Values, ranges)...)
}

// WarnOfPercents warns of variables that differ in their % signs from those of the fit, which had some ranges.
func (d *Data) WarnOfPercents(ranges map[string][2]float64) {
	d.Warnings = append(d.Warnings, d.Recipe.warnOfPercents(d.percents, d.Variables, d.Features, ranges)...)
}

// rememberSpelling records how the columns in use are written.
func (r *Recipe) rememberSpelling(column *datasets.Column) {
	if column.IsPercent {
		r.Percent = append(r.Percent, column.Name)
	}
	if column.Unit != "" {
		if r.UnitRow == nil {
			r.UnitRow = map[string]string{}
		}
		r.UnitRow[column.Name] = column.Unit
	}
}
