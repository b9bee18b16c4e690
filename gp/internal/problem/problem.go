// Package problem is a regression table as the engines see it: rescaled where
// float32 needs that, with the way back to the user's units.
package problem

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/category"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/repeats"
	"github.com/gpreg/gpreg/tree"
)

// Problem is what to fit, and with what. Engines see only least squares: Target and Weights,
// which stand in for any other loss once ReweightedAt has set them.
type Problem struct {
	Features []Column
	Target   Column
	Weights  []float64 // nil if they are equal
	Ops      tree.OpSet
	Scanned  tree.OpSet // those of Ops that come only from a scan of places, and are not drawn at random
	MaxSize  int

	Objective loss.Measure // the user's own loss
	Observed  Column       // the user's own target, whereas Target may be the working response of IRLS
	// KnownError is an error of the target, below which a fit earns nothing.
	KnownError float64
	// InfersNoise is true unless the user has said how to weigh the rows. Noise is then what Weights stand for.
	InfersNoise bool
	Noise       noise.Model

	KeepsOrigins bool // Settle shifts no column for being a clock.

	Groups     []int // of each row, or nil
	GroupCount int   // at least 1

	form.Macros
	Rules   *rules.Set
	Guesses []Fitted
	Seeds   []tree.Tree // more formulas to start from, in the user's units

	// DistinctRows counts a row once, however often a short table repeats it: a copy of a
	// measurement is no further evidence. Classes and counts agree by chance, so all of their rows count,
	// and a tally of classes counts its trials.
	DistinctRows int

	table               category.Table // has every feature, whichever of them Features holds
	meanWeight, stretch float64
	rebate              float64
}

const (
	// Columns within this factor of 1 are left alone, so that sin(x) stays sin(x).
	naturalRange = 1e3
	// A column takes the factor of an earlier one that brings it this near to 1,
	// so that like quantities still add without a coefficient.
	sharedRange = 100
	// Below this spread relative to its mean, float32 keeps under three digits of
	// a column's variation.
	leastSpread = 1e-4
	// A column that spans more than this cannot be squared in float32.
	widestSpan = 1e25
)

// New measures and rescales the columns, which must be finite and of one length.
func New(features [][]float64, target []float64, ops tree.OpSet, maxSize int) *Problem {
	p := AsGiven(category.Table{Columns: features}, target, ops, maxSize)
	p.Settle()
	return p
}

// Settle chooses the scales and counts the distinct rows.
func (p *Problem) Settle() {
	for j := range p.Features {
		p.Features[j].Scale = p.chooseScale(&p.Features[j], !p.KeepsOrigins && p.Features[j].isClock())
	}
	p.Target.Scale = p.chooseScale(&p.Target, false)
	p.Observed = p.Target
	if p.Rows() <= shortTable && p.Objective.Kind != loss.Logistic && p.Objective.Kind != loss.Poisson {
		p.DistinctRows = min(p.DistinctRows, p.countDistinctRows())
	} else if p.Objective.Trials > 0 {
		p.DistinctRows = p.Objective.Trials
	}
}

const shortTable = 10_000

func (p *Problem) countDistinctRows() int {
	if _, counts := repeats.Settings(append(p.table.Compact(), p.Target.Values), p.Rows()); counts != nil {
		return len(counts)
	}
	return p.Rows()
}

// AsGiven is New with no rescaling.
func AsGiven(table category.Table, target []float64, ops tree.OpSet, maxSize int) *Problem {
	p := &Problem{
		Features: describeTable(table), Target: describe(target), Ops: ops, MaxSize: maxSize, DistinctRows: len(target),
		Objective: loss.Measure{Target: target}, GroupCount: 1, Rules: &rules.Set{}, table: table, meanWeight: 1, stretch: 1,
	}
	p.Observed = p.Target
	return p
}

// CanScale reports whether a formula has the operators and the room for a*x + b, and no template.
// If not, the search sees every column as it is.
func (p *Problem) CanScale() bool {
	return p.Ops.Has(tree.Mul) && p.Ops.Has(tree.Add) && p.MaxSize >= PlainSize && p.Template == nil
}

// chooseScale uses a factor where it can, since a shift hides power laws. The zero of a clock means nothing.
func (p *Problem) chooseScale(c *Column, isClock bool) batch.Scale {
	scale, size := batch.Identity, c.RMS()
	if !p.CanScale() {
		return scale
	}
	if c.Deviation > 0 && c.Deviation < leastSpread*math.Abs(c.Mean) {
		step := powerOfTen(math.Ceil(math.Log10(c.Deviation)))
		scale.Shift = math.Floor(c.Min/step) * step
	} else if isClock {
		scale.Shift, _ = Origin(c.Min, c.Max)
	}
	if scale.Shift != 0 {
		size = math.Hypot(c.Mean-scale.Shift, c.Deviation)
	}
	if size == 0 || within(size, naturalRange) {
		return scale
	}
	scale.Factor = powerOfTen(-math.Round(math.Log10(size)))
	for _, other := range p.Features {
		if other.Scale.Factor != 1 && within(size*other.Scale.Factor, sharedRange) {
			scale.Factor = other.Scale.Factor
			break
		}
	}
	return scale
}

func powerOfTen(exponent float64) float64 { return math.Pow10(int(min(max(exponent, -307), 307))) }

func within(x, factor float64) bool { return x >= 1/factor && x <= factor }

func (p *Problem) Rows() int { return len(p.Target.Values) }

func (p *Problem) VaryingFeatures() (count int) {
	for j := range p.Features {
		if p.Features[j].Deviation > 0 {
			count++
		}
	}
	return count
}

// PlainSize is the size of a*x + b, and of a*x^b.
const PlainSize = 5

// SpareRows returns the rows that are left to test a formula, once its numbers and
// the choice of its shape have been paid for. A search keeps no formula that could pass through them all by chance.
func (p *Problem) SpareRows(m form.Measures) float64 {
	numbers := p.Criterion().Parameters(m)
	return float64(p.DistinctRows-numbers) - float64(m.Rounded)/2 - float64(max(m.Size-PlainSize, 0))/4
}

// Criterion returns the prices of the problem's formulas.
func (p *Problem) Criterion() criterion.Criterion {
	columns := len(p.Features)
	return criterion.Criterion{Columns: columns, Groups: p.GroupCount, IsWide: columns > WideTable, Rebate: p.rebate}
}

// Rebated returns the problem with a rebate on the prices of its formulas.
func (p *Problem) Rebated(rebate float64) *Problem {
	if rebate == p.rebate {
		return p
	}
	rebated := *p
	rebated.rebate = rebate
	return &rebated
}

// Length returns the description length of a formula that leaves a weighted loss on some rows.
func (p *Problem) Length(m form.Measures, loss float64, rows int) float64 {
	if rows == p.Rows() || rows > p.DistinctRows {
		rows = p.DistinctRows
	}
	return p.Criterion().Length(criterion.Formula{Measures: m}, criterion.Even(p.Share(loss), rows))
}

// Box returns the range of each feature.
func (p *Problem) Box() interval.Box {
	box := make(interval.Box, len(p.Features))
	for j := range box {
		c := &p.Features[j]
		box[j] = interval.Range{Low: c.Min, High: c.Max, IsBinary: c.isBinary}
	}
	return box
}

// Columns returns the features in the user's units, with nil for any that the problem does not hold.
func (p *Problem) Columns() [][]float64 {
	columns := make([][]float64, len(p.Features))
	for j := range columns {
		columns[j] = p.Features[j].Values
	}
	return columns
}

// NeedsDouble reports whether some column spans too many decades for float32.
func (p *Problem) NeedsDouble() bool {
	tooWide := func(c Column) bool { return max(-c.Min, c.Max)/c.Least > widestSpan && (c.Min > 0 || c.Max < 0) }
	return slices.ContainsFunc(p.Features, tooWide) || p.meanWeight > widestSpan || !p.CanScale() && p.IsExtreme()
}

// IsExtreme reports whether some column, in the user's units, is beyond what
// float32 can fit.
func (p *Problem) IsExtreme() bool {
	extreme := func(c Column) bool {
		return c.Deviation > 0 && (!within(c.RMS(), 1e6) || c.Deviation < leastSpread*math.Abs(c.Mean))
	}
	return slices.ContainsFunc(p.Features, extreme) || extreme(p.Target) || p.meanWeight > 1e12
}

// AllRows returns the whole table for a device, with the target under its own scale.
func (p *Problem) AllRows(target batch.Scale) batch.Rows {
	rows := batch.Rows{Target: p.Target.Values, Weights: p.Weights}
	for j, column := range p.Features {
		rows.Variables, rows.Scales = append(rows.Variables, p.table.Column(j)), append(rows.Scales, column.Scale)
	}
	rows.Scales = append(rows.Scales, target)
	return rows
}

// Unscale returns t, a tree over the rescaled columns, in the user's units.
func (p *Problem) Unscale(t tree.Tree) tree.Tree {
	var out tree.Tree
	for _, node := range t {
		switch node.Op {
		case tree.Const:
			out = append(out, node)
		case tree.Var:
			out = append(out, node)
			scale := p.Features[node.Index].Scale
			if scale.Shift != 0 {
				out = out.PushConst(scale.Shift).Push(tree.Sub)
			}
			if scale.Factor != 1 {
				out = out.PushConst(scale.Factor).Push(tree.Mul)
			}
		default:
			out = out.Push(node.Op)
		}
	}
	if p.Target.Scale.Factor != 1 {
		out = out.PushConst(1 / p.Target.Scale.Factor).Push(tree.Mul)
	}
	if p.Target.Scale.Shift != 0 {
		out = out.PushConst(p.Target.Scale.Shift).Push(tree.Add)
	}
	return out
}

// UnscaledSize returns the size of t once its variables are in the user's units.
func (p *Problem) UnscaledSize(t tree.Tree) int {
	size := len(t)
	for _, node := range t {
		if node.Op != tree.Var {
			continue
		}
		if p.Features[node.Index].Scale.Shift != 0 {
			size += 2
		}
		if p.Features[node.Index].Scale.Factor != 1 {
			size += 2
		}
	}
	return size
}
