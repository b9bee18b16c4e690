package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

const (
	// multistartRows is the most rows on which minima are found and compared.
	multistartRows = 2048
	// A start far from any minimum can creep on for long, so each gets a few rounds, and only the winner gets more.
	screeningRounds, finalRounds = 5, 100
	// roundsForReweighing multiplies the rounds under a loss that is not least squares.
	roundsForReweighing = 10
)

// globalFit is a multistart fit of a formula's constants, and holds the best minimum so far. The minimum that the
// user's start leads to comes first, and keeps its place unless another is clearly better.
type globalFit struct {
	data      Data // has no row of weight 0
	formula   tree.Tree
	constants []Constant // as given, but each with a start
	effort    int
	rounds    int // that each start is given

	best    *Refitted // nil until some start has a loss
	isRival bool      // best did not come from the user's start
}

func lacksStart(c Constant) bool {
	return c.PerGroup == nil && math.IsNaN(c.Value) || slices.ContainsFunc(c.PerGroup, math.IsNaN)
}

// withStarts returns the constants with 1, or the nearest bound, for each start that is missing.
func withStarts(constants []Constant) []Constant {
	constants = slices.Clone(constants)
	for j, c := range constants {
		filled := func(start float64) float64 {
			if !math.IsNaN(start) {
				return start
			}
			low, high := c.bounds()
			return min(max(1, low), high)
		}
		constants[j].Value, constants[j].PerGroup = filled(c.Value), slices.Clone(c.PerGroup)
		for g, start := range c.PerGroup {
			constants[j].PerGroup[g] = filled(start)
		}
	}
	return constants
}

// tryPartialStart descends from the starts that were given, with the missing ones drawn.
func (c *globalFit) tryPartialStart(ctx context.Context, given []Constant) {
	if start := valuesIn(given, 0); slices.ContainsFunc(start, func(x float64) bool { return !math.IsNaN(x) }) {
		t, rows := c.firstProblem(c.data)
		for _, values := range c.minima(ctx, t, rows, start, 1) {
			c.descendFrom(ctx, c.startingAt(values), 0)
		}
	}
}

// tryDrawnStarts descends from the minima that package multistart finds with no starting values.
func (c *globalFit) tryDrawnStarts(ctx context.Context) {
	const rivals = 3
	m := c.data.measure()
	if c.isExact() || ctx.Err() != nil {
		return
	}
	t, rows := c.firstProblem(c.data)
	if c.best != nil && m.IsQuadratic() && !hasGroups(c.constants) {
		// Solving for the linear constants, about the middle of the rows, gets past where a plain descent stalls.
		const beyondRounding = 1e-7
		for _, values := range c.minima(ctx, t, rows, valuesIn(c.best.Constants, 0), 1) {
			c.descendIfPromising(ctx, c.startingAt(values), beyondRounding)
		}
	}
	descendAll := func(t tree.Tree, rows batch.Rows) {
		for _, values := range c.minima(ctx, t, rows, nil, rivals) {
			c.descendIfPromising(ctx, c.startingAt(values), c.clearGain())
		}
	}
	descendAll(t, rows)
	if m.Kind == loss.Log || m.IsRobust() {
		// The logarithms hide where a curve nears 0, and the first robust weights hide a tall peak.
		descendAll(c.marked(), batch.Rows{Variables: c.data.Features, Target: c.data.Target, Weights: c.data.Weights})
	}
	if !m.IsQuadratic() && m.Kind != loss.Log && c.best != nil {
		rows.Target, rows.Weights = m.Surrogate(c.data.Predict(c.best.Formula))
		descendAll(c.marked(), rows)
	}
	if hasGroups(c.constants) {
		c.tryStartsByGroup(ctx)
	}
}

// clearGain is the share of the loss that a rival must remove: 1%, or what makes it e times as likely if that is less.
func (c *globalFit) clearGain() float64 {
	if c.isRival || c.best != nil && c.data.measure().IsQuadratic() && slices.Contains(c.best.Warnings, notConverged) {
		return 1e-6
	}
	return min(0.01, 2/float64(len(c.data.Target)))
}

// isExact reports whether the best fit misses only by rounding.
func (c *globalFit) isExact() bool {
	return c.best != nil && c.best.RMSE <= 1e-14*largestMagnitude(c.data.Target)
}

// descendIfPromising is descendFrom for a start that is near a minimum already, and so has little more to gain.
func (c *globalFit) descendIfPromising(ctx context.Context, start []Constant, gain float64) {
	const mostGain = 2
	if c.best != nil && c.best.Loss > 0 && !hasGroups(start) {
		predictions := c.data.Predict(Formula{Tree: c.marked().WithParameters(valuesIn(start, 0))})
		if c.data.measure().Mean(predictions) > mostGain*c.best.Loss {
			return
		}
	}
	c.descendFrom(ctx, start, gain)
}

// descendFrom descends from a start, and keeps the result if it removes some share of the best fit's loss.
func (c *globalFit) descendFrom(ctx context.Context, start []Constant, gain float64) {
	if c.isExact() {
		return
	}
	rounds := c.rounds
	if !c.data.measure().IsQuadratic() {
		rounds *= roundsForReweighing
	}
	result, err := refitFrom(ctx, c.data, c.formula, start, rounds)
	if err == nil && !math.IsNaN(result.Loss) && (c.best == nil || c.isBetter(result, gain)) {
		c.best, c.isRival = result, c.isRival || gain >= c.clearGain()
	}
}

func (c *globalFit) isBetter(rival *Refitted, gain float64) bool {
	m, mine, theirs := c.data.measure(), rival.Loss, c.best.Loss
	if m.IsPlain() { // The squared error itself may be beyond float64.
		mine, theirs = math.Pow(rival.RMSE/c.best.RMSE, 2), 1
	}
	switch {
	case !(mine < theirs-gain*math.Abs(theirs) || mine < theirs && math.IsInf(theirs, 1)):
		return false
	case m.IsRobust() && c.fitsBulkWorse(rival):
		return false
	}
	return mine*multistart.PolePenalty <= theirs || !c.hasPole(rival) || c.hasPole(c.best)
}

// fitsBulkWorse compares a rival with the best by Cauchy's loss. The absolute and Huber losses grow
// without limit, so they would give up a real peak for a spike through one wild row.
func (c *globalFit) fitsBulkWorse(rival *Refitted) bool {
	const tolerance = 1.05
	m, best := c.data.measure(), c.data.Predict(c.best.Formula)
	m.Loss = loss.Loss{Kind: loss.Huber}
	scale := m.WithHuberDelta(best).Parameter
	cauchy := func(predictions []float64) float64 {
		losses := make([]float64, len(predictions))
		for i, f := range predictions {
			residual := (m.Target[i] - f) / scale
			if m.Sigmas != nil {
				residual /= m.Sigmas[i]
			}
			losses[i] = math.Log1p(residual * residual)
		}
		return stat.Mean(losses, m.Weights)
	}
	return cauchy(c.data.Predict(rival.Formula)) > tolerance*cauchy(best)
}

// marked returns the formula with its constants as parameters.
func (c *globalFit) marked() tree.Tree {
	return c.formula.VariablesToParameters(len(c.data.Features), valuesIn(c.constants, 0))
}

// firstProblem returns the least squares that stands for the loss on some data before anything has been fitted.
func (c *globalFit) firstProblem(data Data) (tree.Tree, batch.Rows) {
	t, m := c.marked(), data.measure()
	rows := batch.Rows{Variables: data.Features, Target: data.Target, Weights: data.Weights}
	switch {
	case m.Kind == loss.Log:
		t, rows.Target = tree.Call(tree.Log, t), slices.Clone(rows.Target)
		for i, y := range rows.Target {
			rows.Target[i] = math.Log(y)
		}
	case m.Kind == loss.Logistic:
		// This is the probability, in a form that cannot overflow.
		half := tree.Constant(0.5)
		t = tree.Call(tree.Add, tree.Call(tree.Mul, tree.Call(tree.Mul, t, half).Push(tree.Tanh), half), half)
	case m.IsRobust():
		median := stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(data.Target)), nil)
		rows.Target, rows.Weights = m.Surrogate(slices.Repeat([]float64{median}, len(data.Target)))
	default:
		if !m.IsQuadratic() {
			m.Loss = loss.Loss{}
		}
		rows.Target, rows.Weights = m.Linearise(data.Target)
	}
	return t, rows
}

// minima returns up to so many sets of values for the constants, within bounds. It draws the values that start lacks.
func (c *globalFit) minima(ctx context.Context, t tree.Tree, rows batch.Rows, start []float64, most int) [][]float64 {
	options := multistart.Options{Effort: c.effort, Start: start, Bounds: boundsOf(c.constants)}
	return multistart.Minima(ctx, t, multistart.Thinned(rows, multistartRows), options, most)
}

// startingAt returns the constants with the same starts in every group.
func (c *globalFit) startingAt(values []float64) []Constant {
	constants := slices.Clone(c.constants)
	for j, value := range values {
		if constants[j].Value = value; constants[j].PerGroup != nil {
			constants[j].PerGroup = slices.Repeat([]float64{value}, len(constants[j].PerGroup))
		}
	}
	return constants
}
