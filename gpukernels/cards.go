// Package gpukernels runs programs on NVIDIA cards. Its kernels are embedded as
// PTX, so it needs only the driver. The back end needs cgo and the cuda build
// tag; without them every attempt to use a card gives an error that says so.
package gpukernels

import (
	"time"

	"github.com/gpreg/gpreg/internal/batch"
)

// Card describes one GPU.
type Card struct {
	Index           int
	Name            string
	Capability      string // such as "9.0"
	Multiprocessors int
	Memory          int64 // in bytes
}

// Evaluator is a card that runs programs.
type Evaluator interface {
	batch.Evaluator
	// KernelTime calls work, and returns the time that the kernels of its
	// requests spent on the card.
	KernelTime(work func() error) (time.Duration, error)
}
