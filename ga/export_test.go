package ga

import (
	"context"

	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/run"
)

// OptimizeInWaves is Optimize on a device with room for only some runs at once.
func OptimizeInWaves(ctx context.Context, problem Problem, options Options, runsAtOnce int) (*Result, error) {
	j, err := options.prepare(problem)
	result := &Result{}
	for err == nil && len(result.Runs) < j.Runs {
		err = j.runWave(ctx, &device{runsAtOnce: runsAtOnce}, result)
	}
	return result, err
}

// SteppedSearch is a search on the CPU that a test drives.
type SteppedSearch struct{ *search }

func NewSteppedSearch(ctx context.Context, problem Problem, options Options) (SteppedSearch, error) {
	j, err := options.prepare(problem)
	if err != nil {
		return SteppedSearch{}, err
	}
	s, err := newSearch(j, &device{}, j.Seed, j.Runs)
	if err == nil {
		err = s.begin(ctx)
	}
	return SteppedSearch{s}, err
}

// Finish runs the search to its limits.
func (s SteppedSearch) Finish(ctx context.Context) (runs []Run, err error) {
	stopped, err := run.Loop{Limits: s.Limits}.Run(ctx, s)
	if err != nil {
		return nil, err
	}
	return s.finish(stopped)
}

// Suits reports whether auto would take a card for a search that has enough work for one.
func Suits(card gpukernels.Card, problem Problem, options Options) (bool, error) {
	j, err := options.prepare(problem)
	return err == nil && j.suits(&card), err
}
