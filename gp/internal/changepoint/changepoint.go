// Package changepoint fits the place of a step, which has no gradient. With the rows sorted by where the step would
// pass them, running sums give the squared error at every place at once, as in change-point regression.
package changepoint

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// A Model returns a formula, and the argument of its step, for a value of the number that places the step.
// The argument must be linear in that number.
type Model func(number float64) (formula, argument tree.Tree)

// Profile is a formula's weighted squared error as a function of the number that places its step, with the other
// numbers held. It is constant on each gap between the rows.
type Profile struct {
	model      Model
	rows       batch.Rows
	gaps       []gap // in order
	best, held int   // the gap with the least error, and the one that holds the present number or else -1
	number     float64
}

type gap struct {
	low, high float64
	below     int // rows
	error     float64
	jump      float64 // the weighted square of the step's height, on the row at the low end
}

// New returns nil unless the step can part the rows, and the formula has a value on both sides of it.
func New(model Model, rows batch.Rows, number float64) *Profile {
	if rows.Len() > mostRows {
		rows = window(model, rows, number)
	}
	if rows.Len() < 2 {
		return nil
	}
	p := &Profile{model: model, rows: rows, number: number, held: -1}
	crossings := crossings(model, rows, number)
	least, most := slices.Min(crossings), slices.Max(crossings)
	if !(most > least && most-least < math.Inf(1)) {
		return nil
	}
	before, after := model.formulaAt(2*least-most, rows), model.formulaAt(2*most-least, rows)
	miss := func(values []float64, row int) float64 {
		if weight := loss.WeightAt(rows.Weights, row); weight > 0 {
			return weight * (values[row] - rows.Target[row]) * (values[row] - rows.Target[row])
		}
		// A row of no weight still breaks ties, since it may be a stray only for being on the wrong side.
		const tieWeight = 1e-6
		bounded := min(math.Abs(values[row]-rows.Target[row]), math.Abs(after[row]-before[row]))
		return tieWeight * bounded * bounded
	}
	order := make([]int, rows.Len())
	for row := range order {
		order[row] = row
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(crossings[a], crossings[b]) })
	// Two sums from opposite ends cannot cancel, as one running total would on exact data.
	ahead := make([]float64, len(order)+1)
	for k, row := range slices.Backward(order) {
		ahead[k] = ahead[k+1] + miss(before, row)
	}
	passed := 0.0
	for k, row := range order[:len(order)-1] {
		passed += miss(after, row)
		jump := loss.WeightAt(rows.Weights, row) * (after[row] - before[row]) * (after[row] - before[row])
		g := gap{crossings[row], crossings[order[k+1]], k + 1, passed + ahead[k+1], jump}
		if g.low == g.high {
			continue
		} else if !(g.error < math.Inf(1)) {
			return nil
		}
		if p.gaps = append(p.gaps, g); g.error < p.gaps[p.best].error {
			p.best = len(p.gaps) - 1
		}
		if g.low <= number && number <= g.high && (p.held < 0 || p.agrees(number, g)) {
			p.held = len(p.gaps) - 1
		}
	}
	return p
}

// crossings returns, for each row, the number at which the step's argument is 0.
func crossings(model Model, rows batch.Rows, number float64) []float64 {
	far := max(math.Abs(number), 1)
	crossings, moved := model.argumentAt(0, rows), model.argumentAt(far, rows)
	for row, start := range crossings {
		crossings[row] = -start / ((moved[row] - start) / far)
	}
	return crossings
}

func compute(t tree.Tree, rows batch.Rows) []float64 {
	values := make([]float64, rows.Len())
	rpn.Values(t, rows.Variables, values)
	return values
}

func (m Model) formulaAt(number float64, rows batch.Rows) []float64 {
	formula, _ := m(number)
	return compute(formula, rows)
}

func (m Model) argumentAt(number float64, rows batch.Rows) []float64 {
	_, argument := m(number)
	return compute(argument, rows)
}

func (g gap) middle() float64 { return g.low/2 + g.high/2 }

// agrees reports whether a number parts the rows as a gap does. One end of a gap does so, and the other does not.
func (p *Profile) agrees(number float64, g gap) bool {
	isSameSide := func(a, b float64) bool { return (a >= 0) == (b >= 0) }
	return slices.EqualFunc(p.model.argumentAt(number, p.rows), p.model.argumentAt(g.middle(), p.rows), isSameSide)
}

// CanGain reports whether another place has less error than the present one.
func (p *Profile) CanGain() bool { return p.held < 0 || p.gaps[p.best].error < p.gaps[p.held].error }

// Middle returns the number in the middle of the best gap.
func (p *Profile) Middle() float64 { return p.gaps[p.best].middle() }

// Roundest returns the number with the fewest digits in the best gap.
func (p *Profile) Roundest() float64 {
	const mostDigits, play = 17, 1e-9 // The ends of a gap are rounded.
	g := p.gaps[p.best]
	isInside := func(number float64) bool {
		return math.Abs(number-g.middle()) <= (0.5+play)*(g.high-g.low) && p.agrees(number, g)
	}
	if isInside(0) {
		return 0
	}
	for digits := 1; digits < mostDigits; digits++ {
		for _, x := range [...]float64{g.middle(), g.low, g.high} {
			if rounded := form.RoundTo(x, digits); isInside(rounded) {
				return rounded
			}
		}
	}
	return g.middle()
}

func (p *Profile) variance(g gap) float64 {
	return max(g.error/float64(p.rows.Len()), math.SmallestNonzeroFloat64)
}

// StdErr returns the root mean square distance from the present number to the true one, under the likelihood of
// normal errors and a flat prior. It is at least that of a number drawn evenly from the gap.
func (p *Profile) StdErr() float64 {
	best, total, squares := p.gaps[p.best], 0.0, 0.0
	unit := best.high - best.low
	for _, g := range p.gaps {
		width, distance := (g.high-g.low)/unit, (g.middle()-p.number)/unit
		weight := width * math.Exp((best.error-g.error)/(2*p.variance(best)))
		total, squares = total+weight, squares+weight*(distance*distance+width*width/12)
	}
	return unit * math.Sqrt(squares/total)
}

// CanShow reports whether a step could be told from a steep slope, or from a few wild rows at one end, given how many
// settings there are and how many rows lie on its two sides.
func CanShow(settings, below, above int) bool {
	const leastSettings, leastRows, leastShare = 10, 5, 0.05
	return settings >= leastSettings && float64(min(below, above)) >= max(leastRows, leastShare*float64(below+above))
}

// isEvident reports whether the rows show a discontinuity at the present place. A jump that is lost in the scatter of
// single rows could as well be a steep slope.
func (p *Profile) isEvident() bool {
	const leastDeviations = 4
	if p.held < 1 || p.held == len(p.gaps)-1 {
		return false
	} else if below := p.gaps[p.held].below; !CanShow(len(p.gaps)+1, below, p.rows.Len()-below) {
		return false
	}
	jump := max(p.gaps[p.held].jump, p.gaps[p.held+1].jump)
	return jump > leastDeviations*leastDeviations*p.variance(p.gaps[p.held])
}
