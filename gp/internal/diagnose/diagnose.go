// Package diagnose finds where a formula misbehaves away from the rows that it was fitted to.
package diagnose

import (
	"math"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

const (
	proofBoxes = 2000
	spanBoxes  = 32
	probeCount = 4096
	// mostGrowth is how far a formula may leave its own span just outside the box, in widths of that span.
	mostGrowth = 10
)

// Checker knows the box of a table's ranges, and its surroundings. It is safe for concurrent use.
type Checker struct {
	problem     *problem.Problem
	box, around interval.Box
	groups      []interval.Box // the box of each group's own rows
	probes      func() [][]float64
}

func NewChecker(p *problem.Problem) *Checker {
	held := p.Held()
	c := &Checker{problem: p, box: p.Box()}
	c.probes = sync.OnceValue(func() [][]float64 { return p.Probes(probeCount, held) })
	c.around = problem.Surroundings(c.box)
	if p.Groups != nil {
		c.groups = make([]interval.Box, p.GroupCount)
	}
	for row, group := range p.Groups {
		isFirst := c.groups[group] == nil
		if isFirst {
			c.groups[group] = slices.Clone(c.box)
		}
		for _, j := range held {
			r, x := &c.groups[group][j], p.Features[j].Values[row]
			if isFirst {
				r.Low, r.High = x, x
			}
			r.Low, r.High = min(r.Low, x), max(r.High, x)
		}
	}
	return c
}

// IsSound reports whether a formula is proven finite over the box. A law may have a true edge just outside
// the data. Any other formula must be proven finite there too, and must not explode there or between the rows.
func (c *Checker) IsSound(f problem.Fitted, mayBeLaw bool) bool {
	if mayBeLaw || f.PerGroup != nil {
		verdict, _ := c.Finite(f)
		return verdict == interval.Proven
	}
	t := c.problem.Definitions.Expand(f.Tree)
	if verdict, _ := interval.Finite(t, c.around, proofBoxes); verdict != interval.Proven {
		return false
	}
	values := make([]float64, probeCount)
	rpn.Values(t, c.probes(), values)
	return !problem.Explodes(c.problem, values, batch.Identity) && !c.outgrowsItself(t)
}

func (c *Checker) outgrowsItself(t tree.Tree) bool {
	span := interval.Span(t, c.box, spanBoxes)
	margin := mostGrowth * (span.High - span.Low)
	allowed := interval.Interval{Low: span.Low - margin, High: span.High + margin}
	return !math.IsNaN(margin) && interval.Within(t, c.around, allowed, spanBoxes) == interval.Refuted
}

// Finite decides whether a formula is finite over the box. A group's own constants need only suit that group's ranges.
func (c *Checker) Finite(f problem.Fitted) (interval.Verdict, interval.Singularity) {
	boxes := c.groups
	if f.PerGroup == nil {
		boxes = []interval.Box{c.box}
	}
	for group, box := range boxes {
		t := c.problem.Definitions.Expand(f.InGroup(len(c.box), group))
		if verdict, where := interval.Finite(t, box, proofBoxes); verdict != interval.Proven {
			return verdict, where
		}
	}
	return interval.Proven, interval.Singularity{}
}
