package datasets

import (
	"regexp"
	"slices"
	"strings"
)

const unitSymbol = `([yzafpnuµμmcdhkMGT]?` +
	`(m|g|s|A|K|mol|cd|Hz|N|Pa|J|W|Wh|Ah|C|V|F|Ω|[oO]hms?|S|Wb|T|H|L|l|eV|bar|M|Nm|B|t|rad|Bq|Gy|Sv|cal|Da)|` +
	`[°º] ?[CFK]?|deg(rees?)? ?[CFK]?|%|‰|pp[mb]|rpm|psi|atm|[Tt]orr|mmHg|dB|min(ute)?s?|h(ou)?rs?|` +
	`h|d|days?|y(ea)?rs?|sec(ond)?s?|in|ft|mi|lbs?|oz|mph|kph|AU|pc|a\.u\.|counts?|units?|` +
	`met(er|re)s?|(kilo)?grams?|volts?|amps?|kelvin|celsius|USD|EUR|[$€£¥]|1|-)(\^?-?\d|[²³])?`

var unit = regexp.MustCompile(`^(\(.*\)|\[.*\]|` + unitSymbol + `([/*·. ]\(?` + unitSymbol + `\)?)*)$`)

var brackets = regexp.MustCompile(`^\((.*)\)$|^\[(.*)\]$`)

// areUnits reports whether a record gives the units of the names above it.
func (t *shape) areUnits(r, above record) bool {
	if values, _ := t.count(above); values > 0 || !t.fits(r) || !t.fits(above) || above.used() < t.width {
		return false
	}
	if !slices.ContainsFunc(r.Cells, t.isText) {
		// A dash is the unit of a pure number.
		marks := strings.Join(r.Cells, "")
		return len(marks) > 1 && strings.Trim(marks, "-") == "" && !t.hasGap(above)
	}
	units, others := 0, 0
	for column, cell := range r.Cells[:r.used()] {
		// A name that is merged over both rows is in each.
		switch isValued := column < len(t.isValued) && t.isValued[column]; {
		case isValued && isValue(cell) && cell != "1":
			return false
		case !isValued || cell == "" || r.isTyped() && cell == above.Cells[column] || cell == "1" || cell == "-":
		case unit.MatchString(cell):
			units++
		default:
			others++
		}
	}
	// Names that repeat or have gaps label groups of columns, such as Inputs, and the true header is below them.
	names := above.Cells[:t.width]
	isGrouping := len(slices.Compact(slices.Clone(names))) < t.width || slices.Contains(names[1:], "")
	return units > 0 && units >= others && !isGrouping && !strings.HasSuffix(above.Cells[0], ":")
}

// quantity matches a number and its unit. It asks for a space or a fraction, since 3A and 2s are more likely codes.
var quantity = regexp.MustCompile(`^([-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?)[ \x{a0}\x{202f}]([\pL°].*)$|` +
	`^([-+−]?\d*[.,]\d+)([\pL°].*)$`)

// quantities is the words of a column, as long as each is a number with the same unit, such as 2.5 kg.
type quantities struct {
	unit    string
	numbers evidence
	words   map[string]bool // the different words, up to one more than a category may have
}

// newQuantities returns nil unless a column's first word is a quantity.
func newQuantities(word string) *quantities {
	if match := quantity.FindStringSubmatch(word); match != nil && unit.MatchString(match[2]+match[4]) {
		return &quantities{unit: match[2] + match[4], words: map[string]bool{}}
	}
	return nil
}

// add counts a word, and reports whether it is a number with the column's unit.
func (q *quantities) add(word string) bool {
	number := withoutUnit(word, q.unit)
	if number == word || !isNumber(number) {
		return false
	}
	q.numbers.add(number)
	if len(q.words) <= mostLevels {
		q.words[word] = true
	}
	return true
}

func withoutUnit(cell, unit string) string {
	if number, ok := strings.CutSuffix(cell, unit); ok {
		return strings.TrimSpace(number)
	}
	return cell
}
