package form

import (
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// Orient turns the signs inside s the way a person would, with no change of value:
// sin(-x) is -sin(x), cos(-x) is cos(x), and -a*(b - c) is a*(c - b). A fitted phase comes to lie from -pi to pi.
func Orient(s Sum) {
	if s.IsFramed() {
		for hole := s.First.First.Arg.First; hole != nil; hole = hole.Next {
			Orient(hole.First.Arg)
		}
		return
	}
	var leader Site // a term that can turn positive, should none be so
	for t := s.First; t != nil; t = t.Next {
		for _, f := range sortedFactors(t) {
			orientArgument(f)
			if f.IsWave() && f.Arg.Constant() != nil && f.Arg.Constant().Free {
				f.WrapPhase()
			}
			odd, even := f.parity()
			if !odd && !even {
				continue
			}
			positives, negatives, leadIsNegative := countSigns(f.Arg, f.IsWave())
			if negatives > positives || negatives == positives && leadIsNegative {
				flip(t, f, odd)
			}
			if odd && positives > 0 && negatives > 0 {
				leader = Site{Term: t, Factor: f}
			}
		}
	}
	if positives, _, _ := countSigns(s, false); positives == 0 && leader.Term != nil {
		flip(leader.Term, leader.Factor, true)
	}
}

// orientArgument orients each argument of a choice by itself, since they are not added.
func orientArgument(f *Factor) {
	if !f.IsChoice() {
		Orient(f.Arg)
		return
	}
	for t := f.Arg.First; t != nil; t = t.Next {
		next := t.Next
		t.Next = nil
		Orient(Sum{t})
		t.Next = next
	}
}

func flip(t *Term, f *Factor, odd bool) {
	f.Arg.Scale(-1, false)
	if odd {
		t.Coef = -t.Coef
	}
}

// parity says what negating its argument does to f.
func (f *Factor) parity() (odd, even bool) {
	switch f.Op {
	case tree.Cos, tree.Cosh, tree.Abs:
		return false, true
	case Bracket, tree.Sin, tree.Tan, tree.Asin, tree.Atan, tree.Sinh, tree.Tanh, tree.Erf:
		even = IsWhole(f.Power / 2)
		return IsWhole(f.Power) && !even && !f.Free, even && !f.Free
	}
	return false, false
}

// countSigns can leave out the phase of a wave, whose frequency is then what comes out positive.
func countSigns(s Sum, skipsConstant bool) (positives, negatives int, leadIsNegative bool) {
	var lead *Term
	for t := s.First; t != nil; t = t.Next {
		if skipsConstant && t.IsConstant() {
			continue
		} else if t.Coef < 0 {
			negatives++
		} else {
			positives++
		}
		// 1 - x is more usual than x - 1, but x - 2.5 than 2.5 - x.
		isOne := func(t *Term) bool { return t.IsConstant() && IsUnit(t.Coef) }
		if lead == nil || isOne(t) || !isOne(lead) && slices.Compare(termOrder(t), termOrder(lead)) < 0 {
			lead = t
		}
	}
	return positives, negatives, lead != nil && lead.Coef < 0
}
