package units

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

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
