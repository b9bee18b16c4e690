package main

import (
	"fmt"
	"slices"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/run"
)

// outcomeFormat is the format_version of an outcome. Fields may be added within a version, but never changed.
const outcomeFormat = 1

// outcome is the result of ga or es, as JSON has it.
type outcome struct {
	FormatVersion int             `json:"format_version"`
	Version       string          `json:"version"`
	Engine        string          `json:"engine"`
	Device        string          `json:"device"`
	Math          string          `json:"math"`
	Seed          uint64          `json:"seed"`        // the first
	Generations   int             `json:"generations"` // of the longest run
	Evaluations   int64           `json:"evaluations"` // of all runs
	Seconds       float64         `json:"seconds"`
	SearchSeconds float64         `json:"search_seconds"`
	Stopped       ga.Stop         `json:"stopped"`
	Warnings      []model.Warning `json:"warnings"`

	Problem  string        `json:"problem"`
	DataHash string        `json:"data_hash"`
	Size     int           `json:"size"`
	Maximize bool          `json:"maximize"`
	Shift    []number      `json:"shift,omitempty"`
	Settings savedSettings `json:"settings"`

	Best    bestRecord  `json:"best"`
	Runs    []runRecord `json:"runs,omitempty"`
	Summary *summary    `json:"summary,omitempty"` // nil unless several runs were asked for

	result *ga.Result
}

type bestRecord struct {
	Fitness   number  `json:"fitness"`
	Genome    any     `json:"genome"`
	Feasible  bool    `json:"feasible"`
	Violation number  `json:"violation,omitzero"`
	Seed      *uint64 `json:"seed,omitempty"`
}

type runRecord struct {
	Seed        uint64     `json:"seed" csv:"seed"`
	Fitness     number     `json:"fitness" csv:"fitness"`
	Feasible    bool       `json:"feasible" csv:"feasible"`
	Solved      bool       `json:"solved" csv:"-"`
	Generations int        `json:"generations" csv:"generations"`
	Evaluations int64      `json:"evaluations" csv:"evaluations"`
	Stopped     ga.Stop    `json:"stopped" csv:"stopped"`
	Genome      genomeCell `json:"-" csv:"genome"`
}

// genomeCell is spelt only if it is printed.
type genomeCell struct{ solution *ga.Solution }

func (c genomeCell) MarshalCSV() (string, error) { return string(appendGenome(nil, *c.solution)), nil }

func newOutcome(problem *problemFlags, instance *problems.Instance, result *ga.Result) *outcome {
	settings, best := result.Settings, result.Best.Best
	o := &outcome{
		FormatVersion: outcomeFormat, Version: version(),
		Engine: settings.Engine, Device: settings.Device, Math: settings.Math, Seed: settings.Seed,
		Seconds: secondsSince(settings.Start), SearchSeconds: float64(result.SearchTime.Microseconds()) / 1e6,
		Stopped: result.Best.Stopped, Warnings: []model.Warning{},
		Problem: problem.name, DataHash: result.DataHash, Size: instance.Size, Maximize: result.Maximize, Shift: numbers(instance.Shift),
		Settings: newSavedSettings(problem.input, instance.Options, settings),
		Best:     bestRecord{Fitness: number(best.Fitness), Genome: jsonGenome(best), Feasible: isFeasible(best), Violation: number(best.Violation)},
		result:   result,
	}
	for _, warning := range result.Warnings {
		o.Warnings = append(o.Warnings, model.Warning(warning))
	}
	for _, r := range result.Runs {
		o.Generations, o.Evaluations = max(o.Generations, r.Generations), o.Evaluations+r.Evaluations
		if r.Stopped == run.Interrupt || len(result.Runs) < settings.Runs {
			o.Stopped = run.Interrupt
		}
	}
	if settings.Runs > 1 {
		o.Best.Seed, o.Runs = &result.Best.Seed, runRecords(result.Runs)
		o.Summary = summarise(o.Runs, result.Maximize, settings.Target != nil)
	}
	return o
}

func runRecords(runs []ga.Run) []runRecord {
	var records []runRecord
	for _, r := range runs {
		records = append(records, runRecord{
			Seed: r.Seed, Fitness: number(r.Best.Fitness), Feasible: isFeasible(r.Best), Solved: r.Stopped == run.Solved,
			Generations: r.Generations, Evaluations: r.Evaluations, Stopped: r.Stopped, Genome: genomeCell{&r.Best},
		})
	}
	return records
}

// infeasibility is nil if the best solution is feasible.
func (o *outcome) infeasibility() error {
	if o.Best.Feasible {
		return nil
	}
	remedy := "search for longer"
	if o.result.Settings.NoLocalSearch {
		remedy += ", or leave out --no-local-search"
	}
	return fmt.Errorf("%w; the result is the least infeasible, with a violation of %s; %s", errInfeasible, o.Best.Violation.rounded(), remedy)
}

func (o *outcome) report(width int) report {
	records := runRecords(o.result.Runs)
	runs, genome := runsTable(records), o.genomeTable(width)
	runs.below = genome
	if o.Summary != nil {
		runs.below = o.Summary.table()
		runs.below.below = genome
	}
	return report{document: o, records: records, table: runs}
}

func runsTable(records []runRecord) table {
	runs := table{
		header: []string{"seed", "fitness", "generations", "evaluations", "stopped"},
		align:  tw.Alignment{tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignLeft},
	}
	for _, r := range records {
		fitness := r.Fitness.rounded()
		if !r.Feasible {
			fitness = "infeasible " + fitness
		}
		runs.rows = append(runs.rows, []string{fmt.Sprint(r.Seed), fitness, fmt.Sprint(r.Generations), fmt.Sprint(r.Evaluations), string(r.Stopped)})
	}
	return runs
}

func (o *outcome) genomeTable(width int) *table {
	lines, cut := genomeLines(o.result.Best.Best, width)
	genome := &table{header: []string{"genome"}, align: tw.Alignment{tw.AlignLeft}, rows: slices.Collect(slices.Chunk(lines, 1))}
	if o.Best.Seed != nil {
		genome.header[0] = fmt.Sprint("best genome, from seed ", *o.Best.Seed)
	}
	if cut {
		genome.footer = "--format json gives the whole genome."
	}
	return genome
}
