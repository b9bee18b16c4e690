package guided

import (
	"math"
	"math/bits"

	"github.com/gpreg/gpreg/internal/run"
)

// dice makes the draws of one island. They are too many to go through an interface.
type dice struct{ stream run.Stream }

func (d *dice) below(n int) int {
	high, _ := bits.Mul64(d.stream.Uint64(), uint64(n))
	return int(high)
}

func (d *dice) uniform() float64       { return float64(d.stream.Uint64()>>11) * 0x1p-53 }
func (d *dice) chance(p float64) bool  { return d.uniform() < p }
func (d *dice) count(p float64) int    { return int(d.uniform() + p) }
func (d *dice) sign(p float64) float64 { return float64(1 - 2*d.count(p)) } // -1 with chance p

func (d *dice) logUniform(low, high float64) float64 {
	return low * math.Exp(d.uniform()*math.Log(high/low))
}

// bell is near enough to a standard normal for the size of a jolt.
func (d *dice) bell() float64 { return 2 * (d.uniform() + d.uniform() + d.uniform() - 1.5) }

// pick draws one of the options. Repeating one gives it more weight.
func pick[T any](d *dice, options ...T) T { return options[d.below(len(options))] }
