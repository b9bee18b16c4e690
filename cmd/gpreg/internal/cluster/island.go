package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gpreg/gpreg/internal/run"
)

// leastHoldTime is how long a worker keeps an island while another island has no worker.
const leastHoldTime = leaseTime

// islandRun is one island while this worker runs it. It implements run.Island.
type islandRun struct {
	*workerJob
	ticket
	end context.CancelCauseFunc

	tradeDue, swapDue time.Time
	next              jetstream.Msg // the ticket of the island that the worker switches to
	stopped           run.Stop

	counted int64 // of the island's evaluations, or -1 until a resumed island has reported them
}

// runIsland returns any ticket that is to be run next.
func (s *workerJob) runIsland(ctx context.Context, task Task, m jetstream.Msg) (next jetstream.Msg, err error) {
	t, err := decodeTicket(m.Data())
	if err != nil {
		s.dropped.Add(1)
		s.release(m, m.Term)
		return nil, nil
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	ir := &islandRun{workerJob: s, ticket: t, end: end}
	s.say(nil, func(r *report) {
		r.Phase, r.Generations, r.Stagnant = working, 0, 0
		s.evict, s.mailbox = end, map[string][]byte{}
	})
	saved, err := s.store.downloadAll(ctx, stateName(t.Island))
	if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) || !s.holds(m) {
		s.release(m, m.Nak)
		sleep(ctx, heartbeat/4)
		return nil, nil
	}
	if err = ir.run(ctx, task, m, saved); errors.Is(err, run.ErrCheckpoint) {
		s.dropped.Add(1)
		err = ir.run(ctx, task, m, nil)
	}
	if ctx.Err() != nil {
		err = nil
	}
	if err != nil || ir.stopped == run.Interrupt || ir.stopped == "" {
		s.release(m, m.Nak)
	} else {
		s.release(m, m.Ack)
		sleep(ctx, heartbeat) // An island that ends by itself most likely ends the job.
	}
	s.say(nil, func(r *report) { r.Stopped = "" })
	return ir.next, err
}

func (ir *islandRun) run(ctx context.Context, task Task, m jetstream.Msg, saved []byte) error {
	verb := "Starting"
	ir.counted = 0
	if saved != nil {
		verb, ir.counted = "Resuming", -1
	}
	ir.Notef("%s island %d of job %.8s.", verb, ir.Island, ir.job)
	// Checkpoints are uploaded in the background, and a newer checkpoint replaces any that is still waiting.
	var sending sync.WaitGroup
	states := make(chan []byte, 1)
	sending.Go(func() {
		for checkpoint := range states {
			ir.save(m, checkpoint)
		}
	})
	defer sending.Wait()
	defer close(states)
	var kept time.Time
	keep := func(checkpoint []byte) {
		const pausesPerState = 9
		if ir.stopped == "" && time.Since(kept) < pausesPerState*ir.posted().Pause {
			return
		}
		kept = time.Now()
		select {
		case <-states:
		default:
		}
		states <- checkpoint
	}
	// The client applies the limits on time and stagnation.
	limits := run.Limits{Generations: cmp.Or(ir.Limits.Generations, math.MaxInt), Evaluations: ir.Limits.Evaluations}
	stream := run.NewStream(ir.Seed, -2, ir.Island)
	ir.swapDue = time.Now().Add(leastHoldTime)
	return task(run.AsIsland(ctx, ir), Island{
		Seed: stream.Uint64() >> 11, Limits: limits, Settings: ir.Settings,
		Journal: run.Journal{Resume: saved, OnCheckpoint: keep},
		Count:   func(evaluations int64) { ir.say(nil, func(r *report) { r.Evaluations += ir.added(evaluations) }) },
	})
}

// save leaves the last state in place if it fails.
func (ir *islandRun) save(m jetstream.Msg, checkpoint []byte) {
	ctx, cancel := context.WithTimeout(ir.usable, allowance(uint64(len(checkpoint))))
	defer cancel()
	go func() { // A job that is over has no store, so the upload would wait out its whole allowance.
		for sleep(ctx, heartbeat/4) {
			if p, _, err := ir.turn(ctx); err == nil && (p.Job != ir.job || p.IsOver) {
				cancel()
			}
		}
	}()
	if ir.holds(m) && ir.nats.IsConnected() && !ir.posted().IsOver {
		_ = ir.upload(ctx, ir.store, stateName(ir.Island), bytes.NewReader(checkpoint))
	}
}

func (s *workerJob) posted() turnRecord {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.turnRecord
}

// added returns how many evaluations are new. The caller holds the mutex.
func (ir *islandRun) added(evaluations int64) (added int64) {
	if ir.counted >= 0 {
		added = max(evaluations-ir.counted, 0)
	}
	ir.counted = max(ir.counted, evaluations)
	return added
}

func (ir *islandRun) CommonSeed() uint64 { return ir.Seed }

func (ir *islandRun) Trade(ctx context.Context, search run.Migrating, status run.Status) error {
	const restPerWork = 10
	began := time.Now()
	if began.Before(ir.tradeDue) {
		return nil
	}
	ir.mutex.Lock()
	parcels := slices.Collect(maps.Values(ir.mailbox))
	clear(ir.mailbox)
	ir.mutex.Unlock()
	if ir.Parcel != nil {
		parcels, ir.Parcel = append(parcels, ir.Parcel), nil
	}
	if err := ir.send(search, status, working); err != nil {
		return err
	}
	if parcels != nil {
		malformed, err := search.Accept(ctx, parcels)
		ir.dropped.Add(int64(malformed))
		if err != nil {
			return err
		}
	}
	ir.tradeDue = time.Now().Add(max(ir.posted().Pause, restPerWork*time.Since(began)))
	if began.After(ir.swapDue) {
		ir.swapDue, ir.next = time.Now().Add(leastHoldTime), ir.adopt()
		if ir.next != nil {
			ir.end(nil)
		}
	}
	return ctx.Err()
}

func (ir *islandRun) Leave(search run.Migrating, status run.Status, stopped run.Stop) error {
	ir.stopped = stopped
	return ir.send(search, status, saving)
}

func (ir *islandRun) send(search run.Migrating, status run.Status, now phase) error {
	parcel, err := search.Emigrants(ir.parcelLimit(), now == saving && ir.WantsAll)
	if errors.Is(err, run.ErrTooLarge) {
		return ir.explain(nats.ErrMaxPayload)
	}
	ir.say(parcel, func(r *report) {
		r.Phase, r.Stopped = now, ir.stopped
		r.Generations, r.Stagnant = status.Generations, min(status.Stagnant, status.Generations)
		r.Evaluations += ir.added(status.Evaluations)
	})
	return err
}
