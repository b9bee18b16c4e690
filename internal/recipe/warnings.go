package recipe

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/units"
)

// Spread describes the values that are not missing. With none, its figures are NaN.
type Spread struct {
	Count          int
	Min, Max, Mean float64
}

// Describe measures the rows that are kept, or all for nil.
func Describe(values []float64, kept []bool) Spread {
	s, sum := Spread{Min: math.Inf(1), Max: math.Inf(-1)}, 0.0
	const shrink = 0x1p-32 // This keeps the sum from overflowing.
	for row, value := range values {
		if value == value && (kept == nil || kept[row]) {
			s.Count, sum = s.Count+1, sum+value*shrink
			if value < s.Min {
				s.Min = value
			}
			if value > s.Max {
				s.Max = value
			}
		}
	}
	if s.Count == 0 {
		return Spread{0, math.NaN(), math.NaN(), math.NaN()}
	}
	s.Mean = sum / float64(s.Count) / shrink
	return s
}

// warnOfValues notes the percentages in the columns in use, and warns of numbers that seem to mean no value.
func (s *Survey) warnOfValues(used []*Field) {
	var percents []string
	places := map[float64][]string{}
	for _, f := range used {
		if f.IsPercent {
			percents = append(percents, f.Name)
		}
		if f.Kind != datasets.Number || f.Formula != "" {
			continue
		}
		if value, count := findSentinel(f.Values, s.kept); count > 0 {
			places[value] = append(places[value], fmt.Sprintf("%d in %.60q", count, f.Name))
		}
	}
	if percents != nil {
		s.notef("Percentages are read as fractions, so that 50%% is 0.5, in %s.", list(quoted(percents)))
	}
	for _, value := range slices.Sorted(maps.Keys(places)) {
		s.warnf("likely_sentinel", "cells of %v lie far from the other values (%s); "+
			"if that means no value, pass --missing %[1]v", value, list(places[value]))
	}
}

var nines = regexp.MustCompile(`^-?(0\.)?9\.?9[9.]*(e\+\d+)?$`)

// findSentinel looks for a code for a missing value, such as -999: an extreme that stands alone, and is either repeated
// or all nines.
func findSentinel(values []float64, kept []bool) (sentinel float64, count int) {
	const leastOthers = 5
	all := Describe(values, kept)
	for _, extreme := range []float64{all.Min, all.Max} {
		isNines := nines.MatchString(strconv.FormatFloat(extreme, 'g', -1, 64))
		if !isNines && (extreme >= 0 || extreme != math.Floor(extreme)) && math.Abs(extreme) < 1e20 {
			continue
		}
		low, high, distinct, count := math.Inf(1), math.Inf(-1), map[float64]bool{}, 0
		for row, value := range values {
			if kept[row] && value == extreme {
				count++
			} else if kept[row] && value == value {
				low, high = min(low, value), max(high, value)
				if len(distinct) < leastOthers {
					distinct[value] = true
				}
			}
		}
		gap := max(low-extreme, extreme-high)
		isFar := gap > high-low || extreme < 0 && low >= 0 && (isNines || gap > 1 || count*len(distinct) > all.Count)
		if len(distinct) == leastOthers && isFar && (count > 1 || isNines && math.Abs(extreme) > 1) {
			return extreme, count
		}
	}
	return 0, 0
}

// warnOfHeader warns when a row of data may have passed for the header, by one cell of text.
func (s *Survey) warnOfHeader(used []*Field) {
	for _, f := range used {
		if _, err := strconv.ParseFloat(f.Name, 64); err != nil || s.choice.Header != 0 || s.choice.Names != nil {
			return
		}
	}
	s.warnf("numeric_header", "line %d is read as the header, but the names in use are all numbers; "+
		"if it is data, pass --header none", s.Layout.HeaderLine)
}

// warnOfCopies warns of a feature that is the target again, or is so in other units.
func (d *Data) warnOfCopies() {
	const (
		leastRows = 10
		mostRows  = 10_000
		nearly    = 0.1 // of the target's deviation
	)
	if len(d.Features) < 2 {
		return
	}
	step := len(d.Target)/mostRows + 1
	var feature, target []float64
	for j, v := range d.Variables {
		feature, target = feature[:0], target[:0]
		for row := 0; row < len(d.Features[j]); row += step {
			if x, y := d.Features[j][row], d.Target[row]; x == x && y == y {
				feature, target = append(feature, x), append(target, y)
			}
		}
		if len(target) < leastRows {
			continue
		}
		scale := stat.StdDev(target, nil) * math.Sqrt(float64(len(target)))
		isCopy := floats.Distance(feature, target, 2) < nearly*scale || math.Abs(stat.Correlation(feature, target, nil)) > 1-1e-7
		if isCopy && !IsDerived(d.Recipe, v.Column) {
			d.Warnings = append(d.Warnings, Warning{"copies_target", fmt.Sprintf(
				"%.60q is nearly a copy of the target, so a formula can hardly do better; "+
					"if it would not be known in advance, leave it out with --ignore %s", v.Column, v.Name)})
		}
	}
}

// Skipped says which parts of a file were passed over on a guess, once its rows are read.
func Skipped(reader *datasets.Reader) (notes []string) {
	l, given := reader.Layout(), reader.Options()
	if len(l.Sheets) > 1 && given.Sheet == "" {
		notes = append(notes, fmt.Sprintf("Reading the sheet %q; --sheet chooses from %s.", l.Sheet, list(quoted(l.Sheets))))
	}
	if l.SkippedAbove > 0 && l.HeaderLine > 0 && given.Header == 0 {
		notes = append(notes, fmt.Sprintf("The header is on line %d, and the text above it is skipped; "+
			"--header chooses another line.", l.HeaderLine))
	} else if l.SkippedAbove > 0 {
		notes = append(notes, fmt.Sprintf("The data starts on line %d, and the text above it is skipped.", l.FirstLine))
	}
	if l.UnitsLine > 0 {
		notes = append(notes, fmt.Sprintf("Line %d gives units; if it gives the names, pass --header %[1]d.", l.UnitsLine))
	}
	if l.FooterLine > 0 && given.Footer == nil {
		notes = append(notes, fmt.Sprintf("The notes or totals from line %d on are skipped; --footer 0 reads them as data.",
			l.FooterLine))
	}
	if l.Subtotals != nil {
		notes = append(notes, fmt.Sprintf("The subtotals on %s are left out; --footer 0 reads them as data.",
			datasets.NameLines(l.Subtotals)))
	}
	return notes
}

// ReaderWarnings returns a reader's warnings, once its rows are read.
func ReaderWarnings(reader *datasets.Reader) (warnings []Warning) {
	for _, warning := range reader.Warnings() {
		warnings = append(warnings, Warning(warning))
	}
	return warnings
}

// list joins the first few items, and counts the rest.
func list(items []string) string {
	const mostListed = 6
	if len(items) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed-1], ", "), len(items)-mostListed+1)
	}
	return strings.Join(items, ", ")
}

func quoted(names []string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = fmt.Sprintf("%.60q", name)
	}
	return all
}

// The rest of this file warns of new data that is written otherwise than the data of the fit, where only
// the user can say what is meant.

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
