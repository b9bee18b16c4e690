package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/tree"
)

func newModel(ctx context.Context, data *training, results []*gp.Result) *model.Model {
	parts, best := make([]*model.Model, len(results)), make([]gp.Formula, len(results))
	for i, result := range results {
		data.aim.Definitions, data.aim.Template = result.Settings.Define, result.Settings.Template // which a checkpoint may have given
		data.of(i).makeColumnsFor(result)
	}
	run.NewPool(run.Threads(results[0].Settings.Threads)).All(len(results), func(i int) {
		data, result, settings := data.of(i), results[i], results[i].Settings
		m := data.newPart(i, result.Warnings)
		m.Engine, m.Device, m.Math, m.Seed, m.Settings = settings.Engine, settings.Device, settings.Math, settings.Seed, newFitSettings(settings)
		m.Generations, m.Evaluations, m.Stopped, m.Broken, m.DataHash = result.Generations, result.Evaluations, string(result.Stopped), result.Broken, result.DataHash
		if m.Loss != "" {
			m.Loss = result.Loss
		}
		rows, strays := data.table(data.Data, i), straysOf(result.Best.Noise)
		sample := thinned(rows, strays)
		describe := func(formula gp.Formula) model.Formula {
			saved := data.savedFormula(i, formula, data.groupNames(formula), m.Loss)
			saved.KeptRMSE = keptRMSE(rows, formula, strays)
			if saved.Digits = digitsFor(sample, formula); settings.Costs != nil {
				saved.Cost = formula.Cost
			}
			return saved
		}
		for _, formula := range result.Front {
			m.Front = append(m.Front, describe(formula))
		}
		m.Best = describe(result.Best)
		data.addRivals(m, result, describe)
		data.assess(i, m, result.Best)
		m.Warnings = append(append(m.Warnings, doubtTest(m)...), doubtConstants(m.Best.Tuning)...)
		parts[i], best[i] = m, result.Best
	})
	whole := data.join(ctx, parts, best)
	for _, m := range append(parts, whole) {
		m.Seconds = secondsSince(results[0].Settings.Start)
	}
	return whole
}

// makeColumnsFor gives values to the levels that a result uses, where a category has only codes.
func (t *training) makeColumnsFor(result *gp.Result) {
	var trees []tree.Tree
	for _, f := range result.Front {
		trees = append(trees, f.Tree)
	}
	for _, rival := range result.Rivals {
		trees = append(trees, rival.Tree)
	}
	t.Features = t.Table().ColumnsFor(trees...)
}

// figure is a column of a table of formulas.
type figure struct {
	name  string
	value model.Score
	show  func(model.Score) string
}

func showDigits(score model.Score) string { return showScore("%.4g", score) }

// figuresOf lists a formula's errors beyond its RMSE and R2, which every table has.
func figuresOf(f model.Formula) (figures []figure) {
	add := func(prefix string, e model.Errors) {
		for _, optional := range []struct {
			name  string
			value *model.Score
		}{{"loss", e.Loss}, {"reduced_chi2", e.ReducedChi2}, {"accuracy", e.Accuracy}, {"auc", e.AUC}} {
			if optional.value != nil {
				figures = append(figures, figure{prefix + optional.name, *optional.value, showDigits})
			}
		}
	}
	if f.KeptRMSE != nil {
		figures = append(figures, figure{"kept_rmse", *f.KeptRMSE, showDigits})
	}
	if f.Test != nil {
		figures = append(figures, figure{"test_rmse", f.Test.RMSE, showDigits}, figure{"test_r2", f.Test.R2, showR2})
	}
	if add("", f.Errors); f.Test != nil {
		add("test_", f.Test.Errors)
	}
	return figures
}

// moreCells are the columns of CSV and TSV that follow the usual ones.
func moreCells(whole, part *model.Model, f model.Formula) (names, cells []string) {
	add := func(name, cell string) { names, cells = append(names, name), append(cells, cell) }
	for _, figure := range figuresOf(f) {
		add(figure.name, number(figure.value).String())
	}
	if part.Settings["cost"] != nil {
		add("cost", strconv.Itoa(f.Cost))
	}
	if part.Group != "" {
		var values []string
		for _, c := range f.PerGroup {
			values = append(values, fmt.Sprintf("%s[%s]=%v", c.Name, shell.Printable(c.Group), number(c.Value)))
		}
		add("per_group", strings.Join(values, " "))
	}
	if whole.Targets != nil {
		add("target", inert(part.Label(part.Target)))
	}
	return names, cells
}

func printFit(streams *streams, flags *formatFlags, m *model.Model) error {
	var lines strings.Builder
	records, tables := grid{nil}, []*table(nil)
	for _, part := range m.Parts() {
		if m.Targets != nil {
			lines.WriteString(shell.Printable(part.Label(part.Target)) + " = ")
		}
		lines.WriteString(part.Best.Text + "\n")
		for _, f := range part.Front {
			names, cells := moreCells(m, part, f)
			records = records.join(grid{append([]string{"size", "rmse", "r2", "best", "formula"}, names...), append([]string{
				strconv.Itoa(f.Size), number(f.RMSE).String(), number(f.R2).String(), strconv.FormatBool(f.Text == part.Best.Text), f.Text,
			}, cells...)})
		}
		front, err := frontTable(part, streams.outWidth)
		if err != nil {
			return err
		}
		tables = append(tables, front)
	}
	if flags.format == "formula" {
		_, err := fmt.Fprint(streams.out, lines.String())
		return err
	}
	return flags.print(streams, report{document: m, records: records, table: stack(append(tables, overview(m, streams.outWidth)...))})
}

// stack puts each table below the one before, and below any that that one has.
func stack(tables []*table) table {
	last := tables[0]
	for _, next := range tables[1:] {
		for last.below != nil {
			last = last.below
		}
		last.below = next
	}
	return *tables[0]
}

// shownFigures are those that fit a terminal: under another loss, the ones that matter most.
func shownFigures(f model.Formula) []figure {
	all := append([]figure{{"rmse", f.RMSE, showDigits}, {"r2", f.R2, showR2}}, figuresOf(f)...)
	return slices.DeleteFunc(all, func(c figure) bool {
		name, isTest := strings.CutPrefix(c.name, "test_")
		isUsual := name == "rmse" || name == "r2"
		return f.Accuracy != nil && (isUsual || isTest && name != "accuracy") || isTest && name == "rmse" && (f.Loss != nil || f.ReducedChi2 != nil)
	})
}

func frontTable(m *model.Model, width int) (*table, error) {
	front := &table{footer: fmt.Sprintf("* %s = %s", m.Label(m.Target), m.Best.Text), wrapAt: width}
	for _, f := range m.Front {
		text, err := roundedText(m, f)
		if err != nil {
			return nil, err
		}
		header, row := []string{"size"}, []string{strconv.Itoa(f.Size)}
		if m.Settings["cost"] != nil {
			header, row = append(header, "cost"), append(row, strconv.Itoa(f.Cost))
		}
		for _, c := range shownFigures(f) {
			header, row = append(header, strings.ReplaceAll(c.name, "_", " ")), append(row, c.show(c.value))
		}
		front.header, front.align = append(header, "best", "formula"), append(slices.Repeat(tw.Alignment{tw.AlignRight}, len(header)+1), tw.AlignLeft)
		front.rows = append(front.rows, append(row, map[bool]string{true: "*"}[f.Text == m.Best.Text], text))
	}
	front.postscript = slices.Concat(describeParts(m), describeConstants(m, width), noiseLines(m, width))
	rivals, err := rivalsTable(m, width)
	if err != nil {
		return nil, err
	}
	tables := []*table{front, groupsTable(m), rivals}
	if m.Bootstrap != nil && m.Bootstrap.Resamples > 0 {
		tables = append(tables, bootstrapTable(m.Bootstrap, width))
	}
	return new(stack(slices.DeleteFunc(tables, func(t *table) bool { return t == nil }))), nil
}

// showR2 keeps a wild one, on held-out rows, from widening its column.
func showR2(r2 model.Score) string {
	if r2 < -99 {
		return showScore("%.2g", r2)
	}
	return showScore("%.5f", r2)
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
