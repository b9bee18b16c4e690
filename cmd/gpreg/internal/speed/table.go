package speed

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/internal/spell"
)

// Table shows at least one record. Each kind of workload gets its own table, since they share few figures.
func Table(records []Record) display.Table {
	const rate, speedUps = "%.2e", "Each speed-up is over the nearest baseline above it."
	formulas := newTable("workload,rows,device,math,threads,GPops/s,with transfers,trees/s", "")
	systems := newTable("workload,batch,device,math,threads,nodes,trajectories/s", "")
	sweeps := newTable("workload,trees,device,math,rows,GPops/s,with transfers,speed-up", speedUps)
	genetic := newTable("workload,population,device,math,threads,evaluations/s,solved in", "")
	experiments := newTable("workload,population,device,math,threads,evaluations/s,best,speed-up", speedUps)
	for _, r := range records {
		add := func(t *display.Table, size, count int, figures ...string) {
			row := []string{r.Workload, fmt.Sprint(size), r.Device, r.Math, fmt.Sprint(count)}
			t.Rows = append(t.Rows, append(row, figures...))
		}
		gpops, withTransfers := Cell(rate, r.GPops), Cell(rate, r.GPopsWithTransfers)
		evaluations, speedUp := Cell(rate, r.EvaluationsPerSecond), Cell("%.2fx", r.SpeedUp)
		if r.Baseline != nil && *r.Baseline == r.Workload {
			speedUp = "baseline"
		}
		switch {
		case r.TrajectoriesPerSecond > 0:
			add(systems, *r.Population, r.Threads, fmt.Sprint(*r.Rows), Cell(rate, r.TrajectoriesPerSecond))
		case r.Baseline != nil && r.Rows != nil:
			add(sweeps, *r.Population, *r.Rows, gpops, withTransfers, speedUp)
		case r.Baseline != nil:
			add(experiments, *r.Population, r.Threads, cmp.Or(evaluations, "failed"), Cell("%.5g", r.BestFitness), speedUp)
		case r.Rows != nil:
			add(formulas, *r.Rows, r.Threads, gpops, withTransfers, Cell(rate, r.TreesPerSecond))
		default:
			add(genetic, *r.Population, r.Threads, evaluations, Cell("%.3f s", r.SecondsToSolve))
		}
	}
	all := []*display.Table{formulas, systems, sweeps, genetic, experiments}
	return display.Stack(slices.DeleteFunc(all, func(t *display.Table) bool { return t.Rows == nil }))
}

func newTable(columns, footer string) *display.Table {
	const left, right = tw.AlignLeft, tw.AlignRight
	header, align := strings.Split(columns, ","), tw.Alignment{left, right, left, left, right, right, right, right}
	return &display.Table{Header: header, Align: align[:len(header)], Footer: footer}
}

// Cell formats a figure, and is empty for one that does not apply.
func Cell(format string, figure spell.Number) string {
	if math.IsNaN(float64(figure)) {
		return ""
	}
	return fmt.Sprintf(format, float64(figure))
}
