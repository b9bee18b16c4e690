package front

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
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
	pool         *run.Pool
	misfit       *loss.Misfit // nil for plain least squares
	natsPerNode  float64
	exactLoss    float64 // the least that float64 can tell
	roundingLoss float64 // what the digits of the target account for
	signs        []form.Sign
	probes       [][]float64
	nudged       [][]float64 // the first probes, moved by the rounding of the features

	needsDouble           bool
	exact, double, single func() *sample
	apart                 func() []*sample // one for each group
}

// sample is rows in the user's units, on the CPU.
type sample struct {
	batch.Sample
	rows       batch.Rows   // of the first group, if there are groups
	truth      loss.Measure // on those
	count      int          // of all its rows
	arithmetic run.Math
	squares    float64 // the error of the mean
	ridge      float64 // the relative error of J'J
}

// natsPerNode is the price of a node. It is higher for a short table, where the
// errors of a few rows can look like a shape, and where the search has tried
// many more formulas than there are rows to tell them apart.
func natsPerNode(rows int) float64 { return min(1.5+80/float64(rows), 4.5) }

func newJudge(p *problem.Problem, arithmetic run.Math, pool *run.Pool) *judge {
	j := &judge{
		Problem:      p,
		pool:         pool,
		natsPerNode:  natsPerNode(p.DistinctRows),
		exactLoss:    p.ExactLoss(),
		roundingLoss: p.FloorLoss(),
		probes:       p.Probes(probeCount),
		needsDouble:  arithmetic == run.Double || p.IsExtreme() || p.Rows() <= 256,
	}
	j.signs = signsOf(p)
	j.nudged = j.nudge()
	if (!p.Truth.IsPlain() || p.Groups != nil) && p.Observed.Deviation > 0 {
		j.misfit = loss.NewMisfit(p.Truth)
	}
	if !p.Truth.IsQuadratic() && !p.Truth.IsRobust() {
		j.roundingLoss = 0 // Counts and classes are whole numbers, and were not rounded to be so.
	}
	lazy := func(rows int, arithmetic run.Math, ridge float64) func() *sample {
		return sync.OnceValue(func() *sample {
			s := j.load(j.draw(rows), arithmetic)
			s.ridge = ridge
			return s
		})
	}
	j.exact, j.double, j.single = lazy(exactRows, run.Double, 1e-13), lazy(doubleRows, run.Double, 1e-13), lazy(singleRows, run.Fast, 2e-7)
	j.apart = sync.OnceValue(func() (samples []*sample) {
		for _, rows := range grouped.Split(j.Groups) {
			samples = append(samples, j.load(grouped.Draw([][]int{rows}, exactRows, rand.New(rand.NewPCG(2, 2)).IntN), run.Double))
		}
		return samples
	})
	return j
}

func signsOf(p *problem.Problem) (signs []form.Sign) {
	for _, feature := range p.Features {
		signs = append(signs, form.SignOf(feature.Min))
	}
	return signs
}

// draw picks some rows, by group. The largest group comes first.
func (j *judge) draw(count int) [][]int {
	below := rand.New(rand.NewPCG(2, 2)).IntN
	if j.Groups == nil {
		return [][]int{problem.Draw(j.Rows(), count, below)}
	}
	return grouped.Draw(grouped.Split(j.Groups), count, below)
}

func (j *judge) load(picks [][]int, arithmetic run.Math) *sample {
	s, groups := &sample{truth: j.Truth.Pick(picks[0]), arithmetic: arithmetic}, make([]batch.Rows, len(picks))
	for g, rows := range picks {
		groups[g] = batch.Rows{Target: loss.Gather(j.Target.Values, rows), Weights: loss.Gather(j.Weights, rows)}
		for _, feature := range j.Features {
			groups[g].Variables = append(groups[g].Variables, loss.Gather(feature.Values, rows))
		}
		s.count += len(rows)
	}
	s.rows, s.squares = groups[0], float64(s.count)*j.Target.Deviation*j.Target.Deviation
	s.Sample, _ = grouped.Load(rpn.NewEvaluator(arithmetic, j.pool), groups) // the CPU's cannot fail
	return s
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
	shape := min(1.5, float64(j.DistinctRows)/10)*float64(plain) + j.natsPerNode*float64(m.Size-plain+2*m.Surcharge+m.Extra)
	choices := 0.7 * math.Log(float64(len(j.Features))) * float64(m.Variables)
	return gain + shape + choices + natsPerFreedom*float64(m.Freedom+j.Repeats(m)) + natsPerRounded*float64(m.Rounded)
}

// score measures a finished formula.
func (j *judge) score(fitted problem.Fitted, m form.Measures) Formula {
	f := Formula{Fitted: fitted, measures: m}
	predictions := j.rescore(j.Problem, &f)
	if !j.isValid(f) && f.Tree.Root().Op != tree.Const {
		f.Length = math.NaN()
		return f
	}
	for group := 0; group == 0 || group < j.GroupCount && f.PerGroup != nil; group++ {
		f.Broken |= j.Rules.Broken(f.InGroup(len(j.Features), group), rules.All, true)
	}
	if j.Observed.Deviation == 0 {
		f.Length = math.Log(max(f.RMSE, math.SmallestNonzeroFloat64))
		return f
	}
	if f.Share = math.Pow(f.RMSE/j.Target.Deviation, 2); j.misfit != nil {
		f.Share = j.misfit.Share(predictions)
	}
	t := j.Definitions.Expand(f.InGroup(len(j.Features), 0))
	f.Share = max(f.Share, j.exactLoss)
	f.Length = j.length(m, j.creditedLoss(t, f.Share))
	// A group's own constants need not suit the rows of another.
	isProbed := f.PerGroup == nil && f.Share > max(j.exactLoss, j.RoundingLoss())
	if f.wild = isProbed && j.isWild(t, f.Share); f.wild {
		f.Length += wildNatsPerRow * float64(j.Rows())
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
	return slices.ContainsFunc(divisorsOf(t), func(divisor tree.Tree) bool {
		rpn.Values(divisor, j.probes, values)
		return slices.Min(values) < 0 && slices.Max(values) > 0
	})
}

// isValid is true of a formula that has a loss, and the right size and operators.
func (j *judge) isValid(f Formula) bool {
	allowed := j.Ops | tree.NewOpSet(tree.Const, tree.Var, tree.Neg)
	for i := 0; j.Template != nil && i < len(j.Template.Body); i++ {
		allowed |= tree.NewOpSet(j.Template.Body[i].Op)
	}
	return f.Tree != nil && f.RMSE < math.Inf(1) && f.Loss < math.Inf(1) && f.Tree.Size() <= j.MaxSize &&
		!slices.ContainsFunc(f.Tree, func(n tree.Node) bool { return !allowed.Has(n.Op) })
}

func (j *judge) isReportable(f Formula) bool { return j.isValid(f) && f.Broken == 0 }
