package ode

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// system has the rate of each state. Free numbers of exactly one magnitude are tied: they are fitted as one number, as
// the rate of a reaction is in the equations of both its ends.
type system []form.Sum

func (w *worker) clone(s system) system {
	copied := make(system, len(s))
	for k, rate := range s {
		copied[k] = w.Clone(rate)
	}
	return copied
}

func (w *worker) unpack(packed []form.Packed) (s system) {
	for _, rate := range packed {
		s = append(s, w.Unpack(rate))
	}
	return s
}

func (s system) pack() (packed []form.Packed) {
	for _, rate := range s {
		packed = append(packed, form.Pack(nil, rate))
	}
	return packed
}

// place is where a free number stands.
type place struct {
	form.Parameter
	equation, number int
	sign             float64
	isOuter          bool // it is the coefficient of one of the rate's own terms
}

// layout numbers the free numbers of a system, the linear ones first.
type layout struct {
	system
	places  []place
	numbers []float64
	moves   []dynamics.Move
}

// mostNumbers is what form.Term.Param can index.
const mostNumbers = math.MaxUint8

func layOut(s system) *layout {
	l := &layout{system: s}
	var parameters form.Parameters
	var inner []place
	for k, rate := range s {
		parameters.Collect(rate)
		for i, p := range parameters.List {
			if i < parameters.Linear {
				l.places = append(l.places, place{Parameter: p, equation: k, isOuter: true})
			} else {
				inner = append(inner, place{Parameter: p, equation: k})
			}
		}
	}
	l.places = append(l.places, inner...)
	for i := range l.places {
		p := &l.places[i]
		value := *p.Value()
		if p.number = slices.IndexFunc(l.numbers, func(x float64) bool { return x == value || x == -value }); p.number < 0 {
			p.number, l.numbers, l.moves = len(l.numbers), append(l.numbers, value), append(l.moves, dynamics.Linear)
		}
		if p.sign = 1; value != l.numbers[p.number] {
			p.sign = -1
		}
		switch {
		case p.Factor != nil:
			p.Factor.Param, l.moves[p.number] = uint8(p.number), dynamics.Shift
			continue
		case p.IsPhase:
			l.moves[p.number] = dynamics.Shift
		case !p.isOuter:
			l.moves[p.number] = dynamics.Ratio
		}
		p.Term.Param = uint8(p.number)
	}
	return l
}

// set writes other values of the numbers into the system.
func (l *layout) set(numbers []float64) {
	copy(l.numbers, numbers)
	for _, p := range l.places {
		*p.Value() = p.sign * numbers[p.number]
	}
}

// compile returns the system as package shooting takes it.
func (l *layout) compile(definitions tree.Definitions) shooting.System {
	compiled := shooting.System{Moves: l.moves}
	for _, rate := range l.system {
		compiled.Rates = append(compiled.Rates, definitions.Expand(l.appendSum(nil, rate, tree.Add)))
	}
	return compiled
}

func (l *layout) appendSum(t tree.Tree, s form.Sum, joiner tree.Op) tree.Tree {
	if s.First == nil {
		return t.PushConst(0)
	}
	for term := s.First; term != nil; term = term.Next {
		if t = l.appendTerm(t, term); term != s.First {
			t = t.Push(joiner)
		}
	}
	return t
}

func (l *layout) appendTerm(t tree.Tree, term *form.Term) tree.Tree {
	t = l.appendNumber(t, term.Coef, term.Free, term.Param)
	for f := term.First; f != nil; f = f.Next {
		switch {
		case f.IsVariable():
			t = t.PushVar(int(f.Var))
		case f.Op == form.Bracket || f.IsChoice():
			t = l.appendSum(t, f.Arg, f.Op)
		default:
			t = l.appendSum(t, f.Arg, tree.Add).Push(f.Op)
		}
		switch {
		case !f.Free && f.Power == -1:
			t = t.Push(tree.Div)
		case !f.Free && f.Power == 1:
			t = t.Push(tree.Mul)
		default:
			t = l.appendNumber(t, f.Power, f.Free, f.Param).Push(tree.Pow).Push(tree.Mul)
		}
	}
	return t
}

func (l *layout) appendNumber(t tree.Tree, value float64, isFree bool, number uint8) tree.Tree {
	if !isFree {
		return t.PushConst(value)
	}
	if t = append(t, tree.Parameter(int(number), l.numbers[number])...); value != l.numbers[number] {
		t = t.Push(tree.Neg)
	}
	return t
}

// key is the same for systems that differ only in the values of their free numbers, or in the order of their parts.
func (l *layout) key() uint64 {
	key := uint64(len(l.numbers))
	for k, rate := range l.system {
		key += run.Mix(skeleton(rate, false, false) + uint64(k))
	}
	return key
}

// skeleton hashes a sum, with its free numbers or without. The signs of inner ones count, since a fit keeps those.
func skeleton(s form.Sum, isInner, hasNumbers bool) (hash uint64) {
	for t := s.First; t != nil; t = t.Next {
		own := termSkeleton(t, hasNumbers)
		if !t.Free || hasNumbers {
			own += math.Float64bits(t.Coef)
		} else if isInner && t.Coef < 0 {
			own++
		}
		hash += run.Mix(own)
	}
	return hash
}

// termSkeleton leaves out the term's own coefficient.
func termSkeleton(t *form.Term, hasNumbers bool) uint64 {
	hash := uint64(7)
	for f := t.First; f != nil; f = f.Next {
		own := run.Mix(uint64(f.Op)<<16 + uint64(f.Var) + skeleton(f.Arg, true, hasNumbers))
		if !f.Free || hasNumbers {
			own += math.Float64bits(f.Power)
		}
		hash += run.Mix(own)
	}
	return hash
}
