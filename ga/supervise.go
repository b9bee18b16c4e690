package ga

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// supervision is what a search tracks when it runs a user's own code, which may be slow, or fail.
type supervision struct {
	ended run.Stop // why the search can go no further

	// These are the count of costly evaluations, and the generation at which it last grew.
	spent   int64
	spentAt int
	// costlyFront is the Pareto front of all costly evaluations, of which a small population holds only a part.
	costlyFront []Solution

	// A fault on a card loses all that the card holds, so a recent outcome of each run is kept.
	isFragile bool
	rescued   []Run
	rescuedAt time.Time
}

// supervise turns the errors that end a search with a result into its reason to stop.
func (s *search) supervise(ctx context.Context, err error) error {
	const mostIdle = 300 // generations that bring no new point, as in a small set of integers
	switch {
	case errors.Is(err, genetic.ErrSpent):
		s.ended = run.Evaluations
	case errors.Is(err, genetic.ErrFailing) && ctx.Err() == nil:
		s.ended, s.failure = run.Failure, err
	case errors.Is(err, genetic.ErrFailing):
		return ctx.Err()
	case err == nil && s.isFragile:
		return s.rescue()
	case err != nil || !s.problem.IsCostly():
		return err
	default:
		generation, spent := s.counts(0)
		if spent != s.spent || s.spentAt == 0 {
			s.spent, s.spentAt = spent, generation
		} else if generation-s.spentAt >= mostIdle {
			s.ended = run.Stagnation
		}
		if s.problem.Maximized != nil && !s.isModelled() {
			s.costlyFront, err = s.frontOf(0)
		}
		return err
	}
	return nil
}

// reportMeanwhile goes on reporting progress through a step, which a user's code can make last for hours.
func (s *search) reportMeanwhile() (stop func()) {
	const interval = time.Second
	if s.loop.OnProgress == nil || s.problem.Evaluate == nil {
		return func() {}
	}
	status, before := s.Status(), s.progress(run.Progress{})
	var reporting sync.WaitGroup
	stopped := make(chan struct{})
	reporting.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
			}
			p := before
			if s.problem.IsCostly() {
				p.Evaluations = s.problem.Log.Spent()
				status.Evaluations = p.Evaluations
			}
			now := s.loop.Progress(status)
			p.Generations, p.Elapsed, p.Share, p.Left = now.Generations, now.Elapsed, now.Share, now.Left
			s.OnProgress(p)
		}
	})
	return func() {
		close(stopped)
		reporting.Wait()
	}
}

func (j *job) failedPoints() genetic.Failures {
	if j.problem.Failures == nil {
		return genetic.Failures{}
	}
	return j.problem.Failures()
}

// rescue copies each run's outcome from the card, so that a later fault still leaves a result.
func (s *search) rescue() error {
	const interval = 200 * time.Millisecond
	if time.Since(s.rescuedAt) < interval {
		return nil
	}
	began := time.Now()
	runs, err := s.outcomes(run.Failure)
	if err != nil {
		return err
	}
	// The next copy waits long enough for copying to take only a hundredth of the time.
	s.rescued, s.rescuedAt = runs, time.Now().Add(100*time.Since(began))
	return nil
}

// openLog gives a resumed run its costly evaluations back.
func (j *job) openLog(ctx context.Context) error {
	log := j.problem.Log
	if log == nil {
		return nil
	}
	budget := j.Limits.Evaluations
	if run.ClusterOf(ctx) != nil { // The client of a cluster only scores again what the workers have paid for.
		budget = 0
	}
	if err := log.Open(j.Seed, budget, j.resumed != nil); err != nil {
		return err
	}
	// An island may have come from another machine, and its log has stayed there.
	if j.resumed != nil && run.IslandOf(ctx) == nil && log.Spent() < j.resumed.Spent {
		return fmt.Errorf("%w follows %d evaluations, and the log has %d of them, "+
			"so it needs the --log that it began with", run.ErrCheckpoint, j.resumed.Spent, log.Spent())
	}
	return nil
}
