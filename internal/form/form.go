// Package form holds a formula as a sum of products, the shape in which it is
// simplified, fitted and varied by the guided search:
//
//	sum    = term + term + ...
//	term   = coefficient * factor * factor * ...
//	factor = (variable | (sum) | function(sum)) ^ power
//
// Each coefficient and power is free (fitted) or fixed. Division and roots are
// only powers, so a fit can move smoothly between formulas that are far apart as
// binary trees.
//
// A form is stored Packed, as a flat postfix slice. To be edited it is unpacked
// into linked nodes in an Arena, where moving a part costs nothing and nothing is
// allocated.
package form

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// Bracket is the Op of a factor that is a plain sum.
const Bracket = tree.Add

// Sum is a list of terms, in no order. An empty one is zero.
type Sum struct{ First *Term }

// Term is a coefficient times a list of factors, in no order.
type Term struct {
	Coef  float64
	First *Factor
	Next  *Term
	hash  uint64 // of the factors; set by Simplify
	Free  bool
	Param uint8 // the index of a free Coef; set by Parameters.Collect
}

// Factor is a power of a variable, or of an operator on a sum. Under an operator of
// two arguments, the terms of Arg are its arguments, and are not added.
type Factor struct {
	Power float64
	Arg   Sum
	Next  *Factor
	hash  uint64 // of the base; set by Simplify
	Var   uint16
	Op    tree.Op
	Free  bool
	Param uint8 // the index of a free Power; set by Parameters.Collect
}

// SumOf links terms, which must be in no other list.
func SumOf(terms ...*Term) Sum {
	var s Sum
	for _, t := range terms {
		s.Add(t)
	}
	return s
}

// Add links t into the sum, and overwrites t.Next.
func (s *Sum) Add(t *Term) { t.Next, s.First = s.First, t }

// AddAll moves every term of other into the sum.
func (s *Sum) AddAll(other Sum) {
	for t := other.First; t != nil; {
		next := t.Next
		s.Add(t)
		t = next
	}
}

// Remove unlinks one of the sum's terms. Its Next stays, so a loop can go on.
func (s *Sum) Remove(t *Term) {
	link := &s.First
	for *link != t {
		link = &(*link).Next
	}
	*link = t.Next
}

// Len counts the terms.
func (s Sum) Len() int {
	n := 0
	for t := s.First; t != nil; t = t.Next {
		n++
	}
	return n
}

// Only returns the sum's term if it has exactly one, and otherwise nil.
func (s Sum) Only() *Term {
	if s.First == nil || s.First.Next != nil {
		return nil
	}
	return s.First
}

// Constant returns the sum's constant term, or nil.
func (s Sum) Constant() *Term {
	t := s.First
	for t != nil && !t.IsConstant() {
		t = t.Next
	}
	return t
}

// Scale multiplies every term.
func (s Sum) Scale(by float64, free bool) {
	for t := s.First; t != nil; t = t.Next {
		t.Scale(by, free)
	}
}

// Scale multiplies the coefficient. A product with a free number is free.
func (t *Term) Scale(by float64, free bool) { t.Coef, t.Free = t.Coef*by, t.Free || free }

// Times links f into the term, and overwrites f.Next. It returns t.
func (t *Term) Times(f *Factor) *Term {
	f.Next, t.First = t.First, f
	return t
}

// TimesAll moves every factor of other into the term. It returns t.
func (t *Term) TimesAll(other *Term) *Term {
	for f := other.First; f != nil; {
		next := f.Next
		t.Times(f)
		f = next
	}
	return t
}

// Remove unlinks one of the term's factors. Its Next stays, so a loop can go on.
func (t *Term) Remove(f *Factor) {
	link := &t.First
	for *link != f {
		link = &(*link).Next
	}
	*link = f.Next
}

// Become makes t the same as other, in t's place in its list.
func (t *Term) Become(other *Term) { t.Coef, t.Free, t.First = other.Coef, other.Free, other.First }

// Len counts the factors.
func (t *Term) Len() int {
	n := 0
	for f := t.First; f != nil; f = f.Next {
		n++
	}
	return n
}

// Only returns the term's factor if it has exactly one, and otherwise nil.
func (t *Term) Only() *Factor {
	if t.First == nil || t.First.Next != nil {
		return nil
	}
	return t.First
}

// Find returns the factor with the same base as f, or nil. Both must be simplified.
func (t *Term) Find(f *Factor) *Factor {
	found := t.First
	for found != nil && !found.SameBase(f) {
		found = found.Next
	}
	return found
}

// IsConstant reports whether the term has no factors.
func (t *Term) IsConstant() bool { return t.First == nil }

// HasFreePower reports whether one of the term's own factors has a free power.
func (t *Term) HasFreePower() bool {
	for f := t.First; f != nil; f = f.Next {
		if f.Free {
			return true
		}
	}
	return false
}

// Become makes f the same as other, in f's place in its list.
func (f *Factor) Become(other *Factor) {
	next := f.Next
	*f = *other
	f.Next = next
}

// To sets the power, and returns f.
func (f *Factor) To(power float64, free bool) *Factor {
	f.Power, f.Free = power, free
	return f
}

// SameBase reports whether two simplified factors have one base.
func (f *Factor) SameBase(other *Factor) bool { return f.hash == other.hash }

// IsVariable reports whether the base is a variable.
func (f *Factor) IsVariable() bool { return f.Op == tree.Var }

// LeastOrigin is the least that IsOffset takes for an origin, which is below any calendar year.
const LeastOrigin = 1e3

// IsOffset reports whether the base is a variable less a large fixed origin, such
// as (t - 1700000000). Opening it would cancel digits, or overflow an exponential.
func (f *Factor) IsOffset() bool {
	origin := f.Arg.Constant()
	if f.Op != Bracket || origin == nil || origin.Free || math.Abs(origin.Coef) < LeastOrigin || f.Arg.Len() != 2 {
		return false
	}
	t := f.Arg.First
	if t == origin {
		t = t.Next
	}
	return !t.Free && IsUnit(t.Coef) && t.Only() != nil && t.First.IsVariable() && t.First.Power == 1
}

// IsChoice reports whether the base is a minimum, a maximum, or an own operator of two arguments.
func (f *Factor) IsChoice() bool { return f.Op > tree.Pow && f.Op.Arity() == 2 }

// IsWave reports whether the base is periodic.
func (f *Factor) IsWave() bool { return f.Op == tree.Sin || f.Op == tree.Cos || f.Op == tree.Tan }

// IsWhole reports whether x is an integer.
func IsWhole(x float64) bool { return x == math.Floor(x) }

// IsUnit reports whether x is 1 or -1, but for rounding.
func IsUnit(x float64) bool { return math.Abs(math.Abs(x)-1) < 1e-13 }
