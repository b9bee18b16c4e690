package gp

import (
	"bytes"
	"context"
	"errors"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/problem"
)

// member is the search for one target.
type member struct {
	engine
	whole   *problem.Problem
	hash    string
	names   []string // of the features
	referee *front.Referee
}

// start looks at the table before any search, for its noise and for standard curves, and opens the engine.
func (m *member) start(ctx context.Context, b *backend.Backend, o Options, rowSeed uint64) (err error) {
	const reweighedRows = 65_536
	short, scale := m.whole, m.whole.Observed.Scale
	if short.Rows() > front.RefereeRows {
		short = short.Thinned(front.RefereeRows)
	}
	m.referee = front.NewReferee(short, b.Math, b.Pool)
	lead, _ := m.referee.Lead(ctx, nil)
	if short.InfersNoise && short.Observed.Deviation > 0 {
		if usual := m.referee.SearchProblem(m.referee.Level().Noise); m.whole.ScaleTargetAs(usual) {
			short.Target.Scale, short.Observed.Scale = m.whole.Target.Scale, m.whole.Target.Scale
			m.referee = front.NewReferee(short, b.Math, b.Pool)
		}
	}
	if o.Engine == "guided" && m.whole.VaryingFeatures() == 1 {
		withCurves, standard := m.referee.WithCurves(ctx, lead)
		for _, curve := range standard {
			m.whole.Seeds = append(m.whole.Seeds, curve.Tree.Unmarked())
		}
		lead, short.Seeds = withCurves, m.whole.Seeds
	}

	a := &anchored{base: m.whole, referee: m.referee}
	a.Formula, a.Length = m.referee.Level().Fitted, m.referee.Level().Length
	switch {
	case short.Observed.Deviation > 0 && m.whole.InfersNoise && (o.Engine == "guided" || short == m.whole):
		// The guided engine sees few rows at a time, and the referee must know every stray among them.
		a.base, a.isAltered, a.Length = short, short != m.whole || scale != m.whole.Observed.Scale, lead.Length
		a.adopt(lead)
	case m.whole.Observed.Deviation == 0 || m.whole.Truth.IsQuadratic():
		m.engine, err = newEngine(m.whole, b, o, rowSeed)
		return err
	case m.whole.Rows() > reweighedRows && o.Engine == "guided":
		a.base = m.whole.Thinned(reweighedRows)
	}
	a.engine, err = newEngine(a.weighed(), b, o, rowSeed)
	m.engine = a
	return err
}

// weighed returns the whole problem with the weights that stand for its loss.
func (m *member) weighed() *problem.Problem {
	if a, isAnchored := m.engine.(*anchored); isAnchored && !m.whole.InfersNoise {
		return a.near(m.whole)
	}
	return m.whole
}

// bare returns the engine without any anchor.
func (m *member) bare() engine {
	if a, isAnchored := m.engine.(*anchored); isAnchored {
		return a.engine
	}
	return m.engine
}

func (m *member) Restore(snapshot []byte) error {
	if !m.whole.InfersNoise && bytes.HasPrefix(snapshot, []byte(inferredMark)) {
		return errors.New("the snapshot is of a search without --loss squared")
	}
	return m.engine.Restore(snapshot)
}
