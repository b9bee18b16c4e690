// Package gabench measures the speed of whole genetic searches on standard workloads.
package gabench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/run"
)

// Options choose what to measure. The zero value is every usual workload, each on the
// device that a search would pick for it.
type Options struct {
	Workloads    []string
	Device, Math string // as in ga.Options
	Threads      int
	Time         time.Duration // for each measurement; 0 is one second
}

// Workload is something to measure.
type Workload struct {
	Name, Description string
	IsOptional        bool // it runs only when it is named

	problem     string
	size        int
	populations []int
	settings    ga.Options
	build       func(context.Context) (*problems.Instance, error) // in place of the problem
}

// Workloads lists what can be measured.
func Workloads() []Workload {
	// A target that cannot be met keeps a search going for as long as it is timed.
	bits := ga.Options{Crossover: "two-point", Mutation: "bit-flip", Target: new(math.MaxFloat64)}
	reals := ga.Options{Crossover: "sbx", Mutation: "polynomial", Target: new(-math.MaxFloat64)}
	pedemonte := ga.Options{Crossover: "one-point", CrossoverRate: new(0.9), Mutation: "one-bit", MutationRate: new(0.1), Elites: new(0)}
	return []Workload{
		{Name: "onemax", Description: "onemax of 1,000 bits, with a population of 1,000",
			problem: "onemax", size: 1000, populations: []int{1000}, settings: bits},
		{Name: "rastrigin", Description: "rastrigin in 100 variables, with a population of 1,000",
			problem: "rastrigin", size: 100, populations: []int{1000}, settings: reals},
		{Name: "scaling", Description: "the same, with populations of 1,024, 16,384 and 262,144",
			problem: "rastrigin", size: 100, populations: []int{1024, 16_384, 262_144}, settings: reals},
		{Name: "solve", Description: "the time to solve onemax of 40,000 bits with Pedemonte's settings",
			problem: "onemax", size: 40_000, populations: []int{960}, settings: pedemonte},
		{Name: "own", Description: "if named: rastrigin built in, as an expression and in C, by ga and de", IsOptional: true,
			problem: "rastrigin", size: 100, populations: []int{16_384}, settings: reals},
	}
}

// Result is one measurement.
type Result struct {
	Workload     string // with its variant, as in own/expression/de
	Population   int
	Device, Math string
	Threads      int

	EvaluationsPerSecond float64 // over whole generations, once the search is under way
	// SecondsToSolve leaves out the opening of the device. It is NaN unless the search was solved in time.
	SecondsToSolve float64
}

// Run measures each workload at each of its populations. With an error, it
// returns the measurements so far.
func Run(ctx context.Context, options Options) (results []Result, err error) {
	var names []string
	for _, workload := range Workloads() {
		names = append(names, workload.Name)
	}
	for _, name := range options.Workloads {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown --workload %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	for _, workload := range Workloads() {
		if (len(options.Workloads) > 0 || workload.IsOptional) && !slices.Contains(options.Workloads, workload.Name) {
			continue
		}
		for _, variant := range workload.variants() {
			for _, population := range variant.populations {
				result, err := variant.measure(ctx, options, population)
				if err != nil {
					return results, err
				}
				results = append(results, result)
			}
		}
	}
	return results, nil
}

func (w Workload) instance(ctx context.Context) (*problems.Instance, error) {
	if w.build != nil {
		return w.build(ctx)
	}
	return problems.New(w.problem, problems.Options{Size: w.size})
}

func (w Workload) measure(ctx context.Context, options Options, population int) (Result, error) {
	instance, err := w.instance(ctx)
	if err != nil {
		return Result{}, err
	}
	settings := w.settings
	if settings.Engine, settings.Population = "generational", population; settings.Strategy == "" {
		settings.Selection, settings.TournamentSize = "tournament", 2
	}
	settings.Device, settings.Math, settings.Threads, settings.Seed = options.Device, cmp.Or(options.Math, "fast"), options.Threads, 1

	// A time limit would count the opening of the card, so the clock starts at the first report.
	searching, stop := context.WithCancel(ctx)
	defer stop()
	var first, last ga.Progress
	settings.Limits.Generations = math.MaxInt32
	settings.OnProgress = func(now ga.Progress) {
		if last = now; first.Generations == 0 {
			first = now
		}
		if last.Elapsed-first.Elapsed >= max(cmp.Or(options.Time, time.Second), 1) {
			stop()
		}
	}
	found, err := ga.Optimize(searching, instance.Problem, settings)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return Result{}, err
	}

	result := Result{
		Workload: w.Name, Population: population,
		Device: found.Settings.Device, Math: found.Settings.Math, Threads: run.Threads(options.Threads),
		EvaluationsPerSecond: float64(last.Evaluations-first.Evaluations) / (last.Elapsed - first.Elapsed).Seconds(),
		SecondsToSolve:       math.NaN(),
	}
	if found.Best.Stopped == run.Solved {
		result.SecondsToSolve = found.SearchTime.Seconds()
		result.EvaluationsPerSecond = float64(found.Best.Evaluations) / result.SecondsToSolve
	}
	return result, nil
}
