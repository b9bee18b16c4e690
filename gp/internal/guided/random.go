package guided

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpreg/gpreg/internal/run"
)

// random makes the draws of one island. They are too many to go through the interface of math/rand.
type random struct{ stream run.Stream }

func (r *random) below(n int) int {
	high, _ := bits.Mul64(r.stream.Uint64(), uint64(n))
	return int(high)
}

func (r *random) uniform() float64       { return float64(r.stream.Uint64()>>11) * 0x1p-53 }
func (r *random) chance(p float64) bool  { return r.uniform() < p }
func (r *random) coin() bool             { return r.chance(0.5) }
func (r *random) count(p float64) int    { return int(r.uniform() + p) }      // 1 with chance p, or 0
func (r *random) sign(p float64) float64 { return float64(1 - 2*r.count(p)) } // -1 with chance p, or 1
func (r *random) anySign() float64       { return r.sign(0.5) }

type span struct{ low, high float64 }

func (r *random) logUniform(s span) float64 {
	return s.low * math.Exp(r.uniform()*math.Log(s.high/s.low))
}

// normal approximates a standard normal by a sum of three uniforms.
func (r *random) normal() float64 { return 2 * (r.uniform() + r.uniform() + r.uniform() - 1.5) }

// pick draws one of the options. Repeating one gives it more weight.
func pick[T any](r *random, options ...T) T { return options[r.below(len(options))] }

// thin deletes items at random, in place, until at most so many are left.
func thin[T any](r *random, items []T, most int) []T {
	for len(items) > most {
		k := r.below(len(items))
		items = slices.Delete(items, k, k+1)
	}
	return items
}

// A wheel is one spin of a roulette wheel, which the cases of a switch test sector by sector.
type wheel float64

func (r *random) spin() *wheel { return new(wheel(r.uniform())) }

// within reports whether the spin fell in the next sector, which has the given share, or in an earlier one.
func (w *wheel) within(share float64) bool {
	*w -= wheel(share)
	return *w < 0
}
