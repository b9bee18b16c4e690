package classic

import (
	"math/rand/v2"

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

// beats prefers the smaller of two equally good trees, which slows bloat.
func (a *individual) beats(b *individual) bool {
	return a.Loss < b.Loss || a.Loss == b.Loss && len(a.Tree) < len(b.Tree)
}

func (s *Search) findElites() {
	if s.Standing.Generations == 0 {
		return
	}
	for index := range s.elites {
		best, end := s.island(index)
		for i := best + 1; i < end; i++ {
			if s.Parents[i].beats(&s.Parents[best]) {
				best = i
			}
		}
		s.elites[index] = best
	}
}

func tournament(rng *rand.Rand, parents []individual) tree.Tree {
	winner := &parents[rng.IntN(len(parents))]
	for range tournamentSize - 1 {
		if rival := &parents[rng.IntN(len(parents))]; rival.beats(winner) {
			winner = rival
		}
	}
	return winner.Tree
}

// breed appends child i of the next generation. The first of each island is its
// elite, and now and then the second is the elite of the next one in the ring.
func (s *Search) breed(dst tree.Tree, rng *rand.Rand, i int) tree.Tree {
	if s.Standing.Generations == 0 {
		if i < len(s.problem.Features) && i < s.Population/2 {
			return dst.PushVar(i)
		}
		return s.breeder.Ramped(dst, rng, initialDepth)
	}
	index := i * s.Islands / s.Population
	first, end := s.island(index)
	if i == first {
		return append(dst, s.Parents[s.elites[index]].Tree...)
	}
	if i == first+1 && s.Islands > 1 && s.Standing.Generations%migrationInterval == 0 {
		return append(dst, s.Parents[s.elites[(index+1)%s.Islands]].Tree...)
	}

	parent := tournament(rng, s.Parents[first:end])
	switch draw := rng.Float64(); {
	case draw < 0.55:
		return s.breeder.Crossover(dst, rng, parent, tournament(rng, s.Parents[first:end]))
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
