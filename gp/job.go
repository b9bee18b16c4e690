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
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/run"
)

// interruptTime is about how long an interrupted search may take over its front. It leaves
// most of a second for the checks, the files and the report, and for cores that are shared.
const interruptTime = 250 * time.Millisecond

// lateness is how far past the time limit the front may be polished. A brief run still gets a whole front.
const lateness = 150 * time.Millisecond

// engine is a search for formulas. A loss is a squared error as a share of the target's variance.
type engine interface {
	run.Search
	run.Migrating
	IsExact() bool
	Patience() int
	Losses() iter.Seq[float64] // of the population
	Finalists() []archive.Finalist
	Refusals() []int64           // by kind of rule
	Nearest() []archive.Finalist // the formula that came nearest to obeying them, if one was refused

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
	return guided.New(p, b, guided.Settings{Population: o.Population, Islands: o.Islands, Seed: o.Seed, RowSeed: rowSeed})
}

// job is a search that is ready to run.
type job struct {
	Options
	team
	began    time.Time // unlike Start, this does not count the time before a checkpoint
	backend  *backend.Backend
	recorder *run.Recorder
	search   run.Search // the team, its trial, or the islands on a cluster that feed it
	trial    *trial     // or nil
	counted  int        // the last generation in the history
}

func (j *job) run(ctx context.Context) ([]*Result, error) {
	first := j.members[0].bare()
	j.Device, j.Math, j.Limits = j.backend.Device.String(), j.backend.Math.String(), run.OrDefault(j.Limits, first.Patience())
	if search, ok := first.(*classic.Search); ok && run.ClusterOf(ctx) == nil {
		j.Population, j.Islands = search.Population, search.Islands
	}
	if err := j.recorder.SetSettings(j.Options); err != nil {
		return nil, err
	}
	if err := j.recorder.Restore(&j.team); err != nil {
		return nil, err
	}
	j.pool, j.stagnation = j.backend.Pool, j.Limits.Stagnation
	if j.search = &j.team; run.ClusterOf(ctx) != nil {
		remote := run.NewRemote(run.ClusterOf(ctx), &j.team, run.Launch{Seed: j.Seed, Limits: j.Limits}, j.recorder)
		defer remote.Close()
		j.search = remote
	} else if j.trial != nil {
		j.search = j.trial
	}
	j.counted = j.search.Status().Generations

	loop := run.Loop{Limits: j.Limits, Start: j.Start, Recorder: j.recorder, Census: j.census}
	loop.Reserve = func() (total time.Duration) {
		for _, m := range j.members {
			total += front.Duration(m.whole, m.Finalists())
		}
		return total / time.Duration(j.backend.Threads)
	}
	if j.OnProgress != nil {
		loop.OnProgress = func(now run.Progress) { j.OnProgress(j.progress(now)) }
	}
	if j.OnInterim != nil {
		loop.OnInterim = func() error { j.OnInterim(j.results(ctx, run.Interrupt)); return nil }
	}
	stopped, err := loop.Run(ctx, j.search)
	if err != nil || run.IslandOf(ctx) != nil { // whose client makes the front
		return nil, err
	}
	return j.results(ctx, stopped), nil
}

// shown is the member that progress and the history describe: the first that has not ended.
func (j *job) shown() *member { return append(j.active(), j.members[len(j.members)-1])[0] }

func (j *job) progress(now run.Progress) Progress {
	m := j.shown()
	p := Progress{Generations: now.Generations, Evaluations: now.Evaluations, Elapsed: now.Elapsed, Share: now.Share, Left: now.Left}
	best := archive.Finalist{Loss: 1}
	for _, finalist := range m.Finalists() {
		if finalist.Loss < best.Loss {
			best = finalist
		}
	}
	if p.Table, p.RMSE = slices.Index(j.members, m), m.Problem().RMSE(best.Loss); best.Loss < 1 {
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
	run.Describe(&g, func(yield func(float64) bool) {
		for loss := range m.Losses() {
			if !yield(m.Problem().RMSE(loss)) {
				return
			}
		}
	}, 1)
	return []Generation{g}, nil
}

func (j *job) results(ctx context.Context, stopped Stop) (results []*Result) {
	var interrupted time.Time
	if stopped == run.Interrupt {
		interrupted = time.Now()
	}
	for _, m := range j.members {
		m.Pause()
	}
	for i, m := range j.members {
		status, p := j.statusOf(i), m.weighed()
		result := &Result{
			Settings: j.Options, DataHash: m.hash, Trace: j.recorder.Traced(),
			Generations: status.Generations, Evaluations: status.Evaluations, Stopped: stopped,
		}
		result.Settings.Journal, result.Settings.OnProgress, result.Settings.OnInterim = Journal{}, nil, nil
		if len(j.members) > 1 && status.Solved {
			result.Stopped = run.Solved
		} else if len(j.members) > 1 && j.hasEnded(m) {
			result.Stopped = run.Stagnation
		}
		finalists := m.Finalists()
		if p.Rules.Kinds&rules.OfRange != 0 {
			finalists = slices.Concat(finalists, m.Nearest()) // which may yet be squeezed into the range
		}
		if stopped == run.Time { // No more than half of the time has been kept back for them.
			finalists = front.Hurry(p, finalists, j.Limits.Time/2*time.Duration(j.backend.Threads)/time.Duration(len(j.members)))
		}
		found, isHurried := j.front(ctx, i, p, finalists, &interrupted)
		if isHurried {
			result.Stopped = run.Interrupt
		}
		result.setFront(p, found)
		result.explain(p, m.names, found, m.Refusals(), j.backend.Unused)
		for _, message := range j.backend.LostCards() {
			result.Warnings = append(result.Warnings, Warning{"card_failed", message})
		}
		results = append(results, result)
	}
	return results
}

// statusOf returns a member's. A cluster counts only for them all, so they get equal shares.
func (j *job) statusOf(member int) run.Status {
	if _, isRemote := j.search.(*run.Remote); !isRemote {
		return j.members[member].Status()
	}
	status := j.search.Status()
	status.Evaluations = (status.Evaluations + int64(member)) / int64(len(j.members))
	return status
}

// deadline returns when member i's polishing must end, so that the run keeps to any time limit. It may be zero.
func (j *job) deadline(i int, interrupted time.Time) time.Time {
	const polishingShare = 0.7 // The rest is for scoring the front on all rows.
	end := interrupted.Add(interruptTime)
	if interrupted.IsZero() && j.Limits.Time == 0 {
		return time.Time{}
	} else if interrupted.IsZero() {
		// A resumed search may have used up its time before, and must still give its whole front.
		end = j.began.Add(max(j.Limits.Time-j.began.Sub(j.Start), j.Limits.Time/2) + lateness)
	}
	return time.Now().Add(time.Duration(polishingShare * float64(time.Until(end)) / float64(len(j.members)-i)))
}

// front hurries after an interrupt, even one that comes while a finished search is being polished. It then notes when that was.
func (j *job) front(ctx context.Context, i int, p *problem.Problem, finalists []archive.Finalist, interrupted *time.Time) (_ *front.Front, isHurried bool) {
	referee := j.members[i].referee
	few := front.Hurry(p, finalists, interruptTime*time.Duration(j.backend.Threads)/time.Duration(len(j.members)))
	if len(few) < len(finalists) && interrupted.IsZero() {
		if found := referee.Build(ctx, p, finalists, j.deadline(i, *interrupted)); found != nil {
			return found, false
		}
		*interrupted = time.Now()
	}
	return referee.Build(context.WithoutCancel(ctx), p, few, j.deadline(i, *interrupted)), len(few) < len(finalists)
}
