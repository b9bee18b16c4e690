package portfolio

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

const (
	// cardStride is how many generations the demes on a card make during one of the host's. One of theirs takes some
	// microseconds, and the host's some hundreds.
	cardStride = 64
	launchTime = 20 * time.Millisecond
)

// evolution is differential evolution in demes that never meet, each of which restarts when it has converged.
type evolution struct {
	genetic.Backend
	plan     *genetic.Plan
	records  []genetic.Record
	isBeside bool  // it runs on a card, so it need not wait for turns
	most     int64 // evaluations of the whole run
	launch   int64 // generations in one call of the backend
}

func newEvolution(c Config, seed uint64) (*evolution, error) {
	backend, err := c.NewDemes(max(c.CardDemes, 1))
	e := &evolution{Backend: backend, plan: c.Plan, isBeside: c.CardDemes > 0, most: c.MostEvaluations, launch: 1}
	for deme := range max(c.CardDemes, 1) {
		e.records = append(e.records, genetic.NewRecord(seed+run.Mix(uint64(deme)), math.Inf(-1)))
	}
	return e, err
}

// breed makes the next generations, given the evaluations of the run so far, and returns how many it added.
// After an interruption it makes only the rest of them.
func (e *evolution) breed(ctx context.Context, spent int64) (evaluations int64, err error) {
	now, before := e.counts()
	last := now + 1
	if e.isBeside && now != genetic.Unborn {
		affordable := max(e.most-spent, 0) / (int64(len(e.records)) * int64(e.plan.Parents))
		last = now + min(cardStride-now%cardStride, affordable)
	}
	after := before
	for now < last && err == nil {
		// A launch cannot be stopped, so the clock decides how they are cut, which changes no result.
		target, began := min(last, now+e.launch), time.Now()
		err = e.Advance(ctx, e.records, target)
		e.launch = min(max(int64(float64(target-now)*float64(launchTime)/float64(time.Since(began)+1)), 1), cardStride)
		if now, after = e.counts(); now < last {
			err = cmp.Or(err, ctx.Err())
		}
	}
	return after - before, err
}

func (e *evolution) counts() (generation, evaluations int64) {
	generation = genetic.Never
	for _, r := range e.records {
		generation, evaluations = min(generation, r.Generation), evaluations+r.Evaluations
	}
	return generation, evaluations
}

// begin breeds in the background. The function that it returns waits for the outcome.
func (e *evolution) begin(ctx context.Context, spent int64) (wait func() (evaluations int64, err error)) {
	var breeding sync.WaitGroup
	var evaluations int64
	var err error
	breeding.Go(func() { evaluations, err = e.breed(ctx, spent) })
	return func() (int64, error) {
		breeding.Wait()
		return evaluations, err
	}
}

// leader returns the deme that has found the best score.
func (e *evolution) leader() (deme int, score genetic.Score) {
	for i, r := range e.records {
		if r.Best.Beats(e.records[deme].Best) {
			deme = i
		}
	}
	return deme, e.records[deme].Best
}

// admit puts an immigrant in the place of the first deme's worst parent.
func (e *evolution) admit(m genetic.Migrant) error {
	port, err := e.plan.Port(e.Backend, 0, e.records[0].Generation)
	if err != nil {
		return err
	}
	return port.Place(port.Weakest(1)[0], m)
}
