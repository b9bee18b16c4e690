package form

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// gatherExponentials applies exp(a)^p * exp(b)^q = exp(p*a + q*b), taking the
// others out of t and pending.
func gatherExponentials(f *Factor, t, pending *Term) {
	f.Arg.Scale(f.Power, f.Free)
	f.To(1, false)
	for _, list := range [...]*Term{t, pending} {
		for other := list.First; other != nil; other = other.Next {
			if other.Op == tree.Exp {
				other.Arg.Scale(other.Power, other.Free)
				f.Arg.AddAll(other.Arg)
				list.Remove(other)
			}
		}
	}
}

// extractFromExponential applies exp(a + c + p*log(b)) = e^c * b^p * exp(a), and
// reports whether anything changed.
func (a *Arena) extractFromExponential(f *Factor, t, pending *Term) (changed bool) {
	for inner := f.Arg.First; inner != nil; inner = inner.Next {
		if only := inner.Only(); only != nil && only.Op == tree.Log && only.Power == 1 && !only.Free {
			pending.Times(a.Call(Bracket, only.Arg).To(inner.Coef, inner.Free))
		} else if inner.IsConstant() {
			t.Scale(math.Exp(inner.Coef), true)
		} else {
			continue
		}
		f.Arg.Remove(inner)
		changed = true
	}
	return changed
}

// removeQuarterTurns applies sin(a + k*pi/2) = ±sin(a) or ±cos(a), to a fixed phase.
func removeQuarterTurns(f *Factor, t *Term) bool {
	if f.Op != tree.Sin && f.Op != tree.Cos || !IsWhole(f.Power) {
		return false
	}
	phase := f.Arg.Constant()
	if phase == nil || phase.Free {
		return false
	}
	turns := phase.Coef / (math.Pi / 2)
	if !(math.Abs(turns) < 1e6 && math.Abs(turns-math.Round(turns)) < 1e-9) {
		return false
	}
	absorbTurns(f, t, int(math.Round(turns)))
	f.Arg.Remove(phase)
	return true
}

// absorbTurns changes a sine or a cosine, and t's sign, to make up for quadrant*pi/2
// leaving its argument.
func absorbTurns(f *Factor, t *Term, quadrant int) {
	if f.Op == tree.Cos {
		quadrant++
	}
	f.Op = [...]tree.Op{tree.Sin, tree.Cos}[quadrant&1]
	if quadrant&2 != 0 && !IsWhole(f.Power/2) {
		t.Coef = -t.Coef
	}
}

// cancelInverse removes a function of its inverse, and turns cos(asin(u)) and
// sin(acos(u)) into sqrt(1 - u^2).
func (a *Arena) cancelInverse(f *Factor) bool {
	t := f.Arg.Only()
	if t == nil || t.Free || t.Coef != 1 {
		return false
	}
	inner := t.Only()
	if inner == nil || inner.Free || inner.Power != 1 {
		return false
	}
	type pair [2]tree.Op
	switch (pair{f.Op, inner.Op}) {
	case pair{tree.Log, tree.Exp}, pair{tree.Sin, tree.Asin}, pair{tree.Cos, tree.Acos}, pair{tree.Tan, tree.Atan}:
		f.Arg = inner.Arg
	case pair{tree.Cos, tree.Asin}, pair{tree.Sin, tree.Acos}:
		f.Arg = SumOf(a.Fixed(1), a.Fixed(-1).Times(a.Call(Bracket, inner.Arg).To(2, false)))
		f.Power /= 2
	default:
		return false
	}
	f.Op = Bracket
	return true
}

// variablePower returns the factor log(b) if f is exp(e*log(b)), which is written b^e.
func (f *Factor) variablePower() *Factor {
	t := f.Arg.Only()
	if f.Op != tree.Exp || t == nil {
		return nil
	}
	log := t.First
	for log != nil && (log.Op != tree.Log || log.Power != 1 || log.Free) {
		log = log.Next
	}
	return log
}
