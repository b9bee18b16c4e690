package tune

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
)

// piPrecision is the relative error above which a number is near some multiple of pi by chance.
const piPrecision = 3e-3

// Snapping is the settings of Snap.
type Snapping struct {
	Rows   int
	Margin float64 // the nats by which an exact number must be likelier than a free one
	Pi     bool    // whether multiples of pi and square roots may be used
}

// Snap fixes numbers at exact values, such as 3, 2/3, 4*pi or 0.898, the likeliest first.
// A free number costs the digits that the data pins down, and an exact one costs
// its rarity and its misfit. It reports whether the form changed.
func (s *Pruner) Snap(settings Snapping) bool {
	const (
		reach       = 4 // standard errors
		decimalNats = 9 // besides its digits, so that only several zeros in a row count
	)
	spare := float64(max(settings.Rows-len(s.parameters), 1))
	for {
		best := move{index: -1, price: -settings.Margin}
		for a, p := range s.parameters {
			if !s.isOpen(a) {
				continue
			}
			size, stderr := math.Abs(*p.Value()), math.Sqrt(s.variance(a)*s.error/spare)
			consider := func(target, nats float64) {
				misfit := math.Pow((size-target)/stderr, 2) / 2
				if price := nats + misfit - math.Log(size/stderr); price < best.price {
					best = move{a, math.Copysign(target, *p.Value()), price}
				}
			}
			for _, exact := range form.ExactBetween(size-reach*stderr, size+reach*stderr) {
				if exact.Pi == 0 && !exact.Root || settings.Pi && p.Factor == nil && stderr < piPrecision*size {
					consider(exact.Value, exact.Nats)
				}
			}
			decimal, digits := form.Shortest(size, reach*stderr)
			consider(decimal, decimalNats+float64(digits)*math.Ln10)
		}
		if best.index < 0 {
			return s.changed
		}
		s.fix(best.index, best.target)
	}
}

// Shorten drops the digits of form i's free numbers that add less than allowance to
// its squared error.
func (f *Fitter) Shorten(i int, allowance float64) {
	parameters := f.parametersOf(i)
	for j, p := range parameters {
		*p.Value() = Shortened(*p.Value(), f.Normals[f.Tasks[i].Normal:], j, len(parameters), allowance)
	}
}

// Shortened rounds value, which is number j of count fitted ones, so that the squared error grows by at most its
// share of allowance. normals is the lower triangle of their J'J.
func Shortened(value float64, normals []float64, j, count int, allowance float64) float64 {
	if play := Play(normals, j, count, allowance); play > 0 {
		value, _ = form.Shortest(value, play)
	}
	return value
}

// Play returns how far Shortened may move a number. It is 0 for one that has no derivative.
func Play(normals []float64, j, count int, allowance float64) float64 {
	// In the worst case the roundings all push the same way.
	allowance /= float64(count * count)
	if curvature := normals[j*(j+3)/2]; curvature > 0 {
		return math.Sqrt(allowance / curvature)
	}
	return 0
}
