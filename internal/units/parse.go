package units

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/tree"
)

var (
	symbolAndPower = regexp.MustCompile(`([\pL°%‰\p{Sc}]+)(-?\d+)?`)
	juxtaposed     = regexp.MustCompile(`([\w)])(?:\s+|\.)([u(])`)
	counted        = regexp.MustCompile(`(^|[/(*])\s*([\d.]+)\s*(u\d+(?:\^(?:-?[\d.]+|\([^()]*\)))?)`) // as in L/100km
	afterSlash     = regexp.MustCompile(`/[^/]*\*`)
	innermost      = regexp.MustCompile(`\([^()]*\)`)
	bareFraction   = regexp.MustCompile(`\^-?\d+/\d`)
)

// Parse reads a unit such as km, m/s^2, kg*m^-3, W m-2 or J/(mol·K). A pure number is 1 or -.
func Parse(text string) (Unit, error) {
	plain := respell(text)
	if plain == "-" {
		return Unit{}, nil
	}
	var names []string
	var symbols []Unit
	var unknown error
	plain = symbolAndPower.ReplaceAllStringFunc(plain, func(word string) string {
		match := symbolAndPower.FindStringSubmatch(word)
		unit, ok := lookUp(match[1])
		if !ok && unknown == nil {
			unknown = fmt.Errorf("unknown unit %.40q; "+
				"use symbols such as m, kg, s, N or kPa, minding their case, or 1 for a pure number", match[1])
		}
		names, symbols = append(names, "u"+strconv.Itoa(len(names))), append(symbols, unit)
		return strings.TrimSuffix(names[len(names)-1]+"^"+match[2], "^")
	})
	if unknown != nil {
		return Unit{}, unknown
	}
	plain = juxtaposed.ReplaceAllString(counted.ReplaceAllString(plain, "$1($2*$3)"), "$1*$2")
	if bareFraction.MatchString(plain) {
		return Unit{}, fmt.Errorf("the unit %.40q is ambiguous; put a fractional power in brackets, as in Hz^(1/2)", text)
	} else if hasProductAfterSlash(plain) {
		return Unit{}, fmt.Errorf("the unit %.40q is ambiguous; "+
			"put all that follows the / in brackets, as in J/(kg*K), or write J*K/kg", text)
	}
	parsed, err := formulas.Parse(plain, names)
	var unit Unit
	if err == nil {
		unit, err = product(parsed, symbols)
	}
	if err != nil {
		return Unit{}, fmt.Errorf("%.40q is not a unit; write one such as km, m/s^2 or kg*m^-3, or 1 for a pure number",
			text)
	}
	return unit, nil
}

func hasProductAfterSlash(text string) bool {
	if at := innermost.FindStringIndex(text); at != nil {
		return afterSlash.MatchString(text[at[0]:at[1]]) || hasProductAfterSlash(text[:at[0]]+"u"+text[at[1]:])
	}
	return afterSlash.MatchString(text)
}

func product(t tree.Tree, symbols []Unit) (Unit, error) {
	first, second := t.Args()
	switch root := t.Root(); {
	case root.Op == tree.Var:
		return symbols[root.Index], nil
	case t.IsConstant() && t.Eval(nil) == 1:
		return Unit{}, nil
	case t.IsConstant() && t.Eval(nil) > 0:
		size := t.Eval(nil)
		return Unit{decades: math.Log10(size), powers: []power{{strconv.FormatFloat(size, 'f', -1, 64), 1}}}, nil
	case root.Op == tree.Pow && second.IsConstant() && math.Abs(second.Eval(nil)) < 100:
		base, err := product(first, symbols)
		return base.To(second.Eval(nil)), err
	case root.Op == tree.Mul || root.Op == tree.Div:
		left, leftErr := product(first, symbols)
		right, rightErr := product(second, symbols)
		exponent := map[tree.Op]float64{tree.Mul: 1, tree.Div: -1}[root.Op]
		return left.Times(right, exponent), errors.Join(leftErr, rightErr)
	}
	return Unit{}, errors.ErrUnsupported
}

var (
	// NFKC has by then made plain digits of superscripts, and one letter of the two for micro and for ohm.
	signs = strings.NewReplacer("**", "^", "·", "*", "⋅", "*", "×", "*", "−", "-",
		"⁄", "/", "{", "(", "}", ")", "mm Hg", "mmHg")

	// Word by word, deg C would be an angle times a charge.
	temperature = regexp.MustCompile(`(?:°|\bdeg(?:rees?)?)[ _]*([CFK]|[Cc]elsius|[Ff]ahrenheit)\b`)
	per         = regexp.MustCompile(`\bper\b`)
	caret       = regexp.MustCompile(`\s*\^\s*`)
	scientific  = regexp.MustCompile(`\b\d+(?:\.\d+)?[eE][-+]?\d\d?`)
)

// respell brings the many ways in which people type a unit to one spelling.
func respell(text string) string {
	text = signs.Replace(norm.NFKC.String(strings.ReplaceAll(text, "º", "°")))
	text = temperature.ReplaceAllStringFunc(text, func(phrase string) string {
		return "°" + strings.ToUpper(temperature.FindStringSubmatch(phrase)[1][:1])
	})
	text = scientific.ReplaceAllStringFunc(text, func(number string) string {
		value, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(value, 'f', -1, 64)
	})
	text = strings.TrimSpace(caret.ReplaceAllString(per.ReplaceAllString(text, "/"), "^"))
	if strings.HasPrefix(text, "/") {
		return "1" + text
	}
	return text
}

var (
	prefixWords = map[string]string{
		"": "", "giga": "G", "mega": "M", "kilo": "k", "centi": "c", "milli": "m", "micro": "u", "nano": "n",
	}
	unitWords = map[string]string{
		"metre": "m", "meter": "m", "gram": "g", "second": "s", "litre": "L", "liter": "L", "kelvin": "K",
		"mole": "mol", "ampere": "A", "amp": "A", "newton": "N", "joule": "J", "watt": "W", "volt": "V",
		"pascal": "Pa", "hertz": "Hz", "coulomb": "C", "ohm": "ohm", "radian": "rad",
	}
)

// abbreviate returns the symbol for a word such as kilometres, and any other text as it is.
func abbreviate(word string) string {
	for long, short := range prefixWords {
		rest, has := strings.CutPrefix(strings.ToLower(word), long)
		if symbol := unitWords[strings.TrimSuffix(rest, "s")]; has && symbol != "" {
			return short + symbol
		}
	}
	return word
}
