package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	pages "github.com/gpreg/gpreg/cmd/gpreg/internal/report"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/run"
)

func reportFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().Func("report", "write the result with plots to `FILE`, as one HTML page that works offline", func(text string) error {
		if *path = text; !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(text))) && !namesStream(text) {
			return errors.New("the report is a web page, so name a .html file")
		}
		return nil
	})
	must(cmd.MarkFlagFilename("report", "html"))
}

// saveReport comes before the printing, which a slow reader can hold up.
// No failure here may cost the result, not even a bug.
func (k *keeper) saveReport() (err error) {
	if k.report == nil {
		return nil
	}
	defer func() {
		if fault := recover(); fault != nil {
			err = k.report.explain(fmt.Errorf("internal error: %v", fault))
		}
	}()
	page, err := k.page()
	if err != nil {
		return k.report.explain(err)
	}
	return k.report.save(page)
}

// reportedRun is what the reports of all searches share.
type reportedRun struct {
	stopped      run.Stop
	seconds      float64
	device, math string
	seed         uint64 // with generations, of the run to repeat
	generations  int
	evaluations  int64
	dataHash     string
	settings     map[string]any
	warnings     []model.Warning
	readsStdin   bool
	hasBudget    bool // it ran a command, whose population and last generation depend on the count of evaluations
}

func (k *keeper) describe(r reportedRun) pages.Run {
	settings := map[string]any{"device": r.device, "math": r.math}
	maps.Copy(settings, r.settings)
	described := pages.Run{
		Version: version(),
		Ending: fmt.Sprintf("%s after %s, %s evaluations and %.1f s on %s, with seed %d.",
			stopPhrases[r.stopped], plural(r.generations, "generation"), pages.Count(r.evaluations), r.seconds, r.device, r.seed),
	}
	for _, warning := range r.warnings {
		described.Warnings = append(described.Warnings, warning.Message)
	}
	for _, flag := range settingFlags(settings) {
		described.Settings = append(described.Settings, pages.Fact{Name: flag.name, Value: strings.ReplaceAll(flag.value, ",", ", ")})
	}
	described.Settings = append(described.Settings, hashFact(r.dataHash))

	if !k.isResumed && !r.hasBudget {
		settings = nil
	}
	if described.Command = k.streams.invocation.repeat(settings, r.seed, r.generations, r.device); r.hasBudget {
		described.Command = fmt.Sprint(k.streams.invocation.repeat(settings, r.seed, r.generations+1, r.device), " --evaluations ", max(r.evaluations, 1))
	}
	described.Caveats = []string{"Run it in the same directory, with the same version of gpreg and the same kind of device."}
	if r.device == clusterDevice {
		described.Caveats = []string{"The islands of a cluster run at their own pace, so a repeat differs."}
	}
	if r.readsStdin {
		described.Caveats = append(described.Caveats, "It needs the same data on standard input.")
	}
	if r.generations == 0 && r.stopped != run.Solved {
		described.Caveats = append(described.Caveats, "This run ended before its first generation, so a repeat goes further.")
	}
	if k.isResumed {
		described.Caveats = append(described.Caveats, "This run was resumed. If it changed device on the way, a repeat may differ.")
	}
	return described
}

func (k *keeper) fitPage(data *training, m *model.Model, trace []run.Generation) ([]byte, error) {
	// The model has these beside its settings, and a checkpoint may have given them.
	settings, warnings := maps.Clone(m.Settings), m.Warnings
	if settings["define"] = m.Definitions; m.Template != "" {
		settings["template"] = m.Template
	}
	if err := unmetRules(m); err != nil {
		warnings = append(slices.Clip(warnings), model.Warning{Message: err.Error()})
	}
	page := newFitPage(data, m, k.describe(reportedRun{
		stopped: run.Stop(m.Stopped), seconds: m.Seconds, device: m.Device, math: m.Math, seed: m.Seed,
		generations: m.Generations, evaluations: m.Evaluations,
		dataHash: m.DataHash, settings: settings, warnings: warnings, readsStdin: m.Data == "-",
	}), false)
	if page.Trace = trace; m.Stopped == string(run.Interrupt) {
		page.Caveats = append(page.Caveats, "An interrupt hurries the final polish, so a repeat may give more or better formulas.")
	}
	return page.HTML()
}

// evalPage is the page of a fit, without the parts on the search.
func (k *keeper) evalPage(data *training, m *model.Model, options *evalOptions) ([]byte, error) {
	described := pages.Run{
		Version: version(), Ending: "The formula was given, and is scored as it stands.",
		Command:  strings.Join(k.streams.invocation.words(nil), " "),
		Settings: []pages.Fact{{Name: "loss", Value: cmp.Or(m.Loss, gp.Losses()[0])}, hashFact(m.DataHash)},
	}
	if options.refit {
		described.Ending = "The formula was given, and its constants were fitted."
	}
	if options.data == "-" || options.formula == "-" {
		described.Caveats = []string{"It needs the same text on standard input."}
	}
	for _, warning := range m.Warnings {
		described.Warnings = append(described.Warnings, warning.Message)
	}
	return newFitPage(data, m, described, true).HTML()
}

func hashFact(hash string) pages.Fact {
	return pages.Fact{Name: "data hash", Value: fmt.Sprintf("%.23s…", hash)}
}

func newFitPage(data *training, m *model.Model, described pages.Run, isGiven bool) *pages.Fit {
	var parts []*pages.Fit
	for i, part := range m.Parts() {
		parts = append(parts, newPartPage(data, i, part))
		parts[i].IsGiven = isGiven
	}
	page := parts[0]
	if len(parts) > 1 {
		page = &pages.Fit{Model: m, Parts: parts, IsGiven: isGiven}
	}
	page.Run, page.Notes = described, m.Notes
	return page
}

// newPartPage pairs the model of equation i with its rows.
func newPartPage(data *training, i int, m *model.Model) *pages.Fit {
	data = data.of(i)
	rows := data.table(data.Data, i)
	features := slices.Clip(rows.Features)
	for group := range data.indicators {
		indicator := make([]float64, len(rows.Target))
		for row, own := range rows.Groups {
			if own == group {
				indicator[row] = 1
			}
		}
		features = append(features, indicator)
	}
	return &pages.Fit{
		Model: m, Features: features, Target: rows.Target, Line: data.Line,
		Meaning: func(v model.Variable) string {
			for _, derived := range m.Reading.Derive {
				if derived.Name == v.Column {
					return derived.Formula
				}
			}
			return cmp.Or(meaningOf(v), fmt.Sprintf("the column %q", v.Column))
		},
	}
}

func (k *keeper) optimumPage(flags *problemFlags, instance *problems.Instance, o *outcome) ([]byte, error) {
	best := o.result.BestRun
	page := pages.Optimum{
		Run: k.describe(reportedRun{
			stopped: o.Stopped, seconds: o.Seconds, device: o.Device, math: o.Math, seed: best.Seed,
			generations: best.Generations, evaluations: o.Evaluations,
			dataHash: o.DataHash, settings: o.Settings, warnings: o.Warnings, readsStdin: flags.input == "-", hasBudget: flags.own.command.Line != "",
		}),
		Kind: "Genetic algorithm", Title: fmt.Sprintf("%s of size %s", o.Problem, pages.Count(o.Size)),
		Maximize: o.Maximize, Trace: o.result.Trace, Best: best.Best,
		Facts: []pages.Fact{
			{Name: "Best fitness", Value: pages.Fitness(best.Best.Fitness)}, {Name: "Goal", Value: "minimum"},
			{Name: "Generations", Value: pages.Count(o.Generations)}, {Name: "Evaluations", Value: pages.Count(o.Evaluations)},
		},
	}
	if o.Maximize {
		page.Facts[1].Value = "maximum"
	}
	if o.describeOwn(&page); flags.name == "" {
		var aims []string
		for _, objective := range instance.Objectives {
			aims = append(aims, fmt.Sprintf("%s %.60s", goalOf(objective.Maximize), objective.Expression))
		}
		page.Title = strings.Join(aims, ", ")
	}
	if o.result.Settings.Strategy != "" {
		page.Kind = "Evolution strategy"
	}
	if flags.input != "" && flags.input != "-" {
		page.Title += " from " + filepath.Base(flags.input)
	}
	if instance.Places != nil {
		page.Places = instance.Places()
	}
	if err := o.infeasibility(); err != nil {
		page.Warnings = append(page.Warnings, err.Error())
	}
	for _, r := range o.runRecords() {
		page.Trials = append(page.Trials, pages.Trial{
			Seed: r.Seed, Fitness: float64(r.figure()), Feasible: r.Feasible, IsBest: r.Seed == best.Seed,
			Generations: r.Generations, Evaluations: r.Evaluations, Stopped: string(r.Stopped),
		})
	}
	if o.Summary != nil {
		verb := "Finished"
		if o.Stopped == run.Interrupt {
			verb = stopPhrases[run.Interrupt]
		}
		page.Ending = fmt.Sprintf("%s after %s and %.1f s on %s, with seeds from %d.", verb, plural(len(o.Runs), "run"), o.Seconds, o.Device, o.Seed)
		page.Caveats[0] = "This repeats the best run alone. " + page.Caveats[0]
		page.Summary = []pages.Fact{{Name: "runs", Value: pages.Count(len(o.Runs))}}
		for _, figure := range o.Summary.figures() {
			page.Summary = append(page.Summary, pages.Fact{Name: figure[0], Value: figure[1]})
		}
	}
	return page.HTML()
}

// describeOwn adds what a user's own problem has: names, constraints, and perhaps a front.
func (o *outcome) describeOwn(page *pages.Optimum) {
	facts := func(t *table, name, value int) (list []pages.Fact) {
		for _, row := range t.rows {
			list = append(list, pages.Fact{Name: row[name], Value: row[value]})
		}
		return list
	}
	shown := o.shown()
	if o.Best != nil || !shown.Feasible {
		page.Values, page.Slacks, page.Printed = facts(shown.valuesTable(), 0, 1), facts(shown.constraintsTable(0), 2, 0), shown.Printed
	}
	if o.Best != nil {
		return
	}
	page.Objectives, page.Front, page.Maximize = o.objectiveNames, o.result.Front, o.result.MaximizeEach[0]
	page.Facts[0] = pages.Fact{Name: "Hypervolume", Value: pages.Fitness(o.result.Hypervolume)}
	page.Facts[1] = pages.Fact{Name: "Solutions", Value: pages.Count(len(o.result.Front))}
	if shown.Feasible {
		const width = 200
		front := o.frontTable(width)
		page.FrontHeader, page.FrontRows, page.FrontNote = front.header, front.rows, front.footer
	}
}
