package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// variable is a feature as the search sees it, after rescaling.
type variable struct {
	low, high, rms, deviation float64
	nonZero                   bool
}

// columns describes the columns of a sample: the features, and then the logarithms of those that are positive.
type columns struct {
	variables []variable
	signs     []form.Sign

	held    []int    // the features that have values in the sample, in order, and always feature 0
	varying []int    // the held features that are not constant, or else feature 0
	logs    []uint16 // the column of each feature's logarithm, or 0
	logged  []int    // the feature of each logarithm
}

// describeColumns returns columns that hold every feature.
func describeColumns(p *problem.Problem) columns {
	var c columns
	for _, feature := range p.Features {
		scale := feature.Scale
		v := variable{low: scale.Apply(feature.Min), high: scale.Apply(feature.Max)}
		v.deviation = feature.Deviation * scale.Factor
		v.rms = math.Hypot(scale.Apply(feature.Mean), v.deviation)
		v.nonZero = v.low > 0 || scale.Shift == 0 && !feature.HasZero
		c.variables, c.signs = append(c.variables, v), append(c.signs, form.SignOf(v.low))
	}
	c.hold(p.All())
	return c
}

// hold chooses the features that have values. They may repeat.
func (c *columns) hold(features []int) {
	c.held = slices.Compact(slices.Sorted(slices.Values(append(features, 0))))
	c.varying, c.logged, c.logs = nil, nil, make([]uint16, len(c.variables))
	for _, j := range c.held {
		if c.variables[j].deviation > 0 {
			c.varying = append(c.varying, j)
		}
		if c.variables[j].low > 0 && len(c.held)+len(c.logged) < batch.MaxVariables {
			c.logs[j], c.logged = uint16(len(c.variables)+len(c.logged)), append(c.logged, j)
		}
	}
	if c.varying == nil {
		c.varying = []int{0}
	}
}

// rescale brings the features of some rows from the user's units to the search's, and adds their logarithms.
func (c *columns) rescale(p *problem.Problem, variables [][]float64, newColumn func() []float64) {
	for _, j := range c.held {
		scale := p.Features[j].Scale
		for i, x := range variables[j] {
			variables[j][i] = scale.Apply(x)
		}
	}
	for _, j := range c.logged {
		logs := newColumn()
		for i, x := range variables[j] {
			logs[i] = math.Log(x)
		}
		variables[c.logs[j]] = logs
	}
}
