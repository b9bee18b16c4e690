package host

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

func counting(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

// replaced returns the slots by position after one stage.
func replaced(t *testing.T, objectives []float64, stage genetic.Stage, seed uint64) []int32 {
	t.Helper()
	d := scoredDeme(genetic.Plan{Parents: int32(len(objectives)), StageCount: 1, Stages: [genetic.MaxStages]genetic.Stage{stage}}, objectives)
	d.replace(&genetic.Record{Seed: seed})
	order := d.Order(d.Side(1))
	if !isPermutation(order) {
		t.Fatalf("%+v loses a slot: %v", stage, order)
	}
	return order
}

func TestStageMovesItsWinnersForward(t *testing.T) {
	got := replaced(t, []float64{0, 0, 0, 5, 2, 7, 2, 0}, genetic.Stage{From: 3, Count: 4, Keep: 2, To: 1, Groups: 1}, 1)
	if want := []int32{0, 6, 4, 1, 2, 3, 5, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRankAgreesWithAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 13, 100, 3000} {
		objectives, want := make([]float64, n), make([]int32, n)
		for i := range n {
			objectives[i], want[i] = float64(rng.IntN(n)-n/2)/3, int32(n-1-i)
		}
		d := scoredDeme(genetic.Plan{Parents: int32(n)}, objectives)
		for i := range n / 4 {
			d.Scores[rng.IntN(n)] = []genetic.Score{genetic.Worst(), {Objective: -1e9, Violation: 1}, {Objective: 4, Violation: 1}}[i%3]
		}
		slices.SortStableFunc(want, func(a, b int32) int { return genetic.Compare(d.Scores[a], d.Scores[b]) })
		if d.rank(0, 0, n); !slices.Equal(d.ranked, want) {
			t.Errorf("%d are out of order", n)
		}
	}
}

func TestDISPARKeepsTheBestOfDisjointSets(t *testing.T) {
	const groups, size, kept = 6, 4, 2
	rng, outcomes := rand.New(rand.NewPCG(1, 1)), map[[groups]int32]bool{}
	for seed := range uint64(30) {
		objectives := counting(groups * size)
		rng.Shuffle(len(objectives), func(i, j int) { objectives[i], objectives[j] = objectives[j], objectives[i] })
		stage := genetic.Stage{Count: groups * size, Keep: groups * kept, Groups: groups}
		order := replaced(t, objectives, stage, seed)
		for group := range groups {
			rows := map[int32]bool{}
			for place := group; place < len(order); place += groups {
				if rows[order[place]/groups] = true; place >= groups && objectives[order[place]] < objectives[order[place-groups]] {
					t.Fatalf("seed %d: set %d is out of order", seed, group)
				}
			}
			if len(rows) != size {
				t.Fatalf("seed %d: set %d lacks its share of parents or children", seed, group)
			}
		}
		outcomes[[groups]int32(replaced(t, counting(groups*size), stage, seed)[groups:])] = true
	}
	if len(outcomes) < groups/2 {
		t.Error("the same individuals meet whatever the seed")
	}
}

func TestReductionTournamentsFavourTheBetter(t *testing.T) {
	const n = 5
	counts := make([]float64, n)
	for seed := range uint64(5000) {
		counts[replaced(t, counting(n), genetic.Stage{Count: n, Keep: 3, TournamentSize: 2}, seed)[0]]++
	}
	checkCounts(t, "first winners", counts, []float64{9, 7, 5, 3, 1})
}

func TestMigrantsReplaceTheWorstOfTheNextIslandInTheirRun(t *testing.T) {
	const islands, parents = 3, 4
	plan := &genetic.Plan{Parents: parents, Offspring: parents, Swaps: true, Islands: islands, Migrants: 2}
	plan.Arrange(1)
	h := New(&genetic.Problem{}, plan, 3*islands, run.NewPool(1), nil)
	var records []genetic.Record
	for i, d := range h.demes {
		r := genetic.NewRecord(1, 0)
		if r.Generation = 1; i >= 2*islands {
			r.Halted = 1
		}
		records = append(records, r)
		for position, rank := range [parents]int{2, 0, 3, 1} {
			slot := d.Slot(1, position)
			d.Scores[slot].Objective, d.Genome(slot)[0] = float64(10*i+rank), byte(10*i+rank)
		}
	}
	if err := h.Migrate(records); err != nil {
		t.Fatal(err)
	}
	for i, want := range map[int][parents]byte{0: {21, 0, 20, 1}, 1: {1, 10, 0, 11}, 3: {51, 30, 50, 31}, 7: {72, 70, 73, 71}} {
		for position, d := 0, h.demes[i]; position < parents; position++ {
			if slot := d.Slot(1, position); d.Genome(slot)[0] != want[position] || d.Scores[slot].Objective != float64(want[position]) {
				t.Errorf("deme %d has %d with %v at %d, want %d", i, d.Genome(slot)[0], d.Scores[slot], position, want[position])
			}
		}
	}
}
