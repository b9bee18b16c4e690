// Package bench measures gpreg's speed on standard workloads. Rates are in
// GPops/s: tree nodes times rows per second, counted before any folding. The
// guided engine fits each tree many times over, so its rate is in trees alone.
//
// It serves the gpreg command, and lies here only because it times the engines
// in gp/internal. It is no part of the library, and may change in any release.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/internal/run"
)

// Options choose what to measure. The zero value is every workload at 1,024 rows,
// on the GPU if there is one.
type Options struct {
	Workloads    []string
	Rows         []int
	Device, Math string // as in gp.Options
	Threads      int
	Time         time.Duration     // for each measurement; 0 is a second, and a fifth of one in a sweep
	OnWorkload   func(name string) // if set, is called as each begins
}

// Workload is something to measure.
type Workload struct {
	Name, Description string

	// A sweep runs only if it is named, and on its own rows.
	sweep   sweep
	measure func(ctx context.Context, b *backend.Backend, rows int, duration time.Duration) (Result, error)
	// So does one that has this in place of measure.
	measureAll func(ctx context.Context, b *backend.Backend, duration time.Duration) ([]Result, error)
}

// Workloads lists what can be measured.
func Workloads() []Workload {
	return []Workload{
		{Name: "arith", Description: "score full trees of 63 nodes over + - * /", measure: arith.measure},
		{Name: "trig", Description: "score trees of 7 levels over + - * / sin cos log exp", measure: trig.measure},
		{Name: "loop", Description: "a whole classic search of 100,000 trees on Pagie-1", measure: measureLoop},
		{Name: "law", Description: "children of a guided search on an exact law of 5 variables",
			measure: breeding(lawTable).measure},
		{Name: "noisy", Description: "children of a guided search on 25 noisy, correlated columns",
			measure: breeding(processTable).measure},
		{Name: "weighted", Description: "the same, with a weight on each row", measure: steered{hasWeights: true}.measure},
		{Name: "huber", Description: "the same, under the Huber loss", measure: steered{loss: "huber"}.measure},
		{Name: "trajectories", Description: "if named: fit candidate systems of differential equations",
			measureAll: trajectories.measure},
		{Name: "rows", Description: "scoring against rows, beside a tree for each block (Maitre)", sweep: byRows()},
		{Name: "depth", Description: "the same against the trees' depth", sweep: byDepth()},
		{Name: "operators", Description: "the same against operators, maths and shape", sweep: byOperators()},
		{Name: "population", Description: "the same against the number of trees", sweep: byPopulation()},
	}
}

// IsOptional reports whether the workload runs only if it is named.
func (w Workload) IsOptional() bool { return w.measure == nil }

// IsSweep reports whether the workload is one of the papers' experiments.
func (w Workload) IsSweep() bool { return w.sweep != nil }

// Result is one measurement.
type Result struct {
	Workload     string
	Rows         int
	Device, Math string
	Threads      int

	// On a GPU, GPops counts only the kernels' time, except in a whole search.
	// Both are NaN for a guided search.
	GPops, GPopsWithTransfers float64
	TreesPerSecond            float64 // with transfers

	// TrajectoriesPerSecond counts the systems that are fitted, with transfers. It is 0 in a workload on formulas.
	TrajectoriesPerSecond float64

	Population int // the trees of a sweep, or the systems of a batch

	// Only a sweep has these. SpeedUp is over the result that Baseline names.
	Baseline string
	SpeedUp  float64
}

func (r Result) of(workload string, rows int, b *backend.Backend) Result {
	r.Workload, r.Rows, r.Device, r.Math, r.Threads = workload, rows, b.Device.String(), b.Math.String(), b.Threads
	return r
}

const (
	mostRows    = 100_000_000
	mostThreads = 4096
	sweepTime   = 200 * time.Millisecond
)

// Validate returns the first fault in the options, in terms of gpreg's flags.
func (o Options) Validate() error {
	var names []string
	for _, workload := range Workloads() {
		names = append(names, workload.Name)
	}
	for _, name := range o.Workloads {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown --workload %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	switch {
	case slices.ContainsFunc(o.Rows, func(rows int) bool { return rows < 1 || rows > mostRows }):
		return fmt.Errorf("--rows must be from 1 to %d", mostRows)
	case o.Threads < 0 || o.Threads > mostThreads:
		return fmt.Errorf("--threads must be from 1 to %d", mostThreads)
	case o.Time < 0:
		return errors.New("--time must be positive")
	}
	_, deviceErr := run.ParseDevice(o.Device)
	_, mathErr := run.ParseMath(o.Math)
	return cmp.Or(deviceErr, mathErr)
}

// Run measures each workload at each number of rows. With an error, it returns
// the measurements so far.
func Run(ctx context.Context, options Options) (results []Result, err error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	device, _ := run.ParseDevice(options.Device)
	math, _ := run.ParseMath(options.Math)
	b, err := backend.Open(device, math, options.Threads, true)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()

	if len(options.Rows) == 0 {
		options.Rows = []int{1024}
	}
	for _, workload := range Workloads() {
		if (len(options.Workloads) > 0 || workload.IsOptional()) && !slices.Contains(options.Workloads, workload.Name) {
			continue
		}
		if options.OnWorkload != nil {
			options.OnWorkload(workload.Name)
		}
		for _, p := range workload.sweep {
			more, err := p.measure(ctx, workload.Name+"/"+p.label, b, cmp.Or(options.Time, sweepTime))
			results = append(results, more...)
			if err != nil {
				return results, err
			}
		}
		if workload.measureAll != nil {
			more, err := workload.measureAll(ctx, b, cmp.Or(options.Time, time.Second))
			if results = append(results, more...); err != nil {
				return results, err
			}
		}
		if workload.measure == nil {
			continue
		}
		for _, rows := range options.Rows {
			result, err := workload.measure(ctx, b, rows, cmp.Or(options.Time, time.Second))
			if err != nil {
				return results, err
			}
			results = append(results, result.of(workload.Name, rows, b))
		}
	}
	return results, nil
}

func warmUp(ctx context.Context, search run.Search, generations int) (err error) {
	for i := 0; i < generations && err == nil; i++ {
		err = search.Step(ctx)
	}
	return err
}

// repeat calls work until duration has passed, and at least once.
func repeat(duration time.Duration, work func() error) (times float64, elapsed time.Duration, err error) {
	for start := time.Now(); err == nil && elapsed < duration; elapsed = time.Since(start) {
		err = work()
		times++
	}
	return times, elapsed, err
}
