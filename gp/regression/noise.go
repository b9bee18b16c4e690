package regression

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/form"
)

// addNoise describes how the rows lie around a model's best formula, and warns of any that it leaves out.
func (p *part) addNoise(m *model.Model, tuned *gp.Refitted) {
	const mostLines = 100
	if p.held != nil && len(p.held.Target) > 0 {
		held := p.table(p.held)
		held.Loss = m.Loss
		tuned.Test(held)
	}
	smallest, largest := math.Inf(1), 0.0
	for row, y := range p.rows.Column(p.target) {
		if _, isStray := slices.BinarySearch(straysOf(tuned.Noise), row); !isStray {
			smallest, largest = min(smallest, math.Abs(y)), max(largest, math.Abs(y))
		}
	}
	isExact := tuned.Scatter != nil && float64(*cmp.Or(m.Best.KeptRMSE, &m.Best.RMSE)) <= 1e-14*largest
	n := &model.Noise{Scatter: tuned.Scatter, Strays: []int{}, IsRounding: isExact}
	// Error bars give standard errors however well the rows fit.
	n.IsExact = isExact && n.TypicalSigma == 0
	if inferred := tuned.Noise; inferred != nil {
		n.IsInferred, n.IsRounding = true, inferred.IsRounding
		n.StrayRows, n.StrayCount = inferred.Strays, len(inferred.Strays)
	}
	for _, row := range n.StrayRows[:min(n.StrayCount, mostLines)] {
		n.Strays = append(n.Strays, p.rows.Line(row))
	}
	n.Summary = describeErrors(m, n, smallest)
	if n.StrayCount > 0 {
		n.Summary += "; " + describeStrays(n)
		m.Warnings = append(m.Warnings, model.Warning{Code: "stray_rows",
			Message: describeStrays(n) + "; check the data there, or to fit every row, pass --loss squared"})
	}
	n.Summary += "."
	m.Noise = n
}

// straysOf takes nil for a noise that was not inferred.
func straysOf(inferred *gp.Noise) []int {
	if inferred == nil {
		return nil
	}
	return inferred.Strays
}

// keptRMSE is a formula's RMSE on the rows that are not strays, or nil if there are no strays.
func keptRMSE(data gp.Data, f gp.Formula, strays []int) *model.Score {
	if len(strays) == 0 {
		return nil
	}
	values := data.Predict(f)
	for _, row := range strays {
		values[row] = data.Target[row]
	}
	return new(model.Score(floats.Distance(values, data.Target, 2) / math.Sqrt(float64(len(values)-len(strays)))))
}

// describeErrors starts the summary of the noise. It mentions a floor only if that is above the smallest size of the target.
func describeErrors(m *model.Model, n *model.Noise, smallest float64) string {
	switch {
	case m.Classes != nil:
		return "Each row's class is taken to be drawn by chance, with the formula's probability"
	case n.IsRounding:
		return "Errors are only rounding"
	case n.Scatter == nil && m.Rows-n.StrayCount > len(m.Best.Constants)+len(m.Best.PerGroup):
		return "The formula does not give values of the target, so its errors have no size"
	case n.Scatter == nil:
		return "There are too few rows to show the size of the errors"
	}
	text := "Errors are about " + describeSize(n.Scatter)
	if n.Power > 0 && n.Floor > smallest {
		text += ", and at least " + roughly(n.Deviation*math.Pow(n.Floor, n.Power))
	}
	switch {
	case n.TypicalWeight > 0 && n.WeightPower == 0:
		text += ", whatever the weight"
	case n.WeightPower == 1:
		text += ", over the square root of the weight"
	case n.TypicalWeight > 0:
		text += fmt.Sprintf(", times the weight to the power %g", -n.WeightPower/2)
	case n.Drift > 0:
		text += ", and drift: each is correlated by " + showCorrelation(n.Drift) + " with the last"
	case n.Shared > 0:
		text += ", and repeats share them: those of one setting are correlated by " + showCorrelation(n.Shared)
	}
	return text
}

func describeSize(s *model.Scatter) string {
	switch {
	case s.TypicalSigma > 0 && s.Freedom == 0:
		return "the size of the error bars"
	case s.TypicalSigma > 0:
		return roughly(s.Deviation) + " times the error bars"
	case s.Power == 1:
		return roughly(100*s.Deviation) + "% of the value"
	case s.Power > 0:
		return roughly(s.Deviation) + " times the square root of the value"
	}
	return roughly(s.Deviation)
}

// roughly spells two digits, with no exponent for a number of an everyday size.
func roughly(x float64) string { return strconv.FormatFloat(form.RoundTo(x, 2), 'g', 6, 64) }

// showCorrelation never rounds up to 1.
func showCorrelation(correlation float64) string { return roughly(min(correlation, 0.99)) }

func describeStrays(n *model.Noise) string {
	const mostListed = 6
	if n.StrayCount == 1 {
		return fmt.Sprintf("line %d does not fit, and was left out", n.Strays[0])
	}
	var lines []string
	for _, line := range n.Strays[:min(len(n.Strays), mostListed)] {
		lines = append(lines, strconv.Itoa(line))
	}
	if more := n.StrayCount - len(lines); more > 0 {
		lines = append(lines, fmt.Sprint(more, " more"))
	}
	last := len(lines) - 1
	return fmt.Sprintf("lines %s and %s do not fit, and were left out", strings.Join(lines[:last], ", "), lines[last])
}
