package gp

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/internal/run"
)

// amongPeers shortens the generations of a small worker on a cluster. Its peers widen each of them
// already, and real data is fitted better by more generations than by wider ones.
func (o Options) amongPeers(b *backend.Backend) Options {
	const fewThreads, fewIslands = 4, 8
	if o.Engine == "guided" && o.Islands == 0 && !b.OnCard() && b.Threads <= fewThreads {
		o.Islands = fewIslands
	}
	return o
}

// share is one member's part of a team's parcel.
type share struct {
	Member int
	Parcel []byte
}

// Emigrants gives each member an equal part of the limit.
func (t *team) Emigrants(limit int, all bool) ([]byte, error) {
	const wrapping = 256
	var shares []share
	for i, m := range t.members {
		parcel, err := m.Emigrants(limit/len(t.members)-wrapping, all)
		if err != nil {
			return nil, err
		} else if parcel != nil {
			shares = append(shares, share{i, parcel})
		}
	}
	return run.Pack(shares, limit)
}

func (t *team) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	shares, malformed := run.Unpack(parcels, func(s share) bool { return s.Member >= 0 && s.Member < len(t.members) })
	own := make([][][]byte, len(t.members))
	for _, s := range shares {
		own[s.Member] = append(own[s.Member], s.Parcel)
	}
	for i, m := range t.members {
		if own[i] == nil || m.Status().Solved {
			continue
		}
		count, err := m.Accept(ctx, own[i])
		if malformed += count; err != nil {
			return malformed, err
		}
	}
	return malformed, nil
}

// Confirms waits for an island's word, since that goes on for a while after an exact fit, in search of a shorter one.
func (t *team) Confirms(isClaimed bool) bool {
	return !slices.ContainsFunc(t.members, func(m *member) bool { return !m.Status().Solved && !(isClaimed && m.IsExact()) })
}
