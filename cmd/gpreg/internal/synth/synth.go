// Package synth makes tables from formulas, to try a search on a law that is known.
package synth

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// The kinds of noise, by what their level is a share of.
const (
	Spread   = "spread"   // the standard deviation of the formula's values
	Relative = "relative" // each row's own value
	Absolute = "absolute" // one unit of the target
)

// Table is an endless source of rows.
type Table struct {
	Formula   tree.Tree // over Variables
	Variables []Variable
	Seed      uint64
	Noise     float64
	NoiseKind string

	// Deviation is that of the noise, or for relative noise its share of the value. Prepare sets it.
	Deviation float64
	// Draws counts the rows that Next has tried, and Skipped those of them that had no value.
	Draws, Skipped int

	columns []string // the names of the variables and the target, if a Spec made the table
	row     []float64
	stream  run.Stream
	random  *rand.Rand
}

// A trial of a fixed length keeps the noise the same, however many rows are asked for.
const trialDraws, leastDefined = 10_000, 10

// Prepare tries the formula on its ranges, so that a hopeless formula fails before any row is written.
func (t *Table) Prepare() error {
	t.row, t.random = make([]float64, len(t.Variables)+1), rand.New(&t.stream)
	var values []float64
	for i := range trialDraws {
		if value := t.draw(i); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	if len(values) < leastDefined {
		return fmt.Errorf("the formula has a value on only %d of %d trial rows; change the ranges of --var",
			len(values), trialDraws)
	}
	t.Deviation = t.Noise
	if t.NoiseKind == Spread && t.Noise > 0 {
		t.Deviation *= deviation(values)
		if t.Deviation == 0 {
			return errors.New("the formula is constant, so --noise has no spread to be a share of; add --noise-kind absolute")
		}
	}
	if !(t.Deviation < math.MaxFloat64/16) {
		return errors.New("the noise would be too large for a number; lower --noise")
	}
	return nil
}

// deviation returns the standard deviation. It squares nothing, so that values near 1e200 do not overflow.
func deviation(values []float64) (norm float64) {
	mean := 0.0
	for i, value := range values {
		mean += value/float64(i+1) - mean/float64(i+1)
	}
	for _, value := range values {
		norm = math.Hypot(norm, (value-mean)/math.Sqrt(float64(len(values))))
	}
	return norm
}

// draw fills in the variables and returns the formula's value. Each cell has its own
// stream, so that adding noise, or a column at the end, changes no other.
func (t *Table) draw(index int) float64 {
	for j := range t.Variables {
		t.stream = run.NewStream(t.Seed, j+1, index)
		t.row[j] = t.Variables[j].draw(t.random)
	}
	return t.Formula.Eval(t.row)
}

// Next returns the variables and then the target, valid until the next call. It is nil for a draw that has no value.
func (t *Table) Next() []float64 {
	value := t.draw(t.Draws)
	t.stream = run.NewStream(t.Seed, 0, t.Draws)
	if noise := t.Deviation * t.random.NormFloat64(); t.NoiseKind == Relative {
		value += float64(noise * value)
	} else {
		value += float64(noise)
	}
	t.Draws++
	if math.IsNaN(value) || math.IsInf(value, 0) {
		t.Skipped++
		return nil
	}
	t.row[len(t.Variables)] = value
	return t.row
}
