package units

import (
	"regexp"
	"slices"
	"strings"
)

var (
	inSquareBrackets = regexp.MustCompile(`\S\s*\[([^\[\]]+)\]$`)
	inRoundBrackets  = regexp.MustCompile(`\S\s*\(((?:[^()]|\([^()]*\))+)\)$`)
)

// InHeader returns the unit at the end of a column's name, or "". Square brackets are kept for
// units, and round ones may hold anything.
func InHeader(name string) (text string, isSquare bool) {
	if match := inSquareBrackets.FindStringSubmatch(name); match != nil {
		return match[1], true
	} else if match := inRoundBrackets.FindStringSubmatch(name); match != nil {
		return match[1], false
	}
	return "", false
}

// Heading is a column's name, and the unit that its file gives it.
type Heading struct{ Name, Unit string }

var (
	thermalName    = regexp.MustCompile(`(?i)temp|therm|heat|^t[\d_ ]*[\[(]|^t[\d_]*$`)
	electricalName = regexp.MustCompile(`(?i)charg|carga|carica|ladung|[ck]apa[cz]it|induct|indukt|permittiv|` +
		`^[qcl]_?\d*(\s|[\[(]|$)`)
	inductanceName = regexp.MustCompile(`(?i)indu[ck]t|^l_?\d*(\s|[\[(]|$)`)
)

// Meant returns the units that some headings stand for. People type C and F for degrees far more often than for
// coulombs and farads, so a bare one is a degree unless the column's name or the other columns are about electricity.
// doubted lists the headings for which that is a guess.
func Meant(headings []Heading) (meant []string, doubted []int) {
	const current, temperature = 3, 4 // indexes of bases
	var isElectrical, isThermal bool
	for _, h := range headings {
		if degrees := asDegrees(h.Unit); degrees != respell(h.Unit) {
			isElectrical = isElectrical || electricalName.MatchString(h.Name) && !thermalName.MatchString(h.Name)
			isThermal = isThermal || thermalName.MatchString(h.Name)
		} else if unit, err := Parse(h.Unit); err == nil {
			isElectrical = isElectrical || unit.Dimension[current] != 0
			isThermal = isThermal || unit.Dimension[temperature] != 0
		}
	}
	for i, h := range headings {
		switch degrees := asDegrees(h.Unit); {
		case h.Unit == "pH" && inductanceName.MatchString(h.Name):
			h.Unit = "picohenry"
		case degrees == respell(h.Unit):
		case thermalName.MatchString(h.Name):
			h.Unit = degrees
		case electricalName.MatchString(h.Name):
		default:
			if !isElectrical {
				h.Unit = degrees
			}
			if isElectrical || !isThermal {
				doubted = append(doubted, i)
			}
		}
		meant = append(meant, h.Unit)
	}
	return meant, doubted
}

// asDegrees respells a unit, with a degree sign before any bare C or F.
func asDegrees(text string) string {
	return symbolAndPower.ReplaceAllStringFunc(respell(text), func(word string) string {
		if slices.Contains([]string{"C", "F"}, strings.TrimRight(word, "-0123456789")) {
			return "°" + word
		}
		return word
	})
}

// AreEqual reports whether two texts spell one unit, of one size.
func AreEqual(a, b string) bool {
	first, firstErr := Parse(a)
	second, secondErr := Parse(b)
	areUnits := firstErr == nil && secondErr == nil
	return a == b || areUnits && first.Matches(second) && sameSize(first.decades, second.decades)
}
