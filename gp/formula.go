package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

// Formula is a tree with its errors on all rows, in float64.
type Formula struct {
	// Tree's variables index Data.Features, and then PerGroup.
	Tree tree.Tree
	// PerGroup has the constants that differ between groups: by constant, and then by group.
	PerGroup [][]float64

	// In the result of a search, Written is Tree before the operators of Options.Define were written out,
	// Holes has what fills the template, and Cost is the size by Options.Costs.
	Written tree.Tree
	Holes   []tree.Tree
	Cost    int

	// Symbolic is Written with its fitted numbers marked as parameters. A number that was rounded on noisy data is
	// among them, even a coefficient of 1 that Written leaves out. It is set in the result of a search.
	Symbolic tree.Tree
	// Curve names the standard curve that the formula is, if any. Parameters then names the parameters of Symbolic.
	Curve      string
	Parameters []string
	// Noise is how the errors were inferred to behave, or nil if the data says how to weigh them.
	Noise *Noise

	// RMSE and R2 are unweighted, and for log-odds are those of the probabilities. R2 is NaN for a constant target.
	RMSE, R2 float64
	// Loss is the weighted mean of the data's loss.
	Loss float64
	// These are 0 unless the data has error bars, or the loss is logistic.
	ChiSquared, Accuracy, AUC float64
}

func (f Formula) fitted() problem.Fitted { return problem.Fitted{Tree: f.Tree, PerGroup: f.PerGroup} }

// UndefinedError says that a formula has no finite value on some rows.
type UndefinedError struct {
	Rows  int // how many
	First int // from 0
}

func (e *UndefinedError) Error() string {
	return fmt.Sprintf("the formula has no value on %d of the rows, first in row %d", e.Rows, e.First)
}

// Evaluate returns f with the errors that its Tree and PerGroup have on data. If it has no
// value on some row, they are NaN and the error is an *UndefinedError.
func Evaluate(data Data, f Formula) (Formula, error) {
	f.RMSE, f.R2, f.Loss = math.NaN(), math.NaN(), math.NaN()
	if err := data.validateFor(f.Tree, f.PerGroup); err != nil {
		return f, err
	}
	given, data := data, data.counted()
	m, values := data.measure(), data.Predict(f)
	if f.RMSE = rmsDifference(values, data.Target, nil); m.Kind == loss.Logistic {
		f.RMSE = m.RMSE(values)
	}
	if deviation := deviationOf(data.Target); deviation > 0 {
		f.R2 = 1 - math.Pow(f.RMSE/deviation, 2)
	}
	f.Loss = m.Mean(values)
	f.addFigures(m, values)
	first := slices.IndexFunc(values, math.IsNaN)
	if first < 0 {
		return f, nil
	}
	undefined := len(data.Target) - len(slices.DeleteFunc(values, math.IsNaN))
	return f, &UndefinedError{Rows: undefined, First: given.countedRows()[first]}
}

// Predict returns a formula's value on each row, which is NaN where it has none.
func (d Data) Predict(f Formula) []float64 {
	return f.fitted().Values(d.table().ColumnsFor(f.Tree), d.Groups, len(d.Target))
}

func (f *Formula) addFigures(m loss.Measure, values []float64) {
	if m.Sigmas != nil {
		f.ChiSquared = m.ChiSquared(values)
	}
	if m.Kind != loss.Logistic {
		return
	}
	if f.Accuracy, f.AUC = math.NaN(), math.NaN(); slices.ContainsFunc(values, math.IsNaN) {
		return
	}
	right, byClass := 0, [2][]float64{}
	for i, logOdds := range values {
		class := int(m.Target[i])
		if byClass[class] = append(byClass[class], logOdds); (class == 1) == (logOdds > 0) {
			right++
		}
	}
	f.Accuracy, f.AUC = float64(right)/float64(len(values)), areaUnderROC(byClass[0], byClass[1])
}

// areaUnderROC is the Mann-Whitney statistic, with ties counted as half. It sorts the scores in place, and is NaN if a
// class has none. It is several times as fast as gonum's ROC, which matters for a whole front on a long table.
func areaUnderROC(negative, positive []float64) float64 {
	slices.Sort(negative)
	slices.Sort(positive)
	below, notAbove, wins := 0, 0, 0.0
	for _, score := range positive {
		for below < len(negative) && negative[below] < score {
			below++
		}
		for notAbove < len(negative) && negative[notAbove] <= score {
			notAbove++
		}
		wins += float64(below+notAbove) / 2
	}
	return wins / (float64(len(negative)) * float64(len(positive)))
}

// validateFor checks the data and a formula. constants has each constant's values by group, or nil if it is shared.
func (d Data) validateFor(t tree.Tree, constants [][]float64) error {
	if len(t) == 0 || len(t) > tree.MaxNodes {
		return fmt.Errorf("a formula must have from 1 to %d parts", tree.MaxNodes)
	}
	for _, node := range t {
		if known := len(d.Features) + len(constants); node.Op == tree.Var && int(node.Index) >= known {
			return fmt.Errorf("the formula uses variable %d, and there are only %d", node.Index, known)
		} else if node.Op.IsOwn() {
			return errors.New("the formula has an own operator, which must be expanded first")
		}
	}
	for _, values := range constants {
		if values != nil && (len(d.Groups) == 0 || slices.Max(d.Groups) >= len(values)) {
			return fmt.Errorf("a constant has values for %d groups, which are not those of the data", len(values))
		}
	}
	if len(d.Features) == 0 { // A search needs one, but a constant is a formula too.
		d.Features = [][]float64{make([]float64, len(d.Target))}
	}
	return d.validate()
}

// rmsDifference returns the root mean square of a - b, with any weights. It is NaN if any of them is.
// The sum is in units of the largest difference, since a poor formula may miss by more than a square can hold.
func rmsDifference(a, b, weights []float64) float64 {
	largest, squares := 0.0, 0.0
	for i := range a {
		largest = max(largest, math.Abs(a[i]-b[i]))
	}
	if largest == 0 || math.IsInf(largest, 0) {
		return largest
	}
	unit := powerOfTwo(largest)
	for i := range a {
		difference := (a[i] - b[i]) / unit
		if weights != nil {
			difference *= math.Sqrt(weights[i])
		}
		squares += difference * difference
	}
	return math.Sqrt(squares/float64(len(a))) * unit
}

func deviationOf(values []float64) float64 {
	// Measured from the first value, the mean of a constant column is exact.
	unit, sum := powerOfTwo(largestMagnitude(values)), 0.0
	for _, x := range values {
		sum += x/unit - values[0]/unit
	}
	mean := (values[0]/unit + sum/float64(len(values))) * unit
	return rmsDifference(values, slices.Repeat([]float64{mean}, len(values)), nil)
}

func largestMagnitude(values []float64) float64 { return floats.Norm(values, math.Inf(1)) }

const smallestNormal = 0x1p-1022

// powerOfTwo returns a factor near |x| that scales without rounding, or 1 for 0.
func powerOfTwo(x float64) float64 {
	if x == 0 {
		return 1
	}
	return max(math.Ldexp(1, math.Ilogb(x)), smallestNormal)
}
