package genetic

import (
	"context"
	"math"
)

// Annealing goes in rounds. Each melts the chains, cools them, and ends with a descent that never climbs. Each takes
// about twice as long as the last, so the schedule needs no budget. The first is only a descent.
//
// Cooling is slow only while the chains are active: while the rise of the moves that pass, in units of the temperature,
// has a mean over all moves between coldActivity/n² and hotActivity/n, for n items. So it needs no scale either.
const (
	hotActivity, coldActivity = 2, 2

	// These multiply the temperature after a stage in which the chains were active, hotter than that, or colder.
	slowCooling, hotCooling, coldCooling = 0.92, 0.8, 0.6
	// These multiply the penalty. It falls more slowly than the temperature, so that a round still ends.
	tightening, loosening = 1.15, 0.96
	// descentPenalty puts feasibility first, as Deb's rules do.
	descentPenalty = 0x1p200
)

// schedule is the host's part of a deme that anneals. It is all zeros before the first stage.
type schedule struct {
	Began, Until int64   // the generations of this stage
	Moved        int64   // the last generation by which some chain's energy had changed
	Pace         float64 // the generations in a slow stage of this round
	Strictness   float64 // a round's first penalty, as a multiple of the one that makes both changes count alike

	Shares [Moves]float64 // of each move in the recent travel
}

// InStages takes demes to a generation by calls of advance, and cools those that anneal in between.
func (p *Plan) InStages(ctx context.Context, b Backend, records []Record, generation int64,
	advance func(generation int64) error) error {
	for {
		next := generation
		for deme := 0; p.Selection == Metropolis && deme < len(records); deme++ {
			if r := &records[deme]; r.Generation == Unborn {
				next = min(next, 0)
			} else if r.Halted == Never && r.Generation < generation {
				until, err := p.stageEnd(b, deme, r)
				if err != nil {
					return err
				}
				next = min(next, until)
			}
		}
		if err := advance(next); err != nil || next == generation || ctx.Err() != nil {
			return err
		}
	}
}

// stageEnd returns the generation at which a deme's stage ends, and first begins a new one if that is due.
func (p *Plan) stageEnd(b Backend, deme int, r *Record) (int64, error) {
	tail, err := b.Read(deme, p.Bytes-p.annealingBytes(), p.Bytes)
	if err != nil {
		return 0, err
	}
	if until := p.Annealing(tail).Until; r.Generation < until {
		return until, nil
	}
	memory, err := b.Read(deme, 0, p.Bytes)
	if err != nil {
		return 0, err
	}
	c := cooling{p.Deme(memory), p.Annealing(memory), r}
	c.Began, c.Until = r.Generation, r.Generation+int64(math.Ceil(c.nextStage()))
	return c.Until, b.Write(deme, 0, memory)
}

// cooling is a deme between two stages.
type cooling struct {
	*Deme
	Annealing
	record *Record
}

// nextStage sets the climate from what the chains have seen, and returns for how many generations it is to hold.
func (c cooling) nextStage() (generations float64) {
	const descentMoves = 16 // for each chain in a stage
	now, n, seen := c.record.Generation, float64(c.Length), c.takeTallies()
	movesEach, tried := float64(c.Offspring/c.Parents), float64(now-c.Began)*float64(c.Offspring)
	short := max(n*n/8/movesEach, 2)
	if c.weighMoves(seen.Travel) {
		c.Moved = now
	}
	activity, cold := seen.Climbed/c.Temperature/tried, coldActivity/(n*n)
	switch {
	case now == 0:
		c.Penalty, c.Strictness = descentPenalty, 1
		return 1
	case c.Temperature == 0 && float64(now-c.Moved)*float64(c.Offspring) < 2*n*n:
		c.resample(math.Inf(1))
		return descentMoves / movesEach
	case c.Temperature == 0:
		c.melt(seen, tried)
		c.Pace, c.Moved = max(short, min(2*c.Pace, float64(now)/8)), now
		return short
	case seen.Climbs < cold*tried:
		if c.feasibleShare() > 0 {
			c.Strictness /= 2
		} else {
			c.Strictness *= 4
		}
		c.Temperature, c.Penalty, c.Moved = 0, descentPenalty, now
		return 1
	case activity > hotActivity/n:
		c.Temperature *= hotCooling
		return short
	case activity < cold:
		// Only far smaller rises still pass, such as those of a term that breaks ties.
		c.Temperature = min(coldCooling*c.Temperature, 4*seen.Climbed/seen.Climbs)
		return max(short, c.Pace/4)
	}
	c.resample((1/slowCooling - 1) / c.Temperature)
	c.Temperature *= slowCooling
	// This keeps the chains near the edge of the constraints, which they may then cross.
	if c.feasibleShare() < 0.5 {
		c.Penalty *= tightening
	} else {
		c.Penalty *= loosening
	}
	return c.Pace
}

// takeTallies returns the sum of the chains' tallies, and clears them.
func (c cooling) takeTallies() (sum Tally) {
	for _, t := range c.Tallies {
		sum.ObjectiveChange += t.ObjectiveChange
		sum.ViolationChange += t.ViolationChange
		sum.Climbs += t.Climbs
		sum.Climbed += t.Climbed
		for move, travel := range t.Travel {
			sum.Travel[move] += travel
		}
	}
	clear(c.Tallies)
	return sum
}

// melt begins a round at a temperature at which a usual move passes, so that the chains forget where they were.
func (c cooling) melt(seen Tally, tried float64) {
	const largest = 1e100 // keeps them finite where a user's code marks bad orders by a huge value
	objective, violation := min(seen.ObjectiveChange/tried, largest), min(seen.ViolationChange/tried, largest)
	c.Strictness = min(max(c.Strictness, 1.0/8), largest)
	if c.Penalty = c.Strictness; objective > 0 && violation > 0 {
		c.Penalty = min(c.Penalty*objective/violation, largest)
	}
	c.Temperature = (objective + c.Penalty*violation) / 2
}

func (c cooling) slotOf(chain int) int { return c.Slot(c.Side(c.record.Generation), chain) }

func (c cooling) feasibleShare() float64 {
	count := 0
	for chain := range int(c.Parents) {
		if c.Scores[c.slotOf(chain)].Violation == 0 {
			count++
		}
	}
	return float64(count) / float64(c.Parents)
}

// resample lets each chain give way to a better one, as in population annealing, with the chance that a rise in the
// inverse temperature calls for.
func (c cooling) resample(chill float64) {
	rng := NewRNG(c.record.Seed, c.record.Generation, PairingIndex)
	for chain := range int(c.Parents) {
		own, other := c.slotOf(chain), c.slotOf(rng.Below(int(c.Parents)))
		a, b := c.Scores[own], c.Scores[other]
		if lead := a.Objective - b.Objective + c.Penalty*(a.Violation-b.Violation); lead*chill > -math.Log(rng.Uniform()) {
			copy(c.Genome(own), c.Genome(other))
			c.Scores[own] = b
		}
	}
}

// weighMoves leans the odds to the moves that have travelled furthest for each try, and reports whether any has.
func (c cooling) weighMoves(travel [Moves]float64) (hasTravelled bool) {
	const learningRate, leastShare = 0.1, 0.03
	total, before := 0.0, Chance(0)
	for move, odds := range c.Odds {
		travel[move] /= float64(max(odds-before, 1))
		total, before = total+travel[move], odds
	}
	sum := 0.0
	for move, share := range c.Shares {
		if c.record.Generation == 0 {
			share = 1 / float64(Moves)
		} else if total > 0 && total < math.Inf(1) {
			share += learningRate * (travel[move]/total - share)
		}
		sum += leastShare + (1-float64(Moves)*leastShare)*share
		c.Shares[move], c.Odds[move] = share, ChanceOf(sum)
	}
	return total > 0
}
