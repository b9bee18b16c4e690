package loss

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/repeats"
	"github.com/gpreg/gpreg/rpn"
)

// Measure is a loss on some rows.
type Measure struct {
	Loss
	Target  []float64
	Weights []float64 // multiply each row's loss; may be nil
	Sigmas  []float64 // divide each row's residual; may be nil
	Trials  int       // the binomial trials that the weights count, if the rows are a tally of classes, or 0
}

// RowError is a value that rules a search out.
type RowError struct {
	Row   int // from 0
	Cause string
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %s", e.Row, e.Cause) }

// Check returns a *RowError for the first row that cannot be measured. It skips rows of no weight.
func (m Measure) Check() error {
	var near, far []float64
	if m.Kind == Own {
		near, far = m.own(m.Target), m.own(Shifted(m.Target, m.spread()))
	}
	for i, y := range m.Target {
		fault := func(format string, values ...any) error { return &RowError{i, fmt.Sprintf(format, values...)} }
		switch why := m.refusal(y); {
		case m.weight(i) == 0:
		case why != "":
			return fault("the target is %g, and --loss %v %s; choose another loss, or leave such rows out with --where",
				y, m.Loss, why)
		case m.Kind == Own && math.IsNaN(near[i]) && math.IsNaN(far[i]):
			return fault("the target is %g, where --loss has no value; change it, or leave such rows out with --where", y)
		case m.Weights != nil && !(m.Weights[i] >= 0 && m.Weights[i] < math.Inf(1)):
			return fault("the weight is %g; correct it, or give it 0 to leave the row out", m.Weights[i])
		case m.Sigmas != nil && !(m.Sigmas[i] > 0 && m.Sigmas[i] < math.Inf(1)):
			return fault("the error bar is %g, and must be above 0; correct it, or leave the row out with --where",
				m.Sigmas[i])
		}
	}
	if m.Kind == Own && (m.fallsForEver(1) || m.fallsForEver(-1)) {
		return fmt.Errorf("--loss %.60v falls without end as the prediction moves away from the target; "+
			"write one that has a least value, such as 'abs(target - prediction)'", m.Loss)
	}
	return nil
}

// onFewRows returns the loss on enough targets to show its shape, the least and the greatest among them.
func (m Measure) onFewRows() Measure {
	const mostRows = 512
	if len(m.Target) <= mostRows {
		return m
	}
	rows := []int{floats.MinIdx(m.Target), floats.MaxIdx(m.Target)}
	for row := 0; row < len(m.Target); row += len(m.Target)/mostRows + 1 {
		rows = append(rows, row)
	}
	return m.Pick(rows)
}

func (m Measure) fallsForEver(direction float64) bool {
	m = m.onFewRows()
	far := func(times float64) float64 { return m.Mean(Shifted(m.Target, direction*times*m.spread())) }
	return far(1e60) < far(1e30)-1 && far(1e30) < far(1e15)-1
}

// IsPlain reports whether this is squared error with no weights.
func (m Measure) IsPlain() bool { return m.Kind == Squared && m.Weights == nil && m.Sigmas == nil }

// HasKnownVariance reports whether the weights of Linearise are exactly one over each row's variance.
func (m Measure) HasKnownVariance() bool {
	return m.Kind == Logistic || m.Kind == Squared && m.Sigmas != nil
}

// Tallied sets Trials if the weights count trials. They do if they are whole, no setting has two rows of the class, and
// some setting has rows both in and out of it.
func (m Measure) Tallied(columns [][]float64) Measure {
	isFraction := func(w float64) bool { return w != math.Trunc(w) }
	if m.Kind != Logistic || m.Weights == nil || slices.ContainsFunc(m.Weights, isFraction) {
		return m
	}
	settings, counts := repeats.Settings(columns, len(m.Weights))
	hasMember, isMixed := make([]bool, len(counts)), false
	for i, setting := range settings {
		if m.Target[i] != 1 {
			continue
		} else if hasMember[setting] {
			return m
		}
		hasMember[setting], isMixed = true, isMixed || counts[setting] > 1
	}
	if isMixed {
		m.Trials = int(min(floats.Sum(m.Weights), math.MaxInt32))
	}
	return m
}

// Pick returns the measure on some rows.
func (m Measure) Pick(rows []int) Measure {
	return Measure{m.Loss, Gather(m.Target, rows), Gather(m.Weights, rows), Gather(m.Sigmas, rows), m.Trials}
}

// Gather returns some rows of a column, which may be nil.
func Gather[T any](column []T, rows []int) []T {
	if column == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}

// GatherRows returns some rows of a table that has no Scales.
func GatherRows(table batch.Rows, rows []int) batch.Rows {
	picked := batch.Rows{Target: Gather(table.Target, rows), Weights: Gather(table.Weights, rows)}
	for _, column := range table.Variables {
		picked.Variables = append(picked.Variables, Gather(column, rows))
	}
	return picked
}

// WeightAt returns a row's weight, which is 1 if there are no weights.
func WeightAt(weights []float64, row int) float64 {
	if weights == nil {
		return 1
	}
	return weights[row]
}

// WeightedRows lists the rows, out of so many, that have a weight above 0.
func WeightedRows(weights []float64, count int) (rows []int) {
	for row := range count {
		if WeightAt(weights, row) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func (m Measure) weight(i int) float64 { return WeightAt(m.Weights, i) }

// unit is what divides a row's residual.
func (m Measure) unit(i int) float64 {
	if m.Sigmas != nil {
		return m.Sigmas[i]
	} else if m.Kind == Relative {
		return math.Abs(m.Target[i])
	}
	return 1
}

func (m Measure) residual(i int, f float64) float64 { return (m.Target[i] - f) / m.unit(i) }

func (m Measure) own(predictions []float64) []float64 {
	values := make([]float64, len(m.Target))
	rpn.Values(m.expression, [][]float64{m.Target, predictions}, values)
	return values
}

// Shifted returns a copy of some predictions with a number added to each.
func Shifted(predictions []float64, by float64) []float64 {
	moved := slices.Clone(predictions)
	floats.AddConst(by, moved)
	return moved
}

// spread is a small step for a prediction.
func (m Measure) spread() float64 { return 1e-3 * (slices.Max(m.Target) - slices.Min(m.Target)) }

// average returns the weighted mean of a function of the rows.
func (m Measure) average(value func(i int) float64) float64 {
	var sum, total float64
	for i := range m.Target {
		sum, total = sum+m.weight(i)*value(i), total+m.weight(i)
	}
	return sum / total
}

// Mean returns the weighted mean loss, which is NaN if some row has none.
func (m Measure) Mean(predictions []float64) float64 {
	if m.Kind == Own {
		values := m.own(predictions)
		return m.average(func(i int) float64 { return values[i] })
	}
	if m = m.WithHuberDelta(predictions); m.Kind == Huber && m.Parameter == 0 {
		return 0
	}
	return m.average(func(i int) float64 {
		value, _ := m.of(m.Target[i], predictions[i], m.residual(i, predictions[i]))
		return value
	})
}

// RMSE is unweighted, whatever the loss. That of log-odds is of their probabilities.
func (m Measure) RMSE(predictions []float64) float64 {
	errors := make([]float64, len(predictions))
	for i, f := range predictions {
		if m.Kind == Logistic {
			f = Probability(f)
		}
		errors[i] = m.Target[i] - f
	}
	return floats.Norm(errors, 2) / math.Sqrt(float64(len(errors)))
}

// ChiSquared returns the weighted sum of the squared residuals, in error bars.
func (m Measure) ChiSquared(predictions []float64) (sum float64) {
	for i, f := range predictions {
		sum += m.weight(i) * m.residual(i, f) * m.residual(i, f)
	}
	return sum
}

// WithHuberDelta gives a Huber loss with no delta the one at which normal errors lose 5% of their efficiency.
func (m Measure) WithHuberDelta(predictions []float64) Measure {
	if m.Kind == Huber && m.Parameter == 0 {
		m.Parameter = huberDeviations * m.scale(predictions)
	}
	return m
}

const huberDeviations = 1.345

// scale is a robust deviation of the residuals, which ignores the worst fifth. It is above 0 if the target varies.
func (m Measure) scale(predictions []float64) float64 {
	const mostRows, share, normalQuantile, rounding = 2048, 0.8, 1.2816, 1e-14
	var sizes, weights []float64
	typical, stride := 0.0, (len(predictions)+mostRows-1)/mostRows
	for i := 0; i < len(predictions); i += stride {
		sizes, typical = append(sizes, math.Abs(m.residual(i, predictions[i]))), typical+math.Abs(m.residual(i, 0))
		if m.Weights != nil {
			weights = append(weights, m.Weights[i])
		}
	}
	return max(weightedQuantile(share, sizes, weights)/normalQuantile, rounding*typical/float64(len(sizes)))
}

// weightedQuantile returns the first value that takes the weight past a share. It sorts in place. weights may be nil.
func weightedQuantile(share float64, values, weights []float64) float64 {
	if weights == nil {
		slices.Sort(values)
		return values[int(share*float64(len(values)))]
	}
	stat.SortWeighted(values, weights)
	left := share * floats.Sum(weights)
	for i, weight := range weights {
		if left -= weight; left < 0 {
			return values[i]
		}
	}
	return values[len(values)-1]
}
