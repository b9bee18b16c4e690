package units

import (
	"math"
	"slices"
	"strings"
	"sync"
)

// definition gives some spellings a size, in symbols that are defined before them.
type definition struct {
	spellings string
	size      float64
	in        map[string]float64
}

type of = map[string]float64

// prefixed units take the SI prefixes.
var prefixed = []definition{
	{"g", 1e-3, of{"kg": 1}},
	{"rad sr", 1, nil},
	{"Hz Bq", 1, of{"s": -1}},
	{"N", 1, of{"kg": 1, "m": 1, "s": -2}},
	{"Pa", 1, of{"N": 1, "m": -2}},
	{"J Nm", 1, of{"N": 1, "m": 1}},
	{"W VA", 1, of{"J": 1, "s": -1}},
	{"C", 1, of{"A": 1, "s": 1}},
	{"V", 1, of{"W": 1, "A": -1}},
	{"F", 1, of{"C": 1, "V": -1}},
	{"Ω ohm Ohm", 1, of{"V": 1, "A": -1}},
	{"S", 1, of{"A": 1, "V": -1}},
	{"Wb", 1, of{"V": 1, "s": 1}},
	{"T", 1, of{"Wb": 1, "m": -2}},
	{"H", 1, of{"Wb": 1, "A": -1}},
	{"lm", 1, of{"cd": 1}},
	{"lx", 1, of{"cd": 1, "m": -2}},
	{"Gy Sv", 1, of{"J": 1, "kg": -1}},
	{"kat", 1, of{"mol": 1, "s": -1}},
	{"L l", 1e-3, of{"m": 3}},
	{"M", 1, of{"mol": 1, "L": -1}},
	{"t", 1e3, of{"kg": 1}},
	{"Da", 1.66053906892e-27, of{"kg": 1}},
	{"eV", 1.602176634e-19, of{"J": 1}},
	{"cal", 4.184, of{"J": 1}},
	{"Wh", 3600, of{"J": 1}},
	{"Ah", 3600, of{"C": 1}},
	{"bar", 1e5, of{"Pa": 1}},
	{"P", 0.1, of{"Pa": 1, "s": 1}},
	{"St", 1e-4, of{"m": 2, "s": -1}},
	{"pc", 3.085677581491367e16, of{"m": 1}},
	{"yr", 31_557_600, of{"s": 1}},
}

// plain units take no prefix, and win over a prefixed unit of the same spelling. A degree of temperature is taken as a
// difference, so it has no offset.
var plain = []definition{
	{"count counts mag dB dimensionless unitless", 1, nil},
	{"% percent", 1e-2, nil}, {"‰", 1e-3, nil}, {"ppm", 1e-6, nil}, {"ppb", 1e-9, nil},
	{"° deg degree degrees", math.Pi / 180, nil},
	{"arcsec", math.Pi / 180 / 3600, nil},
	{"sec secs", 1, of{"s": 1}},
	{"min mins minute minutes", 60, of{"s": 1}},
	{"h hr hrs hour hours", 3600, of{"s": 1}},
	{"d day days", 86_400, of{"s": 1}},
	{"year years", 1, of{"yr": 1}},
	{"rpm", 1, of{"min": -1}},
	{"°C °K degC Celsius celsius", 1, of{"K": 1}},
	{"°F degF Fahrenheit fahrenheit", 5.0 / 9, of{"K": 1}},
	{"Å", 1e-10, of{"m": 1}},
	{"in inch inches", 0.0254, of{"m": 1}}, {"ft foot feet", 0.3048, of{"m": 1}},
	{"yd", 0.9144, of{"m": 1}}, {"mi mile miles", 1609.344, of{"m": 1}},
	{"AU au", 149_597_870_700, of{"m": 1}},
	{"ly", 9.4607304725808e15, of{"m": 1}},
	{"ha", 1e4, of{"m": 2}},
	{"mph", 1, of{"mi": 1, "h": -1}}, {"kph", 1e3, of{"m": 1, "h": -1}},
	{"kn", 1852, of{"m": 1, "h": -1}},
	{"mcg", 1e-9, of{"kg": 1}}, {"lb lbs", 0.45359237, of{"kg": 1}}, {"oz", 1.0 / 16, of{"lb": 1}},
	{"lbf", 4.4482216152605, of{"N": 1}},
	{"psi", 1, of{"lbf": 1, "in": -2}},
	{"atm", 101_325, of{"Pa": 1}}, {"Torr torr", 1.0 / 760, of{"atm": 1}}, {"mmHg", 133.322387415, of{"Pa": 1}},
	{"erg", 1e-7, of{"J": 1}}, {"dyn", 1e-5, of{"N": 1}},
	{"picohenry", 1e-12, of{"H": 1}},
	{"hp", 745.69987158227, of{"W": 1}},
}

// prefixes have their powers of ten. "da" comes first, so that it is not taken for "d".
var prefixes = []power{
	{"da", 1}, {"h", 2}, {"k", 3}, {"M", 6}, {"G", 9}, {"T", 12}, {"P", 15}, {"E", 18}, {"Z", 21}, {"Y", 24},
	{"d", -1}, {"c", -2}, {"m", -3}, {"μ", -6}, {"u", -6}, {"n", -9},
	{"p", -12}, {"f", -15}, {"a", -18}, {"z", -21}, {"y", -24},
}

// decadesInUse bounds the prefixes of the units that would otherwise take in common words, such as pt, ct, PS, PH and MM.
var decadesInUse = map[string][2]float64{
	"t": {3, 9}, "C": {-18, 3}, "F": {-21, 3}, "H": {-15, 3}, "M": {-24, -3}, "S": {-15, 6}, "P": {-6, -1}, "St": {-3, -2},
}

type entry struct {
	Unit
	takesPrefix bool
}

var table = sync.OnceValue(func() map[string]entry {
	all := map[string]entry{}
	for i, base := range bases {
		e := entry{takesPrefix: base != "kg"}
		e.Dimension[i] = 1
		all[base] = e
	}
	for i, d := range slices.Concat(prefixed, plain) {
		unit := Unit{decades: math.Log10(d.size)}
		for symbol, exponent := range d.in {
			unit = unit.Times(all[symbol].Unit, exponent)
		}
		for spelling := range strings.FieldsSeq(d.spellings) {
			all[spelling] = entry{unit, i < len(prefixed)}
		}
	}
	return all
})

func lookUp(symbol string) (Unit, bool) {
	// These logarithms name a quantity, and so are no part of any unit that is made from them.
	if slices.Contains([]string{"pH", "pOH", "pK", "pKa"}, symbol) {
		return Unit{}, true
	}
	symbol = abbreviate(symbol)
	found, ok := table()[symbol]
	for _, prefix := range prefixes {
		rest, has := strings.CutPrefix(symbol, prefix.symbol)
		if ends, isBound := decadesInUse[rest]; isBound && (prefix.exponent < ends[0] || prefix.exponent > ends[1]) {
			continue
		}
		if !ok && has && table()[rest].takesPrefix {
			found, ok = table()[rest], true
			found.decades += prefix.exponent
		}
	}
	found.powers = []power{{symbol, 1}}
	return found.Unit, ok
}
