package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/shell"
)

func (o *outcome) report(width int) report {
	tables := []*table{o.runsTable()}
	if o.Summary != nil {
		tables = append(tables, o.Summary.table())
	}
	if shown := o.shown(); o.Best == nil && shown.Feasible {
		tables = append(tables, o.frontTable(width))
	} else {
		tables = append(tables, o.solutionTables(shown, width)...)
	}
	for i, t := range tables[1:] {
		tables[i].below = t
	}
	return report{document: o, records: gridOf(o.rows()), table: *tables[0]}
}

// rows has one for each run or, with several objectives, for each solution of the front.
func (o *outcome) rows() (rows []named) {
	genome := func(s ga.Solution) field { return field{"genome", genomeCell{&s}} }
	for i, s := range o.Front {
		row := append(s.fields(nil, o.objectiveNames), field{"feasible", s.Feasible})
		if s.Values == nil {
			row = append(row, genome(o.front[i]))
		}
		rows = append(rows, row)
	}
	for i := 0; o.Best != nil && i < len(o.result.Runs); i++ {
		r := o.result.Runs[i]
		record := newSolutionRecord(o.instance, r.Best, 0)
		if len(record.Outputs) > 0 { // A command's usual reply is the fitness itself.
			record.Outputs = slices.DeleteFunc(record.Outputs, func(f field) bool { return f == field{"fitness", *record.Fitness} })
		}
		rows = append(rows, record.fields(named{
			{"seed", r.Seed}, {"fitness", *record.Fitness}, {"feasible", record.Feasible},
			{"generations", r.Generations}, {"evaluations", r.Evaluations}, {"stopped", r.Stopped}, genome(r.Best),
		}, nil))
	}
	return rows
}

// genomeCell is spelt only if it is printed.
type genomeCell struct{ solution *ga.Solution }

func (c genomeCell) String() string { return string(appendGenome(nil, *c.solution)) }

func (o *outcome) runsTable() *table {
	runs := &table{
		header: []string{"seed", "fitness", "generations", "evaluations", "stopped"},
		align:  tw.Alignment{tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignLeft},
	}
	if o.Best == nil {
		runs.header[1] = "hypervolume"
	}
	for _, r := range o.runRecords() {
		figure := r.figure().rounded()
		if !r.Feasible {
			figure = "infeasible " + figure
		}
		runs.rows = append(runs.rows, []string{fmt.Sprint(r.Seed), figure, fmt.Sprint(r.Generations), fmt.Sprint(r.Evaluations), string(r.Stopped)})
	}
	return runs
}

func (o *outcome) solutionTables(s solutionRecord, width int) []*table {
	lines, cut := genomeLines(o.result.BestRun.Best, width)
	first := &table{header: []string{"genome"}, align: tw.Alignment{tw.AlignLeft}, rows: slices.Collect(slices.Chunk(lines, 1))}
	if s.Seed != nil {
		first.header[0] = fmt.Sprint("best genome, from seed ", *s.Seed)
	}
	if cut {
		first.footer = "--format json gives the whole genome."
	}
	if s.Values != nil {
		if first = s.valuesTable(); s.Seed != nil {
			first.header[1] = fmt.Sprint("value from seed ", *s.Seed)
		}
	}
	tables := []*table{first}
	if len(s.Constraints) > 0 {
		tables = append(tables, s.constraintsTable(width))
	}
	if s.Printed != "" {
		printed := &table{isText: true}
		for line := range strings.Lines(s.Printed) {
			printed.postscript = append(printed.postscript, shell.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  ")))
		}
		tables = append(tables, printed)
	}
	return tables
}

// frontTable shows as many columns as fit, of rows that are spread along the front.
func (o *outcome) frontTable(width int) *table {
	const mostRows = 20
	shown := min(len(o.Front), mostRows)
	cells := make([][]string, 1+shown)
	rows := make([]named, shown)
	for i := range rows {
		rows[i] = o.Front[i*(len(o.Front)-1)/max(shown-1, 1)].fields(nil, o.objectiveNames)
	}
	front := &table{}
	for column, used := 0, 0; column < len(rows[0]); column++ {
		texts := []string{rows[0][column].name}
		for _, row := range rows {
			texts = append(texts, row[column].rounded())
		}
		used += len(slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) })) + 2
		if used-2 > width && column >= len(o.objectiveNames) {
			break
		}
		for i, text := range texts {
			cells[i] = append(cells[i], text)
		}
		front.align = append(front.align, tw.AlignRight)
	}
	if front.header, front.rows = cells[0], cells[1:]; shown < len(o.Front) || len(front.header) < len(rows[0]) || o.Front[0].Values == nil {
		front.footer = fmt.Sprintf("--format csv gives all %d solutions of the front, in full.", len(o.Front))
	}
	return front
}
