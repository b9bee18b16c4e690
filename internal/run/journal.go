package run

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"
)

// Journal is what a run keeps as it goes. Its functions are called between generations.
type Journal struct {
	// Resume is a checkpoint to go on from, on any device. The run takes its seed and any
	// settings that are left open, and limits count from the first start.
	Resume []byte
	// OnCheckpoint, if set, is given a checkpoint from time to time, and at the end.
	OnCheckpoint func(checkpoint []byte)
	// Interval is the least time between checkpoints. Zero keeps their cost near 1% of the run.
	Interval time.Duration

	// OnGeneration, if set, is told of every generation. On a GPU that slows a genetic algorithm.
	OnGeneration func(Generation)
	// Trace asks the result for a few hundred generations, spread over the run.
	Trace bool
}

// Generation describes a population: by RMSE in a fit, and otherwise by fitness.
// Individuals that are unfit or infeasible do not count, and with none left the figures are NaN.
type Generation struct {
	Seed              uint64 // the seed of its run
	Generation        int
	Evaluations       int64
	Elapsed           time.Duration
	Best, Mean, Worst float64
}

// Describe fills in the figures from values of which less is better, and then multiplies them by sign.
func Describe(g *Generation, values iter.Seq[float64], sign float64) {
	g.Best, g.Mean, g.Worst = math.Inf(1), 0, math.Inf(-1)
	count := 0.0
	for value := range values {
		if value-value == 0 {
			count++
			g.Best, g.Mean, g.Worst = min(g.Best, value), g.Mean+(value-g.Mean)/count, max(g.Worst, value)
		}
	}
	if count == 0 {
		sign = math.NaN()
	}
	g.Best, g.Mean, g.Worst = sign*g.Best+0, sign*g.Mean+0, sign*g.Worst+0 // adding 0 turns -0 to 0
}

// Recorder keeps the journal of one command's search.
type Recorder struct {
	Journal
	Checkpoint
	due time.Time // when the next checkpoint is due
}

// NewRecorder returns a recorder for a search of some data. If the journal resumes,
// options, seed and start become those of the first run.
func NewRecorder(ctx context.Context, journal Journal, command, data string, options any,
	seed *uint64, start *time.Time) (*Recorder, error) {
	if journal.Resume == nil {
		return &Recorder{Journal: journal, Checkpoint: Checkpoint{Command: command, Data: data, Seed: *seed}}, nil
	}
	c, err := DecodeCheckpoint(journal.Resume)
	switch {
	case err != nil:
		return nil, err
	case c.Command != command:
		return nil, fmt.Errorf("%w is of gpreg %.20s, not gpreg %s", ErrCheckpoint, c.Command, command)
	case c.Scattered != nil && ClusterOf(ctx) == nil:
		return nil, fmt.Errorf("%w is of a search with --cluster", ErrCheckpoint)
	case c.Scattered == nil && ClusterOf(ctx) != nil:
		return nil, fmt.Errorf("%w is of a search without --cluster", ErrCheckpoint)
	case c.Data != data && command == "fit":
		return nil, fmt.Errorf("%w is of other data, or of other rows, columns, units or another loss", ErrCheckpoint)
	case c.Data != data:
		return nil, fmt.Errorf("%w is of another problem, or of another size or instance of it", ErrCheckpoint)
	}
	*seed, *start, journal.Resume = c.Seed, start.Add(-c.Elapsed), nil
	return &Recorder{Journal: journal, Checkpoint: *c}, c.adopt(options)
}

// SetSettings records the options, once their defaults are filled in.
func (r *Recorder) SetSettings(options any) (err error) {
	r.Settings, err = json.Marshal(options)
	return err
}

// Restore puts any snapshot that is being resumed into a search.
func (r *Recorder) Restore(search Search) error {
	snapshot := r.snapshot
	if snapshot == nil {
		return nil
	}
	r.snapshot = nil
	if err := search.Restore(snapshot); err != nil {
		return fmt.Errorf("%w cannot be used: %w", ErrCheckpoint, err)
	}
	return nil
}

// Traced returns the generations that were kept.
func (r *Recorder) Traced() []Generation { return slices.Clone(r.Checkpoint.Trace) }

// TraceGap returns how many generations may pass after one before the next is traced.
func TraceGap(generation int) int { return 1 + generation/32 }

func (r *Recorder) wantsCensus() bool { return r != nil && (r.OnGeneration != nil || r.Journal.Trace) }

// note reports a generation, and traces it if the last traced one of its run is far enough behind.
func (r *Recorder) note(g Generation) {
	const mostTracedRuns = 8
	if r.OnGeneration != nil {
		r.OnGeneration(g)
		r.HistoryRows++
	}
	if !r.Journal.Trace || g.Seed-r.Seed >= mostTracedRuns {
		return
	}
	for _, last := range slices.Backward(r.Checkpoint.Trace) {
		if last.Seed == g.Seed && g.Generation < last.Generation+TraceGap(last.Generation) {
			return
		} else if last.Seed == g.Seed {
			break
		}
	}
	r.Checkpoint.Trace = append(r.Checkpoint.Trace, g)
}

func (r *Recorder) wantsCheckpoints() bool { return r != nil && r.OnCheckpoint != nil }

// costShare is the wait between checkpoints, as a multiple of the time that one takes.
const costShare = 100

func (r *Recorder) isTooEarly(elapsed, cost time.Duration) bool {
	return r.Interval == 0 && elapsed < costShare/2*cost
}

// schedule sets the time of the next checkpoint. A crash loses at most a tenth of a long run, or a minute.
func (r *Recorder) schedule(elapsed, cost time.Duration) {
	wait := r.Interval
	if wait == 0 {
		wait = max(time.Second, costShare*cost, min(elapsed/10, time.Minute))
	}
	r.due = time.Now().Add(wait)
}

func (r *Recorder) save(search Search, elapsed time.Duration) error {
	snapshot, err := search.Snapshot()
	if err != nil {
		return err
	}
	saved := r.Checkpoint
	if remote, ok := search.(*Remote); ok {
		saved.Scattered = remote.state()
	}
	saved.Elapsed = elapsed
	data, err := saved.encode(snapshot)
	if err == nil {
		r.OnCheckpoint(data)
	}
	return err
}
