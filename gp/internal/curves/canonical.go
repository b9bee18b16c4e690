package curves

import (
	"slices"
	"strings"

	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// canonical returns the conventional parameters among all that give t's curve, or nil if none meet the conditions.
func (c *curve) canonical(t tree.Tree, rows batch.Rows) []float64 {
	return multistart.Plainest(t, rows, c.sorted(t.Parameters()), c.holds)
}

// sorted puts parameters in the order of the conditions. Parameters whose names end in one digit move together.
func (c *curve) sorted(values []float64) []float64 {
	values = slices.Clone(values)
	for range c.orders {
		for _, pair := range c.orders {
			if values[pair[0]] >= values[pair[1]] {
				continue
			}
			first, second := c.parameters[pair[0]], c.parameters[pair[1]]
			for j, name := range c.parameters {
				stem, isPartner := strings.CutSuffix(name, first[len(first)-1:])
				if k := slices.Index(c.parameters, stem+second[len(second)-1:]); isPartner && k >= 0 {
					values[j], values[k] = values[k], values[j]
				}
			}
		}
	}
	return values
}

func (c *curve) holds(values []float64) bool {
	for j, bounds := range c.bounds {
		if values[j] <= bounds[0] {
			return false
		}
	}
	return !slices.ContainsFunc(c.orders, func(pair [2]int) bool { return values[pair[0]] <= values[pair[1]] })
}
