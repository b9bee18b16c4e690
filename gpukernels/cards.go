// Package gpukernels runs programs on NVIDIA cards. Its kernels are embedded as
// PTX, so it needs only the driver. The back end needs cgo and the cuda build
// tag; without them every attempt to use a card gives an error that says so.
package gpukernels

import (
	"time"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
)

// Card describes one GPU.
type Card struct {
	Index           int
	Name            string
	Capability      string // such as "9.0"
	Multiprocessors int
	Memory          int64 // in bytes
}

// Breeder is a card that holds a genetic problem and its plan.
type Breeder interface {
	// Room returns what one deme needs of the card's memory, and how much is free.
	Room() (demeBytes, free int64, err error)
	// Habitat makes room for runs, each a ring of islands. It must be closed before the next is made.
	Habitat(runs, islands int) (genetic.Habitat, error)
	// Score scores genomes that lie on the host. It fills in any several objectives,
	// and is safe for concurrent use.
	Score(genomes []genetic.Genome, scores []genetic.Score) error
	Close() error
}

// Evaluator is a card that runs programs.
type Evaluator interface {
	batch.Evaluator
	// KernelTime calls work, and returns the time that the kernels of its
	// requests spent on the card.
	KernelTime(work func() error) (time.Duration, error)
	// LoadByBlock is Load for the baseline of Maitre's thesis. The sample's unscaled loss gives each
	// program a block of so many warps, and each thread one row at a time.
	LoadByBlock(rows batch.Rows, warps int) (batch.Sample, error)
}
