package cluster

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	jobPrefix    = "gpreg_job_"
	objectPrefix = "OBJ_" // which JetStream puts before the stream of an object store
	consumerName = "workers"
	orderName    = "order"
	statePrefix  = "island-"
)

// isName reports whether a text can be part of a subject and of a stream's name.
func isName(job string) bool {
	return !strings.ContainsFunc(job, func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
}

func ticketSubject(job string) string { return "gpreg." + job + ".tickets" }
func reportSubject(job string) string { return "gpreg." + job + ".reports" }
func stateName(island int) string     { return statePrefix + strconv.Itoa(island) }

// store is what the server keeps of a job.
type store struct {
	objects jetstream.ObjectStore
	chunks  jetstream.Stream // which holds the objects
	tickets jetstream.Consumer
}

// makeStore makes the queue first and its consumer last, so that a store with a consumer is whole.
// It has as many replicas as the bucket, which the server's owner may have set.
func (c *Connection) makeStore(ctx context.Context, job string, fill func(store) error) (s store, err error) {
	bucket, err := c.makeBucket(ctx)
	if err != nil {
		return s, err
	}
	status, err := bucket.Status(ctx)
	if err != nil {
		return s, err
	}
	var queue jetstream.Stream
	err = replicate(status.Config().Replicas, func(replicas int) (err error) {
		queue, err = c.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
			Name: jobPrefix + job, Subjects: []string{ticketSubject(job)},
			Retention: jetstream.WorkQueuePolicy, Replicas: replicas,
		})
		if err == nil {
			config := jetstream.ObjectStoreConfig{Bucket: jobPrefix + job, Replicas: replicas}
			s.objects, err = c.js.CreateOrUpdateObjectStore(ctx, config)
		}
		return err
	})
	if err == nil {
		err = fill(s)
	}
	if err == nil {
		config := jetstream.ConsumerConfig{Durable: consumerName, AckWait: leaseTime, MaxAckPending: -1, MaxWaiting: 1 << 16}
		// This handle is kept, since a node of a cluster may deny a new consumer for a moment if asked for it.
		s.tickets, err = queue.CreateOrUpdateConsumer(ctx, config)
	}
	if err == nil {
		s.chunks, err = c.js.Stream(ctx, objectPrefix+jobPrefix+job)
	}
	return s, err
}

// replicate makes streams with as many replicas as the server grants, up to some number.
func replicate(most int, create func(replicas int) error) error {
	err := create(most)
	if _, isDeclined := errors.AsType[*jetstream.APIError](err); isDeclined && most > 1 {
		return replicate(most-1, create)
	}
	return err
}

func (c *Connection) openStore(ctx context.Context, job string) (s store, err error) {
	if s.tickets, err = c.js.Consumer(ctx, jobPrefix+job, consumerName); err == nil {
		s.objects, err = c.js.ObjectStore(ctx, jobPrefix+job)
	}
	if err == nil {
		s.chunks, err = c.js.Stream(ctx, objectPrefix+jobPrefix+job)
	}
	return s, err
}

// stores lists the streams of all jobs.
func (c *Connection) stores(ctx context.Context) (streams []string) {
	for name := range c.js.StreamNames(ctx).Name() {
		if strings.HasPrefix(strings.TrimPrefix(name, objectPrefix), jobPrefix) {
			streams = append(streams, name)
		}
	}
	return streams
}

// remove leaves any failure to a later sweep.
func (c *Connection) remove(ctx context.Context, streams ...string) {
	for _, name := range streams {
		_ = c.js.DeleteStream(ctx, name)
	}
}

// sweep removes the jobs of clients that have died, until ctx ends.
// It looks twice, since a client may only have been cut off.
func (c *Connection) sweep(ctx context.Context) {
	var suspects []string
	for sleep(ctx, leaseTime) {
		streams := c.stores(ctx)
		if _, revision, err := c.turn(ctx); err != nil || revision != 0 {
			suspects = nil
			continue
		}
		c.remove(ctx, suspects...)
		suspects = streams
	}
}
