package sandwich

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/internal/scatter"
)

// A loss and weights say how the rows are fitted, which need not be how their errors behave. So the size of the errors
// is chosen by likelihood, and each departure from what the loss and the weights suggest costs some nats.
const (
	growthNats      = 2
	evenWeightsNats = 0.5
	otherPowerNats  = 2
)

var (
	growthPowers = []float64{0, 0.5, 1}
	weightPowers = []struct{ power, nats float64 }{
		{1, 0}, {0, evenWeightsNats}, {0.5, otherPowerNats}, {2, otherPowerNats}, {-1, otherPowerNats},
	}
)

// chooseScale sets how the errors depend on the value and on the weight.
func (e *estimator) chooseScale() {
	m, suggested := e.Measure, e.suggestedGrowth()
	growths, weighings := growthPowers, weightPowers
	if m.IsPlain() || m.Sigmas != nil || m.Kind == loss.Log {
		growths = []float64{suggested}
	}
	if m.Weights == nil {
		weighings = weighings[:1]
	}
	even, least := e.law, math.Inf(1)
	for _, growth := range growths {
		for _, weighing := range weighings {
			law, nats := even, weighing.nats
			if law.Power = growth; growth != suggested {
				nats += growthNats
			}
			if m.Weights != nil {
				law.WeightPower, law.TypicalWeight = weighing.power, typicalWeight(m.Weights, weighing.power)
			}
			if len(growths)*len(weighings) > 1 {
				nats += e.misfit(&law)
			}
			if nats < least {
				e.law, least = law, nats
			}
		}
	}
}

// weighGrowths returns the inferred growth and the others, by their likelihoods. A short table often fails to show
// a growth that is there, and intervals that trusted the choice would then be too narrow where the errors are largest.
// It is nil if the choice is clear.
func (e *estimator) weighGrowths() (growths []scatter.Growth) {
	const negligible = 0.01
	laws := []scatter.Law{e.law}
	for _, power := range growthPowers {
		if power != e.law.Power || power > 0 && e.law.Floor > floats.Norm(e.Values, math.Inf(1))*negligible {
			laws = append(laws, scatter.Law{Power: power})
		}
	}
	likelihoods := make([]float64, len(laws))
	for k := range laws {
		if likelihoods[k] = -e.misfit(&laws[k]); math.IsNaN(likelihoods[k]) {
			likelihoods[k] = math.Inf(-1)
		}
	}
	total := floats.LogSumExp(likelihoods)
	for k, law := range laws {
		if weight := math.Exp(likelihoods[k] - total); weight > negligible {
			scales, unit := e.scales(&law)
			z := floats.DivTo(make([]float64, len(scales)), e.residuals, scales)
			deviation := e.measureSpread(z, e.residualShares(scales, independent)) / unit
			growth := scatter.Growth{Weight: weight, Deviation: deviation, Power: law.Power, Floor: law.Floor}
			growths = append(growths, growth)
		}
	}
	if math.Exp(likelihoods[0]-total) > 1-negligible {
		return nil
	}
	return growths
}

// typicalWeight returns the weight of a row whose variance is the mean variance.
func typicalWeight(weights []float64, power float64) float64 {
	if power == 0 {
		return stat.Mean(weights, nil)
	}
	sum, unit := 0.0, weights[0]
	for _, w := range weights {
		sum += math.Pow(w/unit, -power)
	}
	return unit * math.Pow(sum/float64(len(weights)), -1/power)
}

// misfit returns minus the log-likelihood of the residuals under a law's scales, at the best deviation. Under a loss
// that tolerates outliers they are taken to follow Student's t. It is NaN if the law cannot describe some row.
func (e *estimator) misfit(law *scatter.Law) float64 {
	const rounds, heavyTails, normalTails = 8, 4.0, 1e6
	scales, _ := e.scales(law)
	z, nats := floats.DivTo(make([]float64, len(scales)), e.residuals, scales), 0.0
	freedom, spread := normalTails, rms(z)
	if e.isOffCentre() {
		floats.AddConst(-quantile(sorted(z), 0.5), z)
	}
	if !e.isLeastSquares() {
		freedom, spread = heavyTails, robustDeviation(z)
	}
	for i, share := range e.residualShares(scales, independent) {
		share = max(share, leastShare)
		z[i], nats = math.Pow(z[i]/spread, 2)/share, nats+math.Log(scales[i]*spread)+math.Log(share)/2
	}
	variance, rows := 1.0, float64(len(z))
	for range rounds {
		sum := 0.0
		for _, square := range z {
			sum += (freedom + 1) * square / (freedom + square/variance)
		}
		variance = sum / rows
	}
	for _, square := range z {
		nats += (freedom + 1) / 2 * math.Log1p(square/(freedom*variance))
	}
	return nats + rows/2*math.Log(variance)
}

// scales returns the size of each row's error in a unit that makes the least 1, so that no square of one overflows.
func (e *estimator) scales(law *scatter.Law) (scales []float64, unit float64) {
	scales = scalesOf(law, e.Measure, e.Values)
	unit = slices.Min(scales)
	for i := range scales {
		scales[i] /= unit
	}
	return scales, unit
}

// scalesOf returns a law's scale on each of some rows.
func scalesOf(law *scatter.Law, m loss.Measure, values []float64) []float64 {
	scales := make([]float64, len(values))
	for i, value := range values {
		var weight, sigma float64
		if m.Weights != nil {
			weight = m.Weights[i]
		}
		if m.Sigmas != nil {
			sigma = m.Sigmas[i]
		}
		scales[i] = law.Scale(value, weight, sigma)
	}
	return scales
}
