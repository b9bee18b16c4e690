package problems

import (
	"math"
	"math/bits"

	"github.com/gpreg/gpreg/ga/internal/vecexpr"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

const (
	defaultIterations = 120
	mostIterations    = 1000 // 2^j must stay finite
	defaultHolder     = 0.35
)

func weierstrassAmplitudes(iterations int, holder float64) []float64 {
	amplitudes := make([]float64, iterations)
	for j := range amplitudes {
		amplitudes[j] = math.Exp2(-float64(j+1) * holder)
	}
	return amplitudes
}

// fractal sums the iterations of Weierstrass's function.
type fractal[T vec.Float] struct {
	*vecexpr.Expr[T]
	amplitudes             []T
	angle, amplitude, term vecexpr.Operand
}

func newFractal[T vec.Float](amplitudes []float64) *fractal[T] {
	s := vecexpr.New[T]()
	f := &fractal[T]{Expr: s, amplitudes: genetic.Convert[T](amplitudes)}
	s.Columns(&f.angle, &f.amplitude)
	f.term = s.Mul(f.amplitude, s.Apply(vec.Abs, s.Apply(vec.Sin, f.angle)))
	return f
}

// sum returns the function of some variables. It shifts them in float64, since a lost bit changes every fine wave.
func (f *fractal[T]) sum(variables, shifts []T) (total float64) {
	_, isDouble := any(variables).([]float64)
	var turn phase
	f.Each(len(variables), len(f.amplitudes), func(p vecexpr.Piece) {
		x, angles := float64(variables[p.Genome])-float64(shifts[p.Genome]), f.Rows(p, f.angle)
		f.Load(p, f.amplitude, f.amplitudes)
		if isDouble { // A float64's sine is accurate for any angle.
			for j := range angles {
				angles[j] = T(math.Ldexp(x, p.First+j+1))
			}
			return
		}
		if p.First == 0 {
			turn = phaseOf(x)
		}
		for j := range angles {
			turn = phase{turn.high<<1 | turn.low>>63, turn.low << 1}
			angles[j] = T(int32(turn.high>>32)) * (math.Pi / (1 << 32))
		}
	}, func(p vecexpr.Piece) { total += vecexpr.Sum(f.Rows(p, f.term)) })
	return total
}

// phase is the fractional part of an angle over pi, in 128 bits. Shifting it doubles
// the angle without losing the digits that float32 would.
type phase struct{ high, low uint64 }

func phaseOf(x float64) phase {
	const inverseHigh = float64(1 / math.Pi)
	const inverseLow = -1.9678676675182486e-17 // what float64 leaves of it
	x = math.Abs(x)
	leading := float64(x * inverseHigh)
	p, trailing := fixedPoint(leading), math.FMA(x, inverseHigh, -leading)+x*inverseLow
	q := fixedPoint(math.Abs(trailing))
	if trailing < 0 {
		q = phase{^q.high, ^q.low}
	}
	low, carry := bits.Add64(p.low, q.low, 0)
	return phase{p.high + q.high + carry, low}
}

func fixedPoint(x float64) phase {
	scaled := (x - math.Floor(x)) * (1 << 64)
	return phase{uint64(scaled), uint64((scaled - math.Floor(scaled)) * (1 << 64))}
}
