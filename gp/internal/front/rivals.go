package front

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

const (
	rivalOdds  = 20 // A formula that is less likely than the best by more is no rival.
	mostRivals = 4
	// Formulas that differ nowhere by this share of the noise are one curve.
	sameCurve    = 0.1
	settingCount = 1024
)

// setRivals finds the formulas that the data can hardly tell from the best one, and the setting that would decide.
func (s *scorer) setRivals(r *Front, whole *problem.Problem, all []Formula, best Formula) {
	all = slices.DeleteFunc(slices.Clone(all), func(f Formula) bool {
		return !(f.Length <= best.Length+math.Log(rivalOdds)) || f.isWorseThanGuess || f.isUnsound && !best.isUnsound
	})
	if len(all) < 2 || s.Observed.Deviation == 0 || s.isExact(best) || best.Noise.IsRounding {
		return
	}
	slices.SortStableFunc(all, byLength)
	settings := s.settings()
	lengths, curves := []float64{best.Length}, [][]float64{s.valuesAt(best, settings)}
	noise := s.noiseAt(best, curves[0])
	for _, f := range all {
		values := s.valuesAt(f, settings)
		isSame := func(other []float64) bool {
			for i, value := range values {
				if math.Abs(value-other[i]) > sameCurve*noise[i] {
					return false
				}
			}
			return true
		}
		isRespelt := func(other Formula) bool { return isSameModel(f, other) }
		isKnown := slices.ContainsFunc(curves, isSame) || isRespelt(best) || slices.ContainsFunc(r.Rivals, isRespelt)
		if len(r.Rivals) == mostRivals || isKnown {
			continue
		}
		if s.setErrors(whole, &f); f.RMSE < math.Inf(1) {
			r.Rivals, lengths, curves = append(r.Rivals, f), append(lengths, f.Length), append(curves, values)
		}
	}
	if r.Rivals == nil {
		return
	}
	r.Weights = criterion.Weights(lengths)
	at := mostTelling(curves, r.Weights, noise)
	for j, column := range settings {
		uses := func(f Formula) bool { return f.Tree.Uses(j) > 0 }
		if r.NextSetting = append(r.NextSetting, math.NaN()); uses(best) || slices.ContainsFunc(r.Rivals, uses) {
			r.NextSetting[j] = column[at]
		}
	}
}

// mostTelling returns the setting where some curves have the greatest weighted variance, in units of the noise.
// That is the design criterion of Hunter and Reiner.
func mostTelling(curves [][]float64, weights, noise []float64) (best int) {
	greatest := 0.0
	for i := range noise {
		var mean, variance float64
		for k, values := range curves {
			mean += weights[k] * values[i]
		}
		for k, values := range curves {
			variance += weights[k] * math.Pow((values[i]-mean)/noise[i], 2)
		}
		if variance > greatest {
			best, greatest = i, variance
		}
	}
	return best
}

// settings returns points within the ranges, by column. Rows may crowd at one end, so only half lie near rows.
func (s *scorer) settings() [][]float64 {
	rng, columns := rand.New(rand.NewPCG(8, 8)), s.Probes(settingCount, s.Held())
	for j, r := range s.Box() {
		for i, x := range columns[j] {
			share := min(max((x-r.Low)/(r.High-r.Low), 0), 1)
			if i%2 == 1 {
				share = min(max(1.2*rng.Float64()-0.1, 0), 1) // The ends are often the most telling.
			}
			if r.IsBinary {
				share = math.Round(share)
			}
			if columns[j][i] = (1-share)*r.Low + share*r.High; r.Low == r.High {
				columns[j][i] = r.Low
			}
		}
	}
	return columns
}

// valuesAt computes the formula of the first group.
func (s *scorer) valuesAt(f Formula, settings [][]float64) []float64 {
	return problem.Fitted{Tree: s.Definitions.Expand(f.InGroup(len(s.Features), 0))}.Values(settings, nil, settingCount)
}

// noiseAt returns the deviation of a measurement at each of some values of a formula.
func (s *scorer) noiseAt(f Formula, values []float64) []float64 {
	deviations, size, count := make([]float64, len(values)), 0.0, 0.0
	for row, value := range f.values {
		if _, isStray := slices.BinarySearch(f.Noise.Strays, row); !isStray {
			size, count = math.Hypot(size, (s.Observed.Values[row]-value)/f.Noise.Scale(value)), count+1
		}
	}
	for i, value := range values {
		if deviations[i] = size / math.Sqrt(count) * f.Noise.Scale(value); s.Objective.Kind == loss.Logistic {
			deviations[i] = 2 * math.Cosh(value/2) // one over the root of the information in a trial
		}
	}
	return deviations
}

// idle returns the required variables that a formula uses in name only: with one of them held at a typical
// value, the rows are about as likely. This is a likelihood-ratio test, at the odds that make a rival.
func (s *scorer) idle(f Formula) (variables []int) {
	nats := func(f Formula) float64 {
		if f = s.measureFixed(f); math.IsNaN(f.Length) {
			return math.NaN()
		}
		return f.evidence.Nats
	}
	for _, j := range s.Rules.Required {
		feature, held := &s.Features[j], f
		// The mean itself may be no value of the variable's, and lie at a pole.
		typical := slices.MinFunc(feature.Values, func(a, b float64) int {
			return cmp.Compare(math.Abs(a-feature.Mean), math.Abs(b-feature.Mean))
		})
		held.Tree = f.Tree.Substitute(j, []tree.Tree{tree.Constant(typical)})
		if nats(held) < nats(f)+math.Log(rivalOdds) {
			variables = append(variables, j)
		}
	}
	return variables
}
