package gp

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
)

// anchored is an engine whose weights depend on the best formula so far, the anchor, as in iteratively reweighted least
// squares. The weights stand for the user's loss near the anchor, or for the noise that its residuals show. The engine
// sees only weighted least squares, and so loses no speed. A better formula moves the anchor.
type anchored struct {
	engine
	base    *problem.Problem // what the engine searches, before it is weighed
	referee *front.Referee
	// isAltered is true if base has other rows or another scale than a search of plain least squares would have.
	isAltered bool

	anchor
}

type anchor struct {
	Formula problem.Fitted
	Length  float64
	Noise   noise.Fit          // that the engine's weights stand for, if it is inferred
	Age     int                // in generations
	Earlier []archive.Finalist // the anchors so far, which later weights may have pushed off the engine's front
	IsStale bool               // the engine has run a generation that the anchor has not yet followed
	Engine  []byte             // in a snapshot
}

// weighed returns what the engine should search.
func (a *anchored) weighed() *problem.Problem {
	if !a.base.InfersNoise {
		return a.near(a.base)
	}
	p := *a.referee.SearchProblem(a.Noise)
	p.Seeds = a.base.Seeds
	return &p
}

// near weighs a problem for its loss around the anchor.
func (a *anchored) near(p *problem.Problem) *problem.Problem {
	predictions := p.Predict(a.Formula)
	for i, value := range predictions {
		if math.IsNaN(value) {
			predictions[i] = a.referee.Level().Tree.Eval(nil)
		}
	}
	if !a.isOpening() {
		return p.Near(predictions)
	}
	median := *p
	median.Truth.Loss = loss.Loss{Kind: loss.Absolute}
	near := median.Near(predictions)
	near.Truth = p.Truth
	return near
}

// isOpening is true while the search for a quantile looks for the median instead. Around a
// constant, the tilt of the loss would put a kink in the law, and hide most of it on one side.
func (a *anchored) isOpening() bool {
	const generations = 2
	return a.base.Truth.Kind == loss.Quantile && a.Earlier == nil && a.Age < generations
}

// Step may be cut short after the engine's generation. The anchor then follows that at the start of the next step,
// so a search that is resumed goes on exactly as it would have.
func (a *anchored) Step(ctx context.Context) error {
	if err := a.follow(ctx); err != nil {
		return err
	} else if err := a.engine.Step(ctx); err != nil {
		return err
	}
	a.IsStale = true
	return a.follow(ctx)
}

// follow moves a stale anchor. It goes on for a moment after ctx ends, which on a short table is enough to finish.
func (a *anchored) follow(ctx context.Context) error {
	const grace = 100 * time.Millisecond
	if !a.IsStale {
		return nil
	}
	patient, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	lead, source := a.referee.Lead(patient, a.engine.Finalists())
	if patient.Err() != nil {
		return ctx.Err()
	}
	a.IsStale = false
	return a.move(lead, source, 1)
}

func (a *anchored) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	if malformed, err = a.engine.Accept(ctx, parcels); err != nil {
		return malformed, err
	}
	lead, source := a.referee.Lead(ctx, a.engine.Finalists())
	return malformed, a.move(lead, source, 0)
}

// move makes the leading formula the anchor if it is better, after some more generations.
func (a *anchored) move(lead front.Formula, source *archive.Finalist, generations int) error {
	const leastGainNats, mostEarlier = 1, 12
	wasOpening := a.isOpening()
	a.Age += generations
	isMoved := source != nil && lead.Length < a.Length-leastGainNats
	if isMoved {
		a.Formula, a.Length, a.Age = lead.Fitted, lead.Length, 0
	}
	if a.base.InfersNoise {
		isMoved = lead.Length < a.Length+leastGainNats && a.adopt(lead)
	}
	if isMoved && source != nil {
		source.Form = slices.Clone(source.Form)
		a.Earlier = append(a.Earlier[max(len(a.Earlier)-mostEarlier, 0):], *source)
	} else if !isMoved && a.isOpening() == wasOpening {
		return nil
	}
	return cmp.Or(a.Reload(a.weighed()), a.Rescore())
}

// adopt takes up the noise of a formula, and reports whether it did. New weights cost the engine part of its
// population and all of its unfinished tasks, so they must describe the residuals clearly better than the old.
func (a *anchored) adopt(lead front.Formula) bool {
	const clearNats, vastNats = 0.05, 1 // for each row
	const looseShare = 0.1
	gain := func(errors noise.Fit) float64 {
		if errors.WeighsLike(a.Noise.Model) {
			return 0
		}
		return (a.referee.Measure(lead, a.Noise.Model).Nats - errors.Nats) / float64(a.base.Rows())
	}
	// The residuals of a rough formula grow with the value whatever the noise does, so its growth needs a vast gain.
	// Errors as large as the values are no guide at all: weights that follow the target would seek out its low side.
	errors, isRough := lead.Noise, lead.Curve == nil && (a.Age == 0 || lead.Size > criterion.LawSize)
	if errors.Power > 0 && (isRough && gain(errors) < vastNats || lead.Share > looseShare && !a.referee.IsWide()) {
		errors = a.referee.InferFor(lead, a.Noise.Growth)
	}
	if !(gain(errors) > clearNats) {
		return false
	}
	a.Noise = errors
	return true
}

func (a *anchored) Status() run.Status {
	status := a.engine.Status()
	if !a.base.Truth.IsRoughlyQuadratic() {
		status.Stagnant = a.Age
	}
	return status
}

func (a *anchored) Finalists() []archive.Finalist {
	return slices.Concat(a.engine.Finalists(), a.Earlier)
}

// inferredMark begins the snapshot of a search that infers the noise. One of plain least squares is its engine's alone.
const inferredMark = "inferred noise\n"

func (a *anchored) Snapshot() (snapshot []byte, err error) {
	saved := a.anchor
	if saved.Engine, err = a.engine.Snapshot(); err != nil {
		return nil, err
	}
	if snapshot, err = run.Encode(saved); a.base.InfersNoise {
		snapshot = append([]byte(inferredMark), snapshot...)
	}
	return snapshot, err
}

func (a *anchored) Restore(snapshot []byte) error {
	snapshot, isInferred := bytes.CutPrefix(snapshot, []byte(inferredMark))
	isPlain := a.base.InfersNoise && !isInferred
	var saved anchor
	if isPlain {
		saved = anchor{Formula: a.Formula, Length: math.Inf(1), Engine: snapshot}
	} else if err := run.Decode(snapshot, &saved); err != nil {
		return err
	}
	a.anchor, a.Engine = saved, nil
	if err := cmp.Or(a.Reload(a.weighed()), a.engine.Restore(saved.Engine)); err != nil || !isPlain || !a.isAltered {
		return err
	}
	return a.Rescore()
}
