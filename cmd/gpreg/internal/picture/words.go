package picture

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/spell"
)

const intervalLabel, bandLabel = "95% prediction interval", "95% confidence band"

var bandCaptions = map[string]string{
	intervalLabel: " The band should hold 95% of new measurements.",
	bandLabel:     " The band shows how well the curve itself is known.",
}

// headline is the formula, unless that would take over the picture.
func headline(m *model.Model, title string) string {
	const mostLetters = 170
	if formula := display.RoundedFormula(m, m.Best); utf8.RuneCountInString(formula) <= mostLetters {
		return m.LeftSide() + " = " + formula
	}
	return fmt.Sprintf("%s, by a formula of size %d", title, m.Best.Size)
}

func (f *fit) figures() string {
	best := f.Model.Best
	text := errorFigures(best.RMSE, best.R2) + " on " + countRows(f.Model.Rows)
	if best.KeptRMSE != nil {
		text = fmt.Sprintf("%s on %s, without %s", errorFigures(*best.KeptRMSE, best.KeptR2),
			countRows(f.Model.Rows-len(f.strays())), spell.Plural(len(f.strays()), "outlier"))
	}
	if test := best.Test; test != nil {
		text += fmt.Sprintf("; %s on %s held out", errorFigures(test.RMSE, test.R2), display.Count(test.Rows))
	}
	return text
}

func errorFigures(rmse, r2 model.Score) string {
	if !plot.IsFinite(float64(rmse)) {
		return "Not defined everywhere"
	} else if !plot.IsFinite(float64(r2)) {
		return "RMSE " + spell.Float("%.4g", rmse)
	}
	return "R² " + spell.Float("%.4f", r2) + " and RMSE " + spell.Float("%.4g", rmse)
}

func countRows(rows int) string {
	if rows == 1 {
		return "1 row"
	}
	return display.Count(rows) + " rows"
}

// columnTitle adds any unit that the column's name lacks.
func columnTitle(m *model.Model, column string) string {
	unit := cmp.Or(m.Units[column], m.Reading.UnitRow[column])
	if display.IsUnit(unit) && !strings.ContainsAny(column, "([") {
		return column + " (" + unit + ")"
	}
	return column
}

// VariableTitle names a variable on an axis, as its column is named.
func VariableTitle(m *model.Model, v model.Variable) string {
	if v.Origin != "" {
		return v.Column + " (days from " + v.Origin + ")"
	} else if v.Level != "" {
		return v.Name
	}
	return columnTitle(m, v.Column)
}

// The legend has the same words in every plot.
const rowsLabel, heldOutLabel = "data", "held out"

// RowsRemark returns the end of a caption, which explains the shades of a long table and the crosses of outliers.
func RowsRemark(rows, strays int) (remark string) {
	if rows > plot.MostDots {
		remark = fmt.Sprintf(" All %s rows are drawn, and a stronger shade holds more of them.", display.Count(rows))
	}
	if strays > 0 {
		remark += " Crosses are outliers, which were left out of the fit. A far one is drawn at the edge, with its value."
	}
	return remark
}
