package export

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/datasets"
)

// usualBlanks are the spellings, in upper case, that package datasets takes as missing among words.
var usualBlanks = []string{
	"", "NA", "N/A", "N.A.", "<NA>", "NAN", "-NAN", "NAT", "NULL", `\N`, "MISSING", "?", ".", "-", "--", "---",
	"\u2013", "\u2014", "#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!",
}

// sentinels returns the recipe's missing values that are numbers, or dates as days since 1970.
func (p *plan) sentinels(of kind) (values []float64) {
	for _, text := range p.model.Reading.Missing {
		value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		ok := err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
		if of == dates {
			value, ok = datasets.ParseDate(text)
		}
		if ok && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// isVerbatim reports whether only an empty cell is missing in a column of words.
func (p *plan) isVerbatim(v *value) bool { return slices.Contains(p.model.Reading.Verbatim, v.column) }

func (p *plan) levels(v *value) []string { return p.model.Reading.Levels[v.column] }

// needsCase reports whether a level differs from another only by case.
func needsCase(levels []string, level string) bool {
	return slices.ContainsFunc(levels, func(other string) bool { return other != level && strings.EqualFold(other, level) })
}

// mayBeClock reports whether a column of dates may hold times of day, which count from 1970-01-01.
func mayBeClock(v *value) bool { return 0 <= v.origin && v.origin < 1 }
