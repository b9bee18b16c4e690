// Package gp finds formulas in data by genetic programming, on the CPU or a GPU.
package gp

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/front"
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

	// Settings has the defaults filled in, but for those that the guided engine takes from the device.
	Settings Options
	DataHash string
	Trace    []Generation // if Journal.Trace asked for it

	Generations int
	Evaluations int64
	Stopped     Stop
	Warnings    []Warning
}

// Fit searches for formulas that give data's target from its features. If ctx
// is cancelled, it returns the result so far.
func Fit(ctx context.Context, data Data, options Options) (result *Result, err error) {
	if options.Start.IsZero() {
		options.Start = time.Now()
	}
	if err := errors.Join(options.Validate(), data.validate()); err != nil {
		return nil, err
	}
	j := &job{}
	if j.recorder, err = run.NewRecorder(options.Journal, "fit", data.Hash(), &options, &options.Seed, &options.Start); err != nil {
		return nil, err
	}
	j.Options = options.withDefaults()
	j.problem = problem.New(data.Features, data.Target, j.Operators, j.MaxSize)
	if j.backend, err = openBackend(j.problem, j.Options); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, j.backend.Close()) }()
	if j.search, err = newEngine(j.problem, j.backend, j.Options); err != nil {
		return nil, err
	}
	defer j.search.Close()
	return j.run(ctx)
}

// Hash identifies the numbers, whatever file they came from.
func (d Data) Hash() string {
	hash, chunk := sha256.New(), make([]byte, 0, 8<<10)
	for _, column := range append(slices.Clip(d.Features), d.Target) {
		hash.Write(binary.LittleEndian.AppendUint64(chunk, uint64(len(column))))
		for values := range slices.Chunk(column, cap(chunk)/8) {
			filled := chunk
			for _, value := range values {
				filled = binary.LittleEndian.AppendUint64(filled, math.Float64bits(value))
			}
			hash.Write(filled)
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// explain adds the warnings that the result calls for. unusedCard is why a card
// that the machine has was not used.
func (r *Result) explain(p *problem.Problem, unusedCard error) {
	const (
		unevenShare  = 0.75     // errors as heavy-tailed as Laplace's give 0.42
		onlyRounding = 1 - 1e-9 // as R2
	)
	warn := func(code, message string) { r.Warnings = append(r.Warnings, Warning{code, message}) }
	if unusedCard != nil {
		warn("gpu_unused", "the search ran on the CPU: "+unusedCard.Error())
	}
	if r.Generations == 0 && r.Stopped != run.Solved {
		warn("no_search", "the run ended before its first generation, so the only formula is the mean; give it more time")
	}
	if front.HasPole(p, r.Best.Tree) {
		warn("pole", "the best formula has a pole inside the ranges of its variables, so a new row among the old ones may get a wild prediction; "+
			"check that the divisor cannot reach zero, or --pick a smaller formula")
	}
	if share := front.WorstShare(p, r.Best.Tree); share > unevenShare && r.Best.R2 < onlyRounding {
		warn("uneven_errors", fmt.Sprintf("5%% of the rows hold %.0f%% of the best formula's squared error, so it may have fitted their noise, and its standard errors and intervals mislead; "+
			"look for outliers, or if errors grow with the target, fit its logarithm, as in --derive 'log_y=log(y)' --target log_y", 100*share))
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
