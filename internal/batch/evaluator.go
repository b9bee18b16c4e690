package batch

import "context"

// Evaluator is a device that runs programs. Its methods, and those of its
// samples, block until they are done and are safe for concurrent use, so one
// goroutine breeds while another's batch is scored.
type Evaluator interface {
	// Load copies rows to the device, in its arithmetic.
	Load(rows Rows) (Sample, error)
	Close() error
}

// Sample is a set of rows on a device. What it computes for a program does not
// depend on the rest of the batch: tiles of rows are summed in a fixed order.
type Sample interface {
	// Values writes each program's value on every row, program after program.
	Values(ctx context.Context, programs *Programs, values []float64) error
	// Loss writes one score for each program.
	Loss(ctx context.Context, programs *Programs, scaling Scaling, scores []Score) error
	// Fit tunes the free constants of each model.
	Fit(ctx context.Context, fits *Fits) error
	// Scan finds, for each model, the part that would best be joined to it.
	Scan(ctx context.Context, scans *Scans, library *Library) error
	// Release frees the sample.
	Release()
}

// Scaling says whether a program is scored as it is, or through the straight
// line that brings it nearest to the target.
type Scaling bool

// The two ways to score. Scaled takes one pass over the rows, which in float32
// cannot tell apart losses below about 1e-6 of the target's variance.
const (
	Unscaled Scaling = false
	Scaled   Scaling = true
)

// Score is the weighted mean squared error of Offset + Slope*program. Loss is
// +Inf for a program that is not finite on some row.
type Score struct {
	Loss, Offset, Slope float64
}
