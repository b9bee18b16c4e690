package problem

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/category"
)

// Column is a feature or the target. Its statistics are in the user's units.
type Column struct {
	Values []float64 // nil for a feature that the problem does not hold
	Scale  batch.Scale

	Min, Max, Mean, Deviation float64
	Least                     float64 // the smallest magnitude other than zero
	HasZero                   bool
	isBinary                  bool   // no value lies between Min and Max
	edgeRows                  [2]int // where Min and Max are
}

func (c *Column) RMS() float64 { return math.Hypot(c.Mean, c.Deviation) }

func describe(values []float64) Column {
	c := Column{Values: values, Scale: batch.Identity, Min: math.Inf(1), Max: math.Inf(-1), Least: math.Inf(1)}
	for row, x := range values {
		if x < c.Min {
			c.Min, c.edgeRows[0] = x, row
		}
		if x > c.Max {
			c.Max, c.edgeRows[1] = x, row
		}
		if x == 0 {
			c.HasZero = true
		} else {
			c.Least = min(c.Least, math.Abs(x))
		}
	}
	c.isBinary = !slices.ContainsFunc(values, func(x float64) bool { return x > c.Min && x < c.Max })
	if c.Min == c.Max {
		c.Mean = c.Min
		return c
	}
	// In units of the largest value, no square overflows or vanishes.
	unit, count := max(-c.Min, c.Max), float64(len(values))
	for _, x := range values {
		c.Mean += x / unit
	}
	c.Mean /= count
	for _, x := range values {
		c.Deviation += (x/unit - c.Mean) * (x/unit - c.Mean)
	}
	c.Mean, c.Deviation = c.Mean*unit, math.Sqrt(c.Deviation/count)*unit
	return c
}

func describeTable(table category.Table) []Column {
	features := make([]Column, len(table.Columns))
	PoolFor(table.Columns).All(len(features), func(j int) {
		if c := table.Find(j); c == nil {
			features[j] = describe(table.Columns[j])
		} else if j == c.First {
			describeLevels(features[j:][:c.Levels], c.Codes)
		}
	})
	return features
}

// describeLevels works from each level's count of rows, and so makes no column for it.
func describeLevels(levels []Column, codes []float64) {
	counts := make([]float64, len(levels))
	for row, code := range slices.Backward(codes) {
		counts[int(code)]++
		levels[int(code)].edgeRows[1] = row
	}
	for k := range levels {
		c, share := &levels[k], counts[k]/float64(len(codes))
		c.Scale, c.Min, c.Max = batch.Identity, math.Floor(share), math.Ceil(share)
		c.Mean, c.Deviation = share, math.Sqrt(share*(1-share))
		c.Least, c.HasZero, c.isBinary = 1/c.Max, share < 1, true
		c.edgeRows[0] = max(slices.IndexFunc(codes, func(code float64) bool { return code != float64(k) }), 0)
	}
}
