package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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
	Workers       int             `json:"workers,omitempty"` // of a cluster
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

	Best    *solutionRecord `json:"best"` // nil with several objectives
	Runs    []runRecord     `json:"runs,omitempty"`
	Summary *summary        `json:"summary,omitempty"` // nil unless several runs were asked for

	// With several objectives. If nothing is feasible, the front is the least infeasible solution.
	Objectives  []objectiveRecord `json:"objectives,omitempty"`
	Hypervolume *number           `json:"hypervolume,omitempty"`
	Reference   []number          `json:"reference,omitempty"`
	Front       []solutionRecord  `json:"front,omitempty"`

	instance       *problems.Instance
	result         *ga.Result
	front          []ga.Solution
	objectiveNames []string
}

type objectiveRecord struct {
	Name       string `json:"name"`
	Expression string `json:"expression,omitempty"`
	Maximize   bool   `json:"maximize"`
}

type runRecord struct {
	Seed        uint64  `json:"seed"`
	Fitness     *number `json:"fitness,omitempty"`
	Hypervolume *number `json:"hypervolume,omitempty"`
	Feasible    bool    `json:"feasible"`
	Solved      bool    `json:"solved"`
	Generations int     `json:"generations"`
	Evaluations int64   `json:"evaluations"`
	Stopped     ga.Stop `json:"stopped"`
}

// figure is what runs are compared by.
func (r runRecord) figure() number { return *cmp.Or(r.Fitness, r.Hypervolume) }

func newOutcome(problem *problemFlags, instance *problems.Instance, result *ga.Result) *outcome {
	settings, best := result.Settings, result.BestRun.Best
	o := &outcome{
		FormatVersion: outcomeFormat, Version: version(),
		Engine: settings.Engine, Device: settings.Device, Math: settings.Math, Seed: settings.Seed,
		Seconds: secondsSince(settings.Start), SearchSeconds: float64(result.SearchTime.Microseconds()) / 1e6,
		Stopped: result.BestRun.Stopped, Warnings: []model.Warning{},
		Problem: problem.title(), DataHash: result.DataHash, Size: instance.Size, Maximize: result.Maximize, Shift: numbers(instance.Shift),
		Settings: newSavedSettings(problem, instance.Options, settings),
		instance: instance, result: result,
	}
	if result.MaximizeEach == nil {
		o.Best = new(newSolutionRecord(instance, best, 0))
	} else {
		o.addFront()
	}
	for _, warning := range slices.Concat(instance.Warnings, result.Warnings) {
		o.Warnings = append(o.Warnings, model.Warning(warning))
	}
	for _, r := range result.Runs {
		o.Generations, o.Evaluations = max(o.Generations, r.Generations), o.Evaluations+r.Evaluations
		if r.Stopped == run.Interrupt || len(result.Runs) < settings.Runs {
			o.Stopped = run.Interrupt
		}
	}
	if slices.ContainsFunc(result.Runs, func(r ga.Run) bool { return r.Stopped == run.Failure }) {
		o.Stopped = run.Failure
	}
	if settings.Runs > 1 {
		o.Runs = o.runRecords()
		if o.Summary = summarise(o.Runs, result.Maximize || o.Best == nil, settings.Target != nil); o.Best != nil {
			o.Best.Seed = &result.BestRun.Seed
		}
	}
	return o
}

func (o *outcome) addFront() {
	count := len(o.result.MaximizeEach)
	o.Hypervolume, o.Reference, o.objectiveNames = new(number(o.result.Hypervolume)), numbers(o.result.Reference), objectiveNames(o.instance, count)
	for k, maximize := range o.result.MaximizeEach {
		if o.Objectives = append(o.Objectives, objectiveRecord{Name: o.objectiveNames[k], Maximize: maximize}); k < len(o.instance.Objectives) {
			o.Objectives[k].Expression = o.instance.Objectives[k].Expression
		}
	}
	if o.front = o.result.Front; o.front == nil {
		o.front = []ga.Solution{o.result.BestRun.Best}
	}
	for _, s := range o.front {
		o.Front = append(o.Front, newSolutionRecord(o.instance, s, count))
	}
}

// shown returns the best solution, or the first of the front.
func (o *outcome) shown() solutionRecord {
	if o.Best == nil {
		return o.Front[0]
	}
	return *o.Best
}

func (o *outcome) runRecords() (records []runRecord) {
	for _, r := range o.result.Runs {
		record := runRecord{
			Seed: r.Seed, Fitness: new(number(r.Best.Fitness)), Feasible: isFeasible(r.Best), Solved: r.Stopped == run.Solved,
			Generations: r.Generations, Evaluations: r.Evaluations, Stopped: r.Stopped,
		}
		if o.Best == nil {
			record.Fitness, record.Hypervolume = nil, new(number(r.Hypervolume))
		}
		records = append(records, record)
	}
	return records
}

// infeasibility is nil if the best solution is feasible.
func (o *outcome) infeasibility() error {
	const mostNamed = 3
	best := o.shown()
	if best.Feasible {
		return nil
	}
	if o.Evaluations == 0 {
		return fmt.Errorf("%w, since the run ended before a point was scored; give it more time", errInfeasible)
	}
	if violation := float64(best.Violation); math.IsNaN(violation) || math.IsInf(violation, 0) {
		suspect := "a logarithm, a root or a division that fails within the bounds"
		if o.Settings["exec"] != nil {
			suspect = "null or NaN in the program's replies, which --log records"
		}
		return fmt.Errorf("%w, since no point had a finite value; look for %s, or search for longer", errInfeasible, suspect)
	}
	remedy := "search for longer"
	if o.result.Settings.NoLocalSearch {
		remedy += ", or leave out --no-local-search"
	}
	broken, failures := best.broken(), ""
	for _, c := range broken[:min(len(broken), mostNamed)] {
		failures += fmt.Sprintf("; %.60s fails by %s", c.Expression, (0 - c.Slack).rounded())
	}
	if len(broken) > mostNamed {
		failures += fmt.Sprintf("; %d more fail", len(broken)-mostNamed)
	}
	if len(broken) > 0 {
		remedy = "loosen the constraints or the bounds, or " + remedy
	}
	return fmt.Errorf("%w; the result is the least infeasible, with a violation of %s%s; %s", errInfeasible, best.Violation.rounded(), failures, remedy)
}
