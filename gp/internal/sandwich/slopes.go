package sandwich

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/scatter"
)

// isLeastSquares reports whether the slope of a row's loss is its residual times a weight.
func (e *estimator) isLeastSquares() bool {
	return e.Measure.IsQuadratic() || e.Measure.Kind == loss.Log || e.Measure.Kind == loss.Poisson
}

// isOffCentre reports whether the loss can leave the residuals with a mean other than 0.
func (e *estimator) isOffCentre() bool { return !e.isLeastSquares() || e.Measure.Kind == loss.Relative }

// suggestedGrowth is the power of the value that the errors follow, if the loss is the one that suits them.
func (e *estimator) suggestedGrowth() float64 {
	return map[loss.Kind]float64{loss.Relative: 1, loss.Log: 1, loss.Poisson: 0.5}[e.Measure.Kind]
}

// workingWeights returns the weights of the least squares that is most like the loss. The largest is 1.
func (e *estimator) workingWeights() []float64 {
	values := slices.Clone(e.Values)
	for i := 0; i < len(values) && e.Measure.Kind == loss.Relative; i++ {
		// That loss lets a formula fall far below a row, which must not then take all the weight.
		values[i] = max(math.Abs(values[i]), math.Abs(e.Measure.Target[i])/2)
	}
	suited := scatter.Law{Power: e.suggestedGrowth(), WeightPower: 1, TypicalWeight: 1, TypicalSigma: 1}
	weights := scalesOf(&suited, e.Measure, values)
	least := slices.Min(weights)
	for i, scale := range weights {
		weights[i] = least / scale * (least / scale)
	}
	return weights
}

// expectedSlopes returns the mean curvature of each row's loss and the deviation of its slope, if its error is its
// scale times any of some sorted errors. The curvature is a difference of slopes across a window, so for a loss with a
// kink it estimates the errors' density there. Both are nil if the errors have no spread around 0.
func (e *estimator) expectedSlopes(errors, scales []float64) (curvatures, deviations []float64) {
	const leastDraws, usualEvaluations = 8, 1 << 17
	low, high := e.window(errors)
	if !(high > low) {
		return nil, nil
	}
	rows, m := len(scales), e.Measure
	below := floats.AddScaledTo(make([]float64, rows), e.Values, low, scales)
	above := floats.AddScaledTo(make([]float64, rows), e.Values, high, scales)
	curvatures, deviations, m.Target = make([]float64, rows), make([]float64, rows), make([]float64, rows)
	draws := min(len(errors), max(leastDraws, usualEvaluations/rows))
	for draw := range draws {
		// Each row draws once from each stratum of the errors, and the rows together use them all.
		for i, value := range e.Values {
			_, within := math.Modf(float64(i) * math.Phi)
			m.Target[i] = value + scales[i]*errors[int((float64(draw)+within)/float64(draws)*float64(len(errors)))]
		}
		left, right := m.Slopes(below), m.Slopes(above)
		for i, slope := range m.Slopes(e.Values) {
			if fall := left[i] - right[i]; !math.IsNaN(fall + slope) {
				curvatures[i] += fall / (above[i] - below[i]) / float64(draws)
				deviations[i] = math.Hypot(deviations[i], slope/math.Sqrt(float64(draws)))
			}
		}
	}
	for i, curvature := range curvatures {
		if !(curvature > 0 && curvature < math.Inf(1)) {
			curvatures[i] = 0
		}
	}
	return curvatures, deviations
}

// window returns the errors that lie Hall and Sheather's bandwidth on each side of 0. A smooth loss needs less.
func (e *estimator) window(errors []float64) (low, high float64) {
	const smoothShare = 0.5
	count := float64(len(errors))
	negative, _ := slices.BinarySearch(errors, 0)
	share := (float64(negative) + 0.5) / (count + 1)
	z := distuv.UnitNormal.Quantile(share)
	reach := math.Cbrt(1.96 * 1.96 * 1.5 * math.Pow(distuv.UnitNormal.Prob(z), 2) / (2*z*z + 1) / count)
	if !e.hasKink() {
		reach *= smoothShare
	}
	return quantile(errors, share-reach), quantile(errors, share+reach)
}

func (e *estimator) hasKink() bool {
	return e.Measure.Kind == loss.Absolute || e.Measure.Kind == loss.Quantile
}

// withoutInterpolated drops the residuals nearest to 0, since a kinked loss passes through a row for each constant.
func withoutInterpolated(z []float64, constants int) []float64 {
	z = slices.Clone(z)
	slices.SortFunc(z, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	return z[min(constants, len(z)-1):]
}

// classSlopes returns the curvatures and the deviations of the logistic loss, which follow from the probabilities.
func (e *estimator) classSlopes() (curvatures, deviations []float64) {
	curvatures, deviations = make([]float64, len(e.Values)), make([]float64, len(e.Values))
	for i, logOdds := range e.Values {
		variance, weight := loss.Probability(logOdds)*loss.Probability(-logOdds), loss.WeightAt(e.Measure.Weights, i)
		curvatures[i], deviations[i] = weight*variance, weight*math.Sqrt(variance)
		if e.Measure.Trials > 0 { // The weights are counts.
			deviations[i] = math.Sqrt(curvatures[i])
		}
	}
	return curvatures, deviations
}

// observedSlopes returns the curvatures and the sizes of the slopes as the rows have them. That is White's estimator,
// for a loss whose predictions are not in the target's terms, and so leave no residuals.
func (e *estimator) observedSlopes() (curvatures, deviations []float64) {
	const nudge = 1e-3
	step, rows := nudge*cmp.Or(rms(e.Values), 1), len(e.Values)
	slopesAt := func(shift float64) []float64 { return e.Measure.Slopes(loss.Shifted(e.Values, shift)) }
	curvatures, deviations = floats.SubTo(make([]float64, rows), slopesAt(-step), slopesAt(step)), slopesAt(0)
	for i, fall := range curvatures {
		if curvatures[i] = fall / (2 * step); !(fall > 0) {
			curvatures[i] = 0
		}
		deviations[i] = math.Abs(deviations[i]) * math.Sqrt(float64(rows)/float64(rows-e.Constants))
	}
	return curvatures, deviations
}
