package noise

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/criterion"
)

type Formula struct {
	Values     []float64 // on each row, and finite
	Parameters float64   // how many numbers were fitted
	// Rounding is the error that rounded features leave in each value, or nil.
	Rounding []float64
}

// Infer infers the noise: it returns the model of the errors that gives the formula the shortest description.
func (t *Table) Infer(f Formula) Fit {
	best := Fit{Nats: math.Inf(1)}
	for _, s := range t.scales {
		best = shorter(f, best, t.residuals(s, f).infer())
	}
	return best
}

// InferFor is Infer for a known growth.
func (t *Table) InferFor(g Growth, f Formula) Fit { return t.residuals(t.scaleOf(g), f).infer() }

func (r *residuals) infer() Fit {
	fit := r.measure(nil)
	if fit.IsExact {
		return fit
	}
	if strays := r.strays(); strays != nil {
		fit = shorter(r.formula, fit, r.measure(strays))
	}
	return fit
}

// Measure is Infer for a known growth and known strays.
func (t *Table) Measure(m Model, f Formula) Fit {
	return t.residuals(t.scaleOf(m.Growth), f).measure(m.Strays)
}

// shorter picks the better fit, allowing for the formula's numbers, which cost more where the errors are smaller.
// Otherwise leaving out rows or bending the scale would pay merely because a few rows are fitted too closely.
func shorter(f Formula, first, second Fit) Fit {
	length := func(fit Fit) float64 {
		return fit.Nats + f.Parameters*criterion.NumberNats(fit.Rows, fit.Share)
	}
	if math.IsInf(first.Nats, 1) || length(second) < length(first) {
		return second
	}
	return first
}

// residuals are a formula's residuals on one scale.
type residuals struct {
	*Table
	scale             *scale
	formula           Formula
	stable, logScales []float64 // of the target
	errors, rounded   []float64 // the residuals, and what rounding would leave
}

func (t *Table) residuals(s *scale, f Formula) *residuals {
	r := &residuals{Table: t, scale: s, formula: f}
	r.errors, r.rounded = make([]float64, len(t.target)), make([]float64, len(t.target))
	r.stable, r.logScales = s.values()
	g := t.inUnits(s.Growth)
	for i, value := range f.Values {
		rounding := t.rounding[i]
		if f.Rounding != nil {
			rounding += f.Rounding[i]
		}
		y := t.target[i] / t.unit
		r.errors[i], r.rounded[i] = g.residual(y, value/t.unit), rounding/t.unit/g.Scale(y)
	}
	return r
}

// eachKept visits the rows that are not strays.
func eachKept(rows int, strays []int, visit func(row int)) {
	for row := range rows {
		if len(strays) > 0 && strays[0] == row {
			strays = strays[1:]
		} else {
			visit(row)
		}
	}
}

// Residuals pass for rounding if their squares are within a factor of its, and are a small share of the variance.
const roundingSlack, coarsestRounding = 2, 1e-4

// measure returns the best fit with some strays. Its lengths come from Nelder and Pregibon's extended
// quasi-likelihood, which for errors of one size is the normal likelihood, without its constant.
func (r *residuals) measure(strays []int) Fit {
	kept := float64(len(r.errors) - len(strays))
	var squares, rounding, bias, mean, total float64
	overhead := r.scale.nats + r.strayCosts(strays)
	eachKept(len(r.errors), strays, func(i int) {
		squares, rounding = squares+r.errors[i]*r.errors[i], rounding+r.rounded[i]*r.rounded[i]
		bias, mean, overhead = bias+r.errors[i]/kept, mean+r.stable[i]/kept, overhead+r.logScales[i]
	})
	kurtosis := 0.0
	eachKept(len(r.errors), strays, func(i int) {
		part := r.errors[i] * r.errors[i] / squares
		total, kurtosis = total+(r.stable[i]-mean)*(r.stable[i]-mean), kurtosis+kept*part*part
	})
	// If the rows that are kept are level, their size stands for their variance.
	if strays != nil && total <= r.exact*kept*mean*mean {
		total = kept * max(mean*mean, r.exact)
	}
	fit := Fit{Model: Model{Growth: r.scale.Growth, Strays: strays}, Rows: int(kept), Share: 1}
	if !(total > 0 && squares < math.Inf(1)) {
		fit.Nats = math.Inf(1)
		return fit
	}

	// Short of exactness, a formula earns nothing for being closer than the data's own rounding. Nor may repeats
	// that agree to the last digit make a rough formula seem closer than an exact one.
	least := max(min(rounding, total), r.exact*total) / kept
	if fit.IsExact = squares <= r.exact*total; fit.IsExact {
		least = r.exact * total / kept
	}
	variance := max(squares/kept, least)
	fit.Nats, fit.Share = overhead+kept/2*math.Log(variance), variance*kept/total
	fit.IsRounding = fit.IsExact || squares <= roundingSlack*rounding && fit.Share < coarsestRounding
	if fit.IsRounding {
		return fit
	}
	fit.Kurtosis = kurtosis
	independent := fit
	// Deviance residuals of skewed errors have a mean of their own, which must not pass for a correlation.
	offset := 0.0
	if r.scale.Power > 0 && bias*bias*kept < squares {
		offset, overhead = bias, overhead-kept/2*math.Log1p(-bias*bias*kept/squares)
	}
	if correlation, nats := r.drift(strays, offset, least); correlation > 0 {
		// The correlation is one more fitted number.
		drifting := independent
		drifting.Drift = correlation
		drifting.Nats = overhead + nats + driftNats(correlation) + criterion.NumberNats(fit.Rows, fit.Share)
		fit = shorter(r.formula, fit, drifting)
	}
	if correlation, settings, nats := r.randomEffect(strays, offset, least); correlation > 0 {
		shared := independent
		shared.Shared, shared.Rows, shared.Nats = correlation, settings, overhead+nats+sharedNats
		fit = shorter(r.formula, fit, shared)
	}
	return fit
}

// drift fits a stationary AR(1) process to the residuals, in the order of the rows. least is a floor on variances.
func (r *residuals) drift(strays []int, offset, least float64) (correlation, nats float64) {
	var count, mean float64
	eachKept(len(r.errors), strays, func(i int) { count, mean = count+1, mean+r.errors[i] })
	lagged := func(centre float64) (squares, inner, products float64) {
		first, last := math.NaN(), 0.0
		eachKept(len(r.errors), strays, func(i int) {
			e := r.errors[i] - centre
			if math.IsNaN(first) {
				first = e
			}
			squares, products, last = squares+e*e, products+e*last, e
		})
		return squares, squares - first*first - last*last, products
	}
	// Around 0, a correlation near 1 would excuse any offset that the formula lacks.
	_, inner, products := lagged(mean / count)
	correlation = min(products/inner, 1-1/count)
	if !(correlation > 0) || count < r.formula.Parameters+1+leastFreedom {
		return 0, 0
	}
	squares, inner, products := lagged(offset)
	innovations := squares - 2*correlation*products + correlation*correlation*inner
	return correlation, count/2*math.Log(max(innovations/count, least)) - math.Log1p(-correlation*correlation)/2
}

const (
	leastFreedom = 2
	// leastSettings is the fewest from which a variance between them can be estimated.
	leastSettings = 5
)

// randomEffect fits a random effect for each setting, by the method of moments.
func (r *residuals) randomEffect(strays []int, offset, least float64) (correlation float64, settings int, nats float64) {
	if len(r.repeats) < leastSettings || float64(len(r.repeats)) > (1-commonShare)*float64(len(r.errors)) {
		return 0, 0, 0
	}
	means, counts := make([]float64, len(r.repeats)), make([]float64, len(r.repeats))
	eachKept(len(r.errors), strays, func(i int) {
		s := r.settings[i]
		counts[s]++
		means[s] += (r.errors[i] - offset - means[s]) / counts[s]
	})
	var within, spare, between float64
	eachKept(len(r.errors), strays, func(i int) {
		gap := r.errors[i] - offset - means[r.settings[i]]
		within += gap * gap
	})
	for _, count := range counts {
		if count > 0 {
			settings, spare = settings+1, spare+count-1
		}
	}
	if spare == 0 || float64(settings) < r.formula.Parameters+leastFreedom {
		return 0, 0, 0
	}
	within = max(within/spare, least, math.SmallestNonzeroFloat32)
	for s, count := range counts {
		if count > 0 {
			between += (means[s]*means[s] - within/count) / float64(settings)
		}
	}
	if !(between > 0) {
		return 0, 0, 0
	}
	nats = spare / 2 * math.Log(within)
	for s, count := range counts {
		if variance := within + count*between; count > 0 {
			nats += (math.Log(variance) + count*means[s]*means[s]/variance - 1) / 2
		}
	}
	return between / (between + within), settings, nats
}
