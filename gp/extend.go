package gp

import (
	"context"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Extend returns the result of a search as it stands on more rows. Its formulas are fitted, rounded, checked against
// the rules and chosen among again, as at the end of the search. data has the features of the search, but its groups
// may be others. A feature that is unknown in some of its rows must be given as a constant, and the formulas that use
// it are left out. If ctx is cancelled, or the search had no time left, Extend polishes only as many formulas as it
// can in about the time of hurry.
func Extend(ctx context.Context, data Data, searched *Result, hurry time.Duration) (*Result, error) {
	guesses := data.Guesses
	data.Guesses = nil
	if err := data.validate(); err != nil {
		return nil, err
	}
	p, err := newProblem(data, searched.Settings)
	if err != nil {
		return nil, err
	}
	for _, text := range guesses {
		// A guess that has no value on a new row drops out.
		_ = addGuess(p, formulas.Vocabulary{Variables: data.names(), Definitions: p.Definitions}, text, data)
	}
	p.Guesses = slices.DeleteFunc(p.Guesses, func(f problem.Fitted) bool { return usesConstantFeature(p, f.Tree) })
	// The formulas are in the user's units already.
	p.Target.Scale, p.Observed.Scale = batch.Identity, batch.Identity
	for j := range p.Features {
		p.Features[j].Scale = batch.Identity
	}

	arithmetic, _ := run.ParseMath(searched.Settings.Math)
	pool := run.NewPool(run.Threads(searched.Settings.Threads))
	selector := front.NewSelector(p.Thinned(front.SelectorRows), arithmetic, pool)
	if !p.Objective.IsQuadratic() {
		p = p.ReweightedAt(selector.PredictOrConstant(p, inGroupsOf(p, searched.Best)))
	}

	var finalists []archive.Finalist
	for _, f := range searched.Front {
		own := finalistsOf(p, f)
		if own != nil && isLong(p) && slices.Equal(f.Written, searched.Best.Written) {
			own[0].Rank = 1 // A sample of the rows may not show all its terms.
		}
		finalists = append(finalists, own...)
	}
	for _, rival := range searched.Rivals {
		finalists = append(finalists, finalistsOf(p, rival.Formula)...)
	}
	var found *front.Front
	if searched.Stopped != run.Time && searched.Stopped != run.Interrupt {
		found = selector.Build(ctx, p, finalists, time.Time{})
	}
	if found == nil {
		found = selector.Build(context.WithoutCancel(ctx), p, finalists, time.Now().Add(hurry))
	}

	result := *searched
	result.Front, result.Rivals, result.DataHash = nil, nil, data.Hash()
	// Only the warnings about the search itself still hold.
	result.Warnings = slices.DeleteFunc(slices.Clone(searched.Warnings), func(w Warning) bool {
		return !slices.Contains([]string{"gpu_unused", "card_failed", "exact_fit_dropped"}, w.Code)
	})
	result.setFront(p, found)
	result.explain(p, data.names(), found, nil, nil)
	return &result, nil
}

func usesConstantFeature(p *problem.Problem, t tree.Tree) bool {
	return slices.ContainsFunc(t, func(n tree.Node) bool {
		return n.Op == tree.Var && int(n.Index) < len(p.Features) && p.Features[n.Index].Deviation == 0
	})
}

// inGroupsOf adapts a formula to a problem. If the groups differ, each gets the constants of the formula's first.
func inGroupsOf(p *problem.Problem, f Formula) problem.Fitted {
	fitted := problem.Fitted{Tree: f.Written, PerGroup: f.PerGroup}
	if f.PerGroup != nil && len(f.PerGroup[0]) != p.GroupCount {
		return problem.Fitted{Tree: fitted.InGroup(len(p.Features), 0)}
	}
	return fitted
}

// finalistsOf puts a reported formula forward again, unless it is a constant or the problem lacks one of its features.
func finalistsOf(p *problem.Problem, f Formula) []archive.Finalist {
	first := func(t tree.Tree) tree.Tree {
		return problem.Fitted{Tree: t, PerGroup: f.PerGroup}.InGroup(len(p.Features), 0)
	}
	if len(f.Written) == 1 && f.Written.IsConstant() || usesConstantFeature(p, f.Written) {
		return nil
	}
	arena := form.Arena{Signs: p.Signs()}
	p.Prepare(&arena)
	// Symbolic has the numbers that were rounded away, which more rows may show to be needed.
	sum := arena.FromTree(first(f.Symbolic.Unmarked()))
	if p.Template != nil {
		var holes []form.Sum
		for _, hole := range f.Holes {
			holes = append(holes, arena.FromTree(first(hole)))
		}
		sum = arena.Framed(holes)
	}
	arena.Simplify(&sum)
	finalist := archive.Finalist{Form: form.Pack(nil, sum), Loss: shareLeft(p, inGroupsOf(p, f))}
	if p.CanScale() || p.Template != nil {
		return []archive.Finalist{finalist}
	}
	// With few operators, a polished form may have no spelling.
	return []archive.Finalist{finalist, {Form: finalist.Form, Tree: first(f.Written), Loss: finalist.Loss}}
}

// shareLeft estimates the share of the variance that a formula leaves, by a median so that strays do not count.
func shareLeft(p *problem.Problem, f problem.Fitted) float64 {
	const medianOfChiSquared = 0.455
	p = p.Thinned(front.SelectorRows)
	squares := p.Predict(f)
	for row, value := range squares {
		if miss := (value - p.Target.Values[row]) / p.Target.Deviation; miss == miss {
			squares[row] = miss * miss
		} else {
			squares[row] = 1
		}
	}
	slices.Sort(squares)
	return min(stat.Quantile(0.5, stat.Empirical, squares, nil)/medianOfChiSquared, stat.Mean(squares, nil), 1)
}
