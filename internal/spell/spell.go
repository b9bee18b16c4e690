// Package spell writes counts, numbers and cells of CSV in the one way that results and messages share.
package spell

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/internal/shell"
)

// Plural returns a count with its noun, as in "1 row" or "2 rows".
func Plural[N int | int64](count N, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// Number is written with every digit. If it is not finite, it is empty in CSV and null in JSON.
type Number float64

// MarshalJSON writes null for a number that is not finite.
func (n Number) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(n.String(), "null")), nil }

func (n Number) String() string { return string(n.AppendTo(nil)) }

// AppendTo appends the number to text. It gives no integer of 64 bits an exponent.
func (n Number) AppendTo(text []byte) []byte {
	value := float64(n)
	switch magnitude := math.Abs(value); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return text
	case 1 <= magnitude && magnitude < 1e20:
		return strconv.AppendFloat(text, value, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, value, 'g', -1, 64)
}

// Rounded is the number for people to read. It keeps every digit of a whole number, such as a tour's length.
func (n Number) Rounded() string {
	if value := float64(n); value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return n.String()
	}
	return Float("%.7g", n)
}

// Float formats a value for a table, with a dash for one that is not finite.
func Float[F ~float64](format string, value F) string {
	switch text := fmt.Sprintf(format, float64(value)); {
	case math.IsNaN(float64(value)) || math.IsInf(float64(value), 0):
		return "-"
	case text == fmt.Sprintf(format, math.Copysign(0, -1)): // The R2 of a mean can round to just below zero.
		return text[1:]
	default:
		return text
	}
}

var signedNumber = regexp.MustCompile(`^[-+]\p{Sc}?[\d.,' ]*([eEdD][-+]?\d+)? ?[%\p{Sc}]?$`)

// Visible spells out the control characters of a text, but keeps its line breaks.
func Visible(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = shell.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Inert returns a user's text as a cell that neither a spreadsheet nor a terminal will take for a command.
func Inert(cell string) string {
	cell = Visible(cell)
	if cell != "" && strings.Contains("=+-@", cell[:1]) && !signedNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// AppendCell appends a user's text as an inert cell of CSV.
func AppendCell(text []byte, cell string) []byte {
	if cell = Inert(cell); strings.ContainsAny(cell, "\",\n") {
		cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return append(text, cell...)
}
