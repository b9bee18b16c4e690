// Package run is the one loop that drives every search, with its limits,
// progress reports, random streams and worker pool.
package run

import (
	"context"
	"errors"
	"time"
)

// Search is an evolving population. Between steps no batch is in flight.
type Search interface {
	// Step runs one generation. If ctx ends first, it returns ctx's error and
	// leaves the search able to give its result so far.
	Step(ctx context.Context) error
	Status() Status
	// Snapshot returns the whole state as host data, and Restore puts it back in
	// a search made from the same problem and settings, on any device.
	Snapshot() ([]byte, error)
	Restore(snapshot []byte) error
}

// Progress is a report from a running search.
type Progress struct {
	Status
	Elapsed time.Duration
	Share   float64 // of the nearest limit, from 0 to 1
}

const progressInterval = 100 * time.Millisecond

// Loop steps a search until a limit is reached.
type Loop struct {
	Limits Limits
	Start  time.Time // when the time limit began to run

	// Reserve, if set, returns how long the work after the search would take now.
	// That is kept back from the time limit, up to half of it.
	Reserve func() time.Duration

	// OnProgress, if set, is called between steps, ten times a second at most.
	OnProgress func(Progress)
}

// Run returns why the search stopped. A cancelled ctx is an Interrupt, not an error.
func (l Loop) Run(ctx context.Context, search Search) (Stop, error) {
	var reported time.Time
	for {
		status := search.Status()
		if stop := l.Limits.reached(status); stop != "" {
			return stop, nil
		}
		if l.OnProgress != nil && status.Generations > 0 && time.Since(reported) >= progressInterval {
			reported = time.Now()
			elapsed := reported.Sub(l.Start)
			l.OnProgress(Progress{status, elapsed, l.Limits.share(status, elapsed)})
		}
		switch err := l.step(ctx, search); {
		case err == nil:
		case errors.Is(err, ctx.Err()):
			return Interrupt, nil
		case errors.Is(err, context.DeadlineExceeded):
			return Time, nil
		default:
			return "", err
		}
	}
}

func (l Loop) step(ctx context.Context, search Search) error {
	if limit := l.Limits.Time; limit > 0 {
		if l.Reserve != nil {
			limit -= min(l.Reserve(), limit/2)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, l.Start.Add(limit))
		defer cancel()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return search.Step(ctx)
}
