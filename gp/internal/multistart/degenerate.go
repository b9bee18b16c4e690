package multistart

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// A fit collapses when its best lies at a limit, as when Vmax*x/(Km + x) becomes a line with both parameters near 1e17.

// singular is the variance inflation at which float64 no longer tells a parameter's effect from the others'.
const singular = 1e13

// HasCollapsed reports whether the parameters of a fitted tree have stopped meaning anything: one has
// lost its effect, or several cancel each other so nearly that the data cannot tell them from 0.
func HasCollapsed(t tree.Tree, rows batch.Rows) bool {
	const cancelling, lost = 1e6, 1e3
	m := newModel(t, rows)
	if m == nil {
		return false
	}
	defer m.release()
	values, scales := t.Parameters(), m.scales()
	curvatures, inflations := m.inflations(m.load(m.rows), values)
	if m.nonlinear() == 0 {
		return inflations == nil
	}
	// Even exact data is given some noise, or it would pin down an effect on its last digit.
	noise := max(SquaredError(t, rows), 1e12*roundingError(rows)) / float64(max(rows.Len()-m.count, 1))
	toCentred(values, m.shifts)
	for j, inflation := range inflations {
		doubt := math.Sqrt(noise*inflation/curvatures[j]) / math.Abs(values[j]) // the relative standard error
		if inflation >= singular || inflation > cancelling && doubt > 1 || scales.has(j) && doubt > lost {
			return true
		}
	}
	return inflations == nil
}

// inflations returns the diagonal of J'J, and how many times the other parameters multiply the variance of each.
func (m *model) inflations(sample batch.Sample, values []float64) (curvatures, inflations []float64) {
	normals := m.normals(sample, m.centred, m.shifts, values)
	if normals == nil {
		return nil, nil
	}
	var gram, factor, inverse normal.Matrix
	gram.Unpack(normals, m.count)
	factor.Factor(&gram, 0, m.count, 0.03/singular, 0)
	factor.Invert(&inverse, m.count)
	for j := range m.count {
		inflation := inverse.At(j, j) * gram.At(j, j)
		if !(inflation > 0) {
			inflation = math.Inf(1)
		}
		curvatures, inflations = append(curvatures, gram.At(j, j)), append(inflations, inflation)
	}
	return curvatures, inflations
}

// Runaways returns the parameters of a fitted tree that run off without bound. Such a parameter is large for
// the data's scales, and the fit is no worse with it larger still. A merely redundant parameter does not count.
func Runaways(ctx context.Context, t tree.Tree, rows batch.Rows) (runaways []int) {
	const noWorse, far, pinned = 1 + 1e-7, 1e3, 30
	m := newModel(t, Thinned(rows, rows.Len()))
	if m == nil {
		return nil
	}
	defer m.release()
	if m.nonlinear() == 0 {
		return nil
	}
	values := t.Parameters()
	curvatures, inflations := m.inflations(m.load(m.rows), values)
	usual := m.usualSizes(ctx)
	limit := noWorse*SquaredError(t, rows) + roundingError(rows)
	for j, inflation := range inflations {
		size := math.Abs(values[j]) / usual[j]
		// J'J rules most parameters out, and spares their descents.
		isPinned := inflation < singular && values[j]*values[j]*curvatures[j]/inflation > pinned*limit
		if !(size > 1) || isPinned || ctx.Err() != nil {
			continue
		}
		held := t.WithParameters(values)
		for i, node := range held {
			if int(node.Param) == j+1 {
				held[i] = tree.Constant(2 * node.Value).Root()
			}
		}
		if _, further := Descend(held.Renumbered(), rows); further <= limit || inflation >= singular && size > far {
			runaways = append(runaways, j)
		}
	}
	return runaways
}

// usualSizes returns each parameter's median size over the starts at which the data determines it, or else NaN.
func (m *model) usualSizes(ctx context.Context) []float64 {
	const starts = 64
	few := Thinned(m.rows, 4*screenRows)
	d, sample := newStartSampler(few, m.rows.Len(), nil), m.load(few)
	terms, rest := split(m.tree, m.linear)
	candidates := make([]candidate, starts)
	for i := range candidates {
		candidates[i].values = make([]float64, m.count)
		d.start(candidates[i].values, m.nonlinear(), terms, rest)
	}
	m.fit(ctx, sample, m.screening(), batch.Effort{}, candidates)
	sizes, usual := make([][]float64, m.count), make([]float64, m.count)
	for _, c := range candidates {
		_, inflations := m.inflations(sample, c.values)
		for j, inflation := range inflations {
			if inflation < singular/1e3 {
				sizes[j] = append(sizes[j], math.Abs(c.values[j]))
			}
		}
	}
	for j := range usual {
		if usual[j] = math.NaN(); sizes[j] != nil {
			slices.Sort(sizes[j])
			usual[j] = sizes[j][len(sizes[j])/2]
		}
	}
	return usual
}

// HasPole reports whether a divisor in t reaches 0 among the rows.
func HasPole(t tree.Tree, rows batch.Rows) bool {
	t, rows = narrowed(t, rows)
	return hasPole(t, rows, boxOf(rows))
}

func hasPole(t tree.Tree, rows batch.Rows, box interval.Box) bool {
	const budget = 64
	verdict, at := interval.Finite(t, box, budget)
	if verdict != interval.Refuted || at.Kind != interval.Pole || isRemovable(t, box, at) {
		return false
	}
	// With several variables, the pole may lie in a corner of the box that is far from every row.
	first := firstVariable(at.Part)
	if !slices.ContainsFunc(at.Part, func(n tree.Node) bool { return n.Op == tree.Var && int(n.Index) != first }) {
		return true
	}
	divisors := make([]float64, rows.Len())
	rpn.Values(at.Part, rows.Variables, divisors)
	return floats.Min(divisors) < 0 && floats.Max(divisors) > 0
}

// isRemovable reports whether t stays level on the way to a zero of its divisor, as sin(x)/x does.
func isRemovable(t tree.Tree, box interval.Box, at interval.Singularity) bool {
	const near, far, level = 1e-9, 1e-4, 1e-2
	j := firstVariable(at.Part)
	if j < 0 {
		return false
	}
	beside := func(share float64) float64 {
		point := slices.Clone(at.At)
		point[j] += share * (box[j].High - box[j].Low)
		return t.Eval(point)
	}
	return math.Abs(beside(near)-beside(far)) < level*math.Abs(beside(far))
}

func boxOf(rows batch.Rows) (box interval.Box) {
	for _, column := range rows.Variables {
		box = append(box, interval.Range{Low: floats.Min(column), High: floats.Max(column)})
	}
	return box
}

// firstVariable returns the index of t's first variable, or -1.
func firstVariable(t tree.Tree) int {
	for _, node := range t {
		if node.Op == tree.Var {
			return int(node.Index)
		}
	}
	return -1
}
