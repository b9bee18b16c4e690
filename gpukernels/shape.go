//go:build cuda && linux

package gpukernels

import (
	"math/bits"

	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/genetic"
)

// blockTeam is the width of a team that is a whole block. Any other fits in a warp.
const blockTeam = 128

func powerOfTwoFrom(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

func divideUp(a, b int) int { return (a + b - 1) / b }

// teamWidth returns how many threads make each pair of children. Wide teams finish sooner,
// and narrow ones waste less. It sets the order of a real score's sum, so it depends neither
// on the card nor on the number of runs.
func teamWidth(problem *genetic.Problem, plan *genetic.Plan) int {
	const busyThreads = 1 << 16 // about what fills a large card
	if problem.Kind == genetic.Permutation {
		return 2
	}
	pairs, packets := divideUp(int(plan.Offspring), 2), int(plan.GeneBytes/genetic.Alignment)
	// A costly score keeps more threads busy than there are packets.
	work := max(packets, problem.ScoreCost/8)
	isSerial := plan.ImprovesChildren
	switch {
	case problem.Card.Source != nil:
		const cheapGene = 40 // nanoseconds
		work = packets
		hasOwnOperator := plan.Crossover == genetic.OwnCrossover || plan.Mutation == genetic.OwnMutation
		isSerial = hasOwnOperator || problem.ScoreCost > cheapGene*problem.Length
	case isFormula(problem):
		work = packets
		for _, pass := range genetic.View[genetic.Pass](problem.Card.Tables[0]) {
			work = max(work, int(pass.Count)/4)
		}
	}
	if packets >= 2*blockTeam && plan.Islands == 1 && !isSerial && problem.Card.Source == nil {
		return blockTeam
	}
	width, narrowest := min(powerOfTwoFrom(work), warpSize), 8
	if isSerial || plan.Islands > 1 {
		narrowest = 2
	}
	isTooWide := func() bool {
		return pairs*width*int(plan.Islands) > busyThreads || plan.Islands > 1 && pairs*width > layout.MostBlockThreads
	}
	for width > narrowest && isTooWide() {
		width /= 2
	}
	return max(width, 2)
}

// shape is how the threads of a launch are shared out among demes.
type shape struct {
	threads              int // in a block
	demeBlocks, reducers int // blocks for each deme, and how many of them look for its best
	// Shared memory holds the whole deme, or else perhaps copies of genomes for a user's C to score.
	isShared                   bool
	sharedBytes, stagingStride int
}

// shapeOf gives a small deme one block, since blocks are slow to wait for each other.
// A large one has as many as it can use, if all the blocks then fit on the card at once, as a barrier needs.
func (b *breeder) shapeOf(demes int) (shape, error) {
	const (
		mostAlone       = 256 // threads that are better in one block than in two
		scoresPerThread = 8   // of a reducer
	)
	plan, width := &b.job.Plan, int(b.job.Width)
	wanted := divideUp(int(plan.Offspring), 2) * width
	fits := plan.Bytes <= int64(b.evolve.MostShared)
	// Few large blocks synchronise sooner than many small ones, but must still reach most multiprocessors.
	threads := blockTeam
	if width != blockTeam && 4*wanted*demes >= 3*layout.MostBlockThreads*b.card.Multiprocessors {
		threads = layout.MostBlockThreads
	}
	several := b.singleBlock(threads)
	blocks, err := b.evolve.BlocksPerMultiprocessor(threads, several.sharedBytes)
	if err != nil {
		return shape{}, err
	}
	room := blocks * b.card.Multiprocessors / demes
	if b.card.IsCooperative && room > 1 && wanted > max(mostAlone, threads) && !(fits && plan.Islands > 1) {
		compared := plan.Slots()
		if plan.Swaps || plan.Crossover == genetic.Differential {
			compared = int(plan.Parents)
		}
		reducers := divideUp(compared, scoresPerThread*threads)
		several.demeBlocks = min(divideUp(wanted, threads)+reducers, room)
		several.reducers = min(reducers, several.demeBlocks)
		return several, nil
	}

	threads = min(max(powerOfTwoFrom(wanted), warpSize), layout.MostBlockThreads)
	if width == blockTeam {
		threads = blockTeam
	}
	if fits {
		return shape{threads: threads, demeBlocks: 1, reducers: 1, isShared: true, sharedBytes: int(plan.Bytes)}, nil
	}
	return b.singleBlock(threads), nil
}

// singleBlock returns the shape of one block for each deme. Genomes are copied to shared memory for a user's C
// if that leaves a multiprocessor half its threads or more.
func (b *breeder) singleBlock(threads int) shape {
	s := shape{threads: threads, demeBlocks: 1, reducers: 1}
	stride := int(b.job.Plan.GeneBytes) + b.geneSize
	bytes := threads / int(b.job.Width/2) * stride
	if b.own != nil && bytes*(layout.MostBlockThreads/threads) <= b.evolve.MostShared {
		s.sharedBytes, s.stagingStride = bytes, stride
	}
	return s
}
