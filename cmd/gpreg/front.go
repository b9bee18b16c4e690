package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

func newModel(data *training, result *gp.Result) *model.Model {
	settings := result.Settings
	m := &model.Model{
		FormatVersion: model.FormatVersion, Version: version(),
		Engine: settings.Engine, Device: settings.Device, Math: settings.Math, Seed: settings.Seed,
		Generations: result.Generations, Evaluations: result.Evaluations,
		Seconds: secondsSince(settings.Start),
		Stopped: string(result.Stopped), Warnings: data.savedWarnings(result.Warnings),
		Data: data.path, Target: data.TargetName, Rows: len(data.Target), Variables: data.Variables,
		Reading: *data.Recipe, Notes: data.Notes,
		DataHash: result.DataHash, Settings: newFitSettings(settings),
		Ranges: data.ranges(),
	}
	for _, formula := range result.Front {
		saved := data.savedFormula(formula)
		if saved.Test = data.test(formula.Tree); saved.Size == result.Best.Tree.Size() {
			m.Best = saved
		}
		m.Front = append(m.Front, saved)
	}
	m.Best.Tuning = data.assess(result.Best)
	m.Warnings = append(append(m.Warnings, data.doubtTest(m.Best)...), doubtConstants(m.Best.Tuning)...)
	return m
}

func (t *training) savedFormula(f gp.Formula) model.Formula {
	return model.Formula{Text: formulas.Format(f.Tree, recipe.Names(t.Variables)), Size: f.Tree.Size(), RMSE: model.Score(f.RMSE), R2: model.Score(f.R2)}
}

// savedWarnings returns the data's warnings and then more. JSON gets a list, never null.
func (t *training) savedWarnings(more []gp.Warning) []model.Warning {
	warnings := append([]model.Warning{}, t.Warnings...)
	for _, warning := range more {
		warnings = append(warnings, model.Warning{Code: warning.Code, Message: warning.Message})
	}
	return warnings
}

type frontRecord struct {
	Size    int    `csv:"size"`
	RMSE    number `csv:"rmse"`
	R2      number `csv:"r2"`
	Best    bool   `csv:"best"`
	Formula string `csv:"formula"`
}

// testedRecord is a frontRecord with held-out rows.
type testedRecord struct {
	Size     int    `csv:"size"`
	RMSE     number `csv:"rmse"`
	R2       number `csv:"r2"`
	Best     bool   `csv:"best"`
	Formula  string `csv:"formula"`
	TestRMSE number `csv:"test_rmse"`
	TestR2   number `csv:"test_r2"`
}

const tableDigits = 4

func printFit(streams *streams, flags *formatFlags, m *model.Model) error {
	if flags.format == "formula" {
		_, err := fmt.Fprintln(streams.out, m.Best.Text)
		return err
	}
	front, err := frontTable(m, streams.outWidth)
	if err != nil {
		return err
	}
	var records []frontRecord
	var tested []testedRecord
	for _, f := range m.Front {
		r := frontRecord{f.Size, number(f.RMSE), number(f.R2), f.Text == m.Best.Text, f.Text}
		if records = append(records, r); f.Test != nil {
			tested = append(tested, testedRecord{r.Size, r.RMSE, r.R2, r.Best, r.Formula, number(f.Test.RMSE), number(f.Test.R2)})
		}
	}
	if tested != nil {
		return flags.print(streams, report{document: m, records: tested, table: front})
	}
	return flags.print(streams, report{document: m, records: records, table: front})
}

func frontTable(m *model.Model, width int) (table, error) {
	front := table{header: []string{"size", "rmse", "r2"}, footer: fmt.Sprintf("* %s = %s", m.Target, m.Best.Text), wrapAt: width}
	if m.Best.Test != nil {
		front.header = append(front.header, "test rmse", "test r2")
	}
	front.align = append(slices.Repeat(tw.Alignment{tw.AlignRight}, len(front.header)+1), tw.AlignLeft)
	front.header = append(front.header, "best", "formula")
	for _, f := range m.Front {
		parsed, err := m.Tree(f)
		if err != nil {
			return table{}, err
		}
		row, mark := []string{strconv.Itoa(f.Size), showScore("%.4g", f.RMSE), showR2(f.R2)}, ""
		if f.Test != nil {
			row = append(row, showScore("%.4g", f.Test.RMSE), showR2(f.Test.R2))
		}
		if f.Text == m.Best.Text {
			mark = "*"
		}
		front.rows = append(front.rows, append(row, mark, formulas.FormatRounded(parsed, recipe.Names(m.Variables), tableDigits)))
	}
	if t := m.Best.Tuning; t != nil {
		front.postscript = describeConstants(t, width)
	}
	if m.Bootstrap != nil && m.Bootstrap.Resamples > 0 {
		var text strings.Builder
		if err := bootstrapTable(m.Bootstrap, width).write(&text, true); err != nil {
			return table{}, err
		}
		front.postscript = append(front.postscript, "", strings.TrimSuffix(text.String(), "\n"))
	}
	return front, nil
}

// showR2 keeps a wild one, on held-out rows, from widening its column.
func showR2(r2 model.Score) string {
	if r2 < -99 {
		return showScore("%.2g", r2)
	}
	return showScore("%.5f", r2)
}

// describeConstants gives the standard errors of a formula that is short enough to be read.
func describeConstants(t *model.Tuning, width int) (lines []string) {
	const mostListed = 6
	if len(t.Constants) == 0 || len(t.Constants) > mostListed {
		return nil
	}
	lines = wrapFormula("  as "+t.Symbolic+", with standard errors:", max(cmp.Or(width, math.MaxInt), usualWidth/2))
	for _, c := range t.Constants {
		lines = append(lines, fmt.Sprintf("  %s = %s ± %s", c.Name, showScore("%.7g", model.Score(c.Value)), showScore("%.2g", c.StdErr)))
	}
	return lines
}

func showScore(format string, score model.Score) string {
	switch text := fmt.Sprintf(format, score); {
	case math.IsNaN(float64(score)) || math.IsInf(float64(score), 0):
		return "-"
	case text == fmt.Sprintf(format, math.Copysign(0, -1)): // A mean's R2 can round to just below zero.
		return text[1:]
	default:
		return text
	}
}
