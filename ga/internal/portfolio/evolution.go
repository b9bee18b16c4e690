package portfolio

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// CardStride is how many generations the demes on a card make during one of the host's. One of theirs takes a few
// microseconds, so this many make the cost of a launch small.
const CardStride = 32

// evolution is differential evolution in demes that never meet, each of which restarts when it has converged.
type evolution struct {
	genetic.Backend
	plan     *genetic.Plan
	records  []genetic.Record
	isBeside bool  // it runs on a card, so it need not wait for turns
	most     int64 // evaluations of the whole run
}

func newEvolution(c Config, seed uint64) (*evolution, error) {
	backend, err := c.NewDemes(max(c.CardDemes, 1))
	e := &evolution{Backend: backend, plan: c.Plan, isBeside: c.CardDemes > 0, most: c.MostEvaluations}
	for deme := range max(c.CardDemes, 1) {
		e.records = append(e.records, genetic.NewRecord(seed+run.Mix(uint64(deme)), math.Inf(-1)))
	}
	return e, err
}

// breed makes the next generations, given the evaluations of the run so far, and returns how many it added.
func (e *evolution) breed(ctx context.Context, spent int64) (evaluations int64, err error) {
	generation, stride := int64(genetic.Never), int64(1)
	for _, r := range e.records {
		generation, evaluations = min(generation, r.Generation), evaluations-r.Evaluations
	}
	if e.isBeside && generation != genetic.Unborn {
		stride = min(CardStride, max(e.most-spent, 0)/(int64(len(e.records))*int64(e.plan.Parents)))
	}
	if stride > 0 {
		err = e.Advance(ctx, e.records, generation+stride)
	}
	for _, r := range e.records {
		evaluations += r.Evaluations
	}
	if err == nil && slices.ContainsFunc(e.records, func(r genetic.Record) bool { return r.Generation < generation+stride }) {
		err = ctx.Err()
	}
	return evaluations, err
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
