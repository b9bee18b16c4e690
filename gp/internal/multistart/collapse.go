package multistart

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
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
