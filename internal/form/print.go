package form

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// Style is how a form is written as a tree.
type Style struct {
	Ops tree.OpSet
	// Symbols spells fixed numbers as 2*pi or 1/3, which takes more nodes than a decimal.
	Symbols bool
	// Signed writes x^-2 for 1/x^2.
	Signed bool
	// Marks writes each free number as a parameter, with the index that Parameters.Collect gave it, even if it is 1.
	Marks    bool
	Template *tree.Template // for a framed form
}

// Tree writes a form with any operators, for a caller that only computes it.
func (s Sum) Tree() tree.Tree { return Style{Ops: tree.AllOps()}.Tree(s) }

// Tree writes a simplified form as a person would: in a fixed order, led by a
// positive term, with one fraction bar to a term and like powers merged.
func (style Style) Tree(s Sum) tree.Tree {
	if s.IsFramed() {
		return style.Template.Fill(style.Holes(s))
	}
	terms := style.terms(s)
	if len(terms) == 0 {
		return tree.Constant(0)
	}
	if lead := slices.IndexFunc(terms, func(t written) bool { return !t.negative }); lead > 0 {
		first := terms[lead]
		terms = slices.Insert(slices.Delete(terms, lead, lead+1), 0, first)
	}
	total := terms[0].signed()
	for _, t := range terms[1:] {
		if t.negative && style.Ops.Has(tree.Sub) {
			total = tree.Call(tree.Sub, total, t.tree)
		} else {
			total = tree.Call(tree.Add, total, t.signed())
		}
	}
	return total
}

// written is a term's magnitude, with its sign apart.
type written struct {
	tree     tree.Tree
	negative bool
	order    []float64
}

func (w written) signed() tree.Tree {
	switch {
	case !w.negative:
		return w.tree
	case w.tree.Root().Op == tree.Const:
		negated := slices.Clone(w.tree)
		negated[0].Value = -negated[0].Value
		return negated
	}
	return tree.Call(tree.Neg, w.tree)
}

func (style Style) signedTerm(t *Term, skip *Factor) tree.Tree {
	return written{tree: style.term(t, skip), negative: t.Coef < 0}.signed()
}

func (style Style) terms(s Sum) []written {
	var terms []written
	for t := s.First; t != nil; t = t.Next {
		terms = append(terms, written{style.term(t, nil), t.Coef < 0, termOrder(t)})
	}
	slices.SortStableFunc(terms, func(a, b written) int { return slices.Compare(a.order, b.order) })
	return terms
}

func sortedFactors(t *Term) []*Factor {
	var factors []*Factor
	for f := t.First; f != nil; f = f.Next {
		factors = append(factors, f)
	}
	slices.SortStableFunc(factors, func(a, b *Factor) int { return slices.Compare(factorOrder(a), factorOrder(b)) })
	return factors
}

// factorOrder puts variables first, in the order of their columns, then brackets,
// then functions, and higher powers before lower.
func factorOrder(f *Factor) []float64 {
	order := []float64{float64(f.Op), float64(f.Var)}
	var first []float64
	for t := f.Arg.First; t != nil; t = t.Next {
		if inner := termOrder(t); first == nil || slices.Compare(inner, first) < 0 {
			first = inner
		}
	}
	return append(append(order, first...), -f.Power)
}

// termOrder puts the constant last.
func termOrder(t *Term) []float64 {
	var order []float64
	for _, f := range sortedFactors(t) {
		order = append(order, factorOrder(f)...)
	}
	return append(order, math.Inf(1))
}

// fraction is a product over a product.
type fraction struct{ above, below []tree.Tree }

func (f *fraction) put(part tree.Tree, above bool) {
	if above {
		f.above = append(f.above, part)
	} else {
		f.below = append(f.below, part)
	}
}

func (style Style) joined(f fraction) tree.Tree {
	chain := func(start tree.Tree, op tree.Op, parts []tree.Tree) tree.Tree {
		for _, part := range parts {
			start = tree.Call(op, start, part)
		}
		return start
	}
	top := tree.Constant(1)
	if len(f.above) > 0 {
		top = chain(f.above[0], tree.Mul, f.above[1:])
	}
	if len(f.below) < 2 || !style.Ops.Has(tree.Mul) {
		return chain(top, tree.Div, f.below)
	}
	return tree.Call(tree.Div, top, chain(f.below[0], tree.Mul, f.below[1:]))
}

// term writes the magnitude of t, without the factor skip.
func (style Style) term(t *Term, skip *Factor) tree.Tree {
	factors := slices.DeleteFunc(sortedFactors(t), func(f *Factor) bool { return f == skip })
	var whole, rest fraction
	number, numberPower := style.coefficient(t, &whole)
	for len(factors) > 0 {
		// Factors of one power share it, as in (v/c)^2 and sqrt(l/g).
		power, lead := math.Abs(factors[0].Power), factors[0]
		isShared := power != 1 && !lead.Free && (power == 0.5 || style.Ops.Has(tree.Pow)) && style.Ops.Has(tree.Mul)
		shares := func(f *Factor) bool { return f == lead || isShared && math.Abs(f.Power) == power && !f.Free }
		group := fraction{}
		if isShared && power == numberPower {
			group, numberPower = number, 0
		}
		for _, f := range factors {
			if shares(f) {
				group.put(style.base(f), f.Power >= 0)
			}
		}
		if style.Marks && lead.Free {
			rest.put(tree.Call(tree.Pow, style.base(lead), tree.Parameter(int(lead.Param), power)), lead.Power >= 0)
		} else {
			style.raise(&rest, group, power)
		}
		factors = slices.DeleteFunc(factors, shares)
	}
	if numberPower != 0 {
		style.raise(&whole, number, numberPower)
	}
	return style.joined(fraction{append(whole.above, rest.above...), append(whole.below, rest.below...)})
}

// raise puts group^power into whole.
func (style Style) raise(whole *fraction, group fraction, power float64) {
	isRoot := power == 0.5 && style.Ops.Has(tree.Sqrt)
	if style.Signed && style.Ops.Has(tree.Pow) && len(group.below) > 0 && power != 1 && !isRoot {
		exponent := written{tree: style.exponent(power), negative: true}.signed()
		whole.put(tree.Call(tree.Pow, style.joined(fraction{group.below, group.above}), exponent), true)
		return
	}
	above := len(group.above) > 0
	if !above {
		group = fraction{above: group.below}
	}
	switch base := style.joined(group); {
	case isRoot:
		whole.put(tree.Call(tree.Sqrt, base), above)
	case power == 1 || !style.Ops.Has(tree.Pow) && IsWhole(power) && power <= maxRepeats:
		for range int(power) {
			whole.put(base, above)
		}
	default:
		whole.put(tree.Call(tree.Pow, base, style.exponent(power)), above)
	}
}

func (style Style) exponent(power float64) tree.Tree {
	style.Marks, style.Symbols = false, style.Symbols && !IsWhole(2*power)
	return style.term(&Term{Coef: power}, nil)
}

// coefficient puts the magnitude of t's coefficient into whole. Any part of it that is a power, such as pi^2 or
// sqrt(2), is returned instead, since factors may share that power.
func (style Style) coefficient(t *Term, whole *fraction) (base fraction, power float64) {
	size := math.Abs(t.Coef)
	if style.Marks && t.Free {
		whole.put(tree.Parameter(int(t.Param), cleaned(size)), true)
		return base, 0
	} else if IsUnit(size) {
		return base, 0
	}
	exact, ok := exactly(size)
	if !ok || t.Free || !style.Symbols || !style.canWrite(exact) {
		whole.put(tree.Constant(cleaned(size)), true)
		return base, 0
	}
	// A short decimal is as exact as a fraction, and takes fewer nodes.
	if exact.Pi == 0 && !exact.Root && 1000%exact.Den == 0 && (exact.Num > 1 || t.IsConstant()) {
		whole.put(tree.Constant(exact.Value), true)
		return base, 0
	}
	if exact.Root {
		whole, power = &base, 0.5
	}
	if exact.Num > 1 {
		whole.put(tree.Constant(float64(exact.Num)), true)
	}
	if exact.Den > 1 {
		whole.put(tree.Constant(float64(exact.Den)), false)
	}
	if exact.Pi != 0 {
		base.put(tree.Constant(math.Pi), exact.Pi > 0)
		power = cmp.Or(power, math.Abs(float64(exact.Pi)))
	}
	return base, power
}

func (style Style) canWrite(e Exact) bool {
	has := style.Ops.Has
	return has(tree.Mul) && (e.Den == 1 && e.Pi >= 0 || has(tree.Div)) && (!e.Root || has(tree.Sqrt))
}

func (style Style) base(f *Factor) tree.Tree {
	if peak := style.peakBase(f); peak != nil {
		return peak
	}
	switch log := f.variablePower(); {
	case f.IsVariable():
		return tree.Variable(int(f.Var))
	case f.Op == Bracket:
		return style.Tree(f.Arg)
	case f.IsChoice() && f.Op.IsOwn():
		return tree.Call(f.Op, style.signedTerm(f.argument(0), nil), style.signedTerm(f.argument(1), nil))
	case f.IsChoice():
		terms := style.terms(f.Arg)
		choice := terms[0].signed()
		for _, t := range terms[1:] {
			choice = tree.Call(f.Op, choice, t.signed())
		}
		return choice
	case log != nil && style.Ops.Has(tree.Pow):
		return tree.Call(tree.Pow, style.Tree(log.Arg), style.signedTerm(f.Arg.First, log))
	}
	return tree.Call(f.Op, style.Tree(f.Arg))
}
