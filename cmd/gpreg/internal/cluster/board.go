package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The board has a key for each client that waits, and one for the turn. All lapse unless they are renewed.
const (
	boardName    = "gpreg"
	turnKey      = "turn"
	waitingKeys  = "waiting."
	nudgeSubject = "gpreg.turn"
)

// posting is the value of the turn. Every version must be able to read it, so as to say that it differs.
type posting struct {
	Version string `json:"version"`
	Client  string `json:"client"`
	Job     string `json:"job,omitempty"`
	IsOpen  bool   `json:"open,omitempty"` // its order has been sent, and it has not been halted
	IsOver  bool   `json:"over,omitempty"` // and its islands' states are of no more use
	// Pause is the least time between an island's parcels, which grows with the workers so that the client keeps up.
	Pause time.Duration `json:"pause,omitempty"`
}

func (c *Connection) makeBoard(ctx context.Context) (jetstream.KeyValue, error) {
	board, err := c.js.KeyValue(ctx, boardName)
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return board, err
	}
	const usualReplicas = 3 // the fewest that outlive the loss of a node
	err = replicate(usualReplicas, func(replicas int) (err error) {
		board, err = c.js.CreateOrUpdateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: boardName, TTL: patience, Replicas: replicas})
		return err
	})
	return board, err
}

// turn returns a revision of 0 if it is nobody's. A posting that cannot be read is taken for a closed one.
func (c *Connection) turn(ctx context.Context) (p posting, revision uint64, err error) {
	if !c.nats.IsConnected() {
		return p, 0, errors.New("the server is away")
	}
	entry, err := briefly(ctx, func(ctx context.Context) (jetstream.KeyValueEntry, error) { return c.board.Get(ctx, turnKey) })
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return p, 0, nil
	} else if err != nil {
		_, _ = briefly(ctx, c.makeBoard) // in case the server has lost its store
		return p, 0, err
	}
	if json.Unmarshal(entry.Value(), &p) != nil || !isName(p.Job) {
		p = posting{Client: p.Client}
	}
	return p, entry.Revision(), nil
}

// post takes or renews the turn, and reports whether it is the client's.
func (c *Connection) post(ctx context.Context, p posting) (bool, error) {
	before, revision, err := c.turn(ctx)
	if err != nil || revision != 0 && before.Client != p.Client {
		return false, err
	}
	value, _ := json.Marshal(p)
	_, err = briefly(ctx, func(ctx context.Context) (uint64, error) {
		if revision == 0 {
			return c.board.Create(ctx, turnKey, value)
		}
		return c.board.Update(ctx, turnKey, value, revision)
	})
	if errors.Is(err, jetstream.ErrKeyExists) {
		return false, nil
	} else if err == nil && (p.Job != before.Job || p.IsOpen != before.IsOpen) {
		err = c.nats.Publish(nudgeSubject, nil)
	}
	return err == nil, err
}

// yield gives up the turn. If that fails, it lapses.
func (c *Connection) yield(ctx context.Context, client string) {
	if p, revision, _ := c.turn(ctx); revision != 0 && p.Client == client {
		_ = c.board.Delete(ctx, turnKey, jetstream.LastRevision(revision))
		_ = c.nats.Publish(nudgeSubject, nil)
	}
}

// isFirst renews a client's place in the line, and reports whether none is ahead of it.
func (c *Connection) isFirst(ctx context.Context, key string) (bool, error) {
	if _, err := c.board.Put(ctx, key, nil); err != nil {
		return false, err
	}
	keys, err := c.board.ListKeysFiltered(ctx, waitingKeys+"*")
	if err != nil {
		return false, err
	}
	first := key
	for other := range keys.Keys() {
		first = min(first, other)
	}
	return first == key, nil
}
