package cards

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/gpreg/gpreg/ga/internal/host"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

var oneMax = &genetic.Problem{Kind: genetic.Bits, Length: 200, NewScorer: func() genetic.Scorer {
	return func(genomes []genetic.Genome, scores []genetic.Score) {
		for i, genome := range genomes {
			scores[i] = genetic.Score{}
			for _, b := range genome {
				scores[i].Objective -= float64(bits.OnesCount8(b))
			}
		}
	}
}}

func planOf(islands int) *genetic.Plan {
	plan := &genetic.Plan{
		Length: 200, Parents: 10, Offspring: 9, Swaps: true, TournamentSize: 2, Islands: int32(islands), Migrants: 3,
		Crossover: genetic.Uniform, CrossoverChance: genetic.ChanceOf(0.9), Mutation: genetic.OneBit, MutationChance: genetic.ChanceOf(0.5),
	}
	plan.Arrange(oneMax.GeneBytes())
	return plan
}

var errLost = errors.New("fell off the bus")

// fakeCard breeds on the host, and fails once it has answered so many calls.
type fakeCard struct {
	gpukernels.Breeder
	callsLeft int
}

func (c *fakeCard) call() error {
	if c.callsLeft--; c.callsLeft < 0 {
		return errLost
	}
	return nil
}

func (c *fakeCard) Room() (demeBytes, free int64, err error) { return 10, 150, nil }

func (c *fakeCard) NewBackend(runs, islands int) (genetic.Backend, error) {
	return fakeBackend{host.New(oneMax, planOf(islands), runs*islands, run.NewPool(1), nil), c}, c.call()
}

type fakeBackend struct {
	*host.Backend
	card *fakeCard
}

func (h fakeBackend) Advance(ctx context.Context, records []genetic.Record, generation int64) error {
	if err := h.card.call(); err != nil {
		clear(records)
		return err
	}
	return h.Backend.Advance(ctx, records, generation)
}

func (h fakeBackend) Migrate(records []genetic.Record) error {
	return errors.Join(h.card.call(), h.Backend.Migrate(records))
}

func (h fakeBackend) Read(deme int, from, to int64) ([]byte, error) {
	if err := h.card.call(); err != nil {
		return nil, err
	}
	return h.Backend.Read(deme, from, to)
}

func (h fakeBackend) Write(deme int, from int64, memory []byte) error {
	return errors.Join(h.card.call(), h.Backend.Write(deme, from, memory))
}

const epochs, interval = 6, 4

type outcome struct {
	records []genetic.Record
	demes   [][]byte
}

func evolve(t *testing.T, h genetic.Backend, runs, islands int, betweenEpochs func()) (o outcome, err error) {
	for deme := range runs * islands {
		o.records = append(o.records, genetic.NewRecord(uint64(deme), math.Inf(-1)))
	}
	for epoch := int64(0); epoch <= epochs && err == nil; epoch++ {
		if err = h.Advance(t.Context(), o.records, epoch*interval); err == nil && islands > 1 {
			err = h.Migrate(o.records)
		}
		betweenEpochs()
	}
	for deme := 0; deme < runs*islands && err == nil; deme++ {
		var memory []byte
		memory, err = h.Read(deme, 0, planOf(islands).Bytes)
		o.demes = append(o.demes, slices.Clone(memory))
	}
	return o, err
}

func join(islands int, calls ...int) *Breeder {
	var all []gpukernels.Breeder
	for _, count := range calls {
		all = append(all, &fakeCard{callsLeft: count})
	}
	return Join(all, []int{0, 0, 1}[:len(all)], planOf(islands))
}

func TestCardsBreedAsOneHoweverTheDemesAreShared(t *testing.T) {
	for _, shape := range [][2]int{{1, 2}, {1, 7}, {2, 5}, {5, 2}, {4, 1}, {1, 1}} {
		runs, islands := shape[0], shape[1]
		want, _ := evolve(t, host.New(oneMax, planOf(islands), runs*islands, run.NewPool(1), nil), runs, islands, func() {})
		joined, _ := join(islands, math.MaxInt, math.MaxInt, math.MaxInt).NewBackend(runs, islands)
		h, moves := joined.(*backend), 0
		got, err := evolve(t, h, runs, islands, func() {
			// Each card in turn seems slow.
			moves++
			h.parts[moves%len(h.parts)].took, h.due = time.Hour, time.Unix(1, 0)
		})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d runs of %d islands: %v, with records %v, want %v", runs, islands, err, got.records, want.records)
		}
	}
}

func TestSlowCardGetsFewerIslands(t *testing.T) {
	joined, _ := join(12, math.MaxInt, math.MaxInt).NewBackend(1, 12)
	h := joined.(*backend)
	_, err := evolve(t, h, 1, 12, func() {
		h.parts[0].took, h.parts[1].took = time.Duration(h.parts[0].units)*time.Hour, time.Duration(h.parts[1].units)*3*time.Hour
		h.due = time.Unix(1, 0)
	})
	if err != nil || h.parts[0].units != 9 || h.parts[1].units != 3 {
		t.Errorf("got %v, and shares of %d and %d, want 9 and 3", err, h.parts[0].units, h.parts[1].units)
	}
}

func TestOthersGoOnWheneverACardFails(t *testing.T) {
	for _, shape := range [][2]int{{1, 4}, {4, 1}} {
		runs, islands := shape[0], shape[1]
		want, _ := evolve(t, host.New(oneMax, planOf(islands), runs*islands, run.NewPool(1), nil), runs, islands, func() {})
		for calls := range 40 {
			b := join(islands, calls, math.MaxInt, calls+3)
			h, err := b.NewBackend(runs, islands)
			if err != nil {
				t.Fatal(err)
			}
			got, err := evolve(t, h, runs, islands, func() {})
			// Runs that trade no migrants are replayed exactly.
			if err != nil || islands == 1 && !reflect.DeepEqual(got, want) || calls < epochs && b.Failures()[0] == nil {
				t.Fatalf("%v, failing after %d calls: %v, with records %v", shape, calls, err, got.records)
			}
			for deme, r := range got.records {
				score := make([]genetic.Score, 1)
				if oneMax.NewScorer()([]genetic.Genome{planOf(islands).Deme(got.demes[deme]).Best()}, score); r.Generation != epochs*interval || score[0] != r.Best {
					t.Fatalf("%v, failing after %d calls: deme %d has %+v, and its best scores %v", shape, calls, deme, r, score)
				}
			}
		}
	}
}

func TestLastCardsFailureIsAnError(t *testing.T) {
	h, _ := join(4, 5, 20).NewBackend(1, 4)
	if _, err := evolve(t, h, 1, 4, func() {}); !errors.Is(err, errLost) {
		t.Errorf("got %v", err)
	}
}

func TestNoCardGetsMoreThanItHasRoomFor(t *testing.T) {
	b := join(29, 1, 1, 1) // of which two are one card
	_, free, _ := b.Room()
	if shares := (&backend{Breeder: b, runs: 1, islands: 29}).shares([]float64{100, 1, 1}); free != 290 || !slices.Equal(shares, []int{7, 7, 15}) {
		t.Errorf("got room for %d bytes, and shares of %v", free, shares)
	}
}
