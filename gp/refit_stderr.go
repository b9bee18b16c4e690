package gp

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/internal/normal"
)

// standardErrors gives a result its constants, with sqrt(diag(inverse(J'J)) * RSS/(n - p)),
// or NaN and a warning for those that the data does not determine. The refitter has a share of the rows.
func (r *refitter) standardErrors(result *Refitted, share float64) error {
	m := r.data.measure()
	hasKnownVariance := m.HasKnownVariance()
	if !m.IsPlain() {
		predictions := r.predict(r.values)
		target, weights := m.Surrogate(predictions)
		if precisions := m.RankPrecisions(predictions); precisions != nil {
			weights, hasKnownVariance = precisions, true
		}
		r.weigh(target, weights)
	}
	n, p := len(r.data.Target), len(r.values)
	for j, value := range r.values {
		result.Constants[j].Value, result.Constants[j].StdErr = value, math.NaN()
	}
	var names []string
	for _, c := range r.constants {
		names = append(names, c.Name)
	}
	if n <= p {
		result.warnOfFewRows(names, n, p)
		return nil
	}
	view, err := r.linearise()
	if err != nil {
		return err
	}
	view.sample.Release()

	var free []int
	var held, idle, redundant []string
	for j, c := range r.constants {
		switch {
		case r.values[j] == c.Low || r.values[j] == c.High:
			held = append(held, c.Name)
		case !(view.gram.At(j, j) > 0):
			idle = append(idle, c.Name)
		default:
			free = append(free, j)
		}
	}
	noise := r.rmse * math.Sqrt(float64(n)/float64(n-p))
	if hasKnownVariance {
		noise = 1 / math.Sqrt(r.weightUnit)
	}
	noise *= math.Sqrt(share)
	for i, inflation := range varianceInflations(&view.gram, free) {
		j := free[i]
		if result.Constants[j].StdErr = view.reach(j, noise) * math.Sqrt(inflation); math.IsNaN(inflation) {
			redundant = append(redundant, names[j])
		}
	}
	result.CovarianceRoot = view.covarianceRoot(free, noise)
	result.warnOfUndetermined(held, idle, redundant)
	return nil
}

func (r *Refitted) warnOfFewRows(names []string, rows, constants int) {
	r.warn("too_few_rows", names, fmt.Sprintf("that takes at least %d rows, and the data has %d", constants+1, rows))
}

func (r *Refitted) warnOfUndetermined(held, idle, redundant []string) {
	r.warn("at_bound", held, "the fit ended on a bound; widen it, or fix the value with --set")
	r.warn("no_derivative", idle, "the derivative is zero or undefined, so the value may not be tuned; try another start")
	r.warn("redundant", redundant, "other values fit as well; remove a constant, fix one with --set, or subtract the origin from a column such as a timestamp")
}

func (r *Refitted) warn(code string, names []string, reason string) {
	if len(names) > 0 {
		r.Warnings = append(r.Warnings, Warning{code, "no standard error for " + joinNames(names) + ": " + reason})
	}
}

// varianceInflations returns the diagonal of the inverse of some rows and columns
// of gram, once they are scaled to a diagonal of ones. An entry is NaN where a
// change near rounding alters it, which marks every member of a redundant group.
func varianceInflations(gram *normal.Matrix, chosen []int) []float64 {
	const nearRounding, mostChange = 1e-13, 0.1
	var scaled, factor, inverse, disturbed normal.Matrix
	for i, a := range chosen {
		for j, b := range chosen[:i+1] {
			scaled.Row(i)[j] = gram.At(a, b) / math.Sqrt(gram.At(a, a)) / math.Sqrt(gram.At(b, b))
		}
	}
	n := len(chosen)
	factor.Factor(&scaled, 0, n, 0, nearRounding)
	factor.Invert(&inverse, n)
	factor.Factor(&scaled, 0, n, nearRounding, 0)
	factor.Invert(&disturbed, n)

	inflations := make([]float64, n)
	for i := range inflations {
		if inflations[i] = inverse.At(i, i); !(math.Abs(disturbed.At(i, i)-inflations[i]) < mostChange*inflations[i]) {
			inflations[i] = math.NaN()
		}
	}
	return inflations
}

// covarianceRoot returns the principal axes of the free constants' uncertainty.
func (l *linearisation) covarianceRoot(free []int, noise float64) (root [][]float64) {
	const negligible = 1e-12 // an eigenvalue that only rounding keeps from 0
	if len(free) == 0 {
		return nil
	}
	scaled := mat.NewSymDense(len(free), nil)
	for i, a := range free {
		for j, b := range free {
			scaled.SetSym(i, j, l.gram.At(a, b)/math.Sqrt(l.gram.At(a, a))/math.Sqrt(l.gram.At(b, b)))
		}
	}
	var eigen mat.EigenSym
	if sum := mat.Sum(scaled); sum-sum != 0 || !eigen.Factorize(scaled, true) {
		return nil
	}
	for k, value := range eigen.RawValues() {
		if value < negligible {
			continue
		}
		axis := make([]float64, len(l.values))
		for i, j := range free {
			axis[j] = l.reach(j, noise) * eigen.RawQ().At(i, k) / math.Sqrt(value)
		}
		if largestMagnitude(axis) < math.Inf(1) {
			root = append(root, axis)
		}
	}
	return root
}
