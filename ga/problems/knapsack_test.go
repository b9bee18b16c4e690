package problems

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/genetic"
)

// randomKnapsack has weights from 0 to 99, and room for a third of them.
func randomKnapsack(items int, valueOf func(random *rand.Rand, weight int) int) *datasets.Knapsack {
	random, k, total := rand.New(rand.NewPCG(1, uint64(items))), &datasets.Knapsack{}, 0
	for range items {
		weight := random.IntN(100)
		k.Values, k.Weights = append(k.Values, float64(valueOf(random, weight))), append(k.Weights, float64(weight))
		total += weight
	}
	k.Capacity = float64(total / 3)
	return k
}

func anyValue(random *rand.Rand, _ int) int { return random.IntN(100) }

// mostValue is the dynamic programme over whole weights.
func mostValue(k *datasets.Knapsack) float64 {
	best := make([]float64, int(k.Capacity)+1)
	for i, weight := range k.Weights {
		for room := len(best) - 1; room >= int(weight); room-- {
			best[room] = max(best[room], best[room-int(weight)]+k.Values[i])
		}
	}
	return best[len(best)-1]
}

func TestKnapsacksMatchDynamicProgramming(t *testing.T) {
	for kind, valueOf := range map[string]func(*rand.Rand, int) int{
		"uncorrelated":        anyValue,
		"weakly correlated":   func(random *rand.Rand, weight int) int { return weight + random.IntN(20) },
		"strongly correlated": func(_ *rand.Rand, weight int) int { return weight + 10 },
		"subset sum":          func(_ *rand.Rand, weight int) int { return weight },
	} {
		for _, items := range []int{1, 2, 5, 20, 64, 65, 300} {
			k := randomKnapsack(items, valueOf)
			file, want := fmt.Appendln(nil, items, k.Capacity), mostValue(k)
			for i := range items {
				file = fmt.Appendln(file, k.Values[i], k.Weights[i])
			}
			best := solveFile(t, "knapsack", string(file), ga.Options{Target: &want, Limits: ga.Limits{Generations: 200}}).Best
			value, weight := 0.0, 0.0
			for i, bit := range best.Bits {
				if bit == '1' {
					value, weight = value+k.Values[i], weight+k.Weights[i]
				}
			}
			if len(best.Bits) != items || best.Fitness != want || value != want || weight > k.Capacity {
				t.Errorf("%s, %d items: %+v is worth %v and weighs %v of %v; want %v", kind, items, best, value, weight, k.Capacity, want)
			}
		}
	}
}

func TestOddKnapsacksEndByThemselves(t *testing.T) {
	for _, c := range []struct {
		name, file, bits string
		value            float64
	}{
		{"one item that fits", "1 5\n7 5", "1", 7},
		{"one item that does not", "1 5\n7 6", "0", 0},
		{"no capacity", "3 0\n4 1\n2 0\n9 3", "010", 2},
		{"no weights", "3 0\n4 0\n2 0\n9 0", "111", 15},
		{"no values", "1 0\n0 1", "0", 0},
		{"room for all", "3 1e300\n4 1\n2 8\n9 3", "111", 15},
		{"greed fails", "3 10\n7 6\n5 5\n5 5", "011", 10},
		{"decimals add up exactly", "3 0.3\n0.1 0.1\n0.2 0.2\n0.25 0.3", "110", 0.3},
		{"weights beyond 32 bits", "3 20000000001\n2 10000000001\n3 10000000001\n1 10000000000", "011", 4},
	} {
		result := solveFile(t, "knapsack", c.file, ga.Options{})
		if best := result.Best; best.Bits != c.bits || best.Fitness != c.value || best.Violation != 0 || result.Stopped != "stagnation" {
			t.Errorf("%s: got %+v, want %s worth %v", c.name, result, c.bits, c.value)
		}
	}
}

func TestRepairAlwaysFitsAndSetsNoSpareBit(t *testing.T) {
	for _, items := range []int{1, 31, 64, 65, 200} {
		k, random := randomKnapsack(items, anyValue), rand.New(rand.NewPCG(2, uint64(items)))
		for _, k.Capacity = range []float64{0, 50, k.Capacity, 1e9} {
			p := newPacking(k)
			for trial := range 200 {
				words := make([]uint64, (items+127)/128*2)
				for i := range items {
					if random.IntN(4) < trial%5 {
						words[i/64] |= 1 << (i % 64)
					}
				}
				p.repair(words, genetic.NewRNG(1, 0, trial))
				spare := slices.Clone(words)
				for i := range items {
					spare[i/64] &^= 1 << (i % 64)
				}
				if slices.Max(spare) != 0 {
					t.Fatalf("%x has more than %d bits", words, items)
				}
				if _, weight := p.totals(words); weight > p.capacity {
					t.Fatalf("%x weighs %d of %d", words, weight, p.capacity)
				}
			}
		}
	}
}

func TestOverweightPackingHasAViolation(t *testing.T) {
	p := newPacking(&datasets.Knapsack{Capacity: 2, Values: []float64{1, 9}, Weights: []float64{1.5, 1}}).problem()
	genome, scores := genetic.Genome(genetic.Allocate(genetic.Alignment)), make([]genetic.Score, 1)
	genome[0] = 0b11
	p.NewScorer()([]genetic.Genome{genome}, scores)
	if s := p.Solution(genome); s.Fitness != 10 || s.Violation != 0.5 || scores[0].Beats(genetic.Score{}) {
		t.Errorf("got %+v and %+v, want a value of 10 that is 0.5 over and ranks below an empty knapsack", s, scores[0])
	}
}
