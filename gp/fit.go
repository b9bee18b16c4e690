// Package gp finds formulas in data by genetic programming, on the CPU or a GPU.
package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/classic"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/guided"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Data is a table by column. Every value must be finite.
type Data struct {
	Features [][]float64
	Target   []float64
}

// Formula is a tree whose variables index Data.Features, with its error on all
// rows in float64. R2 is NaN for a constant target.
type Formula struct {
	Tree     tree.Tree
	RMSE, R2 float64
}

// Stop is why a search ended: "solved", "time", "generations", "evaluations",
// "stagnation" or "interrupt".
type Stop = run.Stop

// Warning is something about a result that its user should know.
type Warning struct{ Code, Message string }

// Result is the outcome of a search.
type Result struct {
	Front []Formula // by size; each is more accurate than the one before
	Best  Formula   // the one that best trades error against size

	Engine, Device, Math string
	Generations          int
	Evaluations          int64
	Stopped              Stop
	Warnings             []Warning
}

// interruptTime is about how long an interrupted search may take over its result.
const interruptTime = 600 * time.Millisecond

// Fit searches for formulas that give data's target from its features. If ctx
// is cancelled, it returns the result so far.
func Fit(ctx context.Context, data Data, options Options) (result *Result, err error) {
	if err := errors.Join(options.Validate(), data.validate()); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	p := problem.New(data.Features, data.Target, options.Operators, options.MaxSize)
	b, err := openBackend(p, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()

	search, err := newEngine(p, b, options)
	if err != nil {
		return nil, err
	}
	defer search.Close()

	loop := run.Loop{
		Limits: options.Limits.OrDefault(search.Patience()), Start: options.Start,
		Reserve: func() time.Duration { return front.Duration(p, search.Finalists()) / time.Duration(b.Threads) },
	}
	if options.OnProgress != nil {
		loop.OnProgress = func(now run.Progress) {
			size, loss := search.Best()
			options.OnProgress(Progress{now.Generations, now.Evaluations, now.Elapsed, now.Share, math.Sqrt(loss) * p.Target.Deviation, size})
		}
	}
	stopped, err := loop.Run(ctx, search)
	if err != nil {
		return nil, err
	}

	status := search.Status()
	result = &Result{
		Engine: options.Engine, Device: b.Device.String(), Math: b.Math.String(),
		Generations: status.Generations, Evaluations: status.Evaluations, Stopped: stopped,
	}
	finalists := search.Finalists()
	if stopped == run.Interrupt {
		finalists = front.Hurry(p, finalists, interruptTime*time.Duration(b.Threads))
	}
	formulas, best := front.Build(p, finalists, b.Math, b.Pool)
	for _, formula := range formulas {
		result.Front = append(result.Front, Formula{formula.Tree, formula.RMSE, formula.R2})
	}
	result.Best = result.Front[best]
	result.explain(p, b.Unused)
	return result, nil
}

// engine is a search for formulas.
type engine interface {
	run.Search
	Patience() int
	Best() (size int, loss float64)
	Finalists() []archive.Finalist
	Close()
}

func newEngine(p *problem.Problem, b *backend.Backend, o Options) (engine, error) {
	if o.Engine == "classic" {
		return classic.New(p, b, classic.Settings{Population: o.Population, Islands: o.Islands, Seed: o.Seed})
	}
	return guided.New(p, b, guided.Settings{Population: o.Population, Islands: o.Islands, Seed: o.Seed})
}

// explain adds the warnings that the result calls for. unusedCard is why a card
// that the machine has was not used.
func (r *Result) explain(p *problem.Problem, unusedCard error) {
	warn := func(code, message string) { r.Warnings = append(r.Warnings, Warning{code, message}) }
	if unusedCard != nil {
		warn("gpu_unused", "the search ran on the CPU: "+unusedCard.Error())
	}
	if r.Generations == 0 && r.Stopped != run.Solved {
		warn("no_search", "the run ended before its first generation, so the only formula is the mean; give it more time")
	}
	if r.Stopped == run.Solved && !p.IsExact(r.Front[len(r.Front)-1].RMSE) {
		r.Stopped = run.Stagnation
		warn("exact_fit_dropped", "an exact fit was found, but it has too many numbers for so few rows, "+
			"does not hold on every row or to every digit, or is too large in the data's units; add rows or raise --max-size")
	}
}

func (d Data) validate() error {
	if len(d.Target) == 0 {
		return errors.New("the data has no rows")
	}
	if len(d.Features) == 0 {
		return errors.New("the data has no features")
	}
	if len(d.Features) > batch.MaxVariables {
		return fmt.Errorf("the data has %d features, and the limit is %d; choose some with --features", len(d.Features), batch.MaxVariables)
	}
	for j, column := range append(slices.Clip(d.Features), d.Target) {
		name := fmt.Sprintf("feature %d", j)
		if j == len(d.Features) {
			name = "the target"
		}
		if len(column) != len(d.Target) {
			return fmt.Errorf("%s has %d rows, and the target has %d", name, len(column), len(d.Target))
		}
		if row := slices.IndexFunc(column, func(x float64) bool { return x-x != 0 }); row >= 0 {
			return fmt.Errorf("%s is %g in row %d; leave that row out", name, column[row], row)
		}
	}
	return nil
}

// leastCardRows is the shortest table on which the card earns its start-up.
const leastCardRows = 256

// openBackend takes options that are valid.
func openBackend(p *problem.Problem, o Options) (*backend.Backend, error) {
	device, _ := run.ParseDevice(o.Device)
	math, _ := run.ParseMath(o.Math)
	if o.Math == "" && p.NeedsDouble() {
		math = run.Double
	}
	wantsCard := p.Rows() >= leastCardRows && run.HasTimeForCard(o.Limits)
	return backend.Open(device, math, o.Threads, wantsCard)
}
