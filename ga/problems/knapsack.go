package problems

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/genetic"
)

var knapsack = entry{
	Description: Description{Name: "knapsack", Genome: "bits", Maximize: true,
		Summary: "the most value within a capacity; the file has `count capacity`, then `value weight` for each item"},
	flags: "input",
	build: func(o Options) (*Instance, error) {
		instance, err := datasets.ReadKnapsack(o.InputName, o.Input)
		if err != nil {
			return nil, err
		}
		return fixed(newPacking(instance).problem()), nil
	},
}

// packing is a knapsack in whole units, so that every sum is exact in any order.
// Its genome has the items from the most value for their weight to the least.
type packing struct {
	items                 []item
	places                []int // of the items, in the file
	capacity              int64
	valueUnit, weightUnit float64 // how many units make 1
}

type item struct {
	value, weight int64
	lightest      int64 // the least weight from this item on
}

// unitsOf returns the least power of ten that makes all the amounts whole, or else
// the greatest at which their sum is still exact.
func unitsOf(amounts []float64) float64 {
	const exact = 1 << 52
	largest := max(slices.Max(amounts), 1e-280)
	most := int(math.Floor(math.Log10(exact/float64(len(amounts))) - math.Log10(largest)))
	for digits := min(0, most); ; digits++ {
		units := math.Pow10(digits)
		if digits == most || !slices.ContainsFunc(amounts, func(x float64) bool { return math.Round(x*units)/units != x }) {
			return units
		}
	}
}

// inUnits rounds an amount that is not a whole number of units in the given direction.
func inUnits(amount, units float64, round func(float64) float64) int64 {
	if nearest := math.Round(amount * units); nearest/units == amount {
		return int64(nearest)
	}
	return int64(round(amount * units))
}

func newPacking(instance *datasets.Knapsack) *packing {
	p := &packing{valueUnit: unitsOf(instance.Values), weightUnit: unitsOf(instance.Weights)}
	p.capacity = inUnits(min(instance.Capacity, (1<<53)/p.weightUnit), p.weightUnit, math.Floor)
	worth := func(i int) float64 { return instance.Values[i] / max(instance.Weights[i], math.SmallestNonzeroFloat64) }
	for i := range instance.Values {
		p.places = append(p.places, i)
	}
	slices.SortStableFunc(p.places, func(a, b int) int { return cmp.Compare(worth(b), worth(a)) })
	p.items = make([]item, len(p.places))
	lightest := int64(math.MaxInt64)
	for i, place := range slices.Backward(p.places) {
		weight := inUnits(instance.Weights[place], p.weightUnit, math.Ceil)
		lightest = min(lightest, weight)
		p.items[i] = item{inUnits(instance.Values[place], p.valueUnit, math.Round), weight, lightest}
	}
	return p
}

func (p *packing) problem() genetic.Problem {
	return genetic.Problem{
		Kind: genetic.Bits, Length: len(p.items), Maximize: true, Goal: math.Inf(-1),
		ScoreCost: len(p.items) / 4, ImproveCost: len(p.items),
		NewScorer: eachGenome(func(g genetic.Genome) genetic.Score {
			value, weight := p.totals(genetic.View[uint64](g))
			return genetic.Score{Objective: -float64(value) / p.valueUnit, Violation: float64(max(weight-p.capacity, 0))}
		}),
		Improve:  func(g genetic.Genome, _ []int32, rng genetic.RNG) { p.repair(genetic.View[uint64](g), rng) },
		Solution: p.solution,
		Advice:   genetic.Advice{Population: knapsackPopulation(len(p.items)), Patience: 200},
		Card: genetic.Card{
			Module: "evolve_bits", Function: genetic.Knapsack,
			Numbers: [4]int64{p.capacity}, Tables: [4][]byte{genetic.Bytes(p.items), genetic.Bytes([]float64{p.valueUnit})},
		},
	}
}

// knapsackPopulation is large, since a small one settles a few units short of the best,
// but shrinks where that would take too long. It is a power of two, which DISPAR can divide.
func knapsackPopulation(items int) int {
	const least, most, mostGenes = 128, 2048, 1 << 25
	return 1 << (bits.Len(uint(max(min(16*items, most, mostGenes/items), least))) - 1)
}

func (p *packing) totals(words []uint64) (value, weight int64) {
	for w, word := range words {
		for ; word != 0; word &= word - 1 {
			packed := &p.items[64*w+bits.TrailingZeros64(word)]
			value, weight = value+packed.value, weight+packed.weight
		}
	}
	return value, weight
}

// repair takes the worst items out until the rest fit, and then adds the best that
// still fit. Pure greed would undo every mutation, so each pass overlooks a
// random few of the first items that it meets.
func (p *packing) repair(words []uint64, rng genetic.RNG) {
	_, weight := p.totals(words)
	room := p.capacity - weight
	takeOut := func(i int) { words[i/64], room = words[i/64]&^(1<<(i%64)), room+p.items[i].weight }

	spared, extra := overlooked(&rng), rng.Below(genetic.MostExtraItems+1)
	for w := len(words) - 1; w >= 0 && (room < 0 || extra > 0); w-- {
		for word := words[w]; word != 0 && (room < 0 || extra > 0); spared >>= 1 {
			bit := bits.Len64(word) - 1
			if word &^= 1 << bit; spared&1 == 0 {
				if room >= 0 {
					extra--
				}
				takeOut(64*w + bit)
			}
		}
	}
	// The spared items may be too heavy by themselves.
	for i := len(p.items) - 1; room < 0; i-- {
		if words[i/64]>>(i%64)&1 != 0 {
			takeOut(i)
		}
	}

	skipped := overlooked(&rng)
	for w := range words {
		for free := ^words[w]; free != 0; free &= free - 1 {
			i := 64*w + bits.TrailingZeros64(free)
			if i >= len(p.items) || p.items[i].lightest > room {
				return
			}
			if p.items[i].weight <= room {
				if skipped&1 == 0 {
					words[w], room = words[w]|1<<(i%64), room-p.items[i].weight
				}
				skipped >>= 1
			}
		}
	}
}

// overlooked returns a bit for each item that a pass meets. Up to 31 of the first are random, and the rest are 0.
func overlooked(rng *genetic.RNG) uint32 {
	return rng.Next() >> 1 >> rng.Below(32)
}

func (p *packing) solution(g genetic.Genome) genetic.Solution {
	text := make([]byte, len(p.items))
	for i, place := range p.places {
		text[place] = '0' + g[i/8]>>(i%8)&1
	}
	value, weight := p.totals(genetic.View[uint64](g))
	excess := float64(max(weight-p.capacity, 0)) / p.weightUnit
	return genetic.Solution{Fitness: float64(value) / p.valueUnit, Violation: excess, Bits: string(text)}
}
