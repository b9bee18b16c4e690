package gp

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/classic"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/guided"
	"github.com/gpreg/gpreg/gp/internal/ode"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
)

// engine is a search for formulas. A loss is a squared error as a share of the target's variance.
type engine interface {
	run.Search
	run.Migrating
	IsExact() bool
	Patience() int
	Losses() iter.Seq[float64] // of the population
	Finalists() []archive.Finalist
	Refusals() []int64           // how many formulas each kind of rule has refused
	Nearest() []archive.Finalist // the refused formula that came nearest to obeying the rules, if any

	Problem() *problem.Problem
	// Reload changes the target and the weights, and Rescore then brings the population's losses up to date.
	Reload(*problem.Problem) error
	Rescore() error
	// Pause stops whatever runs on between steps, until the next.
	Pause()
	Close()
}

func newEngine(p *problem.Problem, b *backend.Backend, o Options, rowSeed uint64) (engine, error) {
	if o.Engine == "classic" {
		return classic.New(p, b, classic.Settings{Population: o.Population, Islands: o.Islands, Seed: o.Seed})
	}
	settings := guided.Settings{Population: o.Population, Islands: o.Islands, Seed: o.Seed, RowSeed: rowSeed}
	return guided.New(p, b, settings)
}

// job is a search that is ready to run.
type job struct {
	Options
	multiSearch
	began        time.Time // unlike Start, this does not count the time before a checkpoint
	backend      *backend.Backend
	recorder     *run.Recorder
	search       run.Search    // the multiSearch, its cpuFirst, or the islands on a cluster that feed it
	cpuFirst     *cpuFirst     // or nil
	systemSearch *systemSearch // or nil
	counted      int           // the last generation in the history
}

func (j *job) run(ctx context.Context) ([]*Result, error) {
	first := j.targets[0].inner
	j.Device, j.Math = j.backend.Device.String(), j.backend.Math.String()
	patience := first.Patience()
	if j.Series != nil {
		patience = ode.Patience
	}
	j.Limits = run.OrDefault(j.Limits, patience)
	if search, ok := first.(*classic.Search); ok && run.ClusterOf(ctx) == nil {
		j.Population, j.Islands = search.Population, search.Islands
	}
	if err := j.recorder.SetSettings(j.Options); err != nil {
		return nil, err
	}
	j.pool, j.stagnation = j.backend.Pool, j.Limits.Stagnation
	if j.search = &j.multiSearch; j.Series != nil {
		j.systemSearch = j.newSystemSearch()
		j.search = j.systemSearch
	}
	if err := j.recorder.Restore(j.search); err != nil {
		return nil, err
	}
	if run.ClusterOf(ctx) != nil && j.systemSearch != nil {
		if err := j.systemSearch.gatherRates(ctx, j); err != nil {
			return nil, err
		}
	} else if run.ClusterOf(ctx) != nil {
		remote := run.NewRemote(run.ClusterOf(ctx), &j.multiSearch, run.Launch{Seed: j.Seed, Limits: j.Limits}, j.recorder)
		defer remote.Close()
		j.search = remote
	} else if j.cpuFirst != nil {
		j.search = j.cpuFirst
	}
	j.counted = j.search.Status().Generations

	loop := run.Loop{Limits: j.Limits, Start: j.Start, Recorder: j.recorder, Census: j.census}
	loop.Reserve = func() (total time.Duration) {
		for _, m := range j.targets {
			total += front.Duration(m.whole, m.Finalists())
		}
		if j.systemSearch != nil {
			total += j.systemSearch.Duration() * time.Duration(j.backend.Threads)
		}
		return total/time.Duration(j.backend.Threads) + front.SerialDuration(j.targets[0].whole) + j.Options.Reserve
	}
	if j.OnProgress != nil {
		loop.OnProgress = func(now run.Progress) { j.OnProgress(j.progress(now)) }
	}
	if j.OnInterim != nil {
		loop.OnInterim = func() error { j.OnInterim(j.results(ctx, run.Interrupt)); return nil }
	}
	stopped, err := loop.Run(ctx, j.search)
	if err != nil || run.IslandOf(ctx) != nil { // An island's client makes the front.
		return nil, err
	}
	return j.results(ctx, stopped), nil
}

// shown returns the search that progress and the history describe, which is the first that has not ended.
func (j *job) shown() *targetSearch { return append(j.active(), j.targets[len(j.targets)-1])[0] }

func (j *job) progress(now run.Progress) Progress {
	m := j.shown()
	p := Progress{Generations: now.Generations, Evaluations: now.Evaluations, Elapsed: now.Elapsed}
	p.Share, p.Left, p.Table = now.Share, now.Left, slices.Index(j.targets, m)
	if j.systemSearch != nil {
		j.systemSearch.describe(&p)
		return p
	}
	best := archive.Finalist{Loss: 1}
	for _, finalist := range m.Finalists() {
		if finalist.Rank == 1 || finalist.Loss < best.Loss && best.Rank == 0 {
			best = finalist
		}
	}
	p.RMSE = m.Problem().RMSE(best.Loss)
	if best.Loss < 1 {
		p.Tree = m.whole.Definitions.Expand(polish.Draft(m.whole, best))
	}
	return p
}

func (j *job) census() ([]Generation, error) {
	status, m := j.search.Status(), j.shown()
	if status.Generations == j.counted {
		return nil, nil
	}
	j.counted = status.Generations
	g := Generation{Seed: j.Seed, Generation: status.Generations, Evaluations: status.Evaluations}
	if j.systemSearch != nil {
		run.Describe(&g, slices.Values(j.systemSearch.Errors(0)), 1)
		return []Generation{g}, nil
	}
	run.Describe(&g, func(yield func(float64) bool) {
		for loss := range m.Losses() {
			if !yield(m.Problem().RMSE(loss)) {
				return
			}
		}
	}, 1)
	return []Generation{g}, nil
}

// amongPeers shortens the generations of a small worker on a cluster. Its peers widen each of them
// already, and real data is fitted better by more generations than by wider ones.
func (o Options) amongPeers(b *backend.Backend) Options {
	const fewThreads, fewIslands = 4, 8
	if o.Engine == "guided" && o.Islands == 0 && !b.OnCard() && b.Threads <= fewThreads {
		o.Islands = fewIslands
	}
	return o
}
