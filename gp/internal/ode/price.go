package ode

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// What the parts of a system cost beyond their size, in nodes. One path says little about a rate's form, so the forms
// that the sciences use most, which are polynomials of low degree, must be the cheapest.
const (
	timeNodes = 6 // Along one path the time can stand in for any state, and few laws depend on it.
	// A term or a number that the system has already is named, and not written again.
	repeatNodes = 1
	tieNodes    = 3 // for a number that unlike terms share, which they seldom do but by chance
	unitNodes   = 2 // for a coefficient of 1, which holds only in the right units
	kindNodes   = 1 // for each kind of function, the first time that the system has it

	degreeNodes   = 1 // for each degree above the second
	poleNodes     = 1
	rootNodes     = 2 // for an exponent that is not whole, or a power of a sum
	functionNodes = 2
	nestedNodes   = 1 // for a function or a free number inside a function
)

// measures are those of each equation that is searched for.
type measures []criterion.Formula

// length returns the nats that describe a system and the rows.
func (w *worker) length(m measures, e criterion.Evidence) float64 {
	length := e.Nats
	for _, f := range m {
		length += w.criterion.Length(f, e) - e.Nats
	}
	return length
}

// measure reports false if the system breaks the user's rules. isShared may be nil if no number is.
func (w *worker) measure(l *layout, isShared []bool) (all measures, isAllowed bool) {
	defer w.Release(w.Mark())
	var earlier []uint64
	var kinds uint16
	counted := make([]bool, len(l.numbers))
	for _, k := range w.sought {
		extra, isAllowed := w.check(k, l.system[k])
		if !isAllowed {
			return nil, false
		}
		f := w.measureRate(l.system[k], earlier)
		for t := l.system[k].First; t != nil; t = t.Next {
			earlier = append(earlier, termSkeleton(t, true))
		}
		f.Free = 0
		for i, p := range l.places {
			isTwin := func(other place) bool {
				return other.number == p.number && termSkeleton(other.Term, false) == termSkeleton(p.Term, false)
			}
			switch {
			case p.equation != k:
			case !counted[p.number]:
				if f.Free, counted[p.number] = f.Free+1, true; isShared != nil && isShared[p.number] {
					f.Shared++
				}
			case !slices.ContainsFunc(l.places[:i], isTwin):
				f.Extra += tieNodes
			case p.isOuter:
				f.Extra += repeatNodes
			}
		}
		f.Extra += extra + kindNodes*bits.OnesCount16(f.Kinds&^kinds)
		all, kinds = append(all, f), kinds|f.Kinds
	}
	return all, len(l.numbers) <= mostNumbers
}

// measureRate takes the terms of the earlier equations, by their skeletons with their numbers.
func (w *worker) measureRate(rate form.Sum, earlier []uint64) criterion.Formula {
	measure := func(s form.Sum) criterion.Formula {
		var f criterion.Formula
		w.surcharge(&f, s, 0)
		extra := f.Extra
		s = w.factored(s)
		f.Measures, f.Tangle = form.Measure(s, w.Ops), form.Tangle(s)
		f.Extra = extra
		return f
	}
	named, repeats, units := w.Clone(rate), 0, 0
	for t := named.First; t != nil; t = t.Next {
		if form.IsUnit(t.Coef) && !t.Free {
			units++
		}
		if form.TermSize(&form.Term{Coef: 1, First: t.First}, w.Ops) > 1 && slices.Contains(earlier, termSkeleton(t, true)) {
			t.First, repeats = w.Variable(len(w.Variables)+repeats), repeats+1
		}
	}
	f := measure(w.Clone(rate))
	if repeats > 0 {
		if other := measure(named); other.Size+other.Extra+other.Functions < f.Size+f.Extra+f.Functions {
			f = other
		}
	}
	f.Extra += unitNodes*units - repeats
	return f
}

// check applies the user's operators, size limit and rules, and returns what those add to the size.
func (w *worker) check(k int, rate form.Sum) (extra int, isAllowed bool) {
	m := form.Measure(rate, w.Ops)
	if m.Needs&^w.Ops != 0 || m.Size > w.MaxSize {
		return 0, false
	} else if w.Rules == nil || w.Rules[k].Kinds == 0 && !w.Rules[k].IsPriced() {
		return 0, true
	}
	written := form.Style{Ops: w.Ops}.Tree(w.factored(w.Clone(rate)))
	if w.Time >= w.Features && written.Uses(w.Time) > 0 { // The rules know nothing of it.
		return 0, w.Rules[k].Kinds == 0
	}
	priced, extra := w.Rules[k].Price(written)
	return extra, priced.Size() <= w.MaxSize && w.Rules[k].Broken(priced, rules.All, false) == 0
}

// surcharge adds what the terms of a sum cost beyond their size. depth counts the functions around it.
func (w *worker) surcharge(f *criterion.Formula, s form.Sum, depth int) {
	for t := s.First; t != nil; t = t.Next {
		degree := 0.0
		for factor := t.First; factor != nil; factor = factor.Next {
			if factor.IsVariable() {
				degree += math.Abs(factor.Power)
			}
			w.surchargeFactor(f, factor, depth)
		}
		if f.Extra += degreeNodes * int(max(degree-2, 0)); depth > 0 && t.Free {
			f.Extra += nestedNodes
		}
	}
}

func (w *worker) surchargeFactor(f *criterion.Formula, factor *form.Factor, depth int) {
	isBracket := factor.Op == form.Bracket
	if factor.Power < 0 && !isBracket {
		f.Extra += poleNodes
	}
	if factor.Free || !form.IsWhole(factor.Power) || isBracket && math.Abs(factor.Power) != 1 {
		f.Extra += rootNodes
	}
	switch only := factor.Arg.Only(); {
	case factor.IsVariable():
		if int(factor.Var) == w.Time {
			f.Extra += timeNodes
		}
		return
	case isBracket && factor.Power == 1:
		w.surcharge(f, factor.Arg, depth)
		return
	case (factor.Op == tree.Exp || factor.Op == tree.Tanh) && only != nil && !only.Free:
		f.Extra += functionNodes + unitNodes + nestedNodes
	case !isBracket:
		f.Extra += functionNodes
	}
	if depth > 0 {
		f.Extra += nestedNodes
	}
	for inner := factor.Arg.First; inner != nil && factor.IsWave(); inner = inner.Next {
		if x := inner.Only(); x != nil && x.IsVariable() && int(x.Var) < len(w.ranges) {
			f.WaveNats += criterion.WaveNats(math.Abs(inner.Coef) * w.ranges[x.Var].width() / (2 * math.Pi))
		}
	}
	w.surcharge(f, factor.Arg, depth+1)
}

func termsOf(s form.Sum) (terms []*form.Term) {
	for t := s.First; t != nil; t = t.Next {
		terms = append(terms, t)
	}
	return terms
}
