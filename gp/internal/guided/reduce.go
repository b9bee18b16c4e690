package guided

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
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
// x/sqrt(a*t), long before it holds its functions. A scout that keeps the outer shape as a
// frame with a hole in it, and takes the arguments as its variables, has far less to search.
type reduction struct {
	frame     form.Packed
	hole      int           // the variable that stands for the hole
	variables []form.Packed // a term for each
	problem   *problem.Problem
	columns   columns
	weights   []float64 // how much the hole matters on each row, if that is to count
}

// reduceByGoodForm derives a reduction from good forms of the archive, and reports whether it is small enough.
func (s *Search) reduceByGoodForm(w *worker, t *task) bool {
	if len(t.found.Members) == 0 || s.problem.Template != nil {
		return false
	}
	w.selector.begin(t.found, &fewRowsPolicy)
	source := w.goodForm()
	hole := len(w.rows.rows.Variables)
	frame, filling, parts := form.Sum{}, w.Fixed(1), []*form.Term(nil)
	switch wheel := w.spin(); {
	case wheel.within(cutHoleShare):
		if filling = w.cutHole(&source, hole); filling == nil {
			return false
		}
		frame, parts = source, w.monomials(form.SumOf(filling), w.Fixed(1))
	case wheel.within(commonFactorShare):
		outer := w.commonFactor(source)
		parts = w.monomials(source, outer)
		frame = form.SumOf(outer.Times(w.Variable(hole)))
	default:
		outer := w.agreedFactor(source)
		if outer.IsConstant() {
			return false
		}
		for _, index := range w.pool {
			if !hasVariable(outer, index) || occurrences(source, index) > source.Len() {
				parts = append(parts, w.variableTerm(index))
			}
		}
		frame = form.SumOf(outer.Times(w.Variable(hole)))
	}
	isMade := w.reduce(frame, w.termValues(filling), parts, !filling.IsConstant())
	return isMade && len(w.reduction.variables) <= mostReducedVariables
}

// reduce sets the worker's reduction to the problem of what should stand in a frame's hole, as a function of some
// parts. filling is what stands there now. With weighsHole, each row counts for as much as the hole matters there.
func (w *worker) reduce(frame form.Sum, filling []float64, parts []*form.Term, weighsHole bool) bool {
	r, rows := &w.reduction, &w.rows.rows
	r.frame, r.hole = form.Pack(r.frame[:0], frame), len(rows.Variables)
	r.variables, r.weights = r.variables[:0], slices.Clone(rows.Weights)
	var features [][]float64
	for _, part := range parts {
		values := w.termValues(part)
		isRedundant := func(other []float64) bool { return isPowerOf(other, values) }
		if isVarying(values) && !slices.ContainsFunc(features, isRedundant) {
			features, r.variables = append(features, values), append(r.variables, form.Pack(nil, form.SumOf(part)))
		}
	}
	target, slopes := w.solveForHole(frame, filling, rows)
	if len(features) == 0 || !isVarying(target) {
		return false
	}
	// Weights that allow for the target's size do not suit a hole of another size, so they are converted.
	if weighsHole || rows.Weights != nil && !w.problem.WeighsOnlyOutliers() {
		floats.Mul(slopes, slopes)
		if rows.Weights != nil {
			floats.Mul(slopes, rows.Weights)
		}
		r.weights = slopes
	}
	r.problem = problem.AsGiven(category.Table{Columns: features}, target, w.ops, w.problem.MaxSize)
	r.columns = describeColumns(r.problem)
	return true
}

// enterReduction turns the worker's rows and pool into those of its reduction.
func (w *worker) enterReduction() {
	r := &w.reduction
	all := make([]int, w.rows.len())
	for i := range all {
		all[i] = i
	}
	w.rows.take(r.problem, &r.columns, all)
	w.rows.rows.Weights = r.weights
	w.use(&r.columns)
	w.pool, w.motifs = append(w.pool[:0], r.columns.varying...), nil
}

// termValues evaluates a term on the scout's rows, in float64.
func (w *worker) termValues(t *form.Term) []float64 {
	return w.valuesOf(form.SumOf(t), w.rows.rows.Variables)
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
	wanted = floats.ScaleTo(make([]float64, len(start)), 1+nudge, start)
	here := is.valuesOf(frame, append(slices.Clip(rows.Variables), start))
	slopes = is.valuesOf(frame, append(slices.Clip(rows.Variables), wanted))
	for i, x := range start {
		slopes[i] = (slopes[i] - here[i]) / (x * nudge)
		wanted[i] = x
		if slopes[i] != 0 && x != 0 {
			wanted[i] += (rows.Target[i] - here[i]) / slopes[i]
		} else {
			slopes[i] = 0
		}
	}
	return wanted, slopes
}

// cutHole replaces one or all of the factors of some term that are not rigid by a variable, and
// returns them. It returns nil if the form has none.
func (b *breeder) cutHole(s *form.Sum, hole int) *form.Term {
	b.sites.Collect(s)
	sites := slices.DeleteFunc(b.sites.Factors, func(site form.Site) bool { return isRigid(site.Factor) })
	if len(sites) == 0 {
		return nil
	}
	site, filling, all := pick(&b.random, sites...), b.Fixed(1), b.coin()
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
	best := is.selector.choose(&is.random)
	for range goodFormDraws - 1 {
		if m := is.selector.choose(&is.random); m.Loss < best.Loss {
			best = m
		}
	}
	return is.Unpack(best.Form)
}

// agreedFactor returns as much of a form's common factor as other good forms have too.
func (is *island) agreedFactor(s form.Sum) *form.Term {
	agreed := is.commonFactor(s)
	for range agreeingForms {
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

// isPowerOf reports whether one column is a power of another, and so adds nothing as a variable.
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
	if f.Op != form.Bracket && !f.IsChoice() || f.Arg.Len() > mostRigidTerms || f.Arg.Constant() != nil {
		return f.IsVariable()
	}
	for t := f.Arg.First; t != nil; t = t.Next {
		only := t.Only()
		if math.Abs(math.Abs(t.Coef)-1) > rigidSlack || only == nil || !only.IsVariable() || only.Power != 1 {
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
		f.To(nearestHalf(f.Power), false)
		for t := s.First; t != nil && f.Power != 0; t = t.Next {
			if like := t.Find(f); like == nil || math.Abs(like.Power-f.Power) > sharedPowerSlack {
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
			f.Become(b.bracket(b.Unpack(r.variables[f.Var])).To(f.Power, f.Free))
		}
	}
	whole := b.Unpack(r.frame)
	b.sites.Collect(&whole)
	for _, site := range b.sites.Factors {
		if f := site.Factor; f.IsVariable() && int(f.Var) == r.hole {
			f.Become(b.bracket(s).To(f.Power, false))
		}
	}
	return whole
}
