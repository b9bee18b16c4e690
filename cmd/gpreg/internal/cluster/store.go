package cluster

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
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
		_, err = queue.CreateOrUpdateConsumer(ctx, config)
	}
	if err != nil {
		return s, err
	}
	return c.openStore(ctx, job)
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

// Objects travel one chunk at a time, and only a chunk has a time limit. The object store's own methods allow 5 s for
// a whole download, and queue megabytes ahead of the heartbeats, so they fail on a slow link.
const (
	usualChunk = 128 << 10
	chunkTime  = 3 * leaseTime // after which unanswered pings end the connection anyway
)

// allowance is the time for a transfer that holds up other work, and that the job can do without.
func allowance(bytes uint64) time.Duration {
	return 2*heartbeat + time.Duration(bytes)*time.Microsecond
}

func (c *Connection) upload(ctx context.Context, s store, name string, content io.Reader) error {
	options := &jetstream.ObjectMetaOptions{ChunkSize: uint32(min(usualChunk, c.parcelLimit()))}
	_, err := s.objects.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: options}, pacedReader{ctx, c.nats, content})
	return err
}

// pacedReader gives a whole chunk once the server has received the previous chunk.
type pacedReader struct {
	ctx     context.Context
	nats    *nats.Conn
	content io.Reader
}

func (r pacedReader) Read(chunk []byte) (int, error) {
	ctx, cancel := context.WithTimeout(r.ctx, chunkTime)
	defer cancel()
	if err := r.nats.FlushWithContext(ctx); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(r.content, chunk)
	if err == io.ErrUnexpectedEOF {
		err = io.EOF
	}
	return n, err
}

// download reads an object from the stream of its store.
type download struct {
	ctx     context.Context
	stream  jetstream.Stream
	subject string
	left    uint32 // chunks
	next    uint64 // the least sequence number that the next chunk can have
	unread  []byte
	failure error // tells an object that could not be fetched from one that its reader rejects
}

func (s store) download(ctx context.Context, name string) (*download, error) {
	info, err := s.objects.GetInfo(ctx, name)
	if err != nil {
		return nil, err
	}
	subject := "$O." + info.Bucket + ".C." + info.NUID
	return &download{ctx: ctx, stream: s.chunks, subject: subject, left: info.Chunks, next: 1}, nil
}

func (s store) downloadAll(ctx context.Context, name string) ([]byte, error) {
	d, err := s.download(ctx, name)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(d)
}

func (d *download) Read(p []byte) (int, error) {
	if len(d.unread) == 0 && d.left > 0 && d.failure == nil {
		// A request is lost if the connection breaks, and a second try saves starting over.
		if d.failure = d.fetch(); errors.Is(d.failure, context.DeadlineExceeded) {
			d.failure = d.fetch()
		}
	}
	if len(d.unread) == 0 {
		return 0, cmp.Or(d.failure, io.EOF)
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

func (d *download) fetch() error {
	ctx, cancel := context.WithTimeout(d.ctx, chunkTime)
	defer cancel()
	chunk, err := d.stream.GetMsg(ctx, d.next, jetstream.WithGetMsgSubject(d.subject))
	if err == nil {
		d.unread, d.next, d.left = chunk.Data, chunk.Sequence+1, d.left-1
	}
	return err
}
