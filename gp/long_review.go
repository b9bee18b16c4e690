package gp

import (
	"cmp"
	"context"
	"math"
	"runtime/debug"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/long"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
)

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
			promising[i].Loss = e.Leaders[0].Loss // Its own is far below any on the real rows.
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
