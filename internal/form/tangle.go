package form

import "math/bits"

// A plain term has at most so many variables that act together, and so many functions and brackets.
const plainVariables, plainParts = 3, 2

// Tangle measures how far a form is from a sum of plain terms. It counts what each term has too many of, the variables
// of each wave, and the functions and brackets inside others. A function of one variable may be shifted, as a peak is.
func Tangle(s Sum) (tangle int) {
	for t := s.First; t != nil; t = t.Next {
		parts := 0
		for f := t.First; f != nil; f = f.Next {
			if !f.IsVariable() && !f.IsOffset() {
				parts++
			}
		}
		tangle += max(interactionOrder(t, 0)-plainVariables, 0) + max(parts-plainParts, 0)
	}
	return tangle + knots(s, 0)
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
		if !t.IsConstant() && (t.Only() == nil || !t.First.IsVariable() || t.First.Power != 1 || t.First.Free) {
			return false
		}
	}
	return f.Op == Bracket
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

// knots takes a sum inside a part with so many variables, or 0 for the whole form.
func knots(s Sum, around int) (count int) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			switch {
			case f.IsVariable() || f.IsOffset() || around == 1 && f.isShift():
				continue
			case t.Only() != nil && f.isPlainSum(): // Its terms only share a coefficient.
				count += knots(f.Arg, around)
				continue
			}
			variables := f.variables().len()
			if count += knots(f.Arg, variables); f.IsWave() {
				count += variables
			}
			if around > 0 {
				count++
			}
		}
	}
	return count
}
