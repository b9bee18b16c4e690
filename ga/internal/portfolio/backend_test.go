package portfolio

import (
	"context"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gpreg/gpreg/ga/internal/host"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

const population = 8

// bench is a run in which the host's backend stands in for a card, and counts what it scores.
type bench struct {
	*Backend
	records []genetic.Record
	scored  atomic.Int64
	onScore func(scored int64)
}

func newBench(t *testing.T, cardDemes int, most int64) *bench {
	b := &bench{records: []genetic.Record{genetic.NewRecord(5, math.Inf(-1))}, onScore: func(int64) {}}
	p := &genetic.Problem{
		Kind: genetic.Reals, Length: 3, Math: run.Double, Low: []float64{-5, -5, -5}, High: []float64{5, 5, 5},
	}
	p.NewScorer = func() genetic.Scorer {
		return func(genomes []genetic.Genome, scores []genetic.Score) {
			b.onScore(b.scored.Add(int64(len(genomes))))
			for i, g := range genomes {
				scores[i] = genetic.Score{}
				for _, x := range p.Genes(g) {
					scores[i].Objective += (x-1)*(x-1) + 3 - 3*math.Cos(7*(x-1))
				}
			}
		}
	}
	plan := &genetic.Plan{
		Length: 3, Parents: population, Offspring: population, Islands: 1, TournamentSize: 2,
		Crossover: genetic.Differential, StageCount: 1, Resolution: 1e-13,
	}
	plan.Arrange(p.GeneBytes())
	pool := run.NewPool(2)
	var err error
	b.Backend, err = New(Config{
		Problem: p, Plan: plan, Pool: pool, Evaluate: host.NewEvaluator(p, pool), CardDemes: cardDemes, MostEvaluations: most,
		NewDemes: func(count int) (genetic.Backend, error) { return host.New(p, plan, count, pool, nil), nil },
	}, b.records)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *bench) advance(t *testing.T, generation int64) genetic.Record {
	t.Helper()
	if err := b.Advance(t.Context(), b.records, generation); err != nil {
		t.Fatal(err)
	}
	return b.records[0]
}

// resume continues from another bench, as from its checkpoint.
func (b *bench) resume(t *testing.T, from *bench) {
	t.Helper()
	learnt, err := from.Runs[0].MarshalBinary()
	if err == nil {
		err = b.Runs[0].UnmarshalBinary(learnt)
	}
	if err != nil {
		t.Fatal(err)
	}
	copy(b.Runs[0].shown.Memory, from.Runs[0].shown.Memory)
	copy(b.records, from.records)
}

func TestDemesOnACardRunBesideTheHostAndKeepToTheLimit(t *testing.T) {
	const demes, most = 6, 20_000
	b := newBench(t, demes, most)
	if got, want := b.advance(t, 2).Evaluations, int64(population*(demes+2*(1+demes*cardStride))); got != want {
		t.Errorf("two generations took %d evaluations, want %d", got, want)
	}
	var bests []float64
	for _, r := range b.Runs[0].evolution.records {
		bests = append(bests, r.Best.Objective)
	}
	if slices.Sort(bests); len(slices.Compact(bests)) != demes || b.records[0].Best.Objective > bests[0] {
		t.Errorf("the demes have found %v, and the run %v", bests, b.records[0].Best)
	}
	r := b.advance(t, genetic.Never)
	if r.Evaluations != b.scored.Load() || r.Evaluations < most || r.Evaluations >= most+population || r.Best.Objective > 1e-15 {
		t.Errorf("got %+v after %d evaluations", r, b.scored.Load())
	}
}

func TestRunResumesExactlyAndOnAnotherDevice(t *testing.T) {
	for _, demes := range []int{0, 3} {
		first, second, moved := newBench(t, demes, genetic.Never), newBench(t, demes, genetic.Never), newBench(t, 2, genetic.Never)
		before := first.advance(t, 3)
		second.resume(t, first)
		moved.resume(t, first)
		if got, want := second.advance(t, 40), first.advance(t, 40); got != want || !reflect.DeepEqual(second.Runs[0].shown, first.Runs[0].shown) {
			t.Errorf("with %d demes: got %+v, want %+v", demes, got, want)
		}
		if got := moved.advance(t, 40); got.Best.Objective > 1e-15 || got.Evaluations != before.Evaluations+moved.scored.Load() {
			t.Errorf("moved from %d demes: got %+v after %+v", demes, got, before)
		}
	}
}

func TestInterruptedRunFindsWhatAnUnbrokenOneDoes(t *testing.T) {
	for _, demes := range []int{0, 3} {
		broken, unbroken := newBench(t, demes, genetic.Never), newBench(t, demes, genetic.Never)
		for interruptions := 0; broken.records[0].Generation < 60; interruptions++ {
			ctx, cancel := context.WithCancel(t.Context())
			at := broken.scored.Load() + 37 + 200*int64(demes)
			broken.onScore = func(scored int64) {
				if scored >= at {
					cancel()
				}
			}
			if err := broken.Advance(ctx, broken.records, 60); err != nil || interruptions > 1000 {
				t.Fatal(err, interruptions)
			}
			cancel()
		}
		unbroken.advance(t, 60)
		if got, want := broken.Runs[0].state, unbroken.Runs[0].state; !reflect.DeepEqual(got.Best, want.Best) || got.Schedule != want.Schedule {
			t.Errorf("with %d demes: got %+v, want %+v", demes, got.Schedule, want.Schedule)
		}
	}
}

func TestImmigrantBecomesTheIncumbentAndIsFinished(t *testing.T) {
	b := newBench(t, 0, genetic.Never)
	r := b.Runs[0]
	b.advance(t, 0)
	port, _ := r.shown.Port(b, 0, 0)
	m := genetic.Migrant{Genome: genetic.Allocate(r.shown.Stride), Score: genetic.Score{Objective: 0.03}}
	r.write(m.Genome, []float64{1.02, 1, 1})
	if err := port.Place(port.Weakest(1)[0], m); err != nil {
		t.Fatal(err)
	}
	if got := b.advance(t, 4); got.Best.Objective > 1e-10 {
		t.Errorf("got %+v", got)
	}
}

func TestLeaderGetsMostTurnsUntilItStopsGaining(t *testing.T) {
	var s schedule
	turnsOf := func(method int, gains [methods]float64) (turns int) {
		for range 500 {
			next := s.next(func(int) bool { return true })
			s[next].Cost, s[next].Gain = 1, gains[next]
			if s.endTurn(next, 1); next == method {
				turns++
			}
		}
		return turns
	}
	if turns := turnsOf(byMultistart, [methods]float64{byMultistart: 2, byCMA: 1}); turns < 350 {
		t.Errorf("the leader had %d turns of 500", turns)
	}
	if turns := turnsOf(byMultistart, [methods]float64{}); turns < 20 || turns > 100 {
		t.Errorf("once nothing gained, it had %d turns of 500", turns)
	}
}
