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

// leastSpell is how long a worker keeps an island while another has no worker.
const leastSpell = patience

// spell is a worker's time with one island. It is a run.Island.
type spell struct {
	*stay
	ticket
	end context.CancelCauseFunc

	tradeDue, swapDue time.Time
	next              jetstream.Msg // the island that it ends for
	stopped           run.Stop

	counted int64 // of the island's evaluations, or -1 until a resumed one has said
}

// runIsland returns any ticket that is to be run next.
func (s *stay) runIsland(ctx context.Context, task Task, m jetstream.Msg) (next jetstream.Msg, err error) {
	t, err := decodeTicket(m.Data())
	if err != nil {
		s.countDropped(1)
		s.release(m, m.Term)
		return nil, nil
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	sp := &spell{stay: s, ticket: t, end: end}
	s.say(nil, func(r *report) {
		r.Phase, r.Generations, r.Stagnant = working, 0, 0
		s.evict, s.mailbox = end, map[string][]byte{}
	})
	saved, err := s.store.downloadAll(ctx, stateName(t.Island))
	if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) || !s.holds(m) {
		s.release(m, m.Nak)
		sleep(ctx, beat/4)
		return nil, nil
	}
	if err = sp.run(ctx, task, m, saved); errors.Is(err, run.ErrCheckpoint) {
		s.countDropped(1)
		err = sp.run(ctx, task, m, nil)
	}
	if ctx.Err() != nil {
		err = nil
	}
	if err != nil || sp.stopped == run.Interrupt || sp.stopped == "" {
		s.release(m, m.Nak)
	} else {
		s.release(m, m.Ack)
		sleep(ctx, beat) // An island that ends by itself most likely ends the job.
	}
	s.say(nil, func(r *report) { r.Stopped = "" })
	return sp.next, err
}

func (sp *spell) run(ctx context.Context, task Task, m jetstream.Msg, saved []byte) error {
	verb := "Starting"
	if sp.counted = 0; saved != nil {
		verb, sp.counted = "Resuming", -1
	}
	sp.Notef("%s island %d of job %.8s.", verb, sp.Island, sp.job)
	// States are sent beside the search, and one that is overtaken is never sent.
	var sending sync.WaitGroup
	states := make(chan []byte, 1)
	sending.Go(func() {
		for checkpoint := range states {
			sp.save(m, checkpoint)
		}
	})
	defer sending.Wait()
	defer close(states)
	var kept time.Time
	keep := func(checkpoint []byte) {
		const pausesPerState = 9
		if sp.stopped == "" && time.Since(kept) < pausesPerState*sp.posted().Pause {
			return
		}
		kept = time.Now()
		select {
		case <-states:
		default:
		}
		states <- checkpoint
	}
	// The client keeps the time and judges stagnation.
	limits := run.Limits{Generations: cmp.Or(sp.Limits.Generations, math.MaxInt), Evaluations: sp.Limits.Evaluations}
	stream := run.NewStream(sp.Seed, -2, sp.Island)
	sp.swapDue = time.Now().Add(leastSpell)
	return task(run.AsIsland(ctx, sp), Island{
		Seed: stream.Uint64() >> 11, Limits: limits, Settings: sp.Settings, Journal: run.Journal{Resume: saved, OnCheckpoint: keep},
		Count: func(evaluations int64) { sp.say(nil, func(r *report) { r.Evaluations += sp.added(evaluations) }) },
	})
}

// save leaves the last state in place if it fails.
func (sp *spell) save(m jetstream.Msg, checkpoint []byte) {
	ctx, cancel := context.WithTimeout(sp.usable, allowance(uint64(len(checkpoint))))
	defer cancel()
	if sp.holds(m) && sp.nats.IsConnected() && !sp.posted().IsOver {
		_ = sp.upload(ctx, sp.store, stateName(sp.Island), bytes.NewReader(checkpoint))
	}
}

func (s *stay) posted() posting {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.posting
}

func (s *stay) countDropped(messages int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropped += messages
}

// added returns how many evaluations are new. It needs the mutex.
func (sp *spell) added(evaluations int64) (added int64) {
	if sp.counted >= 0 {
		added = max(evaluations-sp.counted, 0)
	}
	sp.counted = max(sp.counted, evaluations)
	return added
}

func (sp *spell) CommonSeed() uint64 { return sp.Seed }

func (sp *spell) Trade(ctx context.Context, search run.Migrating, status run.Status) error {
	const restPerWork = 10
	began := time.Now()
	if began.Before(sp.tradeDue) {
		return nil
	}
	sp.mutex.Lock()
	parcels := slices.Collect(maps.Values(sp.mailbox))
	clear(sp.mailbox)
	sp.mutex.Unlock()
	if sp.Parcel != nil {
		parcels, sp.Parcel = append(parcels, sp.Parcel), nil
	}
	if err := sp.send(search, status, working); err != nil {
		return err
	}
	if parcels != nil {
		malformed, err := search.Accept(ctx, parcels)
		if sp.countDropped(malformed); err != nil {
			return err
		}
	}
	sp.tradeDue = time.Now().Add(max(sp.posted().Pause, restPerWork*time.Since(began)))
	if began.After(sp.swapDue) {
		if sp.swapDue, sp.next = time.Now().Add(leastSpell), sp.adopt(); sp.next != nil {
			sp.end(nil)
		}
	}
	return ctx.Err()
}

func (sp *spell) Leave(search run.Migrating, status run.Status, stopped run.Stop) error {
	sp.stopped = stopped
	return sp.send(search, status, saving)
}

func (sp *spell) send(search run.Migrating, status run.Status, now phase) error {
	parcel, err := search.Emigrants(sp.parcelLimit(), now == saving && sp.WantsAll)
	if errors.Is(err, run.ErrTooLarge) {
		return sp.explain(nats.ErrMaxPayload)
	}
	sp.say(parcel, func(r *report) {
		r.Phase, r.Generations, r.Stagnant, r.Stopped = now, status.Generations, min(status.Stagnant, status.Generations), sp.stopped
		r.Evaluations += sp.added(status.Evaluations)
	})
	return err
}
