package genetic

import (
	"math"
	"slices"
)

// Migrant is an individual on its way between backends.
type Migrant struct {
	Genome Genome
	Score  Score
}

// Port takes migrants from one deme, and puts others in. It copies only their genomes, since a deme may be
// large and on a card.
type Port struct {
	*Deme   // the scores and the order, without genomes
	backend Backend
	index   int
	side    int
}

// Port opens a deme to migrants. It is valid until the deme next changes.
func (p *Plan) Port(h Backend, deme int, generation int64) (*Port, error) {
	tail, err := h.Read(deme, p.ScoresAt, p.Bytes)
	if err != nil {
		return nil, err
	}
	return &Port{p.Ranking(slices.Clone(tail)), h, deme, p.Side(max(generation, 0))}, nil
}

// Fittest returns the slots of the best parents, best first. As in Backend.Migrate, the later position wins a tie.
func (p *Port) Fittest(count int) []int { return p.extremes(count, int(p.Parents)-1, -1) }

// Weakest returns the slots of the worst parents, worst first.
func (p *Port) Weakest(count int) []int { return p.extremes(count, 0, 1) }

func (p *Port) extremes(count, position, step int) (slots []int) {
	for range p.Parents {
		slot, place := p.Slot(p.side, position), len(slots)
		for place > 0 && Compare(p.Scores[slot], p.Scores[slots[place-1]]) == step {
			place--
		}
		position += step
		if place < count {
			slots = slices.Insert(slots[:min(len(slots), count-1)], place, slot)
		}
	}
	return slots
}

// Fetch returns copies of the individuals in some slots.
func (p *Port) Fetch(slots []int) (migrants []Migrant, err error) {
	for _, slot := range slots {
		at := p.GenomesAt + int64(slot)*p.Stride
		genome, err := p.backend.Read(p.index, at, at+p.Stride)
		if err != nil {
			return nil, err
		}
		migrants = append(migrants, Migrant{append(Allocate(p.Stride)[:0], genome...), p.Scores[slot]})
	}
	return migrants, nil
}

func (p *Port) Place(slot int, m Migrant) error {
	if err := p.backend.Write(p.index, p.GenomesAt+int64(slot)*p.Stride, m.Genome); err != nil {
		return err
	}
	score := Bytes([]Score{m.Score})
	return p.backend.Write(p.index, p.ScoresAt+int64(slot*len(score)), score)
}

// Holds reports whether some bytes are the genes of a valid genome, with no padding.
func (p *Problem) Holds(genes []byte) bool {
	if int64(len(genes)) != p.GeneBytes() {
		return false
	}
	g := Genome(append(Allocate(p.GeneBytes())[:0], genes...))
	switch p.Kind {
	case Bits:
		return p.Length%8 == 0 || g[len(g)-1]>>(p.Length%8) == 0
	case Permutation:
		for i, city := range slices.Sorted(slices.Values(View[int32](g))) {
			if int(city) != i {
				return false
			}
		}
	case Reals:
		for i := range p.Length {
			if x := p.Gene(g, i); !(x >= p.Low[i] && x <= p.High[i]) || i < p.Integers && x != math.Floor(x) {
				return false
			}
		}
	}
	return true
}
