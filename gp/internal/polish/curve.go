package polish

import (
	"iter"
	"math"

	"github.com/gpreg/gpreg/gp/internal/curves"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// AsCurve returns a standard curve in its textbook spelling, with its numbers as they are.
func (p *Polisher) AsCurve(curve curves.Fitted) Formula {
	count := len(curve.Parameters)
	f := Formula{IsStandard: true, Measures: form.Measures{Size: curve.Tree.Size(), Free: count, Shared: count}}
	// A polynomial is what a reader tries first, and a wave can follow noise at any of many frequencies.
	for i, node := range curve.Tree {
		if node.Op.Arity() == 0 || node.Op <= tree.Mul || node.Op == tree.Pow && curve.Tree[i-1].Param == 0 {
			continue
		}
		if f.Surcharge = max(f.Surcharge, 1); node.Op == tree.Sin {
			f.Surcharge = 3
		}
	}
	f.Symbolic, f.Extra = p.Rules.Price(curve.Tree)
	f.Tree, f.Variables = f.Symbolic.Unmarked(), curve.Tree.Uses(curve.Variable)
	return f
}

// Curve fits a standard curve to the loss, and drops needless digits. The formula is empty if the curve collapses.
func (p *Polisher) Curve(curve curves.Fitted) (Formula, *curves.Fitted) {
	const rounds, leastNats = 25, 0.001
	var s *sample
	if p.long == nil {
		s = p.double()
	} else if s = p.surrogate(curve); s == nil {
		return Formula{}, nil
	}
	curve, isWhole := curve.Refit(s.rows)
	if isWhole && !p.Objective.IsQuadratic() {
		predict := func() []float64 { return p.compute(curve.Tree, s.rows, s.rows.Len()) }
		s.objective.MinimiseByIRLS(rounds, leastNats/float64(s.rows.Len()), loss.Model{
			Parameters:    func() []float64 { return curve.Tree.Parameters() },
			SetParameters: func(values []float64) { curve.Tree = curve.Tree.WithParameters(values) },
			Predict:       predict,
			Solve: func(target, weights []float64) []float64 {
				if next, ok := curve.Refit(batch.Rows{Variables: s.rows.Variables, Target: target, Weights: weights}); ok {
					curve = next
				}
				return predict()
			},
		})
	}
	if !isWhole || math.IsInf(s.squares, 0) {
		return Formula{}, nil
	}
	curve.Tree = multistart.Shorten(curve.Tree, s.rows, p.allowance(s, s.floor+curve.Error/s.squares))
	f := p.AsCurve(curve)
	f.FittedRows = s.count
	return f, &curve
}

// formOf returns a curve as a form. Any origin stays fixed, or it would merge with the phase of a wave.
func (w *worker) formOf(curve curves.Fitted) form.Sum {
	s, feature := w.FromTree(curve.Tree), &w.Features[curve.Variable]
	origin, isFar := problem.Origin(feature.Min, feature.Max)
	w.sites.Collect(&s)
	for _, site := range w.sites.Terms {
		if t := site.Term; isFar && origin >= form.LeastOrigin && t.IsConstant() && t.Coef == -origin {
			t.Free = false
		}
	}
	return s
}

// VersionsOf is Versions for a standard curve, which is polished like any other form and loses its name.
func (p *Polisher) VersionsOf(curve curves.Fitted) iter.Seq[Formula] {
	return func(yield func(Formula) bool) {
		w := p.newWorker()
		defer p.workers.Put(w)
		s, exact := w.formOf(curve), p.exact()
		w.Simplify(&s)
		loss := multistart.SquaredError(curve.Tree, exact.rows) / exact.squares
		w.sample = p.sampleFor(loss)
		w.sites.Collect(&s)
		terms, whole := len(w.sites.Terms), p.AsCurve(curve)
		d := w.polish(s, loss)
		if math.IsInf(d.length, 1) {
			return
		}
		w.sites.Collect(&d.sum)
		hasFewerTerms := len(w.sites.Terms) < terms
		w.spellings(d.sum, d.loss, func(f Formula) bool {
			// With a term left out it is still a standard curve, though a rarer one.
			if hasFewerTerms && f.Free+f.Rounded < whole.Free {
				f.IsStandard, f.Surcharge = true, max(f.Surcharge, whole.Surcharge)+1
			}
			return yield(f)
		})
	}
}
