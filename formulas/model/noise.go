package model

import (
	"errors"
	"fmt"
	"math"

	"github.com/gpreg/gpreg/internal/scatter"
)

// Scatter is the distribution of a measurement's error. Its fields are those of "noise" in docs/models.md.
type Scatter = scatter.Law

// Noise is how the training rows lie around a model's best formula.
type Noise struct {
	// Summary says it all in one sentence, for people.
	Summary string `json:"summary"`
	// IsInferred is true if the fit weighed the rows by what it found here, and false if the user said how.
	IsInferred bool `json:"inferred"`
	// IsRounding is true if the errors are no more than the rounding of the data, or of float64.
	IsRounding bool `json:"rounding"`
	// IsExact is true if the constants' standard errors show only the rounding of float64. It is not saved.
	IsExact bool `json:"-"`

	// Scatter is nil if there are too few rows to show it, or if the formula is not in the target's terms, as log-odds
	// are not.
	*Scatter

	// Strays has the lines in the data file of the first of the StrayCount rows that were left out of the fit.
	Strays     []int `json:"strays"`
	StrayCount int   `json:"stray_count"`
	// StrayRows has all of those among the training rows, from 0. It is not saved.
	StrayRows []int `json:"-"`
}

// IsExact reports whether the model's errors are known to be only the rounding of float64.
func (m *Model) IsExact() bool { return m.isExact || m.Noise != nil && m.Noise.IsExact }

const refitRemedy = "gpreg eval MODEL DATA --refit -o FILE"

// scatter returns the distribution of the errors of a model for one target. It is nil if the formula is not in the
// target's terms.
func (m *Model) scatter() (*Scatter, error) {
	if m.Noise != nil && m.Noise.Scatter != nil {
		return m.Noise.Scatter, nil
	} else if m.isFitted() { // The noise is that of the states, and not of their rates.
		return nil, nil
	}
	numbers := len(m.Best.Constants) + len(m.Best.PerGroup)
	switch {
	case m.Rows <= numbers || math.IsNaN(float64(m.Best.RMSE)):
		return nil, fmt.Errorf("%d rows cannot show the noise around %d constants; fit more rows", m.Rows, numbers)
	case m.Noise != nil || m.Classes != nil && m.Group == "":
		return nil, nil
	case m.Loss != "" || m.Auxiliary != (Auxiliary{}):
		return nil, errors.New("the model was saved before gpreg described its noise; save one that does with " + refitRemedy)
	}
	// Before a model had its noise, plain least squares took that to be normal and of one size.
	freedom := float64(m.Rows - numbers)
	even := &Scatter{Deviation: float64(m.Best.RMSE) * math.Sqrt(float64(m.Rows)/freedom), Freedom: freedom}
	if test := m.Best.Test; test != nil && test.RMSE > 0 {
		even.TestDeviation = float64(test.RMSE)
	}
	return even, nil
}
