package noise

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/repeats"
)

// What each departure from independent errors of one size costs, in nats.
const (
	growthNats = 2
	floorNats  = 2
	strayNats  = 2
	sharedNats = 4
)

// driftNats rises with the correlation, since one near 1 could excuse any smooth misfit.
func driftNats(correlation float64) float64 { return 1 - 2*math.Log1p(-correlation) }

// Table is the rows whose errors are in question. It is safe for concurrent use.
type Table struct {
	target   []float64
	rounding []float64 // the error that each target's digits leave
	exact    float64   // the least share that float64 can tell from 0
	unit     float64   // of the target, in which no square overflows

	// isSparse is true if most targets are equal, as for rare events. The other rows are then signal, and not strays.
	isSparse bool
	// IsWide is true if the bulk of the targets spans more decades than skewed errors alone would give it.
	IsWide bool

	scales    []*scale
	strayCost func(row int) float64
	settings  []int32 // a number for each row that repeats share, or nil
	repeats   []int32 // how many rows each setting has
	orders    func() []ordering
}

// scale is the target after the transformation that would make its errors even under some growth.
type scale struct {
	Growth
	nats   float64
	values func() (target, logScales []float64)
}

// NewTable takes a target that varies. The columns are all that a formula can depend on, and rounding may be nil.
func NewTable(columns [][]float64, target, rounding []float64, exactShare float64) *Table {
	t := &Table{target: target, rounding: rounding, exact: exactShare, unit: floats.Norm(target, math.Inf(1))}
	if t.rounding == nil {
		t.rounding = make([]float64, len(target))
	}
	t.orders = sync.OnceValue(func() []ordering { return neighbourOrders(columns, len(target)) })
	t.settings, t.repeats = repeats.Settings(columns, len(target))
	t.priceStrays()

	sizes := sample(target, math.Abs)
	sampled := len(sizes)
	sizes = slices.DeleteFunc(sizes, func(size float64) bool { return size == 0 })
	t.addScale(Growth{}, 0)
	if len(sizes) == 0 {
		return t
	}
	// Values that reach zero must have errors there all the same.
	least := max(leastSize(target), leastFloor*t.unit)
	if slices.Min(target) > 0 || slices.Max(target) < 0 {
		least /= 10
	}
	// Zeros that are common, and are not the end of a long decay, are a value of their own and no tiny measurement.
	t.IsWide = quantile(sizes, 0.9) > wideRatio*quantile(sizes, 0.1)
	if float64(len(sizes)) < (1-commonShare)*float64(sampled) && !t.IsWide {
		least = quantile(sizes, 0.5)
	}
	t.addScale(Growth{0.5, least}, growthNats)
	t.addScale(Growth{1, least}, growthNats)
	for _, share := range floorQuantiles {
		t.addScale(Growth{1, max(quantile(sizes, share), least)}, growthNats+floorNats)
	}
	return t
}

const (
	leastFloor  = 1e-40 // relative to the largest target; it keeps the weights within float64
	wideRatio   = 100   // between the first and the last decile
	commonShare = 0.1
)

// floorQuantiles are the quantiles of the target's size at which a floor is tried.
var floorQuantiles = []float64{0.02, 0.1, 0.3, 0.6, 0.9}

func leastSize(values []float64) float64 {
	least := math.Inf(1)
	for _, x := range values {
		if x != 0 {
			least = min(least, math.Abs(x))
		}
	}
	return least
}

func (t *Table) addScale(g Growth, nats float64) {
	if !slices.ContainsFunc(t.scales, func(s *scale) bool { return s.Growth == g }) {
		t.scales = append(t.scales, t.newScale(g, nats))
	}
}

func (t *Table) newScale(g Growth, nats float64) *scale {
	return &scale{g, nats, sync.OnceValues(func() (target, logScales []float64) {
		target, logScales = make([]float64, len(t.target)), make([]float64, len(t.target))
		inUnits := t.inUnits(g)
		for i, y := range t.target {
			target[i], logScales[i] = inUnits.Stabilise(y/t.unit), math.Log(inUnits.Scale(y/t.unit))
		}
		return target, logScales
	})}
}

func (t *Table) inUnits(g Growth) Growth { return Growth{g.Power, g.Floor / t.unit} }

// scaleOf returns the table's own scale for a growth, or a new one for a growth that was found on other rows.
func (t *Table) scaleOf(g Growth) *scale {
	if at := slices.IndexFunc(t.scales, func(s *scale) bool { return s.Growth == g }); at >= 0 {
		return t.scales[at]
	}
	return t.newScale(g, growthNats+floorNats)
}

// priceStrays describes a stray by its order of magnitude, which depends on neither the formula nor the other errors.
func (t *Table) priceStrays() {
	values := sample(t.target, func(y float64) float64 { return y / t.unit })
	median, spread := quantile(values, 0.5), quantile(values, 0.75)-quantile(values, 0.25)
	const fewSlips = 2
	others := 0
	for _, y := range t.target {
		if y/t.unit != median {
			others++
		}
	}
	t.isSparse = spread == 0 && others > fewSlips
	t.strayCost = func(row int) float64 {
		return strayNats + math.Log(max(math.Abs(t.target[row]/t.unit-median), spread, leastFloor))
	}
}

// Weights returns the weights of generalised least squares, at most 1, for errors that follow the given values.
func (t *Table) Weights(m Model, values []float64) []float64 {
	weights := m.Weights(t.target, values)
	if m.Shared > 0 && t.settings != nil {
		for i, setting := range t.settings {
			weights[i] /= 1 + m.Shared*float64(t.repeats[setting]-1)
		}
	}
	return weights
}

// Weights is Table.Weights for any rows, as if no repeats shared their errors.
func (m Model) Weights(target, values []float64) []float64 {
	weights, least := make([]float64, len(values)), math.Inf(1)
	for i, value := range values {
		const mostRatio = 20 // A rough formula may pass through 0 where the target does not.
		weights[i] = m.Scale(max(math.Abs(value), math.Abs(target[i])/mostRatio))
		least = min(least, weights[i])
	}
	for i, scale := range weights {
		weights[i] = least / scale * least / scale
	}
	for _, row := range m.Strays {
		weights[row] = 0
	}
	return weights
}

// Price returns the nats that describe a growth and some strays, with the strays' values in the target's own unit.
func (t *Table) Price(m Model) float64 {
	return t.scaleOf(m.Growth).nats + t.strayCosts(m.Strays) + float64(len(m.Strays))*math.Log(t.unit)
}

// Median returns the median of a sample of the target.
func (t *Table) Median() float64 {
	return quantile(sample(t.target, func(y float64) float64 { return y }), 0.5)
}

// SizeQuantile returns a quantile of the target's magnitude.
func (t *Table) SizeQuantile(share float64) float64 {
	return quantile(sample(t.target, math.Abs), share)
}
