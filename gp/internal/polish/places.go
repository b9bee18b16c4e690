package polish

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// This file writes peaks, kinks and steps as a textbook does, with their places and widths in view.

// textbookNats is how much longer the usual spelling may be: two nodes, and odds of 20 to 1 that the data cannot settle.
const textbookNats = 2*criterion.NodeNats + 3

// isInPeak is true of the square in a peak. Multiplied out, it would hide the place, and overflow far from the origin.
func isInPeak(site form.Site) (ok bool) {
	if site.Owner != nil {
		_, ok = site.Owner.AsPeak()
	}
	return ok
}

// unmask replaces what only imitates an absolute value, a step or a peak, and moves each step to its best place.
func (w *worker) unmask(d draft) draft {
	for index := 0; ; index++ {
		if w.sites.Collect(&d.sum); index >= len(w.sites.Factors) || w.isLate() {
			return w.turnSteps(w.moveSteps(d))
		}
		found := draft{loss: math.Inf(1), length: math.Inf(1)}
		for _, original := range w.originals(w.sites.Factors[index].Factor) {
			s := w.Clone(d.sum)
			w.sites.Collect(&s)
			site := w.sites.Factors[index]
			site.Term.Remove(site.Factor)
			site.Term.TimesAll(original).Scale(original.Coef, original.Free)
			other := w.moveSteps(w.fit(s))
			if !math.IsInf(other.loss, 1) && !changepoint.IsDoubtful(w.Problem, &w.Arena, other.sum, w.sample.rows, other.loss) {
				found = shorter(found, shorter(other, w.prune(other)))
			}
		}
		if found.isWithin(textbookNats, d) && (!w.IsExact(d.loss) || found.isWithin(0.1, d)) {
			d = found
		}
	}
}

// originals returns what a factor may be imitating: |u| for sqrt(u^2), a step for a tanh that is flat on most rows, and
// peaks for one such as sin(k*x)^288 or 1/(x*(x - 40) + 401).
func (w *worker) originals(f *form.Factor) []*form.Term {
	const hugePower = 10
	if root := f.Arg.Only(); f.Op == form.Bracket && root != nil && root.Coef > 0 && !f.Free && w.Ops.Has(tree.Abs) {
		if square := root.Only(); square != nil && square.Power == 2 && !square.Free {
			abs := w.Call(tree.Abs, form.SumOf(w.TermOf(w.CloneFactor(square).To(1, false)))).To(2*f.Power, false)
			return []*form.Term{w.Free(math.Pow(root.Coef, f.Power)).Times(abs)}
		}
	}
	if f.Op == tree.Tanh && f.Power == 1 && w.Ops.Has(tree.Step) && w.Groups == nil && w.isSaturated(f) {
		return []*form.Term{w.TermOf(w.Group(w.Free(-1), w.Free(2).Times(w.Call(tree.Step, w.Clone(f.Arg)))))}
	}
	mayBePeak := f.Op == tree.Exp || f.Op == form.Bracket && f.Power == -1 || math.Abs(f.Power) > hugePower
	if _, isPeak := f.AsPeak(); isPeak || !mayBePeak {
		return nil
	}
	t := w.Problem.Definitions.Expand(form.Style{Ops: tree.AllOps()}.Tree(form.SumOf(w.TermOf(w.CloneFactor(f)))))
	variables := slices.Compact(t.AppendVariables(nil, len(w.Features)))
	if len(variables) != 1 {
		return nil
	}
	place, height, width, ok := summit(t.MapVariables(func(int) int { return 0 }), w.Features[variables[0]].Min,
		w.Features[variables[0]].Max)
	if !ok {
		return nil
	}
	distance := func() form.Sum { return w.From(form.SumOf(w.TermOf(w.Variable(variables[0]))), place) }
	return []*form.Term{w.Free(height).Times(w.Gaussian(distance(), width)), w.Free(height).Times(w.Lorentzian(distance(), width))}
}

// isSaturated reports whether a tanh is as good as 1 or -1 on nine rows in ten.
func (w *worker) isSaturated(f *form.Factor) bool {
	const flatBeyond, mostRows = 5, 256
	rows := w.sample.rows
	arguments := w.compute(form.Style{Ops: tree.AllOps()}.Tree(f.Arg), rows, min(rows.Len(), mostRows))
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

// turnSteps writes a + b*step(c - x) as a + b - b*step(x - c), so that the constant holds up to the place.
func (w *worker) turnSteps(d draft) draft {
	s, isTurned := w.Clone(d.sum), false
	w.sites.Collect(&s)
	for _, site := range w.sites.Factors {
		f, t, constant := site.Factor, site.Term, site.Sum.Constant()
		isAdded := site.Owner == nil || !site.Owner.IsChoice()
		if f.Op == tree.Step && t.Only() != nil && constant != nil && isAdded && leadOf(f.Arg).Coef < 0 {
			constant.Coef, constant.Free, t.Coef, isTurned = constant.Coef+t.Coef, true, -t.Coef, true
			f.Arg.Scale(-1, false)
		}
	}
	if !isTurned {
		return d
	}
	if turned := w.moveSteps(w.fit(s)); turned.isWithin(textbookNats, d) {
		return turned
	}
	return d
}

// moveSteps takes turns at placing a draft's steps and fitting its other numbers.
func (w *worker) moveSteps(d draft) draft {
	for round := 0; round < polishRounds && w.Groups == nil && !w.isLate(); round++ {
		s, isMoved := w.Clone(d.sum), false
		for place, profile := range changepoint.InForm(&w.Arena, s, w.everyRow()) {
			if profile != nil && profile.CanGain() {
				place.Coef, place.Free, isMoved = profile.Middle(), true, true
			}
		}
		if !isMoved {
			break
		}
		d = shorter(d, w.fit(s))
	}
	return d
}

// everyRow is what a step is placed by. A sample would leave a wider gap, in which other rows lie.
func (w *worker) everyRow() batch.Rows {
	rows := batch.Rows{Variables: w.Columns(), Target: w.Target.Values, Weights: w.Weights}
	if w.InfersNoise {
		rows.Target = w.Observed.Values // The other has a formula's values in place of the strays.
	}
	return rows
}

// roundSteps gives the place of each step the fewest digits that part the rows as well.
func (w *worker) roundSteps(s form.Sum) {
	for place, profile := range changepoint.InForm(&w.Arena, s, w.everyRow()) {
		if profile != nil && place.Free && w.Groups == nil {
			place.Coef = profile.Roundest()
		}
	}
}

// widths returns a copy of a form in which each peak has a short width, and a Lorentzian also a short height, so that
// it is written exp(-((x - c)/w)^2) or a/(1 + ((x - c)/w)^2). It reports false if there is no peak with a fitted width.
func (w *worker) widths(s form.Sum, loss float64) (_ form.Sum, ok bool) {
	s = w.Clone(s)
	w.sites.Collect(&s)
	var squares, heights []*form.Term
	for _, site := range w.sites.Factors {
		peak, isPeak := site.Factor.AsPeak()
		if !isPeak {
			continue
		}
		// A width that was rounded as k, as in exp(-(x - c)^2/2), is left so.
		_, digits := form.Shortest(peak.Width(), 1e-15*peak.Width())
		if !peak.Square.Free && (peak.Floor == nil || !peak.Floor.Free) && digits > 3 {
			continue
		}
		if floor := peak.Floor; floor != nil && floor.Coef != 1 {
			site.Term.Scale(1/floor.Coef, floor.Free)
			peak.Square.Scale(1/floor.Coef, floor.Free)
			floor.Coef, floor.Free, heights = 1, false, append(heights, site.Term)
		}
		squares = append(squares, peak.Square)
	}
	if squares == nil || w.Groups != nil || !w.runFitter(s, w.exact(), batch.Effort{}) {
		return s, false
	}
	var parameters form.Parameters
	parameters.Collect(s)
	count, allowance := len(parameters.List), w.allowance(w.exact(), loss)
	for _, t := range heights {
		if t.Free {
			t.Coef = tune.Shortened(t.Coef, w.fitter.Normals, int(t.Param), count, allowance)
		}
	}
	for _, t := range squares {
		if t.Free {
			width, share := 1/math.Sqrt(math.Abs(t.Coef)), tune.Play(w.fitter.Normals, int(t.Param), count, allowance)/math.Abs(t.Coef)
			width, _ = form.Shortest(width, width*min(share, 1)/2)
			t.Coef = math.Copysign(1/(width*width), t.Coef)
		}
	}
	return s, true
}
