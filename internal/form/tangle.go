package form

import "math/bits"

// plainVariables is the most variables that act together in a plain term.
const plainVariables = 3

// Tangle measures how far a form is from a sum of plain terms. It counts the variables of each term beyond
// plainVariables, the variables of each wave, and the functions and brackets inside others, apart from a
// shift such as (x - 3).
func Tangle(s Sum) (tangle int) {
	for t := s.First; t != nil; t = t.Next {
		tangle += max(interactionOrder(t, 0)-plainVariables, 0)
	}
	return tangle + knots(s, false)
}

// variableSet has a bit for each variable. Those whose numbers differ by 64 share one, which only hides a little tangle.
type variableSet uint64

func (v variableSet) len() int { return bits.OnesCount64(uint64(v)) }

func (f *Factor) variables() (set variableSet) {
	if f.IsVariable() {
		return 1 << (f.Var % 64)
	}
	for t := f.Arg.First; t != nil; t = t.Next {
		for inner := t.First; inner != nil; inner = inner.Next {
			set |= inner.variables()
		}
	}
	return set
}

func (f *Factor) isPlainSum() bool { return f.Op == Bracket && f.Power == 1 && !f.Free }

func (f *Factor) isShift() bool {
	for t := f.Arg.First; t != nil; t = t.Next {
		if !t.IsConstant() && (t.Only() == nil || !t.First.IsVariable() || t.First.Power != 1) {
			return false
		}
	}
	return f.Op == Bracket && f.variables().len() == 1
}

// interactionOrder returns the most variables that act together in a term times some others. Its widest bracket is
// multiplied out, so (a + b + c)*log(t) has the order 2.
func interactionOrder(t *Term, others variableSet) int {
	var widest *Factor
	var inWidest variableSet
	for f := t.First; f != nil; f = f.Next {
		set := f.variables()
		if f.isPlainSum() && set.len() > inWidest.len() {
			widest, inWidest, set = f, set, inWidest
		}
		others |= set
	}
	order := others.len()
	if widest != nil {
		for inner := widest.Arg.First; inner != nil; inner = inner.Next {
			order = max(order, interactionOrder(inner, others))
		}
	}
	return order
}

func knots(s Sum, isInside bool) (count int) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if f.IsVariable() || f.isShift() {
				continue
			}
			if t.Only() != nil && f.isPlainSum() { // Its terms only share a coefficient.
				count += knots(f.Arg, isInside)
				continue
			}
			if f.IsWave() {
				count += f.variables().len()
			}
			if isInside {
				count++
			}
			count += knots(f.Arg, true)
		}
	}
	return count
}
