// Package multistart fits the parameters of any tree by weighted least squares, with no starting values.
//
// It draws many starts from the scales of the data, solves for the linear parameters of each (variable projection),
// and runs the evaluator's Levenberg-Marquardt from the best. Rows are in the user's units; their Scales are not read.
// Results depend on nothing but the arguments.
package multistart

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// Options may be left zero.
type Options struct {
	// Effort multiplies the number of starts. At 1, the default, a curve of a few parameters takes about a millisecond.
	Effort int
	// Bounds has the least and the greatest value of each parameter, or is nil. Starts are drawn within them,
	// and a minimum outside them counts only if none is found inside.
	Bounds [][2]float64
	// Start, if set, has the value that each parameter starts at, or NaN for one to be drawn.
	Start []float64
}

const (
	startsEach  = 24  // for each parameter that is not linear, in each round
	waveFactor  = 4   // more starts for a tree with a wave, whose minima are many and narrow
	screenRows  = 64  // on which starts are screened at the least effort
	rankingRows = 512 // on which their minima are compared
	oneIn       = 8   // One start in so many is descended from.
	finalists   = 3   // the minima that each round keeps

	// PolePenalty is how many times smaller its error must be for a fit with a pole among the rows to be preferred.
	PolePenalty = 4
)

// Search returns t with the best parameters that it finds, and their weighted sum of squared errors. It does not
// read t's own values. The error is +Inf if no start had a value on every row, or if ctx ended too soon.
func Search(ctx context.Context, t tree.Tree, rows batch.Rows, options Options) (_ tree.Tree, squaredError float64) {
	m := newModel(t, rows)
	if m == nil {
		return t, SquaredError(t, rows)
	}
	defer m.release()
	sample := m.load(m.rows)
	for _, c := range m.search(ctx, options) {
		if c = m.descend(ctx, sample, c.values); c.error < math.Inf(1) {
			return t.WithParameters(c.values), c.error
		}
	}
	return t, math.Inf(1)
}

// Minima returns the parameters at up to so many of the best minima, the best first. They are in their plainest form,
// and are moved onto any bound that they pass, for a caller that goes on under a loss or bounds of its own.
func Minima(ctx context.Context, t tree.Tree, rows batch.Rows, options Options, most int) (minima [][]float64) {
	m := newModel(t, rows)
	if m == nil {
		return nil
	}
	defer m.release()
	sample := m.load(m.rows)
	for _, c := range m.search(ctx, options) {
		if c = m.descend(ctx, sample, c.values); math.IsInf(c.error, 1) {
			continue
		}
		isAllowed := func(values []float64) bool {
			for j, start := range options.Start {
				if start*c.values[j] > 0 && start*values[j] < 0 {
					return false
				}
			}
			return isWithin(values, options.Bounds)
		}
		if plain := Plainest(t.WithParameters(c.values), rows, c.values, isAllowed); plain != nil {
			c.values = plain
		}
		for j, bounds := range options.Bounds {
			c.values[j] = min(max(c.values[j], bounds[0]), bounds[1])
		}
		if minima = append(minima, c.values); len(minima) == most {
			break
		}
	}
	return minima
}

// search runs rounds of starts. The first round draws every parameter. Later rounds keep some from the best
// fit so far, since the chance of drawing two peaks well at once is the square of the chance for one.
func (m *model) search(ctx context.Context, options Options) (best []candidate) {
	effort, drawn := max(options.Effort, 1), m.nonlinear()
	for j, start := range options.Start {
		if !math.IsNaN(start) {
			drawn &^= 1 << j
		}
	}
	ranking := Thinned(m.rows, rankingRows*min(effort, 4))
	few := Thinned(ranking, screenRows*min(effort, 4))
	if few.Len() == 0 {
		return nil
	}
	fewSample, rankingSample := m.loadRoughly(few), m.load(ranking)
	screen, descent := m.screening(), m.descent.byRatio(m.scales())
	d := newStartSampler(few, m.rows.Len(), options.Bounds)
	terms, rest := split(m.tree, m.linear)
	dimensions := bits.OnesCount32(uint32(drawn))
	starts, rounds := max(startsEach*min(dimensions, 8)*effort, 1), min(max(dimensions, 1), 6)
	if wavesOf(m.tree) != nil {
		starts *= waveFactor
	}
	floor := roundingError(ranking)

	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		candidates, memory := make([]candidate, starts), make([]float64, starts*m.count)
		for i := range candidates {
			values, unknown := memory[i*m.count:][:m.count], drawn
			if len(best) > 0 && i%2 == 1 {
				copy(values, best[0].values)
				unknown = d.someOf(drawn, terms)
			}
			for j, start := range options.Start {
				if !math.IsNaN(start) {
					values[j] = start
				}
			}
			d.start(values, unknown, terms, rest)
			candidates[i].values = values
		}
		m.fit(ctx, fewSample, screen, batch.Effort{}, candidates)
		candidates = leading(candidates, max(starts/oneIn, finalists), options.Bounds, 0)
		m.fit(ctx, fewSample, descent, batch.Effort{Steps: 8, Tries: 4, Tolerance: 1e-3}, candidates)
		candidates = leading(m.penalised(candidates, d), finalists*min(effort, 4), options.Bounds, 1e-3)
		m.fit(ctx, rankingSample, descent, batch.Effort{Steps: 20, Tries: 6, Tolerance: 1e-6}, candidates)
		best = leading(append(best, m.penalised(candidates, d)...), finalists*min(effort, 4), options.Bounds, 1e-5)
		if len(best) > 0 && best[0].error <= 1e4*floor {
			break
		}
	}
	return best
}

// screening returns the program that solves for every linear parameter, and leaves the others as they are.
func (m *model) screening() program {
	p := m.compile(m.centred, m.linear)
	p.task.Free = p.task.Linear
	return p
}

// someOf chooses the parameters to draw again: those of one term, or any few.
func (d *startSampler) someOf(parameters set, terms []tree.Tree) set {
	var chosen set
	if len(terms) > 1 {
		chosen = parameters & parametersOf(terms[d.random.IntN(len(terms))])
	}
	for chosen == 0 || chosen == parameters && bits.OnesCount32(uint32(chosen)) > 1 {
		chosen = parameters & set(d.random.Uint32())
	}
	return chosen
}

// wavesOf returns the arguments of t's sines, cosines and tangents that have parameters.
func wavesOf(t tree.Tree) (angles []tree.Tree) {
	for i, node := range t {
		if (node.Op == tree.Sin || node.Op == tree.Cos || node.Op == tree.Tan) && parametersOf(t.Subtree(i)) != 0 {
			angles = append(angles, t.Subtree(i-1))
		}
	}
	return angles
}

// penalised raises the errors of fits with a pole, or with a wave so fast that it may be an alias of a slower one.
func (m *model) penalised(candidates []candidate, d *startSampler) []candidate {
	isTooFast := func(angle tree.Tree) bool {
		ends := d.endsOf(angle)
		return math.Abs(d.value(angle, ends[0])-d.value(angle, ends[1])) > 2*math.Pi*d.cycles
	}
	waves, box := wavesOf(m.tree), boxOf(d.rows)
	for i, c := range candidates {
		d.values = c.values
		if slices.ContainsFunc(waves, isTooFast) || hasPole(m.tree.WithParameters(c.values), d.rows, box) {
			candidates[i].error *= PolePenalty
		}
	}
	return candidates
}

// leading returns up to so many of the best candidates, those within bounds first. Of errors
// that differ by less than the share alike, it keeps one, since they are of the same minimum.
func leading(candidates []candidate, most int, bounds [][2]float64, alike float64) []candidate {
	var inside, outside []candidate
	for _, c := range candidates {
		switch {
		case math.IsInf(c.error, 1):
		case isWithin(c.values, bounds):
			inside = append(inside, c)
		default:
			outside = append(outside, c)
		}
	}
	kept := candidates[:0]
	for _, list := range [][]candidate{inside, outside} {
		slices.SortFunc(list, func(a, b candidate) int { return cmp.Compare(a.error, b.error) })
		last := math.Inf(-1)
		for _, c := range list {
			if len(kept) < most && c.error > last*(1+alike) {
				kept, last = append(kept, c), c.error
			}
		}
	}
	return kept
}

func isWithin(values []float64, bounds [][2]float64) bool {
	for j, b := range bounds {
		if values[j] < b[0] || values[j] > b[1] {
			return false
		}
	}
	return true
}
