package host

import (
	"github.com/gpreg/gpreg/internal/genetic"
)

// bitOperators vary packed bits, a word at a time.
type bitOperators struct{ *genetic.Plan }

func words(genome genetic.Genome) []uint64 { return genetic.View[uint64](genome) }

// randomWord joins two draws as a card, whose words have 32 bits, would lay them.
func randomWord(dice genetic.Dice, word int) uint64 {
	return uint64(dice.At(2*word)) | uint64(dice.At(2*word+1))<<32
}

// below returns the bits of a word that come before a cut in the genome.
func below(cut, word int) uint64 { return 1<<min(max(cut-64*word, 0), 64) - 1 }

func (o bitOperators) initialise(newborn []subject) {
	for _, s := range newborn {
		genes := words(s.genome)
		for i := range genes {
			genes[i] = randomWord(s.dice, i) & below(int(o.Length), i)
		}
	}
}

func (o bitOperators) cross(families []family) {
	length := int(o.Length)
	for i := range families {
		f := &families[i]
		switch o.Crossover {
		case genetic.OnePoint:
			f.exchange(1+f.dice.Below(length-1), length)
		case genetic.TwoPoint:
			first, second := 1+f.dice.Below(length-1), 1+f.dice.Below(length-1)
			f.exchange(min(first, second), max(first, second))
		default:
			mother := words(f.parents[0])
			father, daughter, son := words(f.parents[1])[:len(mother)], words(f.children[0])[:len(mother)], words(f.children[1])[:len(mother)]
			for i, word := range mother {
				difference := word ^ father[i]
				if difference != 0 {
					difference &= randomWord(f.dice, i)
				}
				daughter[i], son[i] = word^difference, father[i]^difference
			}
		}
	}
}

// exchange makes children that are their own parents, but for the bits from start up to end.
func (f *family) exchange(start, end int) {
	first, last := start/64, (end-1)/64
	for twin, child := range f.children {
		genes, own, other := words(child), words(f.parents[twin]), words(f.parents[1-twin])
		if start >= end {
			copy(genes, own)
			continue
		}
		copy(genes, own[:first])
		copy(genes[first:], other[first:last])
		copy(genes[last+1:], own[last+1:])
		for _, i := range [...]int{first, last} {
			genes[i] = own[i] ^ (own[i]^other[i])&below(end, i)&^below(start, i)
		}
	}
}

func (o bitOperators) mutate(children []subject) {
	for _, s := range children {
		genes := words(s.genome)
		flip := func(bit int, _ genetic.Dice) { genes[bit/64] ^= 1 << (bit % 64) }
		if o.Mutation == genetic.OneBit {
			flip(s.dice.Below(int(o.Length)), s.dice)
		} else {
			eachMutation(o.Plan, s.dice, flip)
		}
	}
}
