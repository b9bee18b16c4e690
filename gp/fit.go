// Package gp finds formulas in data by genetic programming, on the CPU or a GPU.
package gp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/run"
)

// Fit searches for formulas that give data's target from its features. If ctx
// is cancelled, it returns the result so far.
func Fit(ctx context.Context, data Data, options Options) (*Result, error) {
	results, err := FitAll(ctx, []Data{data}, options)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// FitAll is Fit for several tables at once, which share the device and the limits. A search that is
// solved or stops improving leaves its share to the others.
func FitAll(ctx context.Context, tables []Data, options Options) ([]*Result, error) {
	j, err := newJob(ctx, tables, options)
	if err != nil {
		return nil, err
	}
	return j.choose(ctx, options.Journal.Resume != nil)
}

func newJob(ctx context.Context, tables []Data, options Options) (_ *job, err error) {
	if options.Start.IsZero() {
		options.Start = time.Now()
	}
	if err := options.Validate(); err != nil {
		return nil, err
	} else if len(tables) == 0 {
		return nil, errors.New("there is no table to fit")
	}
	j, hashes := &job{began: options.Start}, []string(nil)
	for _, data := range tables {
		if err := data.validate(); err != nil {
			return nil, err
		}
		hashes = append(hashes, data.Hash())
	}
	hashes = migrateHashes(hashes, tables, options.Journal.Resume)
	if j.recorder, err = run.NewRecorder(ctx, options.Journal, "fit", strings.Join(hashes, " "), &options, &options.Seed, &options.Start); err != nil {
		return nil, err
	}
	j.Options = options.withDefaults()
	for i, data := range tables {
		p, err := newProblem(data, j.Options)
		if err != nil {
			return nil, err
		}
		j.members = append(j.members, &member{whole: p, hash: hashes[i], names: data.names()})
	}
	return j, nil
}

// migrateHashes returns the hashes by which a checkpoint knows the tables. One of version 1 hashed a column for each
// level of a category, and so does any that went on from it.
func migrateHashes(hashes []string, tables []Data, checkpoint []byte) []string {
	if checkpoint == nil || tables[0].Categories == nil {
		return hashes
	} else if c, err := run.DecodeCheckpoint(checkpoint); err != nil || c.Data == strings.Join(hashes, " ") {
		return hashes
	}
	for i, data := range tables {
		hashes[i] = data.withEveryColumn().Hash()
	}
	return hashes
}

// choose runs the job on the device that its options name, or that suits it.
func (j *job) choose(ctx context.Context, isResumed bool) ([]*Result, error) {
	if run.ClusterOf(ctx) != nil && run.IslandOf(ctx) == nil {
		j.Device = "cpu"
	}
	device, _ := run.ParseDevice(j.Device)
	math, _ := run.ParseMath(j.Math)
	if j.Math == "" && slices.ContainsFunc(j.members, func(m *member) bool { return m.whole.NeedsDouble() }) {
		math = run.Double
	}
	wantsCard, children := forecast(j.Options, j.members[0].whole.Rows(), run.Threads(j.Threads))
	wantsTrial := device.Kind == run.Auto && wantsCard && gpukernels.Built && children > 0 && !isResumed && run.IslandOf(ctx) == nil
	b, err := backend.Open(device, math, j.Threads, wantsCard && !wantsTrial)
	if err != nil {
		return nil, err
	} else if wantsTrial {
		return j.try(ctx, b, newTrial(children, b))
	}
	return j.runOn(ctx, b)
}

// try runs a copy of the job as a trial, and the job itself if that gives way.
func (j *job) try(ctx context.Context, cpu *backend.Backend, t *trial) ([]*Result, error) {
	first, recorder := *j, *j.recorder
	recorder.Journal = t.withhold(recorder.Journal)
	first.recorder, first.trial, t.team = &recorder, t, &first.team
	results, err := first.runOn(ctx, cpu)
	if t.card != nil {
		return j.runOn(ctx, t.card)
	}
	t.end()
	return results, err
}

// runOn closes the device when it has done.
func (j *job) runOn(ctx context.Context, b *backend.Backend) (_ []*Result, err error) {
	defer func() { err = errors.Join(err, b.Close()) }()
	options, rowSeed := j.Options, j.Seed
	if island := run.IslandOf(ctx); island != nil {
		options, rowSeed = options.amongPeers(b), island.CommonSeed()
	}
	j.backend = b
	failures := make([]error, len(j.members))
	b.Pool.All(len(j.members), func(i int) { failures[i] = j.members[i].start(ctx, b, options, rowSeed) })
	for i, m := range j.members {
		if failures[i] == nil {
			defer m.Close()
		}
	}
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return j.run(ctx)
}
