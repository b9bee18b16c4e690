package backend

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/run"
)

// cards is several evaluators as one. A score depends on neither its batch nor its card, so the results are the same.
type cards struct {
	*run.Balancer
	all      []batch.Evaluator
	shooters []dynamics.Shooter
}

func (c *cards) Load(rows batch.Rows) (batch.Sample, error) {
	return &copies{cards: c, rows: rows, loaded: make([]lazySample, len(c.all))}, nil
}

// Close ignores the error of a card that has already failed.
func (c *cards) Close() (err error) {
	for card, evaluator := range c.all {
		if closeErr := evaluator.Close(); c.Failures()[card] == nil {
			err = cmp.Or(err, closeErr)
		}
	}
	return err
}

// Shoot gives each card a copy of the starting numbers, since one that fails may have fitted some.
func (c *cards) Shoot(ctx context.Context, reference *dynamics.Reference, shots []dynamics.Shot) error {
	const leastShots = 1024
	return c.Split(ctx, len(shots), leastShots, func(card, first, last int) error {
		own := slices.Clone(shots[first:last])
		for i := range own {
			own[i].Numbers = slices.Clone(own[i].Numbers)
		}
		if err := c.shooters[card].Shoot(ctx, reference, own); err != nil {
			return err
		}
		for i, shot := range own {
			shots[first+i].Nats = shot.Nats
			copy(shots[first+i].Numbers, shot.Numbers)
		}
		return nil
	})
}

// copies is a sample on each card that has had a request for it.
type copies struct {
	cards  *cards
	rows   batch.Rows
	loaded []lazySample
}

type lazySample struct {
	batch.Sample
	once sync.Once
	err  error
}

func (s *copies) on(card int, request func(batch.Sample) error) error {
	own := &s.loaded[card]
	if own.once.Do(func() { own.Sample, own.err = s.cards.all[card].Load(s.rows) }); own.err != nil {
		return own.err
	}
	return request(own.Sample)
}

// pieceRequest runs a request on the piece of a batch that begins at program first.
type pieceRequest func(sample batch.Sample, piece *batch.Programs, first int) error

// split cuts a batch into pieces that are each worth a launch.
func (s *copies) split(ctx context.Context, programs *batch.Programs, request pieceRequest) error {
	const leastWork = 2e8 // instructions times rows
	least := leastWork * float64(programs.Len()) / float64(len(programs.Code)*s.rows.Len()+1)
	return s.cards.Split(ctx, programs.Len(), int(least), func(card, first, last int) error {
		return s.on(card, func(own batch.Sample) error { return request(own, programs.Slice(first, last), first) })
	})
}

func (s *copies) Values(ctx context.Context, programs *batch.Programs, values []float64) error {
	return s.split(ctx, programs, func(sample batch.Sample, piece *batch.Programs, first int) error {
		return sample.Values(ctx, piece, values[first*s.rows.Len():][:piece.Len()*s.rows.Len()])
	})
}

func (s *copies) Loss(ctx context.Context, programs *batch.Programs, scaling batch.Scaling, scores []batch.Score) error {
	return s.split(ctx, programs, func(sample batch.Sample, piece *batch.Programs, first int) error {
		return sample.Loss(ctx, piece, scaling, scores[first:][:piece.Len()])
	})
}

// Fit is not split, nor is Scan: many are in flight at once, and each is small.
func (s *copies) Fit(ctx context.Context, fits *batch.Fits) error {
	return s.cards.Do(ctx, func(card int) error {
		return s.on(card, func(sample batch.Sample) error { return sample.Fit(ctx, fits) })
	})
}

func (s *copies) Scan(ctx context.Context, scans *batch.Scans, library *batch.Library) error {
	return s.cards.Do(ctx, func(card int) error {
		return s.on(card, func(sample batch.Sample) error { return sample.Scan(ctx, scans, library) })
	})
}

func (s *copies) Release() {
	for card := range s.loaded {
		if own := &s.loaded[card]; own.Sample != nil {
			own.Release()
		}
	}
}
