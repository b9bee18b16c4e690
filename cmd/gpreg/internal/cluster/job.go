package cluster

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gpreg/gpreg/internal/run"
)

// job is the client's side of a job. It implements run.Job.
type job struct {
	*Client
	launch  run.Launch
	name    string
	reports *nats.Subscription
	heard   chan struct{}

	stopSupervising context.CancelFunc
	supervising     sync.WaitGroup
	islands         int // how many have been numbered

	stateMutex sync.Mutex // guards the next three fields
	store      store
	states     map[int]state
	best       []byte

	attended time.Time // when there last was a worker
	isAlone  bool
}

type state struct {
	checkpoint []byte
	digest     string
}

func (j *job) begin(ctx context.Context) (err error) {
	j.reset()
	j.reports, err = j.nats.Subscribe(reportSubject(j.name), func(m *nats.Msg) {
		if said, ok := j.readReport(m); ok {
			j.hear(said, m.Data)
			signal(j.heard)
		} else {
			j.dropped.Add(1)
		}
	})
	if err = cmp.Or(err, j.send(ctx)); err != nil {
		return err
	}
	j.repost(ctx, func(p *turnRecord) { p.IsOpen = true })
	j.attended = time.Now()
	supervised, stop := j.whileUsable(context.WithoutCancel(ctx))
	j.stopSupervising = stop
	j.supervising.Go(func() { j.supervise(supervised) })
	return nil
}

// send gives the server the order, and each saved island with its ticket.
func (j *job) send(ctx context.Context) error {
	j.stateMutex.Lock()
	defer j.stateMutex.Unlock()
	made, err := j.makeStore(ctx, j.name, func(s store) error {
		reader, writer := io.Pipe()
		defer reader.Close()
		go func() { writer.CloseWithError(j.writeOrder(writer)) }()
		err := j.upload(ctx, s, orderName, reader)
		for island, saved := range j.states {
			if err == nil {
				err = j.upload(ctx, s, stateName(island), bytes.NewReader(saved.checkpoint))
			}
			if err == nil {
				err = j.issue(ctx, island, j.best)
			}
		}
		return err
	})
	if err == nil {
		j.store = made
	}
	return err
}

func (j *job) issue(ctx context.Context, island int, parcel []byte) error {
	t := ticket{island, j.launch.Seed, j.launch.Limits, j.launch.Settings, j.launch.WantsAll, parcel}
	_, err := j.js.Publish(ctx, ticketSubject(j.name), t.encode())
	j.check(err)
	return err
}

// supervise starts an island for each idle worker that has no ticket to take, and sends the job again if the server has lost it.
// A step that fails is tried again in the next round.
func (j *job) supervise(ctx context.Context) {
	for looked := time.Now(); sleep(ctx, heartbeat/100); {
		if !j.nats.IsConnected() || j.count(ready) == 0 && time.Since(looked) < heartbeat {
			continue
		}
		looked = time.Now()
		j.stateMutex.Lock()
		tickets, best := j.store.tickets, j.best
		j.stateMutex.Unlock()
		queue, err := withTimeout(ctx, tickets.Info)
		if isAny(err, jetstream.ErrStreamNotFound, jetstream.ErrConsumerNotFound) && j.hasTurn(ctx) {
			_ = j.send(ctx)
		}
		for i := 0; err == nil && queue.NumPending == 0 && i < queue.NumWaiting; i++ {
			err = j.issue(ctx, j.islands, best)
			j.islands++
		}
	}
}

func (j *job) Await(ctx context.Context) (run.Status, error) {
	const leastStep, longestStep = 10 * time.Millisecond, 200 * time.Millisecond
	if !sleep(ctx, leastStep) || !await(ctx, j.heard, longestStep) {
		return run.Status{}, ctx.Err()
	}
	if err := cmp.Or(j.closed(), j.checkAttendance()); err != nil && !j.hasResult.Load() {
		return run.Status{}, err
	} else if err != nil {
		j.fail(err)
	}
	return j.status(), nil
}

// checkAttendance returns an error once the job has been without workers for too long.
// It waits longer for lost workers than for the first worker, since the run then has something to lose.
func (j *job) checkAttendance() error {
	if j.count(preparing, ready, working, saving) > 0 {
		j.attended, j.isAlone = time.Now(), false
		return nil
	}
	wait := j.wait
	if !j.isHopeless() {
		wait = max(wait, longestOutage)
		if !j.isAlone && j.nats.IsConnected() && time.Since(j.attended) > heartbeat {
			j.Notef("No worker is left; waiting up to %s for one.", wait)
			j.isAlone = true
		}
	}
	if time.Since(j.attended) < wait {
		return nil
	}
	return j.absence()
}

func (j *job) Share(collected run.Migrating, malformed int) error {
	j.dropped.Add(int64(malformed))
	best, err := collected.Emigrants(j.parcelLimit(), false)
	// The lock is held for long only while the job is sent again, and then this update can be skipped.
	if err == nil && j.stateMutex.TryLock() {
		j.best = best
		j.stateMutex.Unlock()
	}
	return err
}

// States returns each island's checkpoint. If the latest cannot be fetched now, it returns the previous checkpoint.
func (j *job) States() (all []run.IslandState) {
	const eachState = 30 * time.Second
	j.stateMutex.Lock()
	defer j.stateMutex.Unlock()
	var objects []*jetstream.ObjectInfo
	if j.nats.IsConnected() {
		objects, _ = withTimeout(context.Background(), func(ctx context.Context) ([]*jetstream.ObjectInfo, error) {
			return j.store.objects.List(ctx)
		})
	}
	for _, object := range objects {
		island, err := strconv.Atoi(strings.TrimPrefix(object.Name, statePrefix))
		if err != nil || object.Digest == j.states[island].digest || !j.nats.IsConnected() {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), min(allowance(object.Size), eachState))
		if checkpoint, err := j.store.downloadAll(ctx, object.Name); err == nil {
			j.states[island] = state{checkpoint, object.Digest}
		}
		cancel()
	}
	for _, island := range slices.Sorted(maps.Keys(j.states)) {
		all = append(all, run.IslandState{Number: island, Checkpoint: j.states[island].checkpoint})
	}
	return all
}

func (j *job) Halt(wantsStates bool) run.Status {
	j.stopSupervising()
	j.supervising.Wait()
	busy, grace := []phase{working}, 400*time.Millisecond
	if wantsStates {
		busy, grace = append(busy, saving), 2*heartbeat
	}
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	j.repost(ctx, func(p *turnRecord) { p.IsOpen, p.IsOver = false, !wantsStates })
	for j.nats.IsConnected() && j.count(busy...) > 0 && await(ctx, j.heard, grace) {
	}
	return j.status()
}

func (j *job) Close() {
	if j.stopSupervising != nil {
		j.stopSupervising()
	}
	j.supervising.Wait()
	_ = j.reports.Unsubscribe()
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
	defer cancel()
	j.repost(ctx, func(p *turnRecord) { p.Job, p.IsOpen, p.IsOver = "", false, true })
	if j.nats.IsConnected() {
		j.remove(ctx, jobPrefix+j.name, objectPrefix+jobPrefix+j.name)
	}
}
