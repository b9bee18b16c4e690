package form

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// IsSinusoid reports whether f is a sine or a cosine to a fixed whole power, so that a half turn changes at most its sign.
func (f *Factor) IsSinusoid() bool {
	return (f.Op == tree.Sin || f.Op == tree.Cos) && IsWhole(f.Power) && !f.Free
}

// QuarterTurns returns how many to take out of the phase of a sinusoid, by TurnPhase, to leave it least. If signed is
// false the term's coefficient must come out positive, and the phase is then from -pi to pi. ops must have a sinusoid.
func QuarterTurns(site Site, ops tree.OpSet, signed bool) (best int) {
	phase := site.Factor.Arg.Constant().Coef / (math.Pi / 2)
	nearest, least := int(math.Round(phase)), math.Inf(1)
	for quarters := nearest - 2; quarters <= nearest+2; quarters++ {
		f, t := *site.Factor, *site.Term
		absorbTurns(&f, &t, quarters)
		isPlain := ops.Has(f.Op) && (signed || t.Coef > 0 || IsWhole(f.Power/2))
		if left := math.Abs(phase - float64(quarters)); isPlain && left < least {
			best, least = quarters, left
		}
	}
	return best
}

// WrapPhase brings a wave's phase to within half a period of 0, if it is further.
func (f *Factor) WrapPhase() {
	period := 2 * math.Pi
	if f.Op == tree.Tan {
		period = math.Pi
	}
	if phase := f.Arg.Constant(); phase != nil {
		phase.Coef = math.Remainder(phase.Coef, period)
	}
}

// MoveOrigin applies (t - 1950) + c = t - (1950 - c). It reports whether the site is such an offset.
func MoveOrigin(site Site) bool {
	f, t := site.Factor, site.Term
	isBare := f.Power == 1 && !f.Free && t.Only() != nil && !t.Free && IsUnit(t.Coef)
	if !f.IsOffset() || !isBare || site.Sum.Constant() == nil || site.inChoice() {
		return false
	}
	site.Sum.Remove(t)
	f.Arg.Scale(t.Coef, false)
	site.Sum.AddAll(f.Arg)
	return true
}
