// Package gp finds formulas in data by genetic programming, on the CPU or a GPU.
package gp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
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
func FitAll(ctx context.Context, tables []Data, options Options) (results []*Result, err error) {
	if options.Start.IsZero() {
		options.Start = time.Now()
	}
	if err := options.Validate(); err != nil {
		return nil, err
	} else if len(tables) == 0 {
		return nil, errors.New("there is no table to fit")
	}
	j, hashes := &job{}, []string(nil)
	for _, data := range tables {
		if err := data.validate(); err != nil {
			return nil, err
		}
		hashes = append(hashes, data.Hash())
	}
	if j.recorder, err = run.NewRecorder(ctx, options.Journal, "fit", strings.Join(hashes, " "), &options, &options.Seed, &options.Start); err != nil {
		return nil, err
	}
	j.Options = options.withDefaults()
	for i, data := range tables {
		p, err := newProblem(data, j.Options)
		if err != nil {
			return nil, err
		}
		j.members = append(j.members, &member{whole: p, hash: hashes[i]})
	}
	rowSeed := j.Seed
	if island := run.IslandOf(ctx); island != nil {
		rowSeed = island.CommonSeed()
	} else if run.ClusterOf(ctx) != nil {
		j.Device = "cpu"
	}
	if j.backend, err = openBackend(j.members, j.Options); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, j.backend.Close()) }()
	for _, m := range j.members {
		if err := m.start(j.backend, j.Options, rowSeed); err != nil {
			return nil, err
		}
		defer m.Close()
	}
	return j.run(ctx)
}

// leastCardRows is the shortest table on which the card earns its start-up.
const leastCardRows = 256

// openBackend takes options that are valid.
func openBackend(members []*member, o Options) (*backend.Backend, error) {
	device, _ := run.ParseDevice(o.Device)
	math, _ := run.ParseMath(o.Math)
	if o.Math == "" && slices.ContainsFunc(members, func(m *member) bool { return m.whole.NeedsDouble() }) {
		math = run.Double
	}
	wantsCard := members[0].whole.Rows() >= leastCardRows && run.HasTimeForCard(o.Limits)
	return backend.Open(device, math, o.Threads, wantsCard)
}
