package form

import "math/bits"

// A plain term has at most so many variables, and so many functions and brackets.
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
		tangle += max(bits.OnesCount64(t.variables())-plainVariables, 0) + max(parts-plainParts, 0)
	}
	return tangle + nestedParts(s, 0)
}

// variables returns a bit for each variable. Those whose numbers differ by 64 share one, which only hides a little tangle.
func (t *Term) variables() (set uint64) {
	for f := t.First; f != nil; f = f.Next {
		if set |= f.Arg.variables(); f.IsVariable() {
			set |= 1 << (f.Var % 64)
		}
	}
	return set
}

func (s Sum) variables() (set uint64) {
	for t := s.First; t != nil; t = t.Next {
		set |= t.variables()
	}
	return set
}

// isLinear reports whether f is a power of a sum of variables, which no fit can bend.
func (f *Factor) isLinear() bool {
	for t := f.Arg.First; t != nil; t = t.Next {
		if x := t.Only(); !t.IsConstant() && (x == nil || !x.IsVariable() || x.Power != 1 || x.Free) {
			return false
		}
	}
	return f.Op == Bracket
}

// nestedParts counts the functions and brackets inside others, and the variables of each wave. around is the number of
// variables in the part that holds the sum, or 0 for the whole form.
func nestedParts(s Sum, around int) (count int) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			isWholeArgument := t.Only() != nil && f.Power == 1 // as in max((x - y), 0)
			if f.IsVariable() || f.IsOffset() || f.isLinear() && (around == 1 || isWholeArgument) {
				continue
			}
			variables := bits.OnesCount64(f.Arg.variables())
			if count += nestedParts(f.Arg, variables); f.IsWave() {
				count += variables
			}
			if around > 0 {
				count++
			}
		}
	}
	return count
}
