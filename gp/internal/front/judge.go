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
	natsPerFreedom = 2
	natsPerRounded = 1.5 // a number that was fitted and then rounded was not free of cost
	wildNatsPerRow = 0.1
	probeCount     = 4096

	nearlyExact = 1e-7 // a loss that only float64 can improve on

	// Formulas are polished on this many rows at most.
	exactRows  = 1024
	doubleRows = 16_384
	singleRows = 65_536
)

// judge holds what all finalists are measured against.
type judge struct {
	*problem.Problem
	natsPerNode  float64
	exactLoss    float64 // the least that float64 can tell
	roundingLoss float64 // what the digits of the target account for
	signs        []form.Sign
	probes       [][]float64
	nudged       [][]float64 // the first probes, moved by the rounding of the features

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

// natsPerNode is the price of a node. It is higher for a short table, where the
// errors of a few rows can look like a shape, and where the search has tried
// many more formulas than there are rows to tell them apart.
func natsPerNode(rows int) float64 { return min(1.5+80/float64(rows), 4.5) }

func newJudge(p *problem.Problem, arithmetic run.Math, pool *run.Pool) *judge {
	j := &judge{
		Problem:      p,
		natsPerNode:  natsPerNode(p.DistinctRows),
		exactLoss:    p.ExactLoss(),
		roundingLoss: math.Pow(p.Target.Rounding()/p.Target.Deviation, 2),
		probes:       p.Probes(probeCount),
		needsDouble:  arithmetic == run.Double || p.IsExtreme() || p.Rows() <= 256,
	}
	j.signs = signsOf(p)
	j.nudged = j.nudge()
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

func signsOf(p *problem.Problem) (signs []form.Sign) {
	for _, feature := range p.Features {
		signs = append(signs, form.SignOf(feature.Min))
	}
	return signs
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
	case loss < nearlyExact:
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

// length returns the cost in nats of describing a formula and its residuals, less
// that of the raw target. Short of exactness, a fit earns nothing for being closer
// than the data's own rounding.
func (j *judge) length(m form.Measures, loss float64) float64 {
	if loss > j.exactLoss {
		loss = max(loss, min(j.roundingLoss, 1))
	}
	if loss > lawLoss {
		m.Rounded += m.Lucky // a loose fit cannot show that they are more than roundings
	}
	gain := max(j.SpareRows(m), 0) / 2 * math.Log(max(loss, j.exactLoss))
	// Lines and power laws are so common that even a few rows can vouch for them.
	plain := min(m.Size, problem.PlainSize)
	if m.Kinds != 0 || m.Powers > 0 {
		plain--
	}
	shape := min(1.5, float64(j.DistinctRows)/10)*float64(plain) + j.natsPerNode*float64(m.Size-plain+2*m.Surcharge)
	choices := 0.7 * math.Log(float64(len(j.Features))) * float64(m.Variables)
	return gain + shape + choices + natsPerFreedom*float64(m.Freedom) + natsPerRounded*float64(m.Rounded)
}

// score measures a finished tree.
func (j *judge) score(t tree.Tree, m form.Measures) Formula {
	f := Formula{Tree: t, RMSE: rmse(j.Problem, t), R2: math.NaN(), measures: m}
	if j.Target.Deviation == 0 {
		return f
	}
	loss := j.loss(f.RMSE)
	f.R2, f.length = 1-math.Pow(f.RMSE/j.Target.Deviation, 2), j.length(m, j.creditedLoss(t, loss))
	if f.wild = loss > max(j.exactLoss, j.RoundingLoss()) && j.isWild(t, loss); f.wild {
		f.length += wildNatsPerRow * float64(j.Rows())
	}
	return f
}

// isWild looks for a pole or a hole near the rows.
func (j *judge) isWild(t tree.Tree, loss float64) bool {
	count := problem.ProbesFor(probeCount, loss)
	values := make([]float64, count)
	rpn.Values(t, j.probes, values)
	if problem.IsWild(j.Problem, values, probeCount, batch.Identity) {
		return true
	}
	// A narrow pole may slip between the probes, but its divisor still changes sign.
	for i, node := range t {
		if node.Op == tree.Div {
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
