package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/internal/run"
)

// Client holds the cluster's turn. It implements run.Cluster.
type Client struct {
	*Connection
	roster

	writeOrder  func(io.Writer) error // writes all that a worker needs besides the settings
	wait        time.Duration         // for the first worker
	hasLaunched bool

	turnMutex sync.Mutex // held while the turn is written
	posted    turnRecord
	release   context.CancelFunc
	renewing  sync.WaitGroup
}

// AwaitTurn returns once the clients that came earlier have finished.
func (c *Connection) AwaitTurn(ctx context.Context, writeOrder func(io.Writer) error, wait time.Duration) (*Client, error) {
	client := &Client{Connection: c, writeOrder: writeOrder, wait: wait}
	client.posted = turnRecord{Version: c.Version, Client: rand.Text()}
	ctx, cancel := c.whileUsable(ctx)
	defer cancel()
	// The bucket's revisions only grow, so a revision serves as a place in the queue.
	number, err := c.bucket.Put(ctx, "arrival", nil)
	if err != nil {
		return nil, cmp.Or(c.closed(), c.explain(err))
	}
	key := fmt.Sprintf("%s%020d", waitingKeys, number)
	defer withTimeout(context.Background(), func(ctx context.Context) (any, error) { return nil, c.bucket.Delete(ctx, key) })
	for hasTold, reached := false, time.Now(); ; {
		isMine, err := withTimeout(ctx, func(ctx context.Context) (bool, error) { return c.isFirst(ctx, key) })
		if isMine {
			isMine, err = c.post(ctx, client.posted)
		}
		if isMine {
			break
		} else if err == nil && !hasTold {
			c.Notef("Waiting for an earlier job to finish.")
			hasTold = true
		}
		if err == nil {
			reached = time.Now()
		} else if time.Since(reached) > longestOutage {
			return nil, c.outage()
		}
		if !await(ctx, c.turnChanged, heartbeat/2) || c.closed() != nil {
			return nil, cmp.Or(c.closed(), ctx.Err())
		}
	}
	// An interrupt must not end the turn before the islands have reported.
	held, release := c.whileUsable(context.WithoutCancel(ctx))
	client.release = release
	client.renewing.Go(func() {
		for sleep(held, heartbeat) {
			client.repost(held, func(*turnRecord) {})
		}
	})
	return client, nil
}

// repost changes the record of the turn. If the server does not hear of it now, it will at the next renewal.
func (c *Client) repost(ctx context.Context, change func(*turnRecord)) {
	const leastPause, pausePerWorker = 100 * time.Millisecond, 4 * time.Millisecond
	c.turnMutex.Lock()
	defer c.turnMutex.Unlock()
	change(&c.posted)
	c.posted.Pause = max(leastPause, time.Duration(c.Working())*pausePerWorker)
	_, _ = c.post(ctx, c.posted)
}

func (c *Client) hasTurn(ctx context.Context) bool {
	p, _, _ := c.turn(ctx)
	return p.Client == c.posted.Client
}

// Launch sends the order, and calls the workers.
func (c *Client) Launch(ctx context.Context, launch run.Launch) (run.Job, error) {
	ctx, cancel := c.whileUsable(ctx)
	defer cancel()
	j := &job{Client: c, launch: launch, name: rand.Text(), states: map[int]state{}, heard: make(chan struct{}, 1)}
	for _, island := range launch.Islands {
		j.states[island.Number], j.islands = state{checkpoint: island.Checkpoint}, max(j.islands, island.Number+1)
	}
	c.repost(ctx, func(p *turnRecord) { p.Job, p.IsOpen, p.IsOver = j.name, false, false })
	c.remove(ctx, c.stores(ctx)...) // Any other job's client has lost the turn.
	if err := j.begin(ctx); err != nil {
		j.Close()
		err = fmt.Errorf("cannot send the job to %s: %w; check that the server is up, and has room in its store", c.URL, err)
		return nil, cmp.Or(c.closed(), ctx.Err(), err)
	}
	c.hasLaunched = true
	return j, nil
}

// Idle returns why no worker has brought a result, or nil if one has.
func (c *Client) Idle() error {
	if c.hasResult.Load() {
		return nil
	}
	var when string
	switch {
	case c.closed() != nil || !c.nats.IsConnected():
		return c.absence()
	case !c.hasLaunched:
		when = "before the job had been sent"
	case c.count(ready, working, saving) > 0:
		when = "before any worker had finished a generation"
	case c.count(preparing) > 0:
		when = "while the workers were still fetching the job"
	default:
		return c.absence()
	}
	return fmt.Errorf("no search ran on %s, since the run ended %s; give it more --time", c.URL, when)
}

// absence says why no worker is at the job.
func (c *Client) absence() error {
	switch summary := c.Summary(); {
	case c.closed() != nil:
		return c.closed()
	case !c.nats.IsConnected():
		return c.outage()
	case c.isHopeless() && summary.Refusers > 0:
		return exit.Quoting(fmt.Errorf("no worker can do this job:\n%s", summary.Causes))
	case summary.Workers > 0:
		return fmt.Errorf("every worker of %s has been lost; start some, and go on from any --checkpoint", c.URL)
	}
	return fmt.Errorf("%s has no workers; start one with gpreg worker --cluster %[1]s and any token and --tls-ca, "+
		"or wait longer with --cluster-wait", c.URL)
}

// Close gives up the turn.
func (c *Client) Close() {
	c.release()
	c.renewing.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
	defer cancel()
	c.yield(ctx, c.posted.Client)
}
