package outcome

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/repeat"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/report"
	"github.com/gpreg/gpreg/internal/spell"
)

// Page makes the HTML page of --report.
func (o *Outcome) Page(command repeat.Command, isResumed bool) ([]byte, error) {
	best := o.result.BestRun
	search := report.Search{
		Version: o.Version, Command: command, Stopped: o.Stopped, Seconds: o.Seconds, Device: o.Device, Math: o.Math,
		Seed: best.Seed, Generations: best.Generations, Evaluations: o.Evaluations,
		DataHash: o.DataHash, Settings: o.Settings, Warnings: o.Warnings,
		IsResumed: isResumed, ReadsStdin: o.spec.Input == "-", HasBudget: o.spec.Exec != "",
	}
	page := report.Optimum{
		Run: search.Describe(), Kind: "Genetic algorithm", Title: o.title(),
		Maximize: o.Maximize, Trace: o.result.Trace, Best: best.Best,
		Facts: []report.Fact{
			{Name: "Best fitness", Value: report.Fitness(best.Best.Fitness)}, {Name: "Goal", Value: "minimum"},
			{Name: "Generations", Value: report.Count(o.Generations)}, {Name: "Evaluations", Value: report.Count(o.Evaluations)},
		},
	}
	if o.Maximize {
		page.Facts[1].Value = "maximum"
	}
	if noise := o.shown().Noise; noise != nil {
		page.Facts[0].Name = "Mean fitness of " + spell.Plural(noise.Repeats, "run")
		page.Facts = append(page.Facts, report.Fact{Name: "Standard error", Value: noise.StandardError.Rounded()})
	}
	if o.result.Settings.Strategy != "" {
		page.Kind = "Evolution strategy"
	}
	o.addSolutions(&page)
	if o.instance.Places != nil {
		page.Places = o.instance.Places()
	}
	if err := o.Infeasibility(); err != nil {
		page.Warnings = append(page.Warnings, err.Error())
	}
	for _, r := range o.runRecords() {
		page.Trials = append(page.Trials, report.Trial{
			Seed: r.Seed, Fitness: float64(r.figure()), Feasible: r.Feasible, IsBest: r.Seed == best.Seed,
			Generations: r.Generations, Evaluations: r.Evaluations, Stopped: string(r.Stopped),
		})
	}
	if o.Summary != nil {
		page.Ending = o.RunsEnding(spell.Plural(len(o.Runs), "run"), o.Device)
		page.Caveats[0] = "This repeats the best run alone. " + page.Caveats[0]
		page.Summary = facts(append([][]string{{"runs", report.Count(len(o.Runs))}}, o.Summary.figures()...), 0, 1)
	}
	return page.HTML()
}

func (o *Outcome) title() string {
	title := fmt.Sprintf("%s of size %s", o.Problem, report.Count(o.Size))
	if o.spec.Name == "" {
		var goals []string
		for _, objective := range o.instance.Objectives {
			goals = append(goals, fmt.Sprintf("%s %.60s", goalOf(objective), objective.Expression))
		}
		title = strings.Join(goals, ", ")
	}
	if input := o.spec.Input; input != "" && input != "-" {
		title += " from " + filepath.Base(input)
	}
	return title
}

// addSolutions adds what a user's own problem has: named values, constraints, and perhaps a front.
func (o *Outcome) addSolutions(page *report.Optimum) {
	shown := o.shown()
	if o.Best != nil || !shown.Feasible {
		page.Values, page.Slacks = facts(shown.valuesTable().Rows, 0, 1), facts(shown.constraintsTable(0).Rows, 2, 0)
		page.Printed = shown.Printed
	}
	if o.Best != nil {
		return
	}
	page.Objectives, page.Front, page.Maximize = o.objectiveNames, o.result.Front, o.result.MaximizeEach[0]
	page.Facts[0] = report.Fact{Name: "Hypervolume", Value: report.Fitness(o.result.Hypervolume)}
	page.Facts[1] = report.Fact{Name: "Solutions", Value: report.Count(len(o.result.Front))}
	if shown.Feasible {
		const width = 200
		page.FrontTable = *o.frontTable(width)
	}
}

// facts takes a name and a value from two columns of each row.
func facts(rows display.Grid, name, value int) (list []report.Fact) {
	for _, row := range rows {
		list = append(list, report.Fact{Name: row[name], Value: row[value]})
	}
	return list
}
