package problems

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/gpreg/gpreg/internal/genetic"
)

var oneMax = entry{
	Description: Description{Name: "onemax", Genome: "bits", Maximize: true, Size: 1000, Summary: "the number of ones"},
	flags:       "size",
	build: func(o Options) (*Instance, error) {
		return fixed(counting(o.Size, genetic.OneMax, func(words []uint64) (ones int) {
			for _, word := range words {
				ones += bits.OnesCount64(word)
			}
			return ones
		})), nil
	},
}

const (
	defaultTrapSize  = 240
	defaultBlockSize = 4
	mostFieldBits    = 32
)

var trap = entry{
	Description: Description{Name: "trap", Genome: "bits", Maximize: true, Size: defaultTrapSize,
		Summary: "blocks of --block-size bits: all ones score most, but short of that fewer is better"},
	flags: "size block-size",
	complete: func(o *Options) error {
		block := cmp.Or(o.BlockSize, defaultBlockSize)
		if block < 2 || block > mostFieldBits {
			return fmt.Errorf("--block-size must be from 2 to %d", mostFieldBits)
		}
		o.BlockSize, o.Size = block, cmp.Or(o.Size, defaultTrapSize-defaultTrapSize%block)
		if o.Size%block != 0 {
			nearest := max((o.Size+block/2)/block, 1) * block
			return fmt.Errorf("--size %d is not a multiple of --block-size %d; use --size %d", o.Size, block, nearest)
		}
		return nil
	},
	build: func(o Options) (*Instance, error) {
		block := o.BlockSize
		p := counting(o.Size, genetic.Trap, func(words []uint64) (total int) {
			for first := 0; first < o.Size; first += block {
				if ones := bits.OnesCount32(field(words, first, block)); ones == block {
					total += block
				} else {
					total += block - 1 - ones
				}
			}
			return total
		})
		p.ScoreCost, p.Card.Numbers[0] = 2*o.Size/block, int64(block)
		// Single flips lead the wrong way, so blocks must be found by chance and passed on whole.
		p.Advice = genetic.Advice{Population: 2048, Crossover: genetic.TwoPoint, Replacement: "plus"}
		return fixed(p), nil
	},
}

// counting is a problem whose fitness is a count, and which is solved when that equals its size.
func counting(size int, function genetic.Function, count func(words []uint64) int) genetic.Problem {
	return genetic.Problem{
		Kind: genetic.Bits, Length: size, Maximize: true, Goal: -float64(size), ScoreCost: size / 128,
		NewScorer: eachGenome(func(g genetic.Genome) genetic.Score {
			return genetic.Score{Objective: -float64(count(genetic.View[uint64](g)))}
		}),
		Solution: func(g genetic.Genome) genetic.Solution {
			return genetic.Solution{Fitness: float64(count(genetic.View[uint64](g))), Bits: genetic.SpellBits(g, size)}
		},
		Card: genetic.Card{Module: "evolve_bits", Function: function},
	}
}

// field returns count bits from first on, which may straddle two words.
func field(words []uint64, first, count int) uint32 {
	word, offset := first/64, first%64
	value := words[word] >> offset
	if offset+count > 64 {
		value |= words[word+1] << (64 - offset)
	}
	return uint32(value & (1<<count - 1))
}
