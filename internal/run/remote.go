package run

import (
	"context"
	"time"
)

// Cluster runs searches on workers.
type Cluster interface {
	Launch(ctx context.Context, launch Launch) (Job, error)
	// Idle returns why no worker has brought a result, or nil if one has.
	Idle() error
}

// Launch is what the islands of a job start from.
type Launch struct {
	Seed     uint64
	Limits   Limits
	Settings []byte // in JSON, by flag
	WantsAll bool   // whether an island sends its whole last population, and not only its best
	Islands  []IslandState
}

// Job is the islands of one search.
type Job interface {
	// Await returns the job's status once a report has come, or after a short while. It counts evaluations from the
	// launch.
	Await(ctx context.Context) (Status, error)
	// Parcels takes the latest emigrants of each island.
	Parcels() [][]byte
	// Share gives the emigrants with which a new island starts, and counts the parcels that were malformed.
	Share(collected Migrating, malformed int) error
	// States returns the islands' last saved states.
	States() []IslandState
	// Halt stops the islands, and waits a little for their last reports and perhaps their states.
	Halt(wantsStates bool) Status
	Close()
}

// IslandState is the checkpoint of an island.
type IslandState struct {
	Number     int
	Checkpoint []byte
}

// Collector is a search that breeds nothing, and keeps the best of the islands' emigrants.
type Collector interface {
	Migrating
	// Confirms reports whether what it holds solves the problem, given whether an island says so.
	Confirms(isClaimed bool) bool
	Snapshot() ([]byte, error)
	Restore(snapshot []byte) error
}

// ClusterState is the part of a checkpoint that only a run on a cluster has.
type ClusterState struct {
	Standing Status
	Islands  []IslandState
}

// haltTime is about how long the islands' last reports take to come and be scored.
const haltTime = 100 * time.Millisecond

// Remote is a search whose islands are on a cluster. A step is a wait for news of them.
type Remote struct {
	Collector
	cluster Cluster
	launch  Launch

	job      Job       // nil until the first step, so that a run that has finished needs no workers
	earlier  Status    // the status at the launch
	standing Status    // the status now
	unopened [][]byte  // parcels whose scoring was cut short
	due      time.Time // when parcels are next opened
}

// NewRemote takes the settings from the recorder, and any islands that it has resumed. Close ends it.
func NewRemote(cluster Cluster, collector Collector, launch Launch, recorder *Recorder) *Remote {
	launch.Settings = recorder.Settings
	r := &Remote{Collector: collector, cluster: cluster, launch: launch}
	if resumed := recorder.Scattered; resumed != nil {
		r.earlier, r.standing, r.launch.Islands = resumed.Standing, resumed.Standing, resumed.Islands
		recorder.Scattered = nil
	}
	return r
}

// Status has the generations of the island that has gone furthest, and the evaluations of all.
func (r *Remote) Status() Status {
	status := r.standing
	status.Solved = r.Confirms(status.Solved)
	return status
}

// Step scores parcels for a small share of the time, since a worker may need this machine's cores.
func (r *Remote) Step(ctx context.Context) (err error) {
	const restPerWork, longestRest = 30, 2 * time.Second
	if r.job == nil {
		if r.job, err = r.cluster.Launch(ctx, r.launch); err != nil {
			return err
		}
		return r.collect(ctx)
	}
	news, err := r.job.Await(ctx)
	if err != nil {
		return err
	}
	r.note(news)
	if news.Solved || time.Now().After(r.due) {
		began := time.Now()
		err = r.collect(ctx)
		r.due = time.Now().Add(min(restPerWork*time.Since(began), longestRest))
	}
	return err
}

func (r *Remote) note(news Status) {
	news.Generations = max(news.Generations, r.earlier.Generations)
	news.Evaluations += r.earlier.Evaluations
	r.standing = news
}

func (r *Remote) collect(ctx context.Context) error {
	r.unopened = append(r.unopened, r.job.Parcels()...)
	malformed, err := r.Accept(ctx, r.unopened)
	if err != nil {
		return err
	}
	r.unopened = nil
	return r.job.Share(r.Collector, malformed)
}

// halt takes in the islands' last emigrants. It scores them even after an interrupt, since they may have cost much.
// It fails if the cluster has done nothing, since what the collector then holds is no search's result.
func (r *Remote) halt(ctx context.Context, wantsStates bool) error {
	if r.job != nil {
		last := r.job.Halt(wantsStates)
		last.Stagnant = r.standing.Stagnant
		r.note(last)
		if err := r.collect(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	wasFinished := r.job == nil && r.earlier.Evaluations > 0
	if wasFinished || ctx.Err() != nil || r.Status().Solved {
		return nil
	}
	return r.cluster.Idle()
}

func (r *Remote) state() *ClusterState {
	state := ClusterState{r.standing, r.launch.Islands}
	state.Standing.Ended = ""
	if r.job != nil {
		state.Islands = r.job.States()
	}
	return &state
}

// Close removes the job from the cluster.
func (r *Remote) Close() {
	if r.job != nil {
		r.job.Close()
	}
}
