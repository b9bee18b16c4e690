package polish

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// NearlyExact is a loss that only float64 can improve on.
const NearlyExact = 1e-7

// The most rows on which a formula is polished: if it is nearly exact, if it needs float64, and otherwise.
const (
	ExactRows  = 1024
	DoubleRows = 16_384
	SingleRows = 65_536
)

// These are the relative errors of J'J in float32 and in float64.
const singleRidge, doubleRidge = 2e-7, 1e-13

// Polisher holds the rows that a problem's finalists are fitted to. It is safe for concurrent use.
type Polisher struct {
	*problem.Problem
	// InTime, if set, ends when time has run out. A formula is then left as far as it has been polished.
	InTime context.Context
	// DigitsLoss is the loss, at most 1, that the rounding of the target accounts for.
	DigitsLoss float64

	pool    *run.Pool
	workers run.Spares[worker]

	exactLoss   float64 // the least that float64 can tell
	signs       []form.Sign
	slots       []uint16
	isShifted   bool // some feature is seen from another origin
	needsDouble bool

	exact, double, single func() *sample
	byGroup               func() []*sample // one for each group
	long                  *sample          // all rows, if the polisher is from NewLong
}

// sample is rows in the user's units, on the CPU.
type sample struct {
	batch.Sample
	rows       batch.Rows   // of the first group, if there are groups
	objective  loss.Measure // the user's loss on those rows
	count      int          // of all its rows
	arithmetic run.Math
	squares    float64 // the error of the mean
	ridge      float64 // the relative error of J'J
	floor      float64 // the loss that the real target adds, if this one is a surrogate
}

// New returns a polisher, which loads its rows when it first needs them.
func New(fitted *problem.Problem, arithmetic run.Math, pool *run.Pool) *Polisher {
	p := &Polisher{
		Problem: fitted, pool: pool, exactLoss: fitted.ExactLoss(),
		isShifted:   slices.ContainsFunc(fitted.Features, func(c problem.Column) bool { return c.Scale.Shift != 0 }),
		needsDouble: arithmetic == run.Double || fitted.IsExtreme() || fitted.Rows() <= 256,
	}
	p.signs, p.slots = p.Signs(), (&batch.Rows{Variables: p.Columns()}).Slots()
	if p.Objective.IsQuadratic() || p.Objective.IsRobust() { // Counts and classes are whole, and were not rounded to be so.
		p.DigitsLoss = min(p.FloorLoss(), 1)
	}
	lazy := func(rows int, arithmetic run.Math, ridge float64) func() *sample {
		return sync.OnceValue(func() *sample {
			s := p.load(p.draw(rows), arithmetic)
			s.ridge = ridge
			return s
		})
	}
	p.exact, p.double = lazy(ExactRows, run.Double, doubleRidge), lazy(DoubleRows, run.Double, doubleRidge)
	p.single = lazy(SingleRows, run.Fast, singleRidge)
	p.byGroup = sync.OnceValue(func() (samples []*sample) {
		for _, rows := range grouped.Split(p.Groups) {
			picks := grouped.Draw([][]int{rows}, ExactRows, rand.New(rand.NewPCG(2, 2)).IntN)
			samples = append(samples, p.load(picks, run.Double))
		}
		return samples
	})
	return p
}

func (p *Polisher) isLate() bool { return p.InTime != nil && p.InTime.Err() != nil }

// draw picks some rows, by group. The largest group comes first.
func (p *Polisher) draw(count int) [][]int {
	below := rand.New(rand.NewPCG(2, 2)).IntN
	if p.Groups == nil {
		return [][]int{p.Cover(problem.Draw(p.Rows(), count, below), p.Held())}
	}
	return grouped.Draw(grouped.Split(p.Groups), count, below)
}

func (p *Polisher) load(picks [][]int, arithmetic run.Math) *sample {
	s, groups := &sample{objective: p.Objective.Pick(picks[0]), arithmetic: arithmetic}, make([]batch.Rows, len(picks))
	for g, rows := range picks {
		groups[g] = loss.GatherRows(p.HeldRows(), rows)
		s.count += len(rows)
	}
	s.rows, s.squares = groups[0], float64(s.count)*p.Target.Deviation*p.Target.Deviation
	s.Sample, _ = grouped.Load(rpn.NewEvaluator(arithmetic, p.pool), groups) // Only a card can refuse rows.
	return s
}

// sampleFor returns the rows on which to polish a formula of about this loss.
func (p *Polisher) sampleFor(loss float64) *sample {
	switch {
	case loss < NearlyExact:
		return p.exact()
	case p.long != nil:
		return p.long
	case p.needsDouble:
		return p.double()
	}
	return p.single()
}

// credited returns the loss that counts. Unless it is exact, a fit earns nothing for beating the data's rounding.
func (p *Polisher) credited(loss float64) float64 {
	if loss <= p.exactLoss {
		return p.exactLoss
	}
	return max(loss, p.DigitsLoss)
}

// allowance returns the squared error on a sample that dropping a formula's last digits may add.
func (p *Polisher) allowance(s *sample, loss float64) float64 {
	return s.squares * 1e-4 * max(loss/math.Sqrt(float64(p.Rows())), p.exactLoss)
}

// compute returns the values of t on the first count rows.
func (p *Polisher) compute(t tree.Tree, rows batch.Rows, count int) []float64 {
	return problem.Fitted{Tree: p.Definitions.Expand(t)}.Values(rows.Variables, nil, count)
}

// preview computes a formula on the first rows of the worker's sample, which are enough to show how it behaves.
func (w *worker) preview(t tree.Tree) []float64 {
	const mostRows = 256
	return w.compute(t, w.sample.rows, min(w.sample.rows.Len(), mostRows))
}

func (w *worker) valuesOf(s form.Sum) []float64 { return w.preview(s.Tree()) }
