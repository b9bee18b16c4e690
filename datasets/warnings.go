package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Warning is a guess about a file that its user should check.
type Warning struct{ Code, Message string }

// warnedLines has the lines of the rows that a warning names.
type warnedLines struct{ commented, hidden, filtered []int }

func (r *warnedLines) extend(next warnedLines) {
	r.commented = append(r.commented, next.commented...)
	r.hidden, r.filtered = append(r.hidden, next.hidden...), append(r.filtered, next.filtered...)
}

// noteComments looks for commented-out rows just above or below the data, where records are never parsed.
func (r *Reader) noteComments(outside []record) {
	for _, row := range outside {
		if r.shape.isCommentedRow(row) {
			r.warned.commented = append(r.warned.commented, row.Line)
		}
	}
}

// Warnings returns the doubts about the rows that have been read.
func (r *Reader) Warnings() []Warning {
	var all []Warning
	warn := func(lines []int, code, format string) {
		if lines != nil {
			all = append(all, Warning{code, fmt.Sprintf(format, NameLines(slices.Sorted(slices.Values(lines))))})
		}
	}
	warn(r.warned.commented, "commented_rows", "a full row that starts with # is left out as a comment, on %s; "+
		"if it is data, remove the # or put that cell in quotes")
	warn(r.warned.filtered, "hidden_rows", "the rows that are hidden by the sheet's filter are left out, on %s; "+
		"to use them, clear the filter and save the workbook")
	warn(r.warned.hidden, "hidden_rows", "the sheet has hidden rows, on %s, and they are used like any other; "+
		"to leave them out, delete them")
	return append(all, r.warnings...)
}

func (r *Reader) warnf(code, format string, arguments ...any) {
	r.warnings = append(r.warnings, Warning{code, fmt.Sprintf(format, arguments...)})
}

// warnOfYears warns of the first date, in any column, whose century is in doubt.
func (r *Reader) warnOfYears(columns []findings) {
	for _, c := range columns {
		if first := cmp.Or(r.layout.FirstYear, usualFirstYear); c.shortYear != nil && r.options.FirstYear == 0 {
			r.warnf("two_digit_years", "two-digit years, as in %.40q on line %d, are taken to lie from %d to %d; "+
				"if they do not, write them with four digits", c.shortYear.text, c.shortYear.line, first, first+99)
			return
		}
	}
}

// NameLines spells the first few of some lines for a message, as "line 4" or "lines 4, 7 and 9".
func NameLines(lines []int) string {
	const mostNamed = 5
	var names []string
	for _, line := range lines[:min(len(lines), mostNamed)] {
		names = append(names, strconv.Itoa(line))
	}
	if more := len(lines) - mostNamed; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	if len(names) < 2 {
		return "line " + strings.Join(names, "")
	}
	return "lines " + strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
