package genetic

import "unsafe"

// In simulated annealing each parent is a chain, and its children are orders that lie one move from it. A device
// makes the moves and takes or refuses them. Between stages the host sets the temperature, in cooling.go.

// Move is a way to change the part of an order that lies between two positions.
type Move int32

const (
	InsertMove  Move = iota // takes the item at one end to the other
	SwapMove                // exchanges the two ends
	ReverseMove             // turns the part round, as 2-opt does
	BlockMove               // takes a few items at one end to the other, as Or-opt does
	MoveKinds

	// Moves counts each kind twice: first between any two positions, and then between near ones.
	Moves = 2 * MoveKinds
)

const (
	// NearReach is the greatest distance between the positions of a near move.
	NearReach = 6
	// LongestBlock is the most items that a BlockMove takes.
	LongestBlock = 4
)

// Climate is what the chains of a deme are told for one stage.
type Climate struct {
	Temperature float64
	Penalty     float64       // what a unit of violation adds to the energy
	Odds        [Moves]Chance // of each move or an earlier one
}

// Tally is what one chain has seen in a stage.
type Tally struct {
	ObjectiveChange, ViolationChange float64 // the sums of their sizes, over all moves

	Climbs  float64        // how many uphill moves passed
	Climbed float64        // their total rise in energy
	Travel  [Moves]float64 // the total change in energy, up or down, of the moves of each kind that passed
}

// Annealing is the end of the memory of a deme that anneals.
type Annealing struct {
	*Climate
	*schedule
	Tallies []Tally // by chain
}

// The climate comes last, and the tallies just before it, so that a card finds them from the deme's end.
func (p *Plan) annealingBytes() int64 {
	return Align(int64(unsafe.Sizeof(schedule{})+unsafe.Sizeof(Climate{})) + int64(p.Parents)*int64(unsafe.Sizeof(Tally{})))
}

// Annealing returns a view of any memory that ends where a deme does.
func (p *Plan) Annealing(memory []byte) Annealing {
	climateAt := len(memory) - int(unsafe.Sizeof(Climate{}))
	talliesAt := climateAt - int(p.Parents)*int(unsafe.Sizeof(Tally{}))
	return Annealing{
		&View[Climate](memory[climateAt:])[0],
		&View[schedule](memory[talliesAt-int(unsafe.Sizeof(schedule{})):])[0],
		View[Tally](memory[talliesAt:climateAt]),
	}
}
