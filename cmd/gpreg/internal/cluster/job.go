package cluster

import (
	"cmp"
	"context"
	"fmt"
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

// job is the client's side of a run.Job.
type job struct {
	*Client
	launch  run.Launch
	name    string
	reports *nats.Subscription
	heard   chan struct{}

	stopTending context.CancelFunc
	tending     sync.WaitGroup
	islands     int // how many have been numbered

	keeping sync.Mutex // guards what follows
	store   store
	states  map[int]state
	best    []byte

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
			j.drop(1)
		}
	})
	if err = cmp.Or(err, j.send(ctx)); err != nil {
		return err
	}
	j.repost(ctx, func(p *posting) { p.IsOpen = true })
	j.attended = time.Now()
	tended, stop := context.WithCancel(context.WithoutCancel(ctx))
	j.stopTending = stop
	j.tending.Go(func() { j.tend(tended) })
	return nil
}

// send gives the server the order, and each saved island with its ticket.
func (j *job) send(ctx context.Context) error {
	j.keeping.Lock()
	defer j.keeping.Unlock()
	made, err := j.makeStore(ctx, j.name, func(objects jetstream.ObjectStore) error {
		reader, writer := io.Pipe()
		defer reader.Close()
		go func() { writer.CloseWithError(j.Order(writer)) }()
		_, err := objects.Put(ctx, jetstream.ObjectMeta{Name: orderName}, reader)
		for island, saved := range j.states {
			if err == nil {
				_, err = objects.PutBytes(ctx, stateName(island), saved.checkpoint)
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
	return err
}

// tend starts an island for each worker that waits in vain, and sends the job again if the server has lost it.
// What fails is tried at the next look.
func (j *job) tend(ctx context.Context) {
	for looked := time.Now(); sleep(ctx, beat/100); {
		if !j.nats.IsConnected() || j.count(ready) == 0 && time.Since(looked) < beat {
			continue
		}
		looked = time.Now()
		j.keeping.Lock()
		tickets, best := j.store.tickets, j.best
		j.keeping.Unlock()
		queue, err := briefly(ctx, tickets.Info)
		if isGone(err) && j.hasTurn(ctx) {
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
	if err := cmp.Or(j.closed(), j.checkAttendance()); err != nil && j.Summary().Workers == 0 {
		return run.Status{}, err
	} else if err != nil {
		j.fail(err)
	}
	return j.status(), nil
}

// checkAttendance waits longer for workers that have been lost than for the first, since the run has something to lose.
func (j *job) checkAttendance() error {
	if j.count(preparing, ready, working, saving) > 0 {
		j.attended, j.isAlone = time.Now(), false
		return nil
	}
	wait := j.Wait
	if !j.isHopeless() {
		if wait = max(wait, longestOutage); !j.isAlone && j.nats.IsConnected() && time.Since(j.attended) > beat {
			j.Notef("No worker is left; waiting up to %s for one.", wait)
			j.isAlone = true
		}
	}
	if time.Since(j.attended) < wait {
		return nil
	}
	return j.absence()
}

// Refusal is an error of several lines, which quote the workers.
type Refusal struct{ error }

func (j *job) absence() error {
	switch summary := j.Summary(); {
	case !j.nats.IsConnected():
		return j.outage()
	case j.isHopeless() && j.count(refusing) > 0:
		return Refusal{fmt.Errorf("no worker can do this job:\n%s", summary.Causes)}
	case summary.Workers > 0:
		return fmt.Errorf("every worker of %s has been lost; start some, and go on from any --checkpoint", j.URL)
	}
	return fmt.Errorf("%s has no workers; start one with gpreg worker --cluster %[1]s and any token and --tls-ca, or wait longer with --cluster-wait", j.URL)
}

func (j *job) Share(collected run.Migrating, malformed int) error {
	j.drop(malformed)
	best, err := collected.Emigrants(j.parcelLimit(), false)
	// The lock is long held only while the job is sent again, and then this can wait.
	if err == nil && j.keeping.TryLock() {
		j.best = best
		j.keeping.Unlock()
	}
	return err
}

// States keeps the earlier state of an island whose latest cannot be fetched now.
func (j *job) States() (all []run.IslandState) {
	const eachState = 30 * time.Second
	j.keeping.Lock()
	defer j.keeping.Unlock()
	var objects []*jetstream.ObjectInfo
	if j.nats.IsConnected() {
		objects, _ = briefly(context.Background(), func(ctx context.Context) ([]*jetstream.ObjectInfo, error) { return j.store.objects.List(ctx) })
	}
	for _, object := range objects {
		island, err := strconv.Atoi(strings.TrimPrefix(object.Name, statePrefix))
		if err != nil || object.Digest == j.states[island].digest || !j.nats.IsConnected() {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), min(beat+time.Duration(object.Size)*100, eachState))
		if checkpoint, err := j.store.objects.GetBytes(ctx, object.Name); err == nil {
			j.states[island] = state{checkpoint, object.Digest}
		}
		cancel()
	}
	for _, island := range slices.Sorted(maps.Keys(j.states)) {
		all = append(all, run.IslandState{Number: island, Checkpoint: j.states[island].checkpoint})
	}
	return all
}

func (j *job) Halt(wantsStates bool) (run.Status, error) {
	var err error
	if j.Summary().Workers == 0 && j.count(preparing, ready, working, saving) == 0 {
		err = j.absence()
	}
	j.stopTending()
	j.tending.Wait()
	busy, grace := []phase{working}, 400*time.Millisecond
	if wantsStates {
		busy, grace = append(busy, saving), 2*beat
	}
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	j.repost(ctx, func(p *posting) { p.IsOpen, p.IsOver = false, !wantsStates })
	for j.nats.IsConnected() && j.count(busy...) > 0 && await(ctx, j.heard, grace) {
	}
	return j.status(), err
}

func (j *job) Close() {
	if j.stopTending != nil {
		j.stopTending()
	}
	j.tending.Wait()
	_ = j.reports.Unsubscribe()
	ctx, cancel := context.WithTimeout(context.Background(), beat)
	defer cancel()
	if j.repost(ctx, func(p *posting) { p.Job, p.IsOpen, p.IsOver = "", false, true }); j.nats.IsConnected() {
		j.remove(ctx, jobPrefix+j.name, objectPrefix+jobPrefix+j.name)
	}
}
