package guided

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/category"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// reduction is a smaller problem that a good form suggests. A long approximation
// of a law tends to hold the law's outer shape and its true arguments, such as
// x/sqrt(a*t), long before it holds its functions. A scout that keeps the one as a
// frame with a hole in it, and takes the others as its variables, has far less to search.
type reduction struct {
	frame     form.Packed
	hole      int           // the variable that stands for the hole
	variables []form.Packed // a term for each
	problem   *problem.Problem
	columns   columns
	weights   []float64 // how much the hole matters on each row, if that is to count
}

const mostReducedVariables = 6

// reduce derives a reduction from the forms that is.selector offers, on some rows.
// It reports whether that is any smaller than the problem.
func (is *island) reduce(r *reduction, rows *batch.Rows) bool {
	source := is.goodForm()
	r.hole = len(rows.Variables)
	frame, filling, parts := form.Sum{}, is.Fixed(1), []*form.Term(nil)
	switch draw := is.uniform(); {
	case draw < 0.45:
		if filling = is.cutHole(&source, r.hole); filling == nil {
			return false
		}
		frame, parts = source, is.monomials(form.SumOf(filling), is.Fixed(1))
	case draw < 0.86:
		outer := is.commonFactor(source)
		parts = is.monomials(source, outer)
		frame = form.SumOf(outer.Times(is.Variable(r.hole)))
	default:
		outer := is.agreedFactor(source)
		if outer.IsConstant() {
			return false
		}
		for _, index := range is.pool {
			if !hasVariable(outer, index) || occurrences(source, index) > source.Len() {
				parts = append(parts, is.variableTerm(index))
			}
		}
		frame = form.SumOf(outer.Times(is.Variable(r.hole)))
	}
	return is.shrink(r, rows, frame, is.valuesOf(form.SumOf(filling), rows.Variables), parts, !filling.IsConstant()) && len(r.variables) <= mostReducedVariables
}

// shrink makes the problem of what should stand in a frame's hole in place of its filling, as a function of
// some parts. If it is faithful, each row counts for as much as the hole matters there.
func (is *island) shrink(r *reduction, rows *batch.Rows, frame form.Sum, filling []float64, parts []*form.Term, isFaithful bool) bool {
	var features [][]float64
	r.frame, r.variables, r.weights = form.Pack(r.frame[:0], frame), r.variables[:0], slices.Clone(rows.Weights)
	for _, part := range parts {
		values := is.valuesOf(form.SumOf(part), rows.Variables)
		if isVarying(values) && !slices.ContainsFunc(features, func(other []float64) bool { return isPowerOf(other, values) }) {
			features, r.variables = append(features, values), append(r.variables, form.Pack(nil, form.SumOf(part)))
		}
	}
	target, slopes := is.solveForHole(frame, filling, rows)
	if len(features) == 0 || !isVarying(target) {
		return false
	}
	// Weights that already allow for the target's size would be lost on a hole of another size.
	if isFaithful || rows.Weights != nil && !is.problem.WeighsOnlyOutliers() {
		r.weights = slopes
		for i, slope := range slopes {
			if r.weights[i] *= slope; rows.Weights != nil {
				r.weights[i] *= rows.Weights[i]
			}
		}
	}
	r.problem = problem.AsGiven(category.Table{Columns: features}, target, is.ops, is.problem.MaxSize)
	r.columns = describeColumns(r.problem)
	return true
}

func (is *island) valuesOf(s form.Sum, columns [][]float64) []float64 {
	values := make([]float64, len(columns[0]))
	rpn.Values(is.Definitions.Expand(form.Style{Ops: tree.AllOps()}.Tree(s)), columns, values)
	return values
}

// solveForHole returns what the hole should hold on each row for the frame to meet
// the target, by one step of Newton's method from start, and the frame's slope there.
func (is *island) solveForHole(frame form.Sum, start []float64, rows *batch.Rows) (wanted, slopes []float64) {
	const nudge = 1e-7
	wanted = make([]float64, len(start))
	for i, x := range start {
		wanted[i] = x * (1 + nudge)
	}
	here := is.valuesOf(frame, append(slices.Clip(rows.Variables), start))
	slopes = is.valuesOf(frame, append(slices.Clip(rows.Variables), wanted))
	for i, x := range start {
		slopes[i] = (slopes[i] - here[i]) / (x * nudge)
		if wanted[i] = x; slopes[i] != 0 && x != 0 {
			wanted[i] += (rows.Target[i] - here[i]) / slopes[i]
		} else {
			slopes[i] = 0
		}
	}
	return wanted, slopes
}

// cutHole replaces one or all of the supple factors of some term by a variable, and
// returns them. It returns nil if the form has none.
func (b *breeder) cutHole(s *form.Sum, hole int) *form.Term {
	b.sites.Collect(s)
	sites := slices.DeleteFunc(b.sites.Factors, func(site form.Site) bool { return isRigid(site.Factor) })
	if len(sites) == 0 {
		return nil
	}
	site, filling, all := pick(&b.dice, sites...), b.Fixed(1), b.chance(0.5)
	for f := site.Term.First; f != nil; {
		next := f.Next
		if f == site.Factor || all && (!isRigid(f) || f.Free) {
			site.Term.Remove(f)
			filling.Times(f)
		}
		f = next
	}
	site.Term.Times(b.Variable(hole))
	return filling
}

// goodForm returns the most accurate of a few parents.
func (is *island) goodForm() form.Sum {
	best := is.selector.choose(&is.dice)
	for range 2 {
		if m := is.selector.choose(&is.dice); m.Loss < best.Loss {
			best = m
		}
	}
	return is.Unpack(best.Form)
}

// agreedFactor returns as much of a form's common factor as other good forms have too.
func (is *island) agreedFactor(s form.Sum) *form.Term {
	agreed := is.commonFactor(s)
	for range 3 {
		other := is.commonFactor(is.goodForm())
		for f := agreed.First; f != nil; f = f.Next {
			if like := other.Find(f); like == nil || like.Power != f.Power {
				agreed.Remove(f)
			}
		}
	}
	return agreed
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

// isRigid is true of a variable, and of a part with no number in it, such as (a - b) or min(a, b).
func isRigid(f *form.Factor) bool {
	if f.Op != form.Bracket && !f.IsChoice() || f.Arg.Len() > 3 || f.Arg.Constant() != nil {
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

// monomials returns the rigid part of each term of s, at every depth, less the
// common factor of the outermost.
func (b *breeder) monomials(s form.Sum, common *form.Term) (parts []*form.Term) {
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
			parts = append(parts, b.roundedPowers(part))
		}
	}
	return parts
}

// restore returns a form of the reduced problem as one of the whole.
func (b *breeder) restore(r *reduction, s form.Sum) form.Sum {
	b.sites.Collect(&s)
	for _, site := range b.sites.Factors {
		if f := site.Factor; f.IsVariable() {
			f.Become(b.Call(form.Bracket, b.Unpack(r.variables[f.Var])).To(f.Power, f.Free))
		}
	}
	whole := b.Unpack(r.frame)
	b.sites.Collect(&whole)
	for _, site := range b.sites.Factors {
		if f := site.Factor; f.IsVariable() && int(f.Var) == r.hole {
			f.Become(b.Call(form.Bracket, s).To(f.Power, false))
		}
	}
	return whole
}
