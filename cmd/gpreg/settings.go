package main

import (
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/repeat"
	"github.com/gpreg/gpreg/gp"
)

func newFitSettings(o gp.Options) repeat.Settings {
	list := func(items []string) string { return strings.Join(items, ",") }
	return repeat.Settings{
		"engine": o.Engine, "ops": o.Operators.String(), "max_size": o.MaxSize, "population": o.Population, "islands": o.Islands,
		"cost": list(o.Costs), "max_cost": o.MaxCost, "max_nesting": list(o.MaxNesting), "max_argument": list(o.MaxArgument), "exponents": o.Exponents,
		"require": list(o.Require), "positive": o.Positive, "bounds": o.Bounds, "rising": list(o.Rising), "falling": list(o.Falling),
		"dimensionless_constants": o.DimensionlessConstants,
	}.WithLimits(o.Limits)
}
