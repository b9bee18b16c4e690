package gp

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
)

// irlsEngine wraps an engine in iteratively reweighted least squares (IRLS). The weights stand for the user's loss
// around the incumbent, which is the best formula so far, or for the noise that its residuals show. The engine
// sees only weighted least squares, and so loses no speed.
type irlsEngine struct {
	engine
	base     *problem.Problem // what the engine searches, before it is weighted
	selector *front.Selector
	// isAltered is true if base has other rows or another scale than a search of plain least squares would have.
	isAltered bool

	irlsState
}

// irlsState is stored in snapshots under these field names.
type irlsState struct {
	Formula problem.Fitted     // the incumbent
	Length  float64            // the incumbent's description length
	Noise   noise.Fit          // the inferred noise that the engine's weights stand for
	Age     int                // generations since the incumbent changed
	Earlier []archive.Finalist // past incumbents, which later weights may have pushed off the engine's front
	IsStale bool               // the engine has run a generation that the incumbent has not yet caught up with
	Engine  []byte             // the engine's own snapshot, set only while saving
}

// weighted returns the problem that the engine should search.
func (e *irlsEngine) weighted() *problem.Problem {
	if !e.base.InfersNoise {
		return e.reweighted(e.base)
	}
	p := *e.selector.SearchProblem(e.Noise)
	p.Seeds = e.base.Seeds
	return &p
}

// reweighted returns a problem with the weights that stand for its loss around the incumbent.
func (e *irlsEngine) reweighted(p *problem.Problem) *problem.Problem {
	predictions := e.selector.PredictOrConstant(p, e.Formula)
	if !e.seeksMedian() {
		return p.ReweightedAt(predictions)
	}
	median := *p
	median.Objective.Loss = loss.Loss{Kind: loss.Absolute}
	weighted := median.ReweightedAt(predictions)
	weighted.Objective = p.Objective
	return weighted
}

// seeksMedian is true while the search for a quantile looks for the median instead. Around a
// constant, the tilt of the loss would put a kink in the law, and hide most of it on one side.
func (e *irlsEngine) seeksMedian() bool {
	const generations = 2
	return e.base.Objective.Kind == loss.Quantile && e.Earlier == nil && e.Age < generations
}

// Step may be cut short after the engine's generation. The incumbent then catches up at the start of the next step,
// so a search that is resumed goes on exactly as it would have.
func (e *irlsEngine) Step(ctx context.Context) error {
	if err := e.catchUp(ctx); err != nil {
		return err
	} else if err := e.engine.Step(ctx); err != nil {
		return err
	}
	e.IsStale = true
	return e.catchUp(ctx)
}

// catchUp updates a stale incumbent. It goes on for a moment after ctx ends, which is enough on a short table.
func (e *irlsEngine) catchUp(ctx context.Context) error {
	const grace = 100 * time.Millisecond
	if !e.IsStale {
		return nil
	}
	patient, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	lead, source := e.selector.Lead(patient, e.engine.Finalists())
	if patient.Err() != nil {
		return ctx.Err()
	}
	e.IsStale = false
	return e.update(lead, source, 1)
}

func (e *irlsEngine) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	if malformed, err = e.engine.Accept(ctx, parcels); err != nil {
		return malformed, err
	}
	lead, source := e.selector.Lead(ctx, e.engine.Finalists())
	return malformed, e.update(lead, source, 0)
}

// update counts some more generations, makes the leading formula the incumbent if it is better, and reweights.
func (e *irlsEngine) update(lead front.Formula, source *archive.Finalist, generations int) error {
	const leastGainNats, mostEarlier = 1, 12
	soughtMedian := e.seeksMedian()
	e.Age += generations
	isMoved := source != nil && lead.Length < e.Length-leastGainNats
	if isMoved {
		e.Formula, e.Length, e.Age = lead.Fitted, lead.Length, 0
	}
	if e.base.InfersNoise {
		isMoved = lead.Length < e.Length+leastGainNats && e.adoptNoise(lead)
	}
	if isMoved && source != nil {
		source.Form = slices.Clone(source.Form)
		e.Earlier = append(e.Earlier[max(len(e.Earlier)-mostEarlier, 0):], *source)
	} else if !isMoved && e.seeksMedian() == soughtMedian {
		return nil
	}
	return cmp.Or(e.Reload(e.weighted()), e.Rescore())
}

// adoptNoise takes up the noise that a formula's residuals show, and reports whether it did.
func (e *irlsEngine) adoptNoise(lead front.Formula) bool {
	errors, isBetter := e.selector.BetterNoise(lead, e.Noise.Model, e.Age)
	if isBetter {
		e.Noise = errors
	}
	return isBetter
}

func (e *irlsEngine) Status() run.Status {
	status := e.engine.Status()
	if !e.base.Objective.IsRoughlyQuadratic() {
		status.Stagnant = e.Age
	}
	return status
}

func (e *irlsEngine) Finalists() []archive.Finalist {
	return slices.Concat(e.engine.Finalists(), e.Earlier)
}

// inferredMark begins the snapshot of a search that infers the noise. Plain least squares saves only its engine.
const inferredMark = "inferred noise\n"

func (e *irlsEngine) Snapshot() (snapshot []byte, err error) {
	saved := e.irlsState
	if saved.Engine, err = e.engine.Snapshot(); err != nil {
		return nil, err
	}
	snapshot, err = run.Encode(saved)
	if e.base.InfersNoise {
		snapshot = append([]byte(inferredMark), snapshot...)
	}
	return snapshot, err
}

func (e *irlsEngine) Restore(snapshot []byte) error {
	snapshot, isInferred := bytes.CutPrefix(snapshot, []byte(inferredMark))
	isPlain := e.base.InfersNoise && !isInferred
	var saved irlsState
	if isPlain {
		saved = irlsState{Formula: e.Formula, Length: math.Inf(1), Engine: snapshot}
	} else if err := run.Decode(snapshot, &saved); err != nil {
		return err
	}
	e.irlsState, e.Engine = saved, nil
	if err := cmp.Or(e.Reload(e.weighted()), e.engine.Restore(saved.Engine)); err != nil || !isPlain || !e.isAltered {
		return err
	}
	return e.Rescore()
}
