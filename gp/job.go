package gp

import (
	"context"
	"iter"
	"math"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/classic"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/guided"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
)

// interruptTime is about how long an interrupted search may take over its front. It leaves
// most of a second for the checks, the files and the report, and for cores that are shared.
const interruptTime = 250 * time.Millisecond

// engine is a search for formulas. A loss is a squared error as a share of the target's variance.
type engine interface {
	run.Search
	Patience() int
	Losses() iter.Seq[float64] // of the population
	Finalists() []archive.Finalist
	Close()
}

func newEngine(p *problem.Problem, b *backend.Backend, o Options) (engine, error) {
	if o.Engine == "classic" {
		return classic.New(p, b, classic.Settings{Population: o.Population, Islands: o.Islands, Seed: o.Seed})
	}
	return guided.New(p, b, guided.Settings{Population: o.Population, Islands: o.Islands, Seed: o.Seed})
}

// job is a search that is ready to run.
type job struct {
	Options
	problem  *problem.Problem
	backend  *backend.Backend
	search   engine
	recorder *run.Recorder
	counted  int // the last generation in the history
}

func (j *job) run(ctx context.Context) (*Result, error) {
	j.Device, j.Math, j.Limits = j.backend.Device.String(), j.backend.Math.String(), j.Limits.OrDefault(j.search.Patience())
	if search, ok := j.search.(*classic.Search); ok {
		j.Population, j.Islands = search.Population, search.Islands
	}
	if err := j.recorder.SetSettings(j.Options); err != nil {
		return nil, err
	}
	if err := j.recorder.Restore(j.search); err != nil {
		return nil, err
	}
	j.counted = j.search.Status().Generations

	loop := run.Loop{Limits: j.Limits, Start: j.Start, Recorder: j.recorder, Census: j.census}
	loop.Reserve = func() time.Duration {
		return front.Duration(j.problem, j.search.Finalists()) / time.Duration(j.backend.Threads)
	}
	if j.OnProgress != nil {
		loop.OnProgress = func(now run.Progress) { j.OnProgress(j.progress(now)) }
	}
	if j.OnInterim != nil {
		loop.OnInterim = func() error { j.OnInterim(j.result(ctx, run.Interrupt)); return nil }
	}
	stopped, err := loop.Run(ctx, j.search)
	if err != nil {
		return nil, err
	}
	return j.result(ctx, stopped), nil
}

func (j *job) rmseOf(loss float64) float64 { return math.Sqrt(loss) * j.problem.Target.Deviation }

func (j *job) progress(now run.Progress) Progress {
	p := Progress{Generations: now.Generations, Evaluations: now.Evaluations, Elapsed: now.Elapsed, Share: now.Share, Left: now.Left, RMSE: j.rmseOf(1)}
	best := archive.Finalist{Loss: 1}
	for _, finalist := range j.search.Finalists() {
		if finalist.Loss < best.Loss {
			best = finalist
		}
	}
	if best.Loss < 1 {
		p.Tree, p.RMSE = front.Draft(j.problem, best), j.rmseOf(best.Loss)
	}
	return p
}

func (j *job) census() ([]Generation, error) {
	status := j.search.Status()
	if status.Generations == j.counted {
		return nil, nil
	}
	j.counted = status.Generations
	g := Generation{Seed: j.Seed, Generation: status.Generations, Evaluations: status.Evaluations}
	g.Describe(func(yield func(float64) bool) {
		for loss := range j.search.Losses() {
			if !yield(j.rmseOf(loss)) {
				return
			}
		}
	}, 1)
	return []Generation{g}, nil
}

func (j *job) result(ctx context.Context, stopped Stop) *Result {
	status, finalists := j.search.Status(), j.search.Finalists()
	result := &Result{
		Settings: j.Options, DataHash: j.recorder.Data, Trace: j.recorder.Traced(),
		Generations: status.Generations, Evaluations: status.Evaluations, Stopped: stopped,
	}
	result.Settings.Journal, result.Settings.OnProgress, result.Settings.OnInterim = Journal{}, nil, nil
	formulas, best, isHurried := j.front(ctx, finalists, stopped == run.Interrupt)
	if isHurried {
		result.Stopped = run.Interrupt
	}
	for _, formula := range formulas {
		result.Front = append(result.Front, Formula{formula.Tree, formula.RMSE, formula.R2})
	}
	result.Best = result.Front[best]
	result.explain(j.problem, j.backend.Unused)
	return result
}

// front hurries after an interrupt, even one that comes while a finished search is being polished.
func (j *job) front(ctx context.Context, finalists []archive.Finalist, isInterrupted bool) (formulas []front.Formula, best int, isHurried bool) {
	few := front.Hurry(j.problem, finalists, interruptTime*time.Duration(j.backend.Threads))
	if len(few) < len(finalists) && !isInterrupted {
		if formulas, best = front.Build(ctx, j.problem, finalists, j.backend.Math, j.backend.Pool); formulas != nil {
			return formulas, best, false
		}
	}
	formulas, best = front.Build(context.WithoutCancel(ctx), j.problem, few, j.backend.Math, j.backend.Pool)
	return formulas, best, len(few) < len(finalists)
}
