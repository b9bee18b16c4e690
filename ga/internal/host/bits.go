package host

import "github.com/gpreg/gpreg/internal/genetic"

// bitOperators vary packed bits, a word at a time.
type bitOperators struct{ *genetic.Plan }

func words(genome genetic.Genome) []uint64 { return genetic.View[uint64](genome) }

// randomWord joins two draws as a card, whose words have 32 bits, would lay them.
func randomWord(rng genetic.RNG, word int) uint64 {
	return uint64(rng.At(2*word)) | uint64(rng.At(2*word+1))<<32
}

// below returns the bits of a word that come before a cut in the genome.
func below(cut, word int) uint64 { return 1<<min(max(cut-64*word, 0), 64) - 1 }

func (o bitOperators) initialise(newborn []genetic.Individual) {
	for _, s := range newborn {
		genes := words(s.Genome)
		for i := range genes {
			genes[i] = randomWord(s.RNG, i) & below(int(o.Length), i)
		}
	}
}

func (o bitOperators) cross(families []genetic.Family) {
	length := int(o.Length)
	for i := range families {
		f := &families[i]
		switch o.Crossover {
		case genetic.OnePoint:
			exchangeBits(f, 1+f.RNG.Below(length-1), length)
		case genetic.TwoPoint:
			first, second := 1+f.RNG.Below(length-1), 1+f.RNG.Below(length-1)
			exchangeBits(f, min(first, second), max(first, second))
		default:
			mother := words(f.Parents[0])
			father := words(f.Parents[1])[:len(mother)]
			daughter, son := words(f.Children[0])[:len(mother)], words(f.Children[1])[:len(mother)]
			for i, word := range mother {
				difference := word ^ father[i]
				if difference != 0 {
					difference &= randomWord(f.RNG, i)
				}
				daughter[i], son[i] = word^difference, father[i]^difference
			}
		}
	}
}

// exchangeBits makes children that are copies of their parents, with the bits from start up to end exchanged.
func exchangeBits(f *genetic.Family, start, end int) {
	first, last := start/64, (end-1)/64
	for twin, child := range f.Children {
		genes, own, other := words(child), words(f.Parents[twin]), words(f.Parents[1-twin])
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

func (o bitOperators) mutate(children []genetic.Individual) {
	for _, s := range children {
		genes := words(s.Genome)
		flip := func(bit int, _ genetic.RNG) { genes[bit/64] ^= 1 << (bit % 64) }
		if o.Mutation == genetic.OneBit {
			flip(s.RNG.Below(int(o.Length)), s.RNG)
		} else {
			eachMutation(o.Plan, s.RNG, flip)
		}
	}
}
