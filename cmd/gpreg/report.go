package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/repeat"
	pages "github.com/gpreg/gpreg/cmd/gpreg/internal/report"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/run"
)

func fitPage(command repeat.Command, isResumed bool, data *training, m *model.Model, trace []run.Generation) ([]byte, error) {
	// The model has these beside its settings, and a checkpoint may have given them.
	settings, warnings := maps.Clone(m.Settings), m.Warnings
	if settings["define"] = m.Definitions; m.Template != "" {
		settings["template"] = m.Template
	}
	if err := unmetRules(m); err != nil {
		warnings = append(slices.Clip(warnings), model.Warning{Message: err.Error()})
	}
	search := pages.Search{
		Version: version(), Command: command, Stopped: run.Stop(m.Stopped), Seconds: m.Seconds, Device: m.Device, Math: m.Math,
		Seed: m.Seed, Generations: m.Generations, Evaluations: m.Evaluations,
		DataHash: m.DataHash, Settings: settings, Warnings: warnings, IsResumed: isResumed, ReadsStdin: m.Data == "-",
	}
	page := newFitPage(data, m, search.Describe(), false)
	if page.Trace = trace; m.Stopped == string(run.Interrupt) {
		page.Caveats = append(page.Caveats, "An interrupt hurries the final polish, so a repeat may give more or better formulas.")
	}
	return page.HTML()
}

// evalPage is the page of a fit, without the parts on the search.
func evalPage(command repeat.Command, data *training, m *model.Model, options *evalOptions) ([]byte, error) {
	described := pages.Run{
		Version: version(), Ending: "The formula was given, and is scored as it stands.",
		Command:  command.String(),
		Settings: []pages.Fact{{Name: "loss", Value: cmp.Or(m.Loss, gp.Losses()[0])}, pages.HashFact(m.DataHash)},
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
