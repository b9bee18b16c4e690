package form

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// Measures describe a simplified form, as it would be printed with some operators.
type Measures struct {
	Size      int // the printed nodes, or a few more where Tree finds a shorter spelling
	Surcharge int // for functions, which must earn their place
	Extra     int // what the user's own costs and units add; Measure leaves it at 0
	Freedom   int // for fitted numbers; a power can imitate more, and counts twice
	Free      int // how many numbers are fitted
	Shared    int // how many of those serve every group of the data; Measure leaves it at 0
	Rounded   int // for other coefficients besides 0, 1 and -1, and twice for powers besides halves
	Functions int
	Variables int     // counted each time that they occur
	Nesting   int     // of the deepest part: 2 for each bracket and 3 for each function
	Rarity    float64 // of the whole and half powers: for each n/d, the logarithm of n*d/2 if that is above 0
	Kinds     uint16
	Needs     tree.OpSet // the operators that it is printed with, signs apart
}

// Complexity is what the search trades against error.
func (m Measures) Complexity() int { return max(m.Size+m.Surcharge+m.Extra+m.Freedom, 1) }

// These bits of Measures.Kinds are the families of functions. A search keeps the best formula of each
// mixture, so that one with the right function survives while polynomials still fit better.
const (
	kindReciprocal = 1 << iota
	kindRoot
	kindNegativePower
	kindOtherPower
	kindWave
	kindExponential
	kindLogarithm
	kindSigmoid
	kindArc
	kindKink
	kindOwn
)

// Surcharged is the Kinds whose functions carry a surcharge.
const Surcharged = kindWave | kindSigmoid | kindArc | kindKink

var functions = [...]struct {
	surcharge int
	kind      uint16
}{
	tree.Sin: {1, kindWave}, tree.Cos: {1, kindWave}, tree.Tan: {2, kindWave},
	tree.Exp: {0, kindExponential}, tree.Sinh: {2, kindExponential}, tree.Cosh: {2, kindExponential},
	tree.Log: {0, kindLogarithm}, tree.Log10: {0, kindLogarithm},
	tree.Tanh: {1, kindSigmoid}, tree.Erf: {1, kindSigmoid},
	tree.Asin: {2, kindArc}, tree.Acos: {2, kindArc}, tree.Atan: {2, kindArc},
	tree.Abs: {1, kindKink}, tree.Min: {1, kindKink}, tree.Max: {1, kindKink},
	tree.Floor: {3, kindKink}, tree.Step: {2, kindKink},
}

const (
	bracketDepth    = 2
	functionDepth   = 3
	nestedSurcharge = 1 // for a function inside a function
)

// Measure walks s once. The operators decide how powers are spelled.
func Measure(s Sum, ops tree.OpSet) Measures {
	m := measurer{ops: ops}
	m.Size = m.sum(s, 0, false)
	return m.Measures
}

// TermSize returns the printed nodes of one term.
func TermSize(t *Term, ops tree.OpSet) int {
	m := measurer{ops: ops}
	return m.term(t, nil, 0, false)
}

type measurer struct {
	Measures
	ops tree.OpSet
}

func (m *measurer) need(op tree.Op) { m.Needs |= 1 << op }

func (m *measurer) sum(s Sum, depth int, inFunction bool) int {
	if s.First != nil && s.First.Next != nil {
		m.need(m.joiner(s))
	}
	return m.list(s, depth, inFunction)
}

// joiner returns the operator between the terms of s. Without +, a sum can still
// be written if all its terms but one are subtracted.
func (m *measurer) joiner(s Sum) tree.Op {
	if m.ops.Has(tree.Add) {
		return tree.Add
	}
	positives := 0
	for t := s.First; t != nil; t = t.Next {
		if !(t.Coef < 0) {
			positives++
		}
	}
	if positives > 1 || !m.ops.Has(tree.Sub) {
		return tree.Add
	}
	return tree.Sub
}

// list measures terms with one operator between each pair.
func (m *measurer) list(s Sum, depth int, inFunction bool) int {
	m.Nesting = max(m.Nesting, depth)
	size := -1
	for t := s.First; t != nil; t = t.Next {
		size += m.term(t, nil, depth, inFunction) + 1
	}
	return max(size, 1)
}

// term measures t without the factor skip.
func (m *measurer) term(t *Term, skip *Factor, depth int, inFunction bool) int {
	size, numerators := 0, 0
	for f := t.First; f != nil; f = f.Next {
		if f == skip {
			continue
		}
		base := 1
		if f.IsVariable() {
			m.Variables++
		} else {
			base = m.call(f, depth, inFunction)
		}
		if f.Power != 1 || f.Free {
			if raised := m.power(f, base); !sharesPower(t, f, m.ops) {
				base = raised
			}
		}
		size += base + 1
		if f.Power >= 0 {
			numerators++
		}
	}
	isUnit := IsUnit(t.Coef)
	if t.Free {
		m.Free++
		if !isUnit {
			m.Freedom++
		}
	} else if !isUnit && t.Coef != 0 {
		m.Rounded++
	}
	if numerators > 1 || numerators == 1 && !isUnit {
		m.need(tree.Mul)
	}
	if numerators == 0 || !isUnit {
		return size + 1
	}
	return size - 1
}

func (m *measurer) call(f *Factor, depth int, inFunction bool) int {
	if f.Op == Bracket {
		switch {
		case f.Power == -1:
			m.Kinds |= kindReciprocal
		case f.Power < 0:
			m.Kinds |= kindNegativePower
		case f.Power == 0.5:
			m.Kinds |= kindRoot
		default:
			m.Kinds |= kindOtherPower
		}
		return m.sum(f.Arg, depth+bracketDepth, inFunction)
	}
	if f.Op == Frame || f.Op.IsOwn() {
		return m.macro(f, depth)
	}
	m.Kinds |= functions[f.Op].kind
	m.Functions++
	if log := f.variablePower(); log != nil && m.ops.Has(tree.Pow) {
		size := m.term(f.Arg.First, log, depth+bracketDepth, inFunction) + m.sum(log.Arg, depth+bracketDepth, inFunction)
		m.need(tree.Pow)
		m.Surcharge++
		return size + 1
	}
	m.need(f.Op)
	m.Surcharge += functions[f.Op].surcharge
	if f.IsChoice() {
		return m.list(f.Arg, depth+bracketDepth, inFunction)
	}
	if inFunction {
		m.Surcharge += nestedSurcharge
	}
	return m.sum(f.Arg, depth+functionDepth, true) + 1
}

// macro measures a user's operator or a template's holes. A template's own nodes are not in the form, and are left out.
func (m *measurer) macro(f *Factor, depth int) (size int) {
	if f.Op == Frame {
		for t := f.Arg.First; t != nil; t = t.Next {
			size += m.sum(t.First.Arg, depth, false)
		}
		return size
	}
	m.Kinds |= kindOwn
	if f.IsChoice() {
		return m.list(f.Arg, depth+functionDepth, true)
	}
	return m.sum(f.Arg, depth+functionDepth, true) + 1
}

// sharesPower reports whether f is written under the power of an earlier factor of t.
func sharesPower(t *Term, f *Factor, ops tree.OpSet) bool {
	if f.Free || !ops.Has(tree.Mul) || !ops.Has(tree.Pow) {
		return false
	}
	for earlier := t.First; earlier != f; earlier = earlier.Next {
		if !earlier.Free && math.Abs(earlier.Power) == math.Abs(f.Power) {
			return true
		}
	}
	return false
}

// power returns the size of f, given that of its base.
func (m *measurer) power(f *Factor, base int) int {
	if f.Power < 0 {
		m.need(tree.Div)
	}
	if f.Free {
		m.Free++
		m.Freedom += 2
		m.need(tree.Pow)
	} else if !IsWhole(2 * f.Power) {
		m.Rounded += 2
	} else if size := math.Abs(f.Power); size > 1 && !IsWhole(size) {
		m.Rarity += math.Log(2 * size)
	} else if size > 2 {
		m.Rarity += math.Log(size / 2)
	}
	switch power := math.Abs(f.Power); {
	case power == 1:
		return base
	case power == 0.5 && m.ops.Has(tree.Sqrt):
		m.need(tree.Sqrt)
		return base + 1
	case !m.ops.Has(tree.Pow) && IsWhole(power) && power > 1 && power <= maxRepeats:
		m.need(tree.Mul)
		return int(power)*(base+1) - 1
	}
	m.need(tree.Pow)
	return base + 2
}

// maxRepeats is the highest power that is written x*x*... when there is no ^.
const maxRepeats = 16
