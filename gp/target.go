package gp

import (
	"bytes"
	"context"
	"errors"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/guided"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
)

// targetSearch is the search for one target.
type targetSearch struct {
	engine   // inner itself, or an irlsEngine or a longEngine around it
	inner    engine
	whole    *problem.Problem
	hash     func() string
	names    []string // of the features
	selector *front.Selector
}

// start opens the engine.
func (m *targetSearch) start(ctx context.Context, b *backend.Backend, o Options, rowSeed uint64) error {
	if err := m.startPlain(ctx, b, o, rowSeed); err != nil {
		return err
	}
	if b.OnCard() {
		m.selector.Card = b
	}
	// The islands of a cluster trade only what a sample can vouch for.
	isAlone := run.ClusterOf(ctx) == nil && run.IslandOf(ctx) == nil
	if inner, isGuided := m.inner.(*guided.Search); isGuided && isAlone && isLong(m.whole) {
		m.engine = newLongEngine(m, inner, b)
	}
	return nil
}

// startPlain looks at the table before any search, for its noise and for standard curves, and opens a search of its rows.
func (m *targetSearch) startPlain(ctx context.Context, b *backend.Backend, o Options, rowSeed uint64) (err error) {
	const reweighedRows = 65_536
	short, scale := m.whole.Thinned(front.SelectorRows), m.whole.Observed.Scale
	m.selector = front.NewSelector(short, b.Math, b.Pool)
	lead, _ := m.selector.Lead(ctx, nil)
	if short.InfersNoise && short.Observed.Deviation > 0 {
		if usual := m.selector.SearchProblem(m.selector.BestConstant().Noise); m.whole.ScaleTargetAs(usual) {
			short.Target.Scale, short.Observed.Scale = m.whole.Target.Scale, m.whole.Target.Scale
			m.selector = front.NewSelector(short, b.Math, b.Pool)
		}
	}
	if o.Engine == "guided" && m.whole.VaryingFeatures() == 1 {
		withCurves, standard := m.selector.WithCurves(ctx, lead)
		for _, curve := range standard {
			m.whole.Seeds = append(m.whole.Seeds, curve.Tree.Unmarked())
		}
		lead, short.Seeds = withCurves, m.whole.Seeds
	}

	irls := &irlsEngine{base: m.whole, selector: m.selector}
	irls.Formula, irls.Length = m.selector.BestConstant().Fitted, m.selector.BestConstant().Length
	switch {
	case short.Observed.Deviation > 0 && m.whole.InfersNoise && (o.Engine == "guided" || short == m.whole):
		// The guided engine sees few rows at a time, and the selector must know every stray among them.
		irls.base, irls.isAltered, irls.Length = short, short != m.whole || scale != m.whole.Observed.Scale, lead.Length
		irls.adoptNoise(lead)
	case m.whole.Observed.Deviation == 0 || m.whole.Objective.IsQuadratic():
		m.inner, err = newEngine(m.whole, b, o, rowSeed)
		m.engine = m.inner
		return err
	case o.Engine == "guided":
		irls.base = m.whole.Thinned(reweighedRows)
	}
	irls.engine, err = newEngine(irls.weighted(), b, o, rowSeed)
	m.engine, m.inner = irls, irls.engine
	return err
}

// hasFaintSignal reports whether the search has gone on to terms that only many rows show.
func (m *targetSearch) hasFaintSignal() bool {
	long, isLong := m.engine.(*longEngine)
	return isLong && long.condensed != nil
}

// rebate returns the share of the criterion's prices that the search has found too much, by cross-validation.
func (m *targetSearch) rebate() float64 {
	if inner, isGuided := m.inner.(*guided.Search); isGuided {
		return inner.Rebate()
	}
	return 0
}

// weighted returns the whole problem with the weights that stand for its loss.
func (m *targetSearch) weighted() *problem.Problem {
	if irls, isIRLS := m.engine.(*irlsEngine); isIRLS && !m.whole.InfersNoise {
		return irls.reweighted(m.whole)
	}
	return m.whole
}

func (m *targetSearch) Restore(snapshot []byte) error {
	if !m.whole.InfersNoise && bytes.HasPrefix(snapshot, []byte(inferredMark)) {
		return errors.New("the snapshot is of a search without --loss squared")
	}
	return m.engine.Restore(snapshot)
}
