package gp

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"runtime/debug"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/guided"
	"github.com/gpreg/gpreg/gp/internal/long"
	"github.com/gpreg/gpreg/gp/internal/polish"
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
// either finds is judged on the many rows.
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

// centre is a past or present leader, with the many rows condensed around it.
type centre struct {
	Leader      archive.Finalist
	Stride      int // of those rows
	SoughtWaves bool
	long.Condensed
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

// review fits the new finalists of either search to the many rows.
func (e *longEngine) review(ctx context.Context) error {
	if e.IsDue {
		return e.reviewCondensed(ctx)
	} else if irls, isIRLS := e.engine.(*irlsEngine); isIRLS {
		if err := irls.catchUp(ctx); err != nil {
			return err
		}
	}
	status := e.engine.Status()
	improvement := status.Generations - status.Stagnant
	if status.Stagnant < e.Wait || improvement == e.Improvement {
		return nil
	}
	err := e.reviewPlain(ctx)
	if err == nil {
		e.Improvement = improvement
	}
	return err
}

// reviewPlain starts afresh from the plain search's best formulas, if one of them takes the lead.
func (e *longEngine) reviewPlain(ctx context.Context) error {
	anchor := e.inner.Finalists()
	promising, _ := front.Promising(e.inner.Problem(), anchor, condensedRows)
	if promising = promising[:min(len(promising), reviewedMost)]; anchor == nil || promising[0].Loss < polish.NearlyExact {
		e.dropCondensed()
		e.Leaders = nil
		return nil
	}
	if e.Leaders != nil {
		fitted, err := e.fit(ctx, promising)
		if err != nil {
			return err
		} else if !e.takesLead(fitted) {
			e.admit(fitted)
			return nil
		}
	}
	for i := range anchor {
		anchor[i].Form = slices.Clone(anchor[i].Form)
	}
	err := e.moveTo(ctx, anchor, e.Stride, promising)
	if err == nil {
		e.dropCondensed()
	}
	return err
}

func (e *longEngine) reviewCondensed(ctx context.Context) error {
	var fresh []archive.Finalist
	reviewed := slices.Clip(e.Reviewed)
	promising, lengths := front.Promising(e.condensed.Problem(), e.condensed.Finalists(), condensedRows)
	for i, length := range lengths[:min(len(lengths), reviewedMost)] {
		if !slices.ContainsFunc(reviewed, func(other float64) bool { return math.Abs(length-other) < sameNats }) {
			fresh, reviewed = append(fresh, promising[i]), append(reviewed, length)
		}
	}
	fitted, err := e.fit(ctx, fresh)
	if err != nil {
		return err
	} else if e.takesLead(fitted) {
		e.Age, e.Idle, e.IsAhead = 0, 0, true
	}
	e.admit(fitted)
	e.Reviewed, e.IsDue = reviewed, false
	return nil
}

func (e *longEngine) fit(ctx context.Context, finalists []archive.Finalist) (_ []long.Leader, err error) {
	if err := e.loadTable(ctx); err != nil {
		return nil, err
	}
	return e.table.Fit(ctx, finalists)
}

func (e *longEngine) takesLead(fitted []long.Leader) bool {
	const leastNats = 1
	return fitted != nil && fitted[0].Length < e.Leaders[0].Length-leastNats
}

func (e *longEngine) admit(fitted []long.Leader) {
	all := slices.SortedStableFunc(slices.Values(slices.Concat(e.Leaders, fitted)), long.ByLength)
	all = slices.CompactFunc(all, func(a, b long.Leader) bool { return math.Abs(a.Length-b.Length) < sameNats })
	e.Leaders = all[:min(len(all), mostLeaders)]
}

// weighted returns some of the whole table's rows with the weights that suit an anchor's noise.
func (e *longEngine) weighted(ctx context.Context, p *problem.Problem, anchor []archive.Finalist) (*problem.Problem, error) {
	lead, _ := e.selector.Lead(context.WithoutCancel(ctx), anchor)
	return e.selector.Weighted(ctx, p, lead)
}

func (e *longEngine) newTable(ctx context.Context, anchor []archive.Finalist, stride int) (*long.Table, error) {
	many, err := e.weighted(ctx, e.whole.Strided(stride, e.backend.Pool), anchor)
	few, fewErr := e.weighted(ctx, e.few, anchor)
	if err = cmp.Or(err, fewErr); err != nil {
		return nil, err
	}
	return long.New(many, few, e.backend), nil
}

func (e *longEngine) loadTable(ctx context.Context) (err error) {
	if e.table == nil {
		e.table, err = e.newTable(ctx, e.Anchor, e.Stride)
	}
	return err
}

func (e *longEngine) closeTable() {
	if e.table != nil {
		e.table.Close()
		e.table = nil
	}
}

// makeRoom frees what it can before a large allocation. Memory that is merely garbage would seldom be in one piece.
func (e *longEngine) makeRoom() {
	if e.whole.Rows() > firstRows {
		e.inner.FreeWorkers()
		debug.FreeOSMemory()
	}
}

// moveTo takes other rows or other weights, and fits the leaders and some more finalists to them.
func (e *longEngine) moveTo(ctx context.Context, anchor []archive.Finalist, stride int, more []archive.Finalist) error {
	e.closeTable()
	e.makeRoom()
	table, err := e.newTable(ctx, anchor, stride)
	if err != nil {
		return err
	}
	fitted, err := table.Fit(ctx, slices.Concat(more, e.leaders()))
	if err != nil {
		table.Close()
		return err
	}
	e.table, e.Anchor, e.Stride, e.Leaders = table, anchor, stride, nil
	if e.admit(fitted); e.Leaders == nil {
		e.dropCondensed()
	}
	e.Age, e.Idle, e.IsAhead = 0, idleGenerations, true
	return nil
}

// condense makes a new condensed table if one is due, from as many rows as the remaining signal needs.
func (e *longEngine) condense(ctx context.Context) error {
	for mustGrow := !e.IsAhead && e.Stride > 1; e.Leaders != nil && e.Idle >= idleGenerations; {
		if mustGrow {
			if err := e.moveTo(ctx, e.Anchor, e.Stride/growthFactor, nil); err != nil {
				return err
			}
			mustGrow = false
			continue
		}
		centres, next := e.nextCentre()
		c := &centres[next]
		// Fast waves are the last resort: all rows are in use, and no smooth signal is left to follow.
		isStuck := e.condensed == nil || !e.IsAhead && next == len(centres)-1
		if err := e.update(ctx, c, isStuck && e.Stride == 1); err != nil {
			return err
		} else if mustGrow = c.Nats < clearNats && e.Stride > 1; mustGrow {
			continue
		}
		if e.condensed == nil && (c.Nats < signalNats || c.Share > plainShare || c.Gain < leastGain) {
			e.Wait, e.Idle = min(2*e.Wait, longestWait), 0
			return nil
		}
		e.Centres, e.Centre, e.Tables, e.Reviewed, e.Idle, e.IsAhead = centres, next, e.Tables+1, nil, 0, false
		return e.reload()
	}
	return nil
}

// nextCentre returns a copy of the centres, with any new leader, and the place of the one whose turn it is.
func (e *longEngine) nextCentre() (centres []centre, next int) {
	if centres = slices.Clone(e.Centres); !e.IsAhead {
		return centres, (e.Centre + 1) % len(centres)
	} else if len(centres) == mostCentres {
		centres = slices.Delete(centres, 1, 2)
	}
	return append(centres, centre{Leader: e.Leaders[0].Finalist}), len(centres)
}

// update condenses the many rows around a centre, unless that has been done.
func (e *longEngine) update(ctx context.Context, c *centre, seeksWaves bool) (err error) {
	if c.Stride == e.Stride && (c.SoughtWaves || !seeksWaves) {
		return nil
	} else if err := e.loadTable(ctx); err != nil {
		return err
	}
	e.makeRoom()
	c.Stride, c.SoughtWaves = e.Stride, seeksWaves
	c.Condensed, err = e.table.Condense(ctx, c.Leader, seeksWaves)
	return err
}

func (e *longEngine) condensedProblem() *problem.Problem {
	few, _ := e.weighted(context.Background(), e.few, e.Anchor) // Only the context could stop it.
	return e.Centres[e.Centre].Problem(few, e.Tables)
}

// reload moves the condensed search to the present table. If there is none yet, it begins as a copy of the plain one.
func (e *longEngine) reload() (err error) {
	if e.condensed == nil {
		err = e.fork()
	} else {
		err = e.condensed.Reload(e.condensedProblem())
	}
	if err != nil {
		return err
	}
	return e.condensed.Rescore()
}

func (e *longEngine) fork() error {
	condensed, err := e.inner.Fork(e.condensedProblem())
	if err == nil {
		e.condensed = condensed
	}
	return err
}

func (e *longEngine) dropCondensed() {
	if e.condensed != nil {
		e.condensed.Close()
	}
	e.condensed, e.Centres = nil, nil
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
