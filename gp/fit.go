// Package gp finds formulas in data by genetic programming, on the CPU or a GPU. Fit searches for them, Refit tunes the
// constants of a known formula, and Extend and Bootstrap check a result on more rows or on resampled ones.
package gp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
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
	// Hashing a long table can take as long as searching it, so it has a thread of its own if there is one to spare.
	hash := j.targets[0].hash
	defer hash()
	if run.Threads(j.Threads) > 1 {
		go hash()
	} else {
		hash()
	}
	return j.runOnBestDevice(ctx, options.Journal.Resume != nil)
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
	for _, data := range tables {
		if err := data.validate(); err != nil {
			return nil, err
		}
	}
	j, journal, hash := &job{began: options.Start}, options.Journal, ""
	hashes := sync.OnceValue(func() []string { return hashesOf(tables, journal.Resume) })
	if journal.Resume != nil || journal.OnCheckpoint != nil {
		hash = strings.Join(hashes(), " ")
	}
	isOld := run.IsFromVersion1(options.Journal.Resume)
	if isOld {
		options.ScanOperators = 0
	}
	j.recorder, err = run.NewRecorder(ctx, options.Journal, "fit", hash, &options, &options.Seed, &options.Start)
	if err != nil {
		return nil, err
	}
	options.KeepsOrigins = options.KeepsOrigins || isOld
	j.Options = options.withDefaults()
	for i, data := range tables {
		p, err := newProblem(data, j.Options)
		if err != nil {
			return nil, err
		}
		j.targets = append(j.targets, &targetSearch{whole: p, hash: func() string { return hashes()[i] }, names: data.names()})
	}
	return j, nil
}

// hashesOf returns the hashes by which a checkpoint knows the tables. A checkpoint of version 1 hashed the estimates
// themselves, and a column for each level of a category. So does any checkpoint of a run that was resumed from one.
func hashesOf(tables []Data, checkpoint []byte) (hashes []string) {
	for _, data := range tables {
		hash := data.SourceHash
		if hash == "" {
			hash = data.Hash()
		}
		hashes = append(hashes, hash)
	}
	if checkpoint == nil {
		return hashes
	} else if c, err := run.DecodeCheckpoint(checkpoint); err != nil || c.Data == strings.Join(hashes, " ") {
		return hashes
	}
	for i, data := range tables {
		hashes[i] = data.withEveryColumn().Hash()
	}
	return hashes
}

// runOnBestDevice runs the job on the device that its options name, or that suits it.
func (j *job) runOnBestDevice(ctx context.Context, isResumed bool) ([]*Result, error) {
	if run.ClusterOf(ctx) != nil && run.IslandOf(ctx) == nil {
		j.Device = "cpu"
	}
	device, _ := run.ParseDevice(j.Device)
	math, _ := run.ParseMath(j.Math)
	if j.Math == "" && slices.ContainsFunc(j.targets, func(m *targetSearch) bool { return m.whole.NeedsDouble() }) {
		math = run.Double
	}
	wantsCard, children := forecast(j.Options, j.targets[0].whole.Rows(), run.Threads(j.Threads))
	wantsCard = wantsCard && j.Series == nil // A card is not known to speed the search for a system.
	mayMove := device.Kind == run.Auto && gpukernels.Built && !isResumed && run.IslandOf(ctx) == nil
	startsOnCPU := wantsCard && mayMove && children > 0
	b, err := backend.Open(device, math, j.Threads, wantsCard && !startsOnCPU)
	if err != nil {
		return nil, err
	} else if startsOnCPU {
		return j.runCPUFirst(ctx, b, newCPUFirst(children, b))
	}
	return j.runOn(ctx, b)
}

// runCPUFirst runs a copy of the job on the CPU, and the job itself on a card if that copy gives way.
func (j *job) runCPUFirst(ctx context.Context, cpu *backend.Backend, t *cpuFirst) ([]*Result, error) {
	first, recorder := *j, *j.recorder
	recorder.Journal = t.withhold(recorder.Journal)
	first.recorder, first.cpuFirst, t.multiSearch = &recorder, t, &first.multiSearch
	results, err := first.runOn(ctx, cpu)
	if t.card != nil {
		return j.runOn(ctx, t.card)
	}
	t.end()
	return results, err
}

// runOn runs the job on a device, and closes the device afterwards.
func (j *job) runOn(ctx context.Context, b *backend.Backend) (_ []*Result, err error) {
	defer func() { err = errors.Join(err, b.Close()) }()
	options, rowSeed := j.Options, j.Seed
	if island := run.IslandOf(ctx); island != nil {
		options, rowSeed = options.amongPeers(b), island.CommonSeed()
	}
	j.backend = b
	failures := make([]error, len(j.targets))
	b.Pool.All(len(j.targets), func(i int) { failures[i] = j.targets[i].start(ctx, b, options, rowSeed) })
	for i, m := range j.targets {
		if failures[i] == nil {
			defer m.Close()
		}
	}
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return j.run(ctx)
}
