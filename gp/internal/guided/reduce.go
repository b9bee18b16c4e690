package guided

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// reduction is a smaller problem that a good form suggests. A long approximation
// of a law tends to hold the law's outer factor and its true arguments, such as
// x/sqrt(a*t), long before it holds its functions. A scout that divides the target
// by the one and takes the others as its variables has far less to search.
type reduction struct {
	outer     form.Packed   // a term
	variables []form.Packed // a term for each
	problem   *problem.Problem
	columns   columns
}

const mostReducedVariables = 6

// reduce derives a reduction from the forms that is.selector offers, on some rows.
// It reports whether that is any smaller than the problem.
func (is *island) reduce(r *reduction, rows *sample) bool {
	source := is.goodForm()
	outer, parts := is.commonFactor(source), []*form.Term(nil)
	if is.chance(0.7) {
		parts = is.monomials(nil, source)
	} else {
		// Only what other good forms agree on is taken out, and the variables stay as they are.
		for range 3 {
			other := is.commonFactor(is.goodForm())
			for f := outer.First; f != nil; f = f.Next {
				if like := other.Find(f); like == nil || like.Power != f.Power {
					outer.Remove(f)
				}
			}
		}
		inOuter := variablesOf(nil, form.Pack(nil, form.SumOf(outer)))
		for _, index := range is.pool {
			if !slices.Contains(inOuter, index) || occurrences(source, index) > source.Len() {
				parts = append(parts, is.variableTerm(index))
			}
		}
	}

	valuesOf := func(t *form.Term) []float64 {
		values := make([]float64, rows.len())
		rpn.Values(form.Style{Ops: tree.AllOps()}.Tree(form.SumOf(t)), rows.rows.Variables, values)
		return values
	}
	var features [][]float64
	r.outer, r.variables = form.Pack(r.outer[:0], form.SumOf(outer)), r.variables[:0]
	for _, part := range parts {
		values := valuesOf(part)
		if isVarying(values) && !slices.ContainsFunc(features, func(other []float64) bool { return isPowerOf(other, values) }) {
			features, r.variables = append(features, values), append(r.variables, form.Pack(nil, form.SumOf(part)))
		}
	}
	target := valuesOf(outer)
	for i, y := range rows.rows.Target {
		target[i] = y / target[i]
	}
	isSame := outer.IsConstant() && !slices.ContainsFunc(r.variables, func(p form.Packed) bool { return len(p) > 2 })
	if isSame || len(features) == 0 || len(features) > mostReducedVariables || !isVarying(target) {
		return false
	}
	r.problem = problem.AsGiven(features, target, is.ops, is.problem.MaxSize)
	r.columns = describeColumns(r.problem)
	return true
}

// goodForm returns the more accurate of two parents, with its powers rounded.
func (is *island) goodForm() form.Sum {
	m, other := is.selector.choose(&is.dice), is.selector.choose(&is.dice)
	if other.Loss < m.Loss {
		m = other
	}
	return is.Unpack(m.Form)
}

func isVarying(values []float64) bool {
	low, high := slices.Min(values), slices.Max(values)
	return low < high && high-low < math.MaxFloat64
}

func isPowerOf(a, b []float64) bool {
	logs := func(values []float64) (logs []float64) {
		for _, x := range values {
			logs = append(logs, math.Log(math.Abs(x)+1e-300))
		}
		return logs
	}
	return math.Abs(stat.Correlation(logs(a), logs(b), nil)) > 1-1e-9
}

func occurrences(s form.Sum, index int) (n int) {
	for _, node := range form.Pack(nil, s) {
		if node.IsVariable() && int(node.Var) == index {
			n++
		}
	}
	return n
}

// isRigid is true of a variable, and of a short bracket with no number in it, such as (a - b).
func isRigid(f *form.Factor) bool {
	if f.Op != form.Bracket || f.Arg.Len() > 3 || f.Arg.Constant() != nil {
		return f.IsVariable()
	}
	for t := f.Arg.First; t != nil; t = t.Next {
		if only := t.Only(); math.Abs(math.Abs(t.Coef)-1) > 0.02 || only == nil || !only.IsVariable() || only.Power != 1 {
			return false
		}
	}
	return true
}

// rigidPart returns a copy of a term's rigid factors.
func (b *breeder) rigidPart(t *form.Term) *form.Term {
	part := b.Fixed(1)
	for f := t.First; f != nil; f = f.Next {
		if isRigid(f) {
			part.Times(b.CloneFactor(f))
			for inner := part.First.Arg.First; inner != nil; inner = inner.Next {
				inner.Coef, inner.Free = math.Round(inner.Coef), false
			}
		}
	}
	return part
}

// commonFactor returns the rigid factors that all terms of s share, with rounded powers.
func (b *breeder) commonFactor(s form.Sum) *form.Term {
	common := b.rigidPart(s.First)
	for f := common.First; f != nil; f = f.Next {
		f.To(math.Round(2*f.Power)/2, false)
		for t := s.First; t != nil && f.Power != 0; t = t.Next {
			if like := t.Find(f); like == nil || math.Abs(like.Power-f.Power) > 0.25 {
				f.Power = 0
			}
		}
		if f.Power == 0 {
			common.Remove(f)
		}
	}
	return common
}

// monomials appends the rigid part of each term of s, at every depth, less the
// common factor of the outermost.
func (b *breeder) monomials(dst []*form.Term, s form.Sum) []*form.Term {
	common := b.commonFactor(s)
	b.sites.Collect(&s)
	for _, site := range b.sites.Terms {
		if site.Owner != nil && isRigid(site.Owner) {
			continue
		}
		part := b.rigidPart(site.Term)
		for f := part.First; f != nil && site.Owner == nil; f = f.Next {
			if common.Find(f) != nil {
				part.Remove(f)
			}
		}
		if only := part.Only(); only != nil {
			only.To(1, false)
		}
		if !part.IsConstant() {
			dst = append(dst, b.roundedPowers(part))
		}
	}
	return dst
}

// restore returns a form of the reduced problem as one of the whole.
func (b *breeder) restore(r *reduction, s form.Sum) form.Sum {
	b.sites.Collect(&s)
	for _, site := range b.sites.Factors {
		if f := site.Factor; f.IsVariable() {
			f.Become(b.Call(form.Bracket, b.Unpack(r.variables[f.Var])).To(f.Power, f.Free))
		}
	}
	return form.SumOf(b.Unpack(r.outer).First.Times(b.Call(form.Bracket, s)))
}
