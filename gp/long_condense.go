package gp

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/long"
	"github.com/gpreg/gpreg/gp/internal/problem"
)

// centre is a past or present leader, with the many rows condensed around it.
type centre struct {
	Leader      archive.Finalist
	Stride      int // of those rows
	SoughtWaves bool
	long.Condensed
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
