package ga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/ga/internal/pareto"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// collector is the client's side of one run on a cluster. It keeps the workers' best emigrants, and trusts only
// the scores that it has computed itself.
type collector struct {
	*job
	remote   *run.Remote
	seed     uint64
	finished []Run
	held     []genetic.Migrant // best first
	counted  int               // the last generation in the history
}

// runOnCluster adds one run to the result. The runs share the time left equally.
func (j *job) runOnCluster(ctx context.Context, cluster run.Cluster, result *Result) error {
	const mostGeneBytes = 800_000
	if j.problem.GeneBytes() > mostGeneBytes {
		return fmt.Errorf("a genome has %s, and one that travels between workers may have %s; leave out --cluster",
			spellBytes(float64(j.problem.GeneBytes())), spellBytes(mostGeneBytes))
	}
	c := &collector{job: j, seed: j.Seed + uint64(len(result.Runs)), finished: result.Runs, counted: genetic.Unborn}
	c.remote = run.NewRemote(cluster, c, run.Launch{Seed: c.seed, Limits: j.Limits, WantsAll: c.room() > 1}, j.recorder)
	defer c.remote.Close()
	if err := j.resume(func(state *snapshot) error { return c.restore(ctx, state) }); err != nil {
		return err
	}
	const leastShare = time.Second // A shorter run would be spent mostly on its launch.
	waves := min(j.Runs-len(result.Runs), int((j.Limits.Time-time.Since(j.Start))/leastShare))
	loop := j.newLoop(max(waves, 1), c.census)
	if j.OnProgress != nil {
		loop.OnProgress = func(now run.Progress) { j.OnProgress(j.progressOf(now, now.Evaluations, c.best())) }
	}
	if j.OnInterim != nil {
		loop.OnInterim = func() error {
			if c.held != nil {
				j.reportInterim(*result, c.outcome(run.Interrupt))
			}
			return nil
		}
	}
	began := time.Now()
	stopped, err := loop.Run(ctx, c.remote)
	switch {
	case c.held == nil && result.Runs != nil: // The runs that have finished still stand.
		j.failure, j.isCutShort = err, true
		return nil
	case errors.Is(err, ErrFailing) && c.held != nil:
		stopped, j.failure = run.Failure, err
	case err != nil || c.held == nil:
		return cmp.Or(err, ctx.Err(), errors.New("no worker reported a solution before the run ended; give it more time"))
	}
	j.isCutShort = stopped == run.Failure || stopped == run.Time && waves <= 1
	result.SearchTime += time.Since(began)
	result.Runs = append(result.Runs, c.outcome(stopped))
	for i := 0; i < len(c.held) && j.OnMember != nil; i++ {
		if err := j.OnMember(Member{Seed: c.seed, Solution: j.problem.Solution(c.held[i].Genome)}); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) best() genetic.Score {
	if c.held == nil {
		return genetic.Worst()
	}
	return c.held[0].Score
}

// room returns how many emigrants are worth scoring and keeping.
func (c *collector) room() int {
	if c.problem.Maximized != nil || c.OnMember != nil && !c.problem.IsCostly() {
		return c.Population
	}
	return 1
}

func (c *collector) Emigrants(limit int, _ bool) ([]byte, error) { return c.pack(c.held, limit) }

// Accept scores emigrants in the order of their claimed scores. Once good ones are confirmed, the rest need no scoring.
func (c *collector) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	arrivals, malformed := c.unpack(parcels)
	// Even a search that finds nothing finite has a result.
	if c.held == nil && arrivals != nil && arrivals[0].Score == genetic.Worst() {
		c.held = []genetic.Migrant{c.migrantOf(arrivals[0])}
	}
	if c.problem.IsCostly() {
		claims := slices.Clone(arrivals)
		arrivals = slices.DeleteFunc(arrivals, func(e emigrant) bool {
			return slices.ContainsFunc(claims, func(other emigrant) bool { return other.covers(e) && !e.covers(other) })
		})
	}
	for len(arrivals) > 0 && err == nil {
		var migrants []genetic.Migrant
		for ; len(arrivals) > 0 && len(migrants) < c.room(); arrivals = arrivals[1:] {
			if e := arrivals[0]; c.wants(e) && !slices.ContainsFunc(migrants, e.isOf) {
				migrants = append(migrants, c.migrantOf(e))
			}
		}
		if migrants != nil {
			err = c.rescore(ctx, migrants)
			c.keep(migrants)
			err = cmp.Or(c.checkScorable(), err)
		}
	}
	return malformed, err
}

// checkScorable returns an error if the user's code has failed here on every point that the workers could score.
func (c *collector) checkScorable() error {
	if failed := c.failedPoints(); failed.Count > 0 && c.best() == genetic.Worst() {
		return fmt.Errorf("the client scores the workers' best points again, and that fails on this machine: %s; "+
			"make the code work here too", failed.LastCause)
	}
	return nil
}

func (c *collector) migrantOf(e emigrant) genetic.Migrant {
	m := genetic.Migrant{Genome: genetic.Allocate(c.plan.Stride), Score: genetic.Worst()}
	copy(m.Genome, e.Genes)
	return m
}

// covers reports whether e is feasible, has several objectives, and weakly dominates another emigrant.
func (e emigrant) covers(other emigrant) bool {
	return e.Objectives != nil && e.Score.Violation == 0 && pareto.Covers(e.Objectives, other.Objectives)
}

func (e emigrant) isOf(m genetic.Migrant) bool { return slices.Equal(e.Genes, m.Genome[:len(e.Genes)]) }

func (c *collector) wants(e emigrant) bool {
	switch {
	case e.Score == genetic.Worst() || slices.ContainsFunc(c.held, e.isOf):
		return false
	case c.problem.Maximized == nil:
		return len(c.held) < c.room() || e.Score.Beats(c.held[len(c.held)-1].Score)
	case e.Score.Violation > 0:
		return e.Score.Violation < c.best().Violation
	}
	return !slices.ContainsFunc(c.held, func(m genetic.Migrant) bool { return c.emigrantOf(m).covers(e) })
}

// keep holds the best of the old and the new migrants. Several objectives are ranked by front and crowding.
func (c *collector) keep(migrants []genetic.Migrant) {
	isUnfit := func(m genetic.Migrant) bool { return m.Score == genetic.Worst() }
	all := slices.DeleteFunc(slices.Concat(c.held, migrants), isUnfit)
	var feasible []int
	var points []float64
	for i := 0; i < len(all) && c.problem.Maximized != nil; i++ {
		if all[i].Score.Violation == 0 {
			feasible, points = append(feasible, i), append(points, c.emigrantOf(all[i]).Objectives...)
		}
	}
	if grades := make([]float64, len(feasible)); feasible != nil {
		new(pareto.Sorter).Grade(points, len(c.problem.Maximized), min(c.room(), len(feasible)), grades)
		for k, i := range feasible {
			all[i].Score.Objective = grades[k]
		}
	}
	slices.SortStableFunc(all, func(a, b genetic.Migrant) int { return genetic.Compare(a.Score, b.Score) })
	if len(all) > 0 {
		c.held = all[:min(len(all), c.room())]
	}
}

// Confirms reports whether the best emigrant meets the target, whatever the workers claim.
func (c *collector) Confirms(bool) bool {
	if c.Target == nil || c.held == nil {
		return false
	}
	goal := signed(c.problem, *c.Target)
	isNear := c.best().Meets(goal + 1e-3*(math.Abs(goal)+1e-3)) // Only then is a score in float64 worth its cost.
	return isNear && c.scoreOf(c.bestSolution()).Meets(goal)
}

func (c *collector) bestSolution() Solution { return c.solutionOf(c.held[0].Genome, c.best()) }

func (c *collector) outcome(stopped run.Stop) Run {
	status := c.remote.Status()
	r := Run{Seed: c.seed, Best: c.bestSolution(), Stopped: stopped}
	r.Generations, r.Evaluations = status.Generations, status.Evaluations
	if status.Solved {
		r.Stopped = run.Solved
	}
	if c.problem.Maximized == nil {
		return r
	}
	var solutions []Solution
	for _, m := range c.held {
		solutions = append(solutions, c.solutionOf(m.Genome, m.Score))
	}
	if r.Front = c.paretoFront(solutions); r.Front != nil {
		r.Best = r.Front[0]
	}
	return r
}

func (c *collector) census() ([]Generation, error) {
	status := c.remote.Status()
	if c.held == nil || status.Generations <= c.counted {
		return nil, nil
	}
	c.counted = status.Generations
	g := Generation{Seed: c.seed, Generation: status.Generations, Evaluations: status.Evaluations}
	var objectives []float64
	for _, m := range c.held {
		if m.Score.Violation == 0 {
			objective := m.Score.Objective
			if several := c.emigrantOf(m).Objectives; several != nil { // The score is then only a rank.
				objective = several[0]
			}
			objectives = append(objectives, objective)
		}
	}
	run.Describe(&g, slices.Values(objectives), signed(c.problem, 1))
	return []Generation{g}, nil
}

func (c *collector) Snapshot() (_ []byte, err error) {
	state := snapshot{Counted: c.counted, Finished: c.finished}
	if state.Collected, err = c.Emigrants(math.MaxInt32, true); err != nil {
		return nil, err
	}
	return run.Encode(state)
}

func (c *collector) Restore(data []byte) error {
	state, err := decodeSnapshot(data)
	if err != nil {
		return err
	}
	return c.restore(context.Background(), state)
}

func (c *collector) restore(ctx context.Context, state *snapshot) (err error) {
	c.counted = state.Counted
	if state.Collected != nil {
		_, err = c.Accept(ctx, [][]byte{state.Collected})
	}
	return err
}
