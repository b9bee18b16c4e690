// Package ga optimises with genetic algorithms and evolution strategies, on the CPU or a GPU.
//
// Optimize turns the options into a job, whose strategy (strategy.go) fills in the defaults and makes the plan of
// a generation. The run loop then steps a search (search.go), which has a backend breed by that plan.
package ga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// Optimize searches for a problem's best solution. If ctx is cancelled, it returns the result so far,
// as it also does with an error that matches ErrFailing.
func Optimize(ctx context.Context, problem Problem, options Options) (result *Result, err error) {
	if options.Start.IsZero() {
		options.Start = time.Now()
	}
	recorder, err := options.newRecorder(ctx, problem)
	if err != nil {
		return nil, err
	}
	j, err := options.prepare(problem)
	if err != nil {
		return nil, err
	}
	if j.problem.Close != nil {
		defer func() { err = cmp.Or(err, j.problem.Close(ctx)) }()
	}
	j.recorder = recorder
	if recorder.Snapshot() != nil {
		if j.resumed, err = decodeSnapshot(recorder.Snapshot()); err != nil {
			return nil, fmt.Errorf("%w cannot be used: %w", run.ErrCheckpoint, err)
		}
	}
	if j.problem.IsCostly() && j.Limits == (Limits{}) {
		j.Limits.Stagnation = j.patience()
	}
	j.Limits = run.OrDefault(j.Limits, j.patience())
	if run.ClusterOf(ctx) != nil {
		j.Device = "cpu"
	}
	d, err := j.openDevice()
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, d.close()) }()

	if err := j.openLog(ctx); err != nil {
		return nil, err
	}
	j.Device = d.name.String()
	if err := recorder.SetSettings(j.Options); err != nil {
		return nil, err
	}
	return j.runAll(ctx, d)
}

// runAll makes the job's runs, in waves of as many as the device holds.
func (j *job) runAll(ctx context.Context, d *device) (*Result, error) {
	result := &Result{Maximize: j.problem.Maximize, Settings: j.Options, DataHash: j.recorder.Data}
	result.Settings.Journal = Journal{}
	j.warnOfUnusedOperators(result)
	if j.resumed != nil {
		result.Runs = j.resumed.Finished
	}
	canGoOn := func() bool { return ctx.Err() == nil && j.failure == nil && !j.isCutShort }
	for len(result.Runs) == 0 || j.resumed != nil || len(result.Runs) < j.Runs && canGoOn() {
		if len(result.Runs) > 0 {
			debug.FreeOSMemory() // The last wave's memory would not fit beside the next one's.
		}
		if err := j.runWave(ctx, d, result); err != nil {
			return nil, err
		}
	}
	d.addWarnings(j, result)
	if j.isCutShort && len(result.Runs) < j.Runs && ctx.Err() == nil {
		result.warn("runs_left_out", "the cluster made only %d of the %d runs, one after another; give it more --time",
			len(result.Runs), j.Runs)
		result.Settings.Runs = len(result.Runs)
	}
	j.complete(result)
	if result.BestRun.Generations == 0 && result.BestRun.Stopped == run.Time {
		result.warn("no_search", "the run ended before its first generation, so the result is only the best of "+
			"the first population; give it more time")
	}
	return result, j.failure
}

// complete sums up a result's runs. It is here that the best of them is chosen.
func (j *job) complete(result *Result) {
	byBest := func(a, b Run) int { return genetic.Compare(j.scoreOf(a.Best), j.scoreOf(b.Best)) }
	result.BestRun, result.Trace = slices.MinFunc(result.Runs, byBest), j.recorder.Traced()
	if j.problem.Maximized != nil {
		j.measureFronts(result)
	}
	// The error of a search that failed already says why.
	if failed := j.failedPoints(); failed.Count > 0 && j.failure == nil {
		result.warn("failed_points", "%d of the points failed, so a better one may have been missed; the last cause: %s",
			failed.Count, failed.LastCause)
	}
}

// runWave adds to the result as many runs as fit side by side. Waves share the time left equally.
func (j *job) runWave(ctx context.Context, d *device, result *Result) (err error) {
	if cluster := run.ClusterOf(ctx); cluster != nil {
		return j.runOnCluster(ctx, cluster, result)
	}
	left := j.Runs - len(result.Runs)
	waves := (left + d.runsAtOnce - 1) / d.runsAtOnce
	runs := (left + waves - 1) / waves
	if j.resumed != nil {
		runs = len(j.resumed.Stops)
		if runs > d.runsAtOnce {
			return fmt.Errorf("%w has %d runs side by side, and this device has room for %d",
				run.ErrCheckpoint, runs, d.runsAtOnce)
		}
		waves = (left + runs - 1) / runs
	}
	s, err := newSearch(j, d, j.Seed+uint64(len(result.Runs)), runs)
	if err != nil {
		return err
	}
	s.finished = result.Runs
	defer func() {
		err = cmp.Or(err, s.backend.Close())
		if errors.Is(err, ErrFailing) && s.rescued != nil {
			result.Runs, j.failure, err = append(s.finished, s.rescued...), err, nil
		}
	}()

	s.loop = j.newLoop(waves, s.census)
	s.loop.SnapshotBytes = j.plan.Bytes * int64(len(s.records))
	if j.problem.Runner != nil {
		s.loop.Reserve = s.timeToMeasure
	}
	if j.OnProgress != nil {
		s.loop.OnProgress = func(now run.Progress) { j.OnProgress(s.progress(now)) }
	}
	if j.OnInterim != nil {
		s.loop.OnInterim = func() error {
			if err := s.measureAll(ctx, false); err != nil {
				return err
			}
			runs, err := s.outcomes(run.Interrupt)
			if err == nil {
				j.reportInterim(*result, runs...)
			}
			return err
		}
	}
	began := time.Now()
	if err := j.resume(s.restore); err != nil {
		return err
	}
	if err := s.begin(ctx); err != nil {
		return err
	}
	stopped, err := s.loop.Run(ctx, s)
	if err != nil {
		return err
	}
	if err := s.measureAll(ctx, stopped != run.Failure && run.IslandOf(ctx) == nil); err != nil {
		return err
	}
	s.warnOfNoise(result)
	result.SearchTime += time.Since(began)
	if s.overflowed() {
		result.warn("overflow", "every fitness of a run overflowed float32, so its search was blind; "+
			"use --math double, or narrower bounds")
	}
	finished, err := s.finish(stopped)
	result.Runs = append(result.Runs, finished...)
	return err
}

// newLoop returns the run loop of the next of some waves, with its share of the time left.
func (j *job) newLoop(waves int, census func() ([]Generation, error)) run.Loop {
	limits, elapsed := j.Limits, time.Since(j.Start)
	if limits.Time > 0 {
		limits.Time = min(elapsed+(limits.Time-elapsed)/time.Duration(waves), limits.Time)
	}
	return run.Loop{Limits: limits, Start: j.Start, Recorder: j.recorder, Census: census}
}

// resume passes the snapshot of a resumed job to the first wave that asks for it.
func (j *job) resume(restore func(*snapshot) error) error {
	if j.resumed == nil {
		return nil
	}
	if err := restore(j.resumed); err != nil {
		return fmt.Errorf("%w cannot be used: %w", run.ErrCheckpoint, err)
	}
	j.resumed = nil
	return nil
}

func (j *job) scoreOf(s Solution) genetic.Score {
	return genetic.Score{Objective: signed(j.problem, s.Fitness), Violation: s.Violation}.OrWorst()
}

// newRecorder also fills in the options from any checkpoint that is resumed.
func (o *Options) newRecorder(ctx context.Context, problem Problem) (*run.Recorder, error) {
	command := map[bool]string{false: "ga", true: "es"}[o.Strategy != ""]
	if o.Strategy == AutoStrategy { // A checkpoint has the strategy that was chosen.
		o.Strategy = ""
		defer fillIn(&o.Strategy, AutoStrategy)
	}
	return run.NewRecorder(ctx, o.Journal, command, genetic.HashOf(problem), o, &o.Seed, &o.Start)
}
