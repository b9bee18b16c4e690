package host

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
)

func isPermutation(order []int32) bool {
	for i, item := range slices.Sorted(slices.Values(order)) {
		if int(item) != i {
			return false
		}
	}
	return true
}

func permuting(plan genetic.Plan) *permutationOperators {
	return newPermutationOperators(nil, &plan, make([]int32, plan.Length))
}

func TestFirstPermutationsAreEquallyLikely(t *testing.T) {
	o, genome, seen := permuting(genetic.Plan{Length: 4}), newGenome(16), map[string]float64{}
	for i := range 10_000 {
		o.initialise([]genetic.Individual{{Genome: genome, RNG: testRNG(i)}})
		seen[fmt.Sprint(o.order(genome))]++
	}
	var counts []float64
	for _, count := range seen {
		counts = append(counts, count)
	}
	if len(counts) != 24 {
		t.Fatalf("got %v", seen)
	}
	checkCounts(t, "orders", counts, evenly(24))
}

func TestOrderCrossoverGivesTheTextbookChild(t *testing.T) {
	child := make([]int32, 9)
	permuting(genetic.Plan{Length: 9}).crossInOrder(child, []int32{0, 1, 2, 3, 4, 5, 6, 7, 8}, []int32{3, 4, 1, 0, 7, 6, 5, 8, 2}, 3, 6)
	if want := []int32{1, 0, 7, 3, 4, 5, 6, 8, 2}; !slices.Equal(child, want) {
		t.Errorf("got %v, want %v", child, want)
	}
}

func TestPermutationMutationsChangeOneSpan(t *testing.T) {
	identity := []int32{0, 1, 2, 3, 4, 5, 6}
	for _, mutation := range []genetic.Mutation{genetic.Swap, genetic.Inversion} {
		o, genome := permuting(genetic.Plan{Length: 7, Mutation: mutation}), newGenome(28)
		for i := range 100 {
			rng := testRNG(i)
			copy(o.order(genome), identity)
			o.mutate([]genetic.Individual{{Genome: genome, RNG: rng}})
			first, last := o.span(&rng)
			for position, item := range o.order(genome) {
				want := position
				if position == first || position == last || mutation == genetic.Inversion && first < position && position < last {
					want = first + last - position
				}
				if int(item) != want {
					t.Fatalf("mutation %d from %d to %d gives %v", mutation, first, last, o.order(genome))
				}
			}
		}
	}
}

func TestInsertionMovesOneItemEitherWay(t *testing.T) {
	o, genome, seen := permuting(genetic.Plan{Length: 4, Mutation: genetic.Insert}), newGenome(16), map[string]bool{}
	for i := range 500 {
		copy(o.order(genome), []int32{0, 1, 2, 3})
		o.mutate([]genetic.Individual{{Genome: genome, RNG: testRNG(i)}})
		seen[strings.ReplaceAll(strings.Trim(fmt.Sprint(o.order(genome)), "[]"), " ", "")] = true
	}
	const want = "0123 0132 0213 0231 0312 1023 1203 1230 2013 3012"
	if got := strings.Join(slices.Sorted(maps.Keys(seen)), " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
