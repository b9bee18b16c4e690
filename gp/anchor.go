package gp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// anchored is an engine under a loss that is not least squares. The engine searches the weighted least squares that
// stands for the loss around the best formula so far, the anchor, and so loses no speed. A better formula moves the anchor.
type anchored struct {
	engine
	base    *problem.Problem // what the engine searches, before it is weighed
	referee *front.Referee
	level   float64
	refined map[string]front.Formula // the last generation's finalists, which seldom change

	anchor
}

type anchor struct {
	Formula problem.Fitted
	Length  float64
	Age     int                // in generations
	Earlier []archive.Finalist // the anchors so far, which later weights may have pushed off the engine's front
	Engine  []byte             // in a snapshot
}

func newAnchored(p *problem.Problem, b *backend.Backend, o Options, rowSeed uint64) (_ *anchored, err error) {
	const refereeRows, guidedRows = 2048, 65_536
	a := &anchored{base: p}
	if p.Rows() > guidedRows && o.Engine == "guided" {
		a.base = p.Thinned(guidedRows)
	}
	short := a.base
	if short.Rows() > refereeRows {
		short = short.Thinned(refereeRows)
	}
	a.level = short.Truth.Level()
	a.Formula.Tree = tree.Constant(a.level)
	judged := a.near(short)
	judged.Truth = short.Truth
	a.referee = front.NewReferee(judged, b.Math, b.Pool)
	a.Length = a.referee.Level().Length
	a.engine, err = newEngine(a.near(a.base), b, o, rowSeed)
	return a, err
}

// near weighs a problem around the anchor.
func (a *anchored) near(p *problem.Problem) *problem.Problem {
	predictions := p.Predict(a.Formula)
	for i, value := range predictions {
		if math.IsNaN(value) {
			predictions[i] = a.level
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

// Step finishes even if ctx ends after the engine's generation, so that it is never left half done.
func (a *anchored) Step(ctx context.Context) error {
	if err := a.engine.Step(ctx); err != nil {
		return err
	}
	return a.move(1)
}

func (a *anchored) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	if malformed, err = a.engine.Accept(ctx, parcels); err != nil {
		return malformed, err
	}
	return malformed, a.move(0)
}

// move makes a better formula the anchor, if some more generations have found one.
func (a *anchored) move(generations int) error {
	const leastGainNats, mostEarlier = 1, 12
	candidates, chosen, bar := a.candidates(), -1, a.Length-leastGainNats
	refined := a.refine(candidates)
	for i, f := range refined {
		if f.Length < bar {
			chosen, bar = i, f.Length
		}
	}
	wasOpening := a.isOpening()
	if a.Age += generations; chosen >= 0 {
		a.Formula, a.Length, a.Age = refined[chosen].Fitted, bar, 0
		a.Earlier = append(a.Earlier[max(len(a.Earlier)-mostEarlier, 0):], archive.Finalist{
			Form: slices.Clone(candidates[chosen].Form), Tree: candidates[chosen].Tree, Loss: candidates[chosen].Loss,
		})
	} else if a.isOpening() == wasOpening {
		return nil
	}
	return cmp.Or(a.Reload(a.near(a.base)), a.Rescore())
}

// isRoughGuide is true where the stand-in may rank formulas quite unlike the loss: of classes, a steeper formula can be a better one.
func (a *anchored) isRoughGuide() bool {
	return a.base.Truth.Kind == loss.Logistic || a.base.Truth.Kind == loss.Own
}

func (a *anchored) Status() run.Status {
	status := a.engine.Status()
	if a.isRoughGuide() {
		status.Stagnant = a.Age
	}
	return status
}

// candidates are the engine's most promising finalists.
func (a *anchored) candidates() []archive.Finalist {
	const few = 3
	finalists := a.engine.Finalists()
	if a.isRoughGuide() {
		return finalists
	}
	length := func(f archive.Finalist) float64 {
		return float64(min(a.base.Rows(), 2048))/2*math.Log(f.Loss) + 4*float64(len(f.Form))
	}
	slices.SortStableFunc(finalists, func(f, g archive.Finalist) int { return cmp.Compare(length(f), length(g)) })
	return finalists[:min(len(finalists), few)]
}

func (a *anchored) refine(finalists []archive.Finalist) []front.Formula {
	var keys []string
	var unseen []archive.Finalist
	for _, f := range finalists {
		keys = append(keys, fmt.Sprint(f))
		if _, isSeen := a.refined[keys[len(keys)-1]]; !isSeen {
			unseen = append(unseen, f)
		}
	}
	fresh, earlier, all := a.referee.Refine(unseen), a.refined, make([]front.Formula, len(finalists))
	a.refined = map[string]front.Formula{}
	for i, key := range keys {
		var isSeen bool
		if all[i], isSeen = earlier[key]; !isSeen {
			all[i], fresh = fresh[0], fresh[1:]
		}
		a.refined[key] = all[i]
	}
	return all
}

func (a *anchored) Finalists() []archive.Finalist {
	return slices.Concat(a.engine.Finalists(), a.Earlier)
}

func (a *anchored) Snapshot() (_ []byte, err error) {
	saved := a.anchor
	if saved.Engine, err = a.engine.Snapshot(); err != nil {
		return nil, err
	}
	return run.Encode(saved)
}

func (a *anchored) Restore(snapshot []byte) error {
	var saved anchor
	if err := run.Decode(snapshot, &saved); err != nil {
		return err
	}
	a.anchor, a.Engine = saved, nil
	return cmp.Or(a.Reload(a.near(a.base)), a.engine.Restore(saved.Engine))
}
