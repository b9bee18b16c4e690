package front

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

const (
	natsPerNode    = 1.5
	natsPerFreedom = 2
	wildNatsPerRow = 0.1
	probeCount     = 4096

	// Formulas are polished on this many rows at most, and scored on all.
	exactRows  = 1024
	doubleRows = 16_384
	singleRows = 65_536
)

// judge holds what all finalists are measured against.
type judge struct {
	*problem.Problem
	exactLoss    float64 // the least that float64 can tell
	roundingLoss float64 // what the digits of the target account for
	signs        []form.Sign
	probes       [][]float64

	needsDouble           bool
	exact, double, single func() *sample
}

// sample is rows in the user's units, on the CPU.
type sample struct {
	batch.Sample
	rows    batch.Rows
	squares float64 // the error of the mean
	ridge   float64 // the relative error of J'J
}

func newJudge(p *problem.Problem, arithmetic run.Math, pool *run.Pool) *judge {
	j := &judge{
		Problem:      p,
		exactLoss:    max(1e-22, math.Pow(1e-15*p.Target.RMS()/p.Target.Deviation, 2)),
		roundingLoss: math.Pow(p.Target.Rounding()/p.Target.Deviation, 2),
		probes:       p.Probes(probeCount),
		needsDouble:  arithmetic == run.Double || p.IsExtreme() || p.Rows() <= 256,
	}
	for _, feature := range p.Features {
		j.signs = append(j.signs, form.SignOf(feature.Min))
	}
	lazy := func(rows int, arithmetic run.Math, ridge float64) func() *sample {
		return sync.OnceValue(func() *sample {
			s := &sample{rows: j.draw(rows), ridge: ridge}
			s.Sample, _ = rpn.NewEvaluator(arithmetic, pool).Load(s.rows) // the CPU's cannot fail
			s.squares = float64(s.rows.Len()) * p.Target.Deviation * p.Target.Deviation
			return s
		})
	}
	j.exact, j.double, j.single = lazy(exactRows, run.Double, 1e-13), lazy(doubleRows, run.Double, 1e-13), lazy(singleRows, run.Fast, 2e-7)
	return j
}

func (j *judge) draw(count int) batch.Rows {
	picks := problem.Draw(j.Rows(), count, rand.New(rand.NewPCG(2, 2)).IntN)
	gather := func(column []float64) []float64 {
		values := make([]float64, len(picks))
		for i, row := range picks {
			values[i] = column[row]
		}
		return values
	}
	rows := batch.Rows{Target: gather(j.Target.Values)}
	for _, feature := range j.Features {
		rows.Variables = append(rows.Variables, gather(feature.Values))
	}
	return rows
}

// sampleFor returns the rows on which to polish a formula of about this loss.
func (j *judge) sampleFor(loss float64) *sample {
	switch {
	case loss < 1e-7:
		return j.exact()
	case j.needsDouble:
		return j.double()
	}
	return j.single()
}

// loss returns the share of the target's variance that an error leaves.
func (j *judge) loss(rmse float64) float64 {
	return max(math.Pow(rmse/j.Target.Deviation, 2), j.exactLoss)
}

// spareRows returns the rows that are left to test a formula, once its numbers and
// the choice of its shape have been paid for.
func (j *judge) spareRows(m form.Measures) float64 {
	return float64(j.Rows()) - float64(m.Free) - float64(m.Size)/4
}

// length returns the cost in nats of describing a formula and its residuals, less
// that of the raw target. Short of exactness, a fit earns nothing for being closer
// than the data's own rounding.
func (j *judge) length(m form.Measures, loss float64) float64 {
	if loss > j.exactLoss {
		loss = max(loss, min(j.roundingLoss, 1))
	}
	gain := max(j.spareRows(m), 0) / 2 * math.Log(max(loss, j.exactLoss))
	return gain + natsPerNode*float64(m.Size+m.Surcharge) + natsPerFreedom*float64(m.Freedom)
}

// score measures a finished tree.
func (j *judge) score(t tree.Tree, m form.Measures) Formula {
	f := Formula{Tree: t, RMSE: rmse(j.Problem, t), R2: math.NaN(), measures: m}
	if j.Target.Deviation == 0 {
		return f
	}
	loss := j.loss(f.RMSE)
	f.R2, f.length = 1-math.Pow(f.RMSE/j.Target.Deviation, 2), j.length(m, loss)
	if f.wild = loss > max(j.exactLoss, j.RoundingLoss()) && j.isWild(t, loss); f.wild {
		f.length += wildNatsPerRow * float64(j.Rows())
	}
	return f
}

// isWild looks for a pole or a hole near the rows.
func (j *judge) isWild(t tree.Tree, loss float64) bool {
	count, low, high := j.Bounds(probeCount, loss)
	values := make([]float64, count)
	rpn.Values(t, j.probes, values)
	if slices.ContainsFunc(values, func(y float64) bool { return !(y >= low && y <= high) }) {
		return true
	}
	// A narrow pole may slip between the probes, but its divisor still changes sign.
	for i, node := range t {
		if node.Op == tree.Div && count == probeCount {
			if rpn.Values(t.Subtree(i-1), j.probes, values); slices.Min(values) < 0 && slices.Max(values) > 0 {
				return true
			}
		}
	}
	return false
}

func (j *judge) isReportable(f Formula) bool {
	allowed := j.Ops | tree.NewOpSet(tree.Const, tree.Var, tree.Neg)
	return f.Tree != nil && f.RMSE < math.Inf(1) && f.Tree.Size() <= j.MaxSize &&
		!slices.ContainsFunc(f.Tree, func(n tree.Node) bool { return !allowed.Has(n.Op) })
}
