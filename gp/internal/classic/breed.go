package classic

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

const (
	initialDepth      = 6
	tournamentSize    = 7
	migrationInterval = 10 // generations
)

// island returns the range of the population that belongs to an island.
func (s *Search) island(index int) (first, end int) {
	return (index*s.Population + s.Islands - 1) / s.Islands, ((index+1)*s.Population + s.Islands - 1) / s.Islands
}

// rank orders individuals by loss, and then by size, which slows bloat. Its last bits are
// free to say which of a tournament's rivals it is.
type rank uint64

const rivalBits = 3

func (a *individual) rank() rank {
	const sizeAndRival = 2*tree.MaxNodes<<rivalBits - 1
	return rank(math.Float64bits(a.Loss)&^sizeAndRival | uint64(len(a.Tree))<<rivalBits)
}

// rankParents must follow any change to the parents outside Step.
func (s *Search) rankParents() {
	for i := range s.Parents {
		s.ranks[i] = s.Parents[i].rank()
	}
}

func (s *Search) findElites() {
	for index := range s.elites {
		first, end := s.island(index)
		s.elites[index] = first + slices.Index(s.ranks[first:end], slices.Min(s.ranks[first:end]))
	}
}

// tournament has no branch that waits for memory, so the processor fetches all the rivals at once.
func tournament(stream *run.Stream, ranks []rank) int {
	var rivals [1 << rivalBits]uint64
	best := ^rank(0)
	for k := range tournamentSize {
		rivals[k], _ = bits.Mul64(stream.Uint64(), uint64(len(ranks)))
		best = lesser(best, ranks[rivals[k]]|rank(k))
	}
	return int(rivals[best%(1<<rivalBits)])
}

// lesser is min without a branch, which the compiler would prefer here.
func lesser(a, b rank) rank {
	gap, borrow := bits.Sub64(uint64(b), uint64(a), 0)
	return a + rank(gap&-borrow)
}

// mating is what is drawn for a child before its parents' trees are read.
type mating struct {
	stream         run.Stream
	chosen         [2]int
	mother, father tree.Tree
	variation      float64 // from 0 to 1, or unchanged
}

const (
	unchanged      = -1
	crossoverShare = 0.55
	fetchedAhead   = 3 // matings
)

// mateAll holds a chunk's tournaments together, while the ranks are in the cache.
func (s *Search) mateAll(b *chunk, w *worker) {
	w.matings = slices.Grow(w.matings[:0], b.end-b.first)[:b.end-b.first]
	for k := range w.matings {
		s.mate(&w.matings[k], b.first+k)
	}
	for k := range w.matings {
		m := &w.matings[k]
		m.mother, m.father = s.Parents[m.chosen[0]].Tree, s.Parents[m.chosen[1]].Tree
	}
}

// mate chooses the parents of child i. The first child of each island is a copy of its elite, and in a
// generation with migration the second is a copy of the elite of the next island in the ring.
func (s *Search) mate(m *mating, i int) {
	m.stream = run.NewStream(s.Seed, s.Standing.Generations, i)
	index, first, end := 0, 0, s.Population
	if s.Islands > 1 {
		index = i * s.Islands / s.Population
		first, end = s.island(index)
	}
	switch {
	case i == first:
		m.chosen[0], m.variation = s.elites[index], unchanged
	case i == first+1 && s.Islands > 1 && s.Standing.Generations%migrationInterval == 0:
		m.chosen[0], m.variation = s.elites[(index+1)%s.Islands], unchanged
	default:
		m.chosen[0] = first + tournament(&m.stream, s.ranks[first:end])
		m.variation = float64(m.stream.Uint64()>>11) / (1 << 53)
	}
	if m.chosen[1] = m.chosen[0]; m.variation != unchanged && m.variation < crossoverShare {
		m.chosen[1] = first + tournament(&m.stream, s.ranks[first:end])
	}
}

// prefetch sends for the parents, which another core wrote a generation ago.
func (m *mating) prefetch() {
	const nodeBytes = int(unsafe.Sizeof(tree.Node{}))
	vec.Prefetch(unsafe.Pointer(&m.mother[0]), len(m.mother)*nodeBytes)
	if m.chosen[1] != m.chosen[0] {
		vec.Prefetch(unsafe.Pointer(&m.father[0]), len(m.father)*nodeBytes)
	}
}

// initialTree appends individual i of the first generation, which is a lone variable or a ramped random tree.
func (s *Search) initialTree(dst tree.Tree, rng *rand.Rand, i int) tree.Tree {
	if i < len(s.problem.Features) && i < s.Population/2 {
		return dst.PushVar(i)
	}
	return s.breeder.Ramped(dst, rng, initialDepth)
}

// breed appends the child of a mating.
func (s *Search) breed(dst tree.Tree, rng *rand.Rand, m *mating) tree.Tree {
	parent := m.mother
	switch draw := m.variation; {
	case draw == unchanged:
		return append(dst, parent...)
	case draw < crossoverShare:
		return s.breeder.Crossover(dst, rng, parent, m.father)
	case draw < 0.67:
		return s.breeder.MutateSubtree(dst, rng, parent)
	case draw < 0.77:
		return s.breeder.MutatePoint(dst, rng, parent)
	case draw < 0.88:
		return s.breeder.MutateConstant(dst, rng, parent)
	case draw < 0.94:
		return s.breeder.MutateInsert(dst, rng, parent)
	}
	return s.breeder.MutateHoist(dst, rng, parent)
}
