package portfolio

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

// neighbours is the local search of the whole genes: a (1+λ) evolutionary algorithm with heavy-tailed mutation.
// Its steps go up and down in turn, which trades one item for another where a constraint is tight.
type neighbours struct {
	*space
	*neighbourState
	best  *incumbent
	genes []float64
	moved []int // the genes in which those differ from the parent
}

type neighbourState struct {
	Batches int
	Parent  []float64 // the incumbent, or a point as good that the search has drifted to
	Score   genetic.Score
	IsAsked bool
}

const neighboursInBatch = 16

func (n *neighbours) isResting() bool { return true }

func (n *neighbours) ask() (count int, wantsConstraints bool) {
	if !n.IsAsked && (n.Parent == nil || n.best.Score.Beats(n.Score)) {
		n.Parent, n.Score = slices.Clone(n.best.Genes), n.best.Score
	}
	n.genes, n.moved, n.IsAsked = append(n.genes[:0], n.Parent...), n.moved[:0], true
	return neighboursInBatch, false
}

func (n *neighbours) point(k int) []float64 {
	const tries = 8
	for _, i := range n.moved {
		n.genes[i] = n.Parent[i]
	}
	random := n.random(byNeighbours, n.Batches*neighboursInBatch+k)
	heavyTailed := func(most float64) float64 { return min(math.Floor(1/(1-random.Float64())), most) }
	count, direction := int(heavyTailed(float64(n.Integers))), float64(2*random.IntN(2)-1)
	if count < n.Integers && random.IntN(4) > 0 { // Coordinate search has tried most moves of one gene.
		count++
	}
	n.moved = n.moved[:0]
	for try := 0; len(n.moved) < count && try < tries*count; try++ {
		i := random.IntN(n.Integers)
		value := n.nearest(i, n.genes[i]+direction*heavyTailed(n.width(i)))
		if n.isCategory(i) {
			value = n.at(i, random.Float64())
		}
		if value != n.genes[i] {
			n.genes[i], n.moved = value, append(n.moved, i)
			if random.IntN(4) > 0 {
				direction = -direction
			}
		}
	}
	return n.genes
}

func (n *neighbours) tell(results []result) (nanoseconds float64) {
	leader := 0
	for k, r := range results {
		if r.Score.Beats(results[leader].Score) {
			leader = k
		}
	}
	if score := results[leader].Score; !n.Score.Beats(score) {
		copy(n.Parent, n.point(leader))
		n.Score = score
	}
	n.Batches, n.IsAsked = n.Batches+1, false
	return 150 * float64(len(results))
}
