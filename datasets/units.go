package datasets

import (
	"regexp"
	"slices"
	"strings"
)

const unitSymbol = `([yzafpnuµμmcdhkMGT]?(m|g|s|A|K|mol|cd|Hz|N|Pa|J|W|Wh|Ah|C|V|F|Ω|[oO]hms?|S|Wb|T|H|L|l|eV|bar|M|Nm|B|t|rad|Bq|Gy|Sv|cal|Da)|` +
	`[°º] ?[CFK]?|deg(rees?)? ?[CFK]?|%|‰|pp[mb]|rpm|psi|atm|[Tt]orr|mmHg|dB|min(ute)?s?|h(ou)?rs?|h|d|days?|y(ea)?rs?|sec(ond)?s?|` +
	`in|ft|mi|lbs?|oz|mph|kph|AU|pc|a\.u\.|counts?|units?|met(er|re)s?|(kilo)?grams?|volts?|amps?|kelvin|celsius|USD|EUR|[$€£¥]|1|-)(\^?-?\d|[²³])?`

var unit = regexp.MustCompile(`^(\(.*\)|\[.*\]|` + unitSymbol + `([/*·. ]\(?` + unitSymbol + `\)?)*)$`)

var brackets = regexp.MustCompile(`^\((.*)\)$|^\[(.*)\]$`)

// areUnits reports whether a record gives the units of the names above it.
func (t *shape) areUnits(r, above record) bool {
	if values, _ := t.count(above); values > 0 || !t.fits(r) || !t.fits(above) || above.used() < t.width || !slices.ContainsFunc(r.cells, t.isText) {
		return false
	}
	units, others := 0, 0
	for column, cell := range r.cells[:r.used()] {
		// A name that is merged over both rows is in each.
		switch isValued := column < len(t.isValued) && t.isValued[column]; {
		case isValued && isValue(cell) && cell != "1":
			return false
		case !isValued || cell == "" || r.isTyped() && cell == above.cells[column] || cell == "1" || cell == "-":
		case unit.MatchString(cell):
			units++
		default:
			others++
		}
	}
	// Names that repeat or have gaps are a group's, such as Inputs, over the true header.
	isGrouping := len(slices.Compact(slices.Clone(above.cells[:t.width]))) < t.width || slices.Contains(above.cells[1:t.width], "")
	return units > 0 && units >= others && !isGrouping && !strings.HasSuffix(above.cells[0], ":")
}
