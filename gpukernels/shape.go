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
	if packets >= 2*blockTeam && plan.Islands == 1 && !plan.ImprovesChildren {
		return blockTeam
	}
	width, narrowest := min(powerOfTwoFrom(work), warpSize), 8
	if plan.ImprovesChildren || plan.Islands > 1 {
		narrowest = 2
	}
	for width > narrowest && (pairs*width*int(plan.Islands) > busyThreads || plan.Islands > 1 && pairs*width > layout.MostBlockThreads) {
		width /= 2
	}
	return max(width, 2)
}

// shape is how the threads of a launch are shared out among demes.
type shape struct {
	threads      int // in a block
	crew, clerks int // blocks for each deme, and how many of them survey it
	sharedBytes  int // of a deme that is bred in shared memory
}

// shapeOf gives a small deme one block, since blocks are slow to wait for each other.
// A large one has as many as it can use, if all the crews then fit on the card at once.
func (b *breeder) shapeOf(demes int) (shape, error) {
	const (
		mostAlone       = 256 // threads that are better in one block than in two
		scoresPerThread = 8   // of a clerk
	)
	plan, width := &b.job.Plan, int(b.job.Width)
	wanted := divideUp(int(plan.Offspring), 2) * width
	fits := plan.Bytes <= int64(b.evolve.MostShared)
	// Few large blocks meet sooner than many small ones, but must still reach most multiprocessors.
	threads := blockTeam
	if width != blockTeam && 4*wanted*demes >= 3*layout.MostBlockThreads*b.card.Multiprocessors {
		threads = layout.MostBlockThreads
	}
	blocks, err := b.evolve.BlocksPerMultiprocessor(threads, 0)
	if err != nil {
		return shape{}, err
	}
	room := blocks * b.card.Multiprocessors / demes
	if room > 1 && wanted > max(mostAlone, threads) && !(fits && plan.Islands > 1) {
		surveyed := plan.Slots()
		if plan.Swaps {
			surveyed = int(plan.Parents)
		}
		clerks := divideUp(surveyed, scoresPerThread*threads)
		crew := min(divideUp(wanted, threads)+clerks, room)
		return shape{threads: threads, crew: crew, clerks: min(clerks, crew)}, nil
	}

	alone := shape{threads: min(max(powerOfTwoFrom(wanted), warpSize), layout.MostBlockThreads), crew: 1, clerks: 1}
	if width == blockTeam {
		alone.threads = blockTeam
	}
	if fits {
		alone.sharedBytes = int(plan.Bytes)
	}
	return alone, nil
}
