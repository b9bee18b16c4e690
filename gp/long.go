package gp

import (
	"bytes"
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/guided"
	"github.com/gpreg/gpreg/gp/internal/long"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/run"
)

// These numbers tune the search of a long table.
const (
	condensedRows = 2048
	leastGain     = 3 // Condensing must multiply the evidence by this much to be worth a search of its own.

	// The sample starts with at most firstRows. It grows by a factor when the signal that is left has less than
	// clearNats of evidence, which is too little to show its shape, or when the search is stuck.
	firstRows, growthFactor, clearNats = 1 << 19, 8, 100

	// A condensed table is made afresh after so many generations that brought no new leader. It is partial to the
	// formula at its centre, so the first leader and the latest few take turns there.
	idleGenerations, mostCentres = 2, 3

	// A signal is searched for if it has signalNats of evidence, unless it is over plainShare of the error. The plain
	// search sees that well enough, and sees its parts in many variables too.
	signalNats, plainShare = 3, 0.2

	longestWait  = 16 // generations without an improvement before the plain search's formulas meet the many rows
	headStart    = 4  // generations that the condensed search may stagnate for longer than the plain one
	plainTurn    = 8  // The plain search has at least one generation in so many.
	reviewedMost = 3  // finalists that are fitted to the many rows after a generation
	mostLeaders  = 4
	sameNats     = 0.1 // Formulas whose lengths differ by less are taken for one.
)

// longEngine searches a table that has many more rows than an engine looks at. When the plain search of a sample
// stalls, its best formulas are fitted to many rows. If the leader's residuals there hold a faint signal, a copy of the
// search goes on with a condensed table, in which that signal stands clear. The two then take turns, and whatever
// either finds is reviewed on the many rows. See long_review.go and long_condense.go.
type longEngine struct {
	engine                // the plain search
	inner  *guided.Search // the same, without any IRLS around it

	whole, few *problem.Problem
	selector   *front.Selector
	backend    *backend.Backend

	longState
	table     *long.Table    // follows from the state, and is nil until it is needed
	condensed *guided.Search // nil unless the state has centres
}

// longState is stored in snapshots under these field names.
type longState struct {
	Anchor []archive.Finalist // the best of these shows the noise by which the many rows are weighed
	Stride int                // the many rows are one in so many
	Wait   int                // how long the plain search must stall for a review; it doubles when that was of no use

	Leaders []long.Leader
	Age     int  // generations of the condensed search since the leader changed
	Idle    int  // the same, or since its table changed if that is later
	IsAhead bool // the leader has yet to be a centre

	Centres  []centre
	Centre   int       // the one whose table is being searched
	Tables   uint64    // how many have been searched
	Reviewed []float64 // the lengths on that table of the formulas that have been fitted to the many rows

	// The plain search's last improvement that has been reviewed, and whether the condensed one awaits a review.
	Improvement int
	IsDue       bool

	Generations int // of the condensed search
	Evaluations int64

	Plain, Condensed []byte // the engines' own snapshots, set only while saving
}

// isLong reports whether a longEngine suits a problem.
func isLong(p *problem.Problem) bool {
	isOrdinary := p.Objective.IsQuadratic() && p.Groups == nil && p.KnownError <= 0 && p.Observed.Deviation > 0
	return isOrdinary && p.IsLong()
}

func newLongEngine(m *targetSearch, inner *guided.Search, b *backend.Backend) *longEngine {
	e := &longEngine{engine: m.engine, inner: inner, whole: m.whole, selector: m.selector, backend: b}
	e.few, e.Stride, e.Wait = m.whole.Thinned(condensedRows), 1, 1
	for m.whole.Rows()/e.Stride > firstRows {
		e.Stride *= growthFactor
	}
	return e
}

// Step may be cut short in any of its parts. Each changes the state only as it ends, and the next step makes up
// for it, so a search that is resumed goes on exactly as it would have.
func (e *longEngine) Step(ctx context.Context) error {
	if err := e.review(ctx); err != nil {
		return err
	} else if err := e.condense(ctx); err != nil {
		return err
	} else if e.condensed == nil {
		e.closeTable() // The next review may be far off.
	}
	isPlainTurn := e.Age >= e.engine.Status().Stagnant+headStart || e.Status().Generations%plainTurn == 0
	if e.condensed == nil || isPlainTurn {
		if err := e.engine.Step(ctx); err != nil {
			return err
		}
		return e.review(ctx)
	}
	before := e.condensed.Status().Evaluations
	if err := e.condensed.Step(ctx); err != nil {
		return err
	}
	e.Evaluations += e.condensed.Status().Evaluations - before
	e.Generations, e.Age, e.Idle, e.IsDue = e.Generations+1, e.Age+1, e.Idle+1, true
	return e.review(ctx)
}

func (e *longEngine) Status() run.Status {
	status := e.engine.Status()
	status.Generations, status.Evaluations = status.Generations+e.Generations, status.Evaluations+e.Evaluations
	if e.condensed != nil {
		status.Stagnant = min(status.Stagnant, e.Age)
	}
	return status
}

func (e *longEngine) leaders() (finalists []archive.Finalist) {
	for i, leader := range e.Leaders {
		leader.Rank = i + 1
		finalists = append(finalists, leader.Finalist)
	}
	return finalists
}

func (e *longEngine) Finalists() []archive.Finalist {
	if e.IsExact() {
		return e.engine.Finalists()
	}
	return slices.Concat(e.engine.Finalists(), e.leaders())
}

// Pause also frees the many rows, since the front loads its own.
func (e *longEngine) Pause() {
	e.engine.Pause()
	if e.closeTable(); e.condensed != nil {
		e.condensed.Pause()
	}
	e.makeRoom()
}

func (e *longEngine) Close() {
	e.engine.Close()
	e.closeTable()
	e.dropCondensed()
}

// longMark begins the snapshot of a longEngine. A checkpoint from before there was one has only the plain search's.
const longMark = "long table\n"

func (e *longEngine) Snapshot() (snapshot []byte, err error) {
	saved := e.longState
	if saved.Plain, err = e.engine.Snapshot(); err == nil && e.condensed != nil {
		saved.Condensed, err = e.condensed.Snapshot()
	}
	if err != nil {
		return nil, err
	}
	snapshot, err = run.Encode(saved)
	return append([]byte(longMark), snapshot...), err
}

func (e *longEngine) Restore(snapshot []byte) error {
	snapshot, isMarked := bytes.CutPrefix(snapshot, []byte(longMark))
	if !isMarked {
		return e.engine.Restore(snapshot)
	}
	var saved longState
	if err := run.Decode(snapshot, &saved); err != nil {
		return err
	}
	e.closeTable()
	e.dropCondensed()
	e.longState, e.Plain, e.Condensed = saved, nil, nil
	if err := e.engine.Restore(saved.Plain); err != nil || saved.Condensed == nil {
		return err
	} else if err := e.fork(); err != nil {
		return err
	}
	return e.condensed.Restore(saved.Condensed)
}
