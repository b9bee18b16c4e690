// Package speed runs the workloads of gpreg bench that measure a rate. It joins those on formulas, from gp/bench,
// and the genetic ones, from gabench, in one list and one kind of record.
package speed

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/gabench"
	"github.com/gpreg/gpreg/gp/bench"
	"github.com/gpreg/gpreg/internal/spell"
)

// Workload is something to measure.
type Workload struct {
	Name, Description string

	isGenetic    bool
	isOptional   bool // it runs only when it is named
	isExperiment bool // it comes from a paper, and sets its own sizes
}

// Workloads lists what can be measured.
func Workloads() (all []Workload) {
	for _, w := range bench.Workloads() {
		all = append(all, Workload{w.Name, w.Description, false, w.IsOptional(), w.IsSweep()})
	}
	for _, w := range gabench.Workloads() {
		all = append(all, Workload{w.Name, w.Description, true, w.IsOptional, w.IsExperiment})
	}
	return all
}

func (w Workload) isAmong(names []string) bool {
	return len(names) == 0 && !w.isOptional || slices.Contains(names, w.Name) ||
		w.isExperiment && slices.Contains(names, gabench.Papers)
}

// Record is one measurement. It has nil or NaN where a field does not apply.
type Record struct {
	Workload             string       `json:"workload" csv:"workload"`
	Rows                 *int         `json:"rows" csv:"rows"`
	Device               string       `json:"device" csv:"device"`
	Math                 string       `json:"math" csv:"math"`
	Threads              int          `json:"threads" csv:"threads"`
	GPops                spell.Number `json:"gpops" csv:"gpops"`
	GPopsWithTransfers   spell.Number `json:"gpops_with_transfers" csv:"gpops_with_transfers"`
	TreesPerSecond       spell.Number `json:"trees_per_second" csv:"trees_per_second"`
	Population           *int         `json:"population" csv:"population"`
	EvaluationsPerSecond spell.Number `json:"evaluations_per_second" csv:"evaluations_per_second"`
	SecondsToSolve       spell.Number `json:"seconds_to_solve" csv:"seconds_to_solve"`
	BestFitness          spell.Number `json:"best_fitness" csv:"best_fitness"`
	Baseline             *string      `json:"baseline" csv:"baseline"`
	SpeedUp              spell.Number `json:"speed_up" csv:"speed_up"`

	TrajectoriesPerSecond spell.Number `json:"trajectories_per_second" csv:"trajectories_per_second"`
}

// Measure runs the workloads that the options name, or else the usual ones. With an error, it returns the records so far.
func Measure(ctx context.Context, o bench.Options, show func(share float64, text string)) (records []Record, err error) {
	var formulas, genetic []string
	takesRows := false
	for _, w := range Workloads() {
		if w.isAmong(o.Workloads) && w.isGenetic {
			genetic = append(genetic, w.Name)
		} else if w.isAmong(o.Workloads) {
			formulas, takesRows = append(formulas, w.Name), takesRows || !w.isOptional
		}
	}
	begun := 0
	o.Workloads, o.OnWorkload = formulas, func(name string) {
		show(min(float64(begun)/float64(len(formulas)+len(genetic)), 1), "measuring "+name)
		begun++
	}
	if err := o.Validate(); err != nil {
		return nil, exit.Usage(err)
	} else if len(o.Rows) > 0 && !takesRows {
		return nil, exit.Usagef("these workloads set their own sizes; leave out --rows")
	}

	none := spell.Number(math.NaN())
	if formulas != nil {
		var results []bench.Result
		results, err = bench.Run(ctx, o)
		for _, r := range results {
			record := Record{r.Workload, &r.Rows, r.Device, r.Math, r.Threads, spell.Number(r.GPops),
				spell.Number(r.GPopsWithTransfers), spell.Number(r.TreesPerSecond), nil, none, none, none, nil, none, none}
			if r.Baseline != "" {
				record.Population, record.Baseline, record.SpeedUp = &r.Population, &r.Baseline, spell.Number(r.SpeedUp)
			} else if r.TrajectoriesPerSecond > 0 {
				record.Population, record.TrajectoriesPerSecond = &r.Population, spell.Number(r.TrajectoriesPerSecond)
			}
			records = append(records, record)
		}
	}
	if err != nil || genetic == nil {
		return records, err
	}
	results, err := gabench.Run(ctx, gabench.Options{
		Workloads: genetic, Device: o.Device, Math: o.Math, Threads: o.Threads, Time: o.Time, OnWorkload: o.OnWorkload})
	for _, r := range results {
		record := Record{r.Workload, nil, r.Device, r.Math, r.Threads, none, none, none, &r.Population,
			spell.Number(r.EvaluationsPerSecond), spell.Number(r.SecondsToSolve), spell.Number(r.BestFitness),
			nil, spell.Number(r.SpeedUp), none}
		if r.Baseline != "" {
			record.Baseline = &r.Baseline
		}
		records = append(records, record)
	}
	if err != nil {
		err = exit.Quoting(err) // It has a line for each search that failed.
	}
	return records, err
}
