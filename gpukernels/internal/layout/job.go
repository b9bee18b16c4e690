package layout

import "github.com/gpreg/gpreg/internal/genetic"

// The largest block of a genetic kernel, and how many of them share a multiprocessor,
// which leaves each thread 64 registers.
const (
	MostBlockThreads = 512
	LeastBlocks      = 2
)

// DecodeBytes is how much of a formula's vector a lane takes for each instruction that it decodes.
const DecodeBytes = 32

// Job is everything that the genetic kernels know. It lies in constant memory.
type Job struct {
	Plan     genetic.Plan
	Slots    int32
	Function genetic.Function
	Numbers  [4]int64

	Width      int32 // threads for each pair of children
	DemeBlocks int32 // blocks for each deme
	Reducers   int32 // how many of a deme's blocks look for its best
	IsShared   bool  // whether a deme is bred in shared memory

	// Addresses on the card.
	Tables                           [4]uint64
	Low, High                        uint64
	Blank                            uint64 // a genome of zeros
	Demes, Records, Reports, Scratch uint64

	// A deme's scratch has room to rank it, and then any that its children need.
	ScratchBytes, ChildScratchAt, ChildScratchBytes int64

	// Only the modules for users' problems read the rest.
	Guess      uint64 // the address of the first individual's genes, or 0
	Kind       int32
	Objectives int32 // if there are several
	// StagingStride is the distance between the copies in shared memory that a user's C scores, or 0 if there are none.
	StagingStride int32
}

// Report is how a block tells the other blocks of its deme something.
type Report struct {
	Score             genetic.Score
	Number            uint64
	Arrivals, Tickets uint32 // counters that start at zero
}
