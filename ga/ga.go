// Package ga optimises with genetic algorithms and evolution strategies, on the CPU or a GPU.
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

var overflow = Warning{"overflow", "every fitness of a run overflowed float32, so its search was blind; use --math double, or narrower bounds"}

// Optimize searches for a problem's best solution. If ctx is cancelled, it returns the result so far,
// as it also does with an error that matches ErrFailing.
func Optimize(ctx context.Context, problem Problem, options Options) (result *Result, err error) {
	if options.Start.IsZero() {
		options.Start = time.Now()
	}
	command := map[bool]string{false: "ga", true: "es"}[options.Strategy != ""]
	choosesStrategy := options.Strategy == AutoStrategy
	if choosesStrategy { // A checkpoint has the one that was chosen.
		options.Strategy = ""
	}
	recorder, err := run.NewRecorder(ctx, options.Journal, command, genetic.HashOf(problem), &options, &options.Seed, &options.Start)
	if err != nil {
		return nil, err
	}
	if choosesStrategy {
		fillIn(&options.Strategy, AutoStrategy)
	}
	j, err := options.prepare(problem)
	if err != nil {
		return nil, err
	}
	if j.problem.Close != nil {
		defer func() { err = cmp.Or(err, j.problem.Close(ctx)) }()
	}
	if j.recorder = recorder; recorder.Snapshot() != nil {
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
	result = &Result{Maximize: j.problem.Maximize, Settings: j.Options, DataHash: recorder.Data, Warnings: j.unusedOperators()}
	result.Settings.Journal = Journal{}
	if j.resumed != nil {
		result.Runs = j.resumed.Finished
	}
	for len(result.Runs) == 0 || j.resumed != nil || len(result.Runs) < j.Runs && ctx.Err() == nil && j.failure == nil && !j.isCutShort {
		if len(result.Runs) > 0 {
			debug.FreeOSMemory() // the last wave's would not fit beside this one's
		}
		if err := j.runWave(ctx, d, result); err != nil {
			return nil, err
		}
	}
	result.Warnings = append(result.Warnings, d.warnings(j)...)
	if j.isCutShort && len(result.Runs) < j.Runs && ctx.Err() == nil {
		result.Warnings = append(result.Warnings, Warning{"runs_left_out", fmt.Sprintf("the cluster made only %d of the %d runs, one after another; give it more --time", len(result.Runs), j.Runs)})
		result.Settings.Runs = len(result.Runs)
	}
	j.complete(result)
	if result.BestRun.Generations == 0 && result.BestRun.Stopped == run.Time {
		result.Warnings = append(result.Warnings, Warning{"no_search", "the run ended before its first generation, so the result is only the best of the first population; give it more time"})
	}
	return result, j.failure
}

func (j *job) complete(result *Result) {
	result.BestRun = slices.MinFunc(result.Runs, func(a, b Run) int { return genetic.Compare(j.scoreOf(a.Best), j.scoreOf(b.Best)) })
	if result.Trace = j.recorder.Traced(); j.problem.Maximized != nil {
		j.measureFronts(result)
	}
	result.Warnings = slices.Concat(result.Warnings, j.failedPoints())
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
		if runs = len(j.resumed.Stops); runs > d.runsAtOnce {
			return fmt.Errorf("%w has %d runs side by side, and this device has room for %d", run.ErrCheckpoint, runs, d.runsAtOnce)
		}
		waves = (left + runs - 1) / runs
	}
	s, err := newSearch(j, d, j.Seed+uint64(len(result.Runs)), runs)
	if err != nil {
		return err
	}
	s.finished = result.Runs
	defer func() {
		if err = cmp.Or(err, s.backend.Close()); errors.Is(err, ErrFailing) && s.rescued != nil {
			result.Runs, j.failure, err = append(s.finished, s.rescued...), err, nil
		}
	}()

	s.loop = run.Loop{Limits: j.limitsOfWave(waves), Start: j.Start, Recorder: j.recorder, Census: s.census, SnapshotBytes: j.plan.Bytes * int64(len(s.records))}
	if j.OnProgress != nil {
		s.loop.OnProgress = func(now run.Progress) { j.OnProgress(s.progress(now)) }
	}
	if j.OnInterim != nil {
		s.loop.OnInterim = func() error { return s.reportInterim(*result) }
	}
	began := time.Now()
	if j.resumed != nil {
		if err := s.restore(j.resumed); err != nil {
			return fmt.Errorf("%w cannot be used: %w", run.ErrCheckpoint, err)
		}
		j.resumed = nil
	}
	if err := s.begin(ctx); err != nil {
		return err
	}
	stopped, err := s.loop.Run(ctx, s)
	if err != nil {
		return err
	}
	result.SearchTime += time.Since(began)
	if s.overflowed() && !slices.Contains(result.Warnings, overflow) {
		result.Warnings = append(result.Warnings, overflow)
	}
	for i := range s.stops {
		finished, err := s.finish(i, stopped)
		if err != nil {
			return err
		}
		result.Runs = append(result.Runs, finished)
	}
	return nil
}

// limitsOfWave gives the next of some waves its share of the time left.
func (j *job) limitsOfWave(waves int) Limits {
	limits, elapsed := j.Limits, time.Since(j.Start)
	if limits.Time > 0 {
		limits.Time = min(elapsed+(limits.Time-elapsed)/time.Duration(waves), limits.Time)
	}
	return limits
}

func (j *job) scoreOf(s Solution) genetic.Score {
	return genetic.Score{Objective: signed(j.problem, s.Fitness), Violation: s.Violation}.OrWorst()
}
