package cluster

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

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
