// Package run is the one loop that drives every search, with its limits, progress reports, checkpoints and history.
// It also has what the searches share: random streams, the worker pool, devices, and the hooks of a cluster.
package run

import (
	"context"
	"errors"
	"time"
)

// Search is an evolving population. Any work that goes on between its steps changes neither its status nor its
// snapshot.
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
	Share   float64       // of the nearest limit, from 0 to 1
	Left    time.Duration // until a limit other than stagnation, or 0 if there is none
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

	// Recorder may be nil. If it keeps a history, Census returns the generations that are new since the last call.
	Recorder *Recorder
	Census   func() ([]Generation, error)
	// OnInterim, if set, follows each checkpoint but the last, and takes about as long as Reserve says.
	OnInterim func() error
	// SnapshotBytes, if it is known, puts off the first checkpoint of a large search.
	SnapshotBytes int64
}

// Run returns why the search stopped. A cancelled ctx is an Interrupt, not an error.
func (l Loop) Run(ctx context.Context, search Search) (Stop, error) {
	stopped, err := l.run(ctx, search)
	if remote, ok := search.(*Remote); ok && err == nil {
		err = remote.halt(ctx, l.Recorder.wantsCheckpoints())
	} else if island := IslandOf(ctx); island != nil && err == nil {
		err = island.Leave(search.(Migrating), search.Status(), stopped)
	}
	if err != nil || !l.Recorder.wantsCheckpoints() {
		return stopped, err
	}
	elapsed := time.Since(l.Start)
	if stopped == Time {
		elapsed = max(elapsed, l.Limits.Time) // so that the same command finds it finished
	}
	return stopped, l.Recorder.save(search, elapsed)
}

// Checkpoint saves a search now, if checkpoints are wanted.
func (l Loop) Checkpoint(search Search) error {
	if !l.Recorder.wantsCheckpoints() {
		return nil
	}
	return l.Recorder.save(search, time.Since(l.Start))
}

func (l Loop) run(ctx context.Context, search Search) (Stop, error) {
	var reported time.Time
	if l.Recorder.wantsCheckpoints() {
		const timePerByte = 5 * time.Nanosecond // to encode, hash and sync
		l.Recorder.schedule(time.Since(l.Start), time.Duration(l.SnapshotBytes)*timePerByte)
	}
	for {
		status := search.Status()
		if err := l.takeCensus(); err != nil {
			return "", err
		}
		if stop := l.Limits.reached(status); stop != "" {
			return stop, nil
		}
		if err := l.checkpointIfDue(search); err != nil {
			return "", err
		}
		if l.OnProgress != nil && status.Generations > 0 && time.Since(reported) >= progressInterval {
			reported = time.Now()
			l.OnProgress(l.Progress(status))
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

// Progress returns how far a search with this status has come by now.
func (l Loop) Progress(status Status) Progress {
	elapsed := time.Since(l.Start)
	return Progress{status, elapsed, l.Limits.share(status, elapsed), l.Limits.left(status, elapsed)}
}

func (l Loop) takeCensus() error {
	if !l.Recorder.wantsCensus() {
		return nil
	}
	generations, err := l.Census()
	for _, g := range generations {
		g.Elapsed = time.Since(l.Start)
		l.Recorder.note(g)
	}
	return err
}

func (l Loop) checkpointIfDue(search Search) error {
	began := time.Now()
	if !l.Recorder.wantsCheckpoints() || began.Before(l.Recorder.due) {
		return nil
	}
	// The first checkpoint has no earlier one to show its cost, so Reserve stands in for that.
	if l.OnInterim != nil && l.Reserve != nil && l.Recorder.isTooEarly(began.Sub(l.Start), l.Reserve()) {
		return nil
	}
	err := l.Recorder.save(search, began.Sub(l.Start))
	if err == nil && l.OnInterim != nil {
		err = l.OnInterim()
	}
	l.Recorder.schedule(time.Since(l.Start), time.Since(began))
	return err
}

func (l Loop) step(ctx context.Context, search Search) error {
	if limit := l.Limits.Time; limit > 0 {
		var reserve time.Duration
		if l.Reserve != nil {
			reserve = l.Reserve()
		}
		if _, ok := search.(*Remote); ok {
			reserve += haltTime
		}
		limit -= min(reserve, limit/2)
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, l.Start.Add(limit))
		defer cancel()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if island := IslandOf(ctx); island != nil {
		if err := island.Trade(ctx, search.(Migrating), search.Status()); err != nil {
			return err
		}
	}
	return search.Step(ctx)
}
