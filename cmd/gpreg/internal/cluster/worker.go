package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gpreg/gpreg/internal/run"
)

// Task runs one island of a job, until ctx ends. The context carries the hooks that trade migrants.
type Task func(ctx context.Context, island Island) error

// Island holds the settings of one island's search.
type Island struct {
	Seed     uint64
	Limits   run.Limits
	Settings []byte // in JSON
	Journal  run.Journal
	// Count lets a search whose generations are long say how many evaluations it has made.
	Count func(evaluations int64)
}

// Prepare reads an order. Its error is the worker's refusal of the job.
type Prepare func(ctx context.Context, order io.Reader) (Task, error)

// Work takes part in one job after another, until ctx ends.
func (c *Connection) Work(ctx context.Context, prepare Prepare) error {
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	ctx, stop := c.whileUsable(ctx)
	defer stop()
	sweeping.Go(func() { c.sweep(ctx) })

	host, _ := os.Hostname()
	for ctx.Err() == nil && c.closed() == nil {
		if p, _, _ := c.turn(ctx); p.IsOpen {
			said := report{Worker: fmt.Sprint(host, ":", os.Getpid()), Visit: rand.Text(), Phase: preparing}
			s := &workerJob{Connection: c, job: p.Job, turnRecord: p, said: said}
			s.run(ctx, prepare)
		} else {
			await(ctx, c.turnChanged, heartbeat)
		}
	}
	return c.closed()
}

// workerJob is the worker's side of a job.
type workerJob struct {
	*Connection
	job     string
	store   store
	dropped atomic.Int64 // messages that were malformed or too large

	mutex      sync.Mutex
	turnRecord turnRecord
	said       report
	held       []jetstream.Msg // tickets
	renewed    time.Time       // when the lease on the tickets was last renewed
	evict      context.CancelCauseFunc
	mailbox    map[string][]byte // the latest parcel of each sender
}

func (s *workerJob) run(ctx context.Context, prepare Prepare) {
	var background sync.WaitGroup
	defer background.Wait()
	// An island's last report and state follow the job's end, and its ticket is held meanwhile.
	alive, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	background.Go(func() { s.follow(ctx); leave() })
	background.Go(func() {
		for s.sendHeartbeat(); sleep(alive, heartbeat); s.sendHeartbeat() {
		}
	})

	err := s.work(ctx, prepare)
	if denied := s.closed(); denied != nil {
		s.refuse(denied)
		return
	} else if ctx.Err() == nil {
		s.Notef("Cannot do job %.8s: %v", s.job, err)
		s.refuse(err)
		<-ctx.Done()
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.Notef("Left job %.8s after %d evaluations.", s.job, s.said.Evaluations)
	if dropped := s.dropped.Load(); dropped > 0 {
		s.Notef("Messages dropped as malformed or too large: %d.", dropped)
	}
}

func (s *workerJob) refuse(cause error) {
	s.say(nil, func(r *report) { r.Phase, r.Cause = refusing, fmt.Sprintf("%.2000s", cause) })
}

// follow returns once the job is no longer open.
func (s *workerJob) follow(ctx context.Context) {
	for await(ctx, s.turnChanged, heartbeat) && s.closed() == nil {
		p, _, err := s.turn(ctx)
		if err != nil {
			continue
		}
		s.mutex.Lock()
		s.turnRecord = p
		s.mutex.Unlock()
		if p.Job != s.job || !p.IsOpen {
			return
		}
	}
}

// work returns an error when ctx ends, or to refuse the job.
func (s *workerJob) work(ctx context.Context, prepare Prepare) error {
	if version := s.posted().Version; version != s.Version {
		return fmt.Errorf("the worker is gpreg %s and the client is gpreg %.80s; "+
			"use one release, one commit or one binary on every machine", s.Version, version)
	}
	task, err := s.fetchOrder(ctx, prepare)
	if err != nil {
		return err
	}
	migrants, err := s.nats.QueueSubscribe(reportSubject(s.job), consumerName, s.receive)
	if err != nil {
		return err
	}
	defer func() { _ = migrants.Unsubscribe() }()

	var next jetstream.Msg
	for err == nil && ctx.Err() == nil {
		if next == nil {
			s.say(nil, func(r *report) { r.Phase = ready })
			next = s.pull(ctx)
		} else {
			next, err = s.runIsland(ctx, task, next)
		}
	}
	if next != nil {
		s.release(next, next.Nak)
	}
	s.say(nil, func(r *report) { r.Phase = ready })
	return cmp.Or(err, ctx.Err())
}

// fetchOrder tries again after a failure, for as long as a client would wait for its server.
func (s *workerJob) fetchOrder(ctx context.Context, prepare Prepare) (task Task, err error) {
	for firstFailure := (time.Time{}); ; {
		var order *download
		if s.store, err = s.openStore(ctx, s.job); err == nil {
			order, err = s.store.download(ctx, orderName)
		}
		if err == nil {
			if task, err = prepare(ctx, order); order.failure == nil {
				return task, err
			}
			err = order.failure
		}
		firstFailure = cmp.Or(firstFailure, time.Now())
		if !sleep(ctx, heartbeat/4) || time.Since(firstFailure) > longestOutage {
			return nil, fmt.Errorf("cannot fetch the job from %s: %w; check the server, and the network between", s.URL, err)
		}
	}
}

// receive keeps a few parcels for the next migration.
func (s *workerJob) receive(m *nats.Msg) {
	const mostSenders = 4
	said, ok := s.readReport(m)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !ok {
		s.dropped.Add(1)
	} else if len(m.Data) > 0 && s.mailbox != nil && (len(s.mailbox) < mostSenders || s.mailbox[said.Visit] != nil) {
		s.mailbox[said.Visit] = m.Data
	}
}

// say changes the report and sends it. While the server is away, only an island's last report is buffered.
func (s *workerJob) say(parcel []byte, change func(*report)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(&s.said)
	if s.nats.IsConnected() || s.said.Phase == saving && parcel != nil {
		s.check(s.nats.PublishMsg(s.said.message(s.job, parcel)))
	}
}
