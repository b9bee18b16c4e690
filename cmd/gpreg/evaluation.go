package main

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/shell"
)

// evaluation is the result of eval: a model without the fields that describe a search, which those here hide.
type evaluation struct {
	*model.Model
	Engine      any `json:"engine,omitempty"`
	Device      any `json:"device,omitempty"`
	Math        any `json:"math,omitempty"`
	Seed        any `json:"seed,omitempty"`
	Generations any `json:"generations,omitempty"`
	Evaluations any `json:"evaluations,omitempty"`
	Seconds     any `json:"seconds,omitempty"`
	Stopped     any `json:"stopped,omitempty"`

	Targets []evaluation `json:"targets,omitempty"`
}

func newEvaluation(m *model.Model) evaluation {
	e := evaluation{Model: m}
	for _, part := range m.Targets {
		e.Targets = append(e.Targets, newEvaluation(part))
	}
	return e
}

func (e evaluation) report(width int) report {
	records, tables := grid{nil}, []*table(nil)
	for _, part := range e.Parts() {
		records, tables = records.join(scoreRecords(e.Model, part)), append(tables, scoreTable(part, width))
	}
	return report{document: e, records: records, table: stack(append(tables, overview(e.Model, width)...))}
}

// join adds the records of another grid, by the names of its columns, since not every target has the same figures.
func (g grid) join(other grid) grid {
	for i, name := range other[0] {
		if slices.Contains(g[0], name) {
			continue
		}
		at := 0
		if i > 0 {
			at = slices.Index(g[0], other[0][i-1]) + 1
		}
		for row := range g {
			g[row] = slices.Insert(g[row], at, "")
		}
		g[0][at] = name
	}
	for _, cells := range other[1:] {
		record := make([]string, len(g[0]))
		for i, name := range other[0] {
			record[slices.Index(g[0], name)] = cells[i]
		}
		g = append(g, record)
	}
	return g
}

// scoreRecords repeat the formula's figures for each tuned constant, so that a refit is still one table.
func scoreRecords(whole, m *model.Model) grid {
	best := m.Best
	header := []string{"rows", "size", "rmse", "r2", "formula"}
	cells := []string{strconv.Itoa(m.Rows), strconv.Itoa(best.Size), number(best.RMSE).String(), number(best.R2).String(), best.Text}
	names, more := moreCells(whole, m, best)
	if best.Tuning == nil {
		return grid{slices.Concat(header, names), slices.Concat(cells, more)}
	}
	records := grid{slices.Concat(header, []string{"rss", "aic", "bic", "constant", "value", "stderr"}, names)}
	add := func(name string, value float64, stdErr model.Score) {
		records = append(records, slices.Concat(cells, []string{
			number(best.RSS).String(), number(best.AIC).String(), number(best.BIC).String(), name, number(value).String(), number(stdErr).String(),
		}, more))
	}
	if len(best.Constants)+len(best.PerGroup) == 0 {
		add("", math.NaN(), model.Score(math.NaN()))
	}
	for _, c := range best.Constants {
		add(c.Name, c.Value, c.StdErr)
	}
	for _, c := range best.PerGroup {
		add(c.Name+"["+shell.Printable(c.Group)+"]", c.Value, *c.StdErr)
	}
	return records
}

func scoreTable(m *model.Model, width int) *table {
	best := m.Best
	figures := &table{
		header: []string{"rows", "size", "rmse", "r2"},
		rows:   [][]string{{strconv.Itoa(m.Rows), strconv.Itoa(best.Size), showScore("%.6g", best.RMSE), showScore("%.6g", best.R2)}},
		footer: m.Label(m.Target) + " = " + best.Text, postscript: append(describeUnits(best, false), noiseLines(m, width)...),
		below: groupsTable(m),
	}
	if best.Curve != "" {
		figures.postscript = append(wrapFormula("  as "+namedForm(best), proseWidth(width)), figures.postscript...)
	}
	add := func(name, cell string) {
		figures.header, figures.rows[0] = append(figures.header, name), append(figures.rows[0], cell)
	}
	for _, c := range figuresOf(best) {
		add(strings.ReplaceAll(c.name, "_", " "), showScore("%.6g", c.value))
	}
	if best.Tuning != nil {
		add("rss", showScore("%.6g", best.RSS))
		add("aic", showScore("%.2f", best.AIC))
		add("bic", showScore("%.2f", best.BIC))
	}
	if figures.align = slices.Repeat(tw.Alignment{tw.AlignRight}, len(figures.header)); best.Tuning == nil || len(best.Constants) == 0 {
		return figures
	}
	columns := 3
	if m.IsExact() {
		columns = 2
	}
	constants := &table{
		header: []string{"constant", "value", "stderr"}[:columns],
		align:  tw.Alignment{tw.AlignLeft, tw.AlignRight, tw.AlignRight}[:columns], below: figures,
	}
	for _, c := range best.Constants {
		constants.rows = append(constants.rows, []string{c.Name, showValue(m, c), showScore("%.4g", c.StdErr)}[:columns])
	}
	return constants
}
