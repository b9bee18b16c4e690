package cards

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
)

// backend gives each card a stretch of every run's ring of islands or, with more runs than islands, some whole runs.
type backend struct {
	*Breeder
	runs, islands int
	parts         []*part
	homes         []home // of each deme
	isFilled      bool   // every part holds its demes

	// These are the arguments of the last Advance, so that the demes of a card that fails can be brought as far again.
	records    []genetic.Record
	generation int64

	// These are a backup of the demes on the host, from which they move between cards.
	memories [][]byte // nil for a deme that is unborn
	saved    []genetic.Record
	due      time.Time
}

// part is the demes on one card.
type part struct {
	genetic.Backend
	card, ring int   // ring is how many islands of each run it has
	demes      []int // by their places in the whole
	units      int   // the islands or runs that were shared out to it
	took       time.Duration
}

type home struct {
	*part
	place int
}

// failure is an error of one card.
type failure struct {
	error
	card int
}

func (f failure) Unwrap() error { return f.error }

func (p *part) blame(err error) error {
	if err == nil {
		return nil
	}
	return failure{err, p.card}
}

// NewBackend makes room for runs of some islands each.
func (b *Breeder) NewBackend(runs, islands int) (genetic.Backend, error) {
	h := &backend{Breeder: b, runs: runs, islands: islands, homes: make([]home, runs*islands)}
	h.memories = make([][]byte, len(h.homes))
	if err := h.recoverFrom(h.distribute(h.shares(nil))); err != nil {
		return nil, cmp.Or(err, h.Close())
	}
	return h, nil
}

// retry does some work, and does it again each time that a card fails and its demes have moved.
func (h *backend) retry(work func() error) error {
	for err := work(); err != nil; err = work() {
		if err := h.recoverFrom(err); err != nil {
			return err
		}
	}
	return nil
}

// recoverFrom retires the card that an error blames, and moves its demes. It returns any error that remains.
func (h *backend) recoverFrom(err error) error {
	for {
		failed, ok := errors.AsType[failure](err)
		if !ok || !h.Retire(failed.card, failed.error) {
			return err
		}
		err = h.recover()
	}
}

// inParallel runs do for each part at once, on a copy of its demes' records, which is then copied back.
func (h *backend) inParallel(records []genetic.Record, do func(p *part, own []genetic.Record) error) error {
	var running sync.WaitGroup
	errs := make([]error, len(h.parts))
	for i, p := range h.parts {
		running.Go(func() {
			own := make([]genetic.Record, len(p.demes))
			for place, deme := range p.demes {
				own[place] = records[deme]
			}
			errs[i] = p.blame(do(p, own))
			for place, deme := range p.demes {
				records[deme] = own[place]
			}
		})
	}
	running.Wait()
	return cmp.Or(errs...)
}

func (h *backend) Advance(ctx context.Context, records []genetic.Record, generation int64) error {
	if h.saved == nil {
		h.saved = slices.Clone(records)
	}
	h.records, h.generation = records, generation
	return h.retry(func() error {
		if err := h.advance(context.WithoutCancel(ctx)); err != nil || time.Now().Before(h.due) {
			return err
		}
		return h.rebalance()
	})
}

func (h *backend) advance(ctx context.Context) error {
	return h.inParallel(h.records, func(p *part, own []genetic.Record) error {
		defer func(began time.Time) { p.took += time.Since(began) }(time.Now())
		return p.Advance(ctx, own, h.generation)
	})
}

// Migrate lets each card treat its own stretch of islands as a ring. The first island of each stretch then has the
// wrong migrants, so they are overwritten with the right ones from the card before.
func (h *backend) Migrate(records []genetic.Record) error {
	return h.retry(func() error {
		var deliveries []func() error
		for deme, at := range h.homes {
			from := deme - deme%h.islands + (deme+h.islands-1)%h.islands
			if h.homes[from].part == at.part || records[from].Halted != genetic.Never {
				continue
			}
			deliver, err := h.fetchMigrants(from, deme, records)
			if err != nil {
				return err
			}
			deliveries = append(deliveries, deliver)
		}
		err := h.inParallel(records, func(p *part, own []genetic.Record) error { return p.Migrate(own) })
		for i := 0; i < len(deliveries) && err == nil; i++ {
			err = deliveries[i]()
		}
		return err
	})
}

// fetchMigrants takes the emigrants of one deme, and returns the function that puts them in another.
func (h *backend) fetchMigrants(from, to int, records []genetic.Record) (deliver func() error, err error) {
	source, target, count := h.homes[from], h.homes[to], int(h.plan.Migrants)
	departure, err := h.plan.Port(source.Backend, source.place, records[from].Generation)
	if err != nil {
		return nil, source.blame(err)
	}
	migrants, err := departure.Fetch(departure.Fittest(count))
	if err != nil {
		return nil, source.blame(err)
	}
	arrival, err := h.plan.Port(target.Backend, target.place, records[to].Generation)
	return func() (err error) {
		for k, slot := range arrival.Weakest(count) {
			err = cmp.Or(err, arrival.Place(slot, migrants[k]))
		}
		return target.blame(err)
	}, target.blame(err)
}

func (h *backend) Read(deme int, from, to int64) (memory []byte, err error) {
	err = h.retry(func() (err error) {
		at := h.homes[deme]
		memory, err = at.Read(at.place, from, to)
		return at.blame(err)
	})
	return memory, err
}

func (h *backend) Write(deme int, from int64, memory []byte) error {
	if h.saved == nil && int64(len(memory)) == h.plan.Bytes { // a checkpoint is being restored
		h.memories[deme] = slices.Clone(memory)
	}
	return h.retry(func() error {
		at := h.homes[deme]
		return at.blame(at.Write(at.place, from, memory))
	})
}

func (h *backend) Close() (err error) {
	failures := h.Failures()
	for _, p := range h.parts {
		if closeErr := p.Close(); failures[p.card] == nil {
			err = cmp.Or(err, p.blame(closeErr))
		}
	}
	h.parts, h.isFilled = nil, false
	return err
}
