package polish

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

const hugePower = 10 // No law has a greater one.

// replaceImitations replaces what only imitates an absolute value, a step, a power law or a peak.
func (w *worker) replaceImitations(d draft) draft {
	// Inner parts go first, since a step that is found there simplifies what holds it.
	w.sites.Collect(&d.sum)
	for index := len(w.sites.Factors) - 1; index >= 0 && !w.lacksTime(); index-- {
		if w.sites.Collect(&d.sum); index >= len(w.sites.Factors) {
			continue
		}
		found := draft{loss: math.Inf(1), length: math.Inf(1)}
		for _, original := range w.originals(w.sites.Factors[index]) {
			s := w.Clone(d.sum)
			w.sites.Collect(&s)
			site := w.sites.Factors[index]
			site.Term.Remove(site.Factor)
			site.Term.TimesAll(original).Scale(original.Coef, original.Free)
			w.Simplify(&s)
			s, _ = w.tidy(s, d.loss)
			other := w.moveSteps(w.fit(s))
			// However long the formula is, an imitation of a step already makes it jump.
			if !other.isUnfit() && !changepoint.LacksEvidence(w.Problem, &w.Arena, other.sum, w.sample.rows) {
				found = shorter(found, w.straighten(w.tryPruning(other))) // The argument of an abs may keep its sign.
			}
		}
		if found.isWithin(textbookNats, d) && (!w.IsExact(d.loss) || found.isWithin(refitNats, d)) {
			d = found
		}
	}
	return d
}

// originals returns what a factor may be imitating: |u| for sqrt(u^2), a step for a tanh that is flat on most rows, and
// peaks for one such as sin(k*x)^288 or 1/(x*(x - 40) + 401).
func (w *worker) originals(site form.Site) []*form.Term {
	f := site.Factor
	if root := f.Arg.Only(); f.Op == form.Bracket && root != nil && root.Coef > 0 && !f.Free && w.Ops.Has(tree.Abs) {
		if square := root.Only(); square != nil && square.Power == 2 && !square.Free {
			abs := w.Call(tree.Abs, form.SumOf(w.TermOf(w.CloneFactor(square).To(1, false)))).To(2*f.Power, false)
			return []*form.Term{w.Free(math.Pow(root.Coef, f.Power)).Times(abs)}
		}
	}
	if f.Op == tree.Tanh && f.Power == 1 && w.Ops.Has(tree.Step) && w.Groups == nil && w.isSaturated(f) {
		return []*form.Term{w.TermOf(w.Group(w.Free(-1), w.Free(2).Times(w.Call(tree.Step, w.withoutPower(f.Arg)))))}
	}
	if line := w.lineInStep(f); line != nil {
		return []*form.Term{line}
	}
	if law := w.fromTrueZero(f); law != nil {
		return append(w.peaksLike(site), law)
	}
	return w.peaksLike(site)
}

// fromTrueZero returns the power law that rises as (x - c)^p does, if the search took x for a clock, as it does
// temperatures from 1900 to 2050. Otherwise, or if the power would be huge, it returns nil.
func (w *worker) fromTrueZero(f *form.Factor) *form.Term {
	if f.Op != form.Bracket || f.Power == 1 || !w.isShifted || w.Groups != nil {
		return nil
	}
	base := w.Definitions.Expand(f.Arg.Tree())
	variables := slices.Compact(base.AppendVariables(nil, len(w.Features)))
	if len(variables) != 1 || w.Features[variables[0]].Scale.Shift == 0 {
		return nil
	}
	x, base := &w.Features[variables[0]], base.MapVariables(func(int) int { return 0 })
	at := func(x float64) float64 { return math.Pow(base.Eval([]float64{x}), f.Power) }
	power := math.Log(at(x.Max)/at(x.Min)) / math.Log(x.Max/x.Min)
	if !(math.Abs(power) <= hugePower) {
		return nil
	}
	return w.Free(at(x.Mean) / math.Pow(x.Mean, power)).Times(w.Variable(variables[0]).To(power, true))
}

// withoutPower returns a sum that has the sign of s. That is x - c or c - x for a*x^p + b, whose power served only to
// make a curve steep, and otherwise a copy.
func (w *worker) withoutPower(s form.Sum) form.Sum {
	constant, t := s.Constant(), leadOf(s)
	if constant == nil || s.Len() != 2 || t.Only() == nil || !t.First.IsVariable() || t.First.Power == 1 ||
		w.signs[t.First.Var] == form.AnySign || !(constant.Coef/t.Coef < 0) {
		return w.Clone(s)
	}
	place := math.Pow(-constant.Coef/t.Coef, 1/t.First.Power)
	distance := w.From(form.SumOf(w.TermOf(w.Variable(int(t.First.Var)))), place)
	distance.Scale(math.Copysign(1, t.Coef*t.First.Power), false)
	return distance
}

// lineInStep writes a function of one step, such as 1/(c - step(u)), as a + b*step(u). It returns nil for any other.
func (w *worker) lineInStep(f *form.Factor) *form.Term {
	constant, t := f.Arg.Constant(), leadOf(f.Arg)
	if constant == nil || f.Arg.Len() != 2 || f.IsChoice() || f.Op == form.Bracket && f.Power == 1 ||
		t.Only() == nil || t.First.Op != tree.Step {
		return nil
	}
	at := func(argument float64) float64 {
		if f.Op != form.Bracket {
			argument = w.Problem.Definitions.Apply(f.Op, argument, 0)
		}
		return math.Pow(argument, f.Power)
	}
	below, above := at(constant.Coef), at(constant.Coef+t.Coef)
	return w.TermOf(w.Group(w.Free(below), w.Free(above-below).Times(w.CloneFactor(t.First))))
}

// peaksLike returns a Gaussian and a Lorentzian with the summit of a factor, if that alone in its term has some
// variable, and has no other.
func (w *worker) peaksLike(site form.Site) []*form.Term {
	f := site.Factor
	mayBePeak := f.Op == tree.Exp || f.Op == form.Bracket && f.Power == -1 || math.Abs(f.Power) > hugePower
	if _, isPeak := f.AsPeak(); isPeak || !mayBePeak {
		return nil
	}
	treeOf := func(t *form.Term) tree.Tree { return w.Problem.Definitions.Expand(form.SumOf(t).Tree()) }
	t := treeOf(w.TermOf(w.CloneFactor(f)))
	variables := slices.Compact(t.AppendVariables(nil, len(w.Features)))
	if len(variables) != 1 || treeOf(w.CloneTerm(site.Term)).Uses(variables[0]) > t.Uses(variables[0]) {
		return nil
	}
	x := &w.Features[variables[0]]
	place, height, width, ok := summit(t.MapVariables(func(int) int { return 0 }), x.Min, x.Max)
	if !ok {
		return nil
	}
	distance := func() form.Sum { return w.From(form.SumOf(w.TermOf(w.Variable(variables[0]))), place) }
	gaussian, lorentzian := w.Gaussian(distance(), width), w.Lorentzian(distance(), width)
	return []*form.Term{w.Free(height).Times(gaussian), w.Free(height).Times(lorentzian)}
}

// isSaturated reports whether a tanh is as good as 1 or -1 on nine rows in ten.
func (w *worker) isSaturated(f *form.Factor) bool {
	const flatBeyond = 5
	arguments := w.valuesOf(f.Arg)
	return 10*floats.Count(func(u float64) bool { return math.Abs(u) < flatBeyond }, arguments) <= len(arguments)
}

// summit finds the greatest magnitude of a function of one variable, by a parabola through the logarithms of the three
// highest points of a grid. It reports false unless that lies inside the range.
func summit(t tree.Tree, low, high float64) (place, height, width float64, ok bool) {
	const points = 512
	grid, logs := floats.Span(make([]float64, points), low, high), make([]float64, points)
	for i := range grid {
		logs[i] = math.Log(math.Abs(t.Eval(grid[i : i+1])))
	}
	top, step := floats.MaxIdx(logs), grid[1]-grid[0]
	if top == 0 || top == points-1 {
		return 0, 0, 0, false
	}
	slope, bend := (logs[top+1]-logs[top-1])/2, logs[top]-(logs[top+1]+logs[top-1])/2
	return grid[top] + step*slope/(2*bend), t.Eval(grid[top : top+1]), step / math.Sqrt(bend), bend > 0 && bend < math.Inf(1)
}
