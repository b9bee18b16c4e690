package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The bucket has a key for each client that waits, and a key for the turn. Each key lapses unless it is renewed.
const (
	bucketName  = "gpreg"
	turnKey     = "turn"
	waitingKeys = "waiting."
	turnSubject = "gpreg.turn"
)

// turnRecord is the value of the turn's key. Every version of gpreg must be able to read it, to report a mismatch.
type turnRecord struct {
	Version string `json:"version"`
	Client  string `json:"client"`
	Job     string `json:"job,omitempty"`
	IsOpen  bool   `json:"open,omitempty"` // the order has been sent, and the job has not been halted
	IsOver  bool   `json:"over,omitempty"` // the job has been halted, and its islands' states are not needed
	// Pause is the least time between an island's parcels, which grows with the workers so that the client keeps up.
	Pause time.Duration `json:"pause,omitempty"`
}

func (c *Connection) makeBucket(ctx context.Context) (jetstream.KeyValue, error) {
	bucket, err := c.js.KeyValue(ctx, bucketName)
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return bucket, err
	}
	const usualReplicas = 3 // Three are the fewest that outlive the loss of a node.
	err = replicate(usualReplicas, func(replicas int) (err error) {
		config := jetstream.KeyValueConfig{Bucket: bucketName, TTL: leaseTime, Replicas: replicas}
		bucket, err = c.js.CreateOrUpdateKeyValue(ctx, config)
		return err
	})
	return bucket, err
}

// turn reads the turn, whose revision is 0 if no client has it. A record that cannot be read counts as a closed job.
func (c *Connection) turn(ctx context.Context) (p turnRecord, revision uint64, err error) {
	if !c.nats.IsConnected() {
		return p, 0, errors.New("the server is away")
	}
	entry, err := withTimeout(ctx, func(ctx context.Context) (jetstream.KeyValueEntry, error) {
		return c.bucket.Get(ctx, turnKey)
	})
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return p, 0, nil
	} else if err != nil {
		_, _ = withTimeout(ctx, c.makeBucket) // The server may have lost its store.
		return p, 0, err
	}
	if json.Unmarshal(entry.Value(), &p) != nil || !isName(p.Job) {
		p = turnRecord{Client: p.Client}
	}
	return p, entry.Revision(), nil
}

// post takes or renews the turn, and reports whether it is the client's.
func (c *Connection) post(ctx context.Context, p turnRecord) (bool, error) {
	before, revision, err := c.turn(ctx)
	if err != nil || revision != 0 && before.Client != p.Client {
		return false, err
	}
	value, _ := json.Marshal(p)
	_, err = withTimeout(ctx, func(ctx context.Context) (uint64, error) {
		if revision == 0 {
			return c.bucket.Create(ctx, turnKey, value)
		}
		return c.bucket.Update(ctx, turnKey, value, revision)
	})
	if errors.Is(err, jetstream.ErrKeyExists) {
		return false, nil
	} else if err == nil && (p.Job != before.Job || p.IsOpen != before.IsOpen) {
		err = c.nats.Publish(turnSubject, nil)
	}
	return err == nil, err
}

// yield gives up the turn. If that fails, the turn lapses anyway.
func (c *Connection) yield(ctx context.Context, client string) {
	if p, revision, _ := c.turn(ctx); revision != 0 && p.Client == client {
		_ = c.bucket.Delete(ctx, turnKey, jetstream.LastRevision(revision))
		_ = c.nats.Publish(turnSubject, nil)
	}
}

// isFirst renews a client's place in the line, and reports whether no other client is ahead of it.
func (c *Connection) isFirst(ctx context.Context, key string) (bool, error) {
	if _, err := c.bucket.Put(ctx, key, nil); err != nil {
		return false, err
	}
	keys, err := c.bucket.ListKeysFiltered(ctx, waitingKeys+"*")
	if err != nil {
		return false, err
	}
	first := key
	for other := range keys.Keys() {
		first = min(first, other)
	}
	return first == key, nil
}
