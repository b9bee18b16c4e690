package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// sample is the first records of a file, as one separator cuts them.
type sample struct {
	separator byte
	records   []record
	err       error // the fault that cut the records short, if any

	width int     // the number of cells in most rows that hold values
	merit float64 // how much the records look like a table
}

var separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*\n`)

// chooseSample cuts text at each possible separator, and returns the sample that looks most like a table.
func chooseSample(text string, line int, separator string) (best sample, err error) {
	if match := separatorLine.FindStringSubmatch(text); match != nil && len(match[1]) == 1 {
		text, line = text[len(match[0]):], line+1
		separator = cmp.Or(separator, match[1])
	}
	separator = cmp.Or(separator, ",\t;| ") // The first wins a tie.
	for i := range len(separator) {
		s := takeSample(text, line, separator[i])
		if errors.Is(s.err, errTooWide) {
			return s, s.err
		}
		if i == 0 || s.merit > best.merit {
			best = s
		}
	}
	return best, nil
}

func takeSample(text string, line int, separator byte) sample {
	// Merits can be compared only if every separator sees the same lines.
	const enoughRows, enoughBytes, mostLines = 200, 64 << 10, 40_000
	s, r := sample{separator: separator}, newRecordScanner(text, line, separator)
	// These maps are by width. Rows with values decide: all the rows of text together count for less than one of them.
	valued, plain, weight := map[int]float64{}, map[int]float64{}, map[int]float64{}
	var above record // the last row, if it had no values
	for rows, lines := 0, 0; r.rest != "" && lines < mostLines; lines++ {
		if rows >= enoughRows && len(text)-len(r.rest) >= enoughBytes {
			break
		}
		if err := r.scan(); err == errTooWide {
			return sample{err: fmt.Errorf("line %d: %w", r.Line, err)}
		} else if err != nil {
			// Going on keeps a stray quote from handing the file to a separator that cannot see it.
			s.err, r.rest = cmp.Or(s.err, fmt.Errorf("line %d: %w", r.Line, err)), fromLine(r.rest, 2)
			continue
		}
		row := r.keep()
		if s.err == nil {
			s.records = append(s.records, row)
		}
		if r.isEmpty() || r.isProse() {
			continue
		}
		width := len(r.Cells)
		if merit, hasValue := meritOf(row, separator); hasValue {
			weight[width] = cmp.Or(weight[width], weightUnder(above, width))
			valued[width], rows, above = valued[width]+weight[width]*merit, rows+1, record{}
		} else {
			plain[width], above = plain[width]+merit, row
		}
		// Ties go to the first width, which a header has.
		if merit := valued[width] + 0.4*plain[width]/(plain[width]+0.1); merit > s.merit || s.width == 0 {
			s.width, s.merit = width, merit
		}
	}
	return s
}

// weightUnder favours rows that are as wide as their header.
func weightUnder(header record, width int) float64 {
	switch {
	case len(header.Cells) != width:
		return 1
	case width > 1:
		return 1.3
	case header.Cells[0] == header.Text && strings.Contains(header.Text, ","):
		return 0.45 // Under the header x,y the row 1,2 is two numbers, and not one decimal.
	}
	return 1
}

// meritOf is 1 for a row of values, and about 0 for one that was cut in the wrong places.
func meritOf(r record, separator byte) (merit float64, hasValue bool) {
	for _, cell := range r.Cells {
		switch {
		case isMissing(cell):
			merit += 0.8
		case isValue(cell):
			merit, hasValue = merit+1, true
			// 100 200 is more likely two numbers than one.
			if strings.Contains(cell, " ") && !strings.Contains(cell, ":") {
				merit -= 0.1
			}
		case separator == '\t' && !slices.ContainsFunc(strings.Fields(cell), isText):
			merit-- // values with spaces between them
		case !strings.ContainsAny(cell, ",;|\t") || strings.Contains(r.Text, `"`+cell+`"`):
			merit += 0.3
		case strings.ContainsAny(cell, ";|\t") || separator == spaces:
			merit--
		}
	}
	// Any line can be cut at its spaces, and "Sample 1" then yields a number.
	if separator == spaces && (strings.Contains(r.Text, "\t") || strings.Contains(r.Text, ", ")) {
		merit *= 0.75
	}
	return max(merit/float64(len(r.Cells)), 0.001), hasValue
}
