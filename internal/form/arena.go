package form

import "github.com/gpreg/gpreg/tree"

// Sign is what is known of a variable's values.
type Sign uint8

// The signs, from the least knowledge to the most.
const (
	AnySign Sign = iota
	NonNegative
	Positive
)

// SignOf returns the sign of a variable with the given least value.
func SignOf(least float64) Sign {
	switch {
	case least > 0:
		return Positive
	case least == 0:
		return NonNegative
	}
	return AnySign
}

// Arena owns the nodes of forms that are being edited. Each goroutine needs its own.
type Arena struct {
	// Signs has an entry for each variable. Some rewrites hold only for one sign.
	Signs []Sign
	// Fine makes Simplify compare numbers to 14 digits and not 7, as a variable
	// with a large offset needs: its (t - 1700000010) is not (t - 1700000020).
	Fine bool
	// KeepsGroups stops Simplify from opening (a/b)^p while p is free, since a and b may have units.
	KeepsGroups bool
	// KeepsScales stops Simplify from taking a number out of a bracket, a minimum or a maximum that has no coefficient.
	KeepsScales bool
	Definitions tree.Definitions

	terms   slab[Term]
	factors slab[Factor]
}

// slab hands out nodes that never move.
type slab[T any] struct {
	chunks []*[chunkLen]T
	used   uint
}

const chunkLen = 1024

func (s *slab[T]) next() *T {
	chunk, index := s.used/chunkLen, s.used%chunkLen
	if chunk == uint(len(s.chunks)) {
		s.chunks = append(s.chunks, new([chunkLen]T))
	}
	s.used++
	return &s.chunks[chunk][index]
}

// Mark is a point in an arena's life. The zero Mark is its beginning.
type Mark struct{ terms, factors uint }

// Mark returns the present point.
func (a *Arena) Mark() Mark { return Mark{a.terms.used, a.factors.used} }

// Release takes back every node made since the mark.
func (a *Arena) Release(m Mark) { a.terms.used, a.factors.used = m.terms, m.factors }

// Fixed returns a constant term, which Times can extend.
func (a *Arena) Fixed(coef float64) *Term {
	t := a.terms.next()
	*t = Term{Coef: coef}
	return t
}

// Free returns a constant term whose coefficient is fitted.
func (a *Arena) Free(coef float64) *Term {
	t := a.terms.next()
	*t = Term{Coef: coef, Free: true}
	return t
}

// TermOf returns the term that is f alone.
func (a *Arena) TermOf(f *Factor) *Term { return a.Fixed(1).Times(f) }

// Variable returns the factor of one column.
func (a *Arena) Variable(index int) *Factor {
	f := a.factors.next()
	*f = Factor{Op: tree.Var, Var: uint16(index), Power: 1}
	return f
}

// Call returns the factor op(arg).
func (a *Arena) Call(op tree.Op, arg Sum) *Factor {
	f := a.factors.next()
	*f = Factor{Op: op, Arg: arg, Power: 1}
	return f
}

// Group returns the factor (terms...).
func (a *Arena) Group(terms ...*Term) *Factor { return a.Call(Bracket, SumOf(terms...)) }

// Clone returns a deep copy, with everything in the same order.
func (a *Arena) Clone(s Sum) Sum {
	var clone Sum
	for t, link := s.First, &clone.First; t != nil; t = t.Next {
		*link = a.CloneTerm(t)
		link = &(*link).Next
	}
	return clone
}

// CloneTerm returns a deep copy that is in no list.
func (a *Arena) CloneTerm(t *Term) *Term {
	clone := a.terms.next()
	*clone = *t
	clone.Next = nil
	for f, link := t.First, &clone.First; f != nil; f = f.Next {
		*link = a.CloneFactor(f)
		link = &(*link).Next
	}
	return clone
}

// CloneFactor returns a deep copy that is in no list.
func (a *Arena) CloneFactor(f *Factor) *Factor {
	clone := a.factors.next()
	*clone = *f
	clone.Next = nil
	if f.Arg.First != nil {
		clone.Arg = a.Clone(f.Arg)
	}
	return clone
}
