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
	err       error // that ended them early

	width int     // of most rows that hold values
	merit float64 // how much they look like a table
}

var separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*\n`)

// chooseSample returns the best cut of text, which starts on a line.
func chooseSample(text string, line int, separator string) (best sample, err error) {
	if match := separatorLine.FindStringSubmatch(text); match != nil && len(match[1]) == 1 {
		if text, line = text[len(match[0]):], line+1; separator == "" {
			separator = match[1]
		}
	}
	if separator == "" {
		separator = ",\t;| " // the first wins a tie
	}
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
	s, r := sample{separator: separator}, newRecords(text, line, separator)
	// Rows of values decide. Those of text alone, however many, count for less than one of them.
	valued, plain, weight := map[int]float64{}, map[int]float64{}, map[int]float64{}
	var above record // the last row, if it had no values
	for rows, lines := 0, 0; r.rest != "" && lines < mostLines && (rows < enoughRows || len(text)-len(r.rest) < enoughBytes); lines++ {
		if _, err := r.Read(); err == errTooWide {
			return sample{err: fmt.Errorf("line %d: %w", r.line, err)}
		} else if err != nil {
			// Going on keeps a stray quote from handing the file to a separator that cannot see it.
			s.err, r.rest = cmp.Or(s.err, fmt.Errorf("line %d: %w", r.line, err)), fromLine(r.rest, 2)
			continue
		}
		row := r.keep()
		if s.err == nil {
			s.records = append(s.records, row)
		}
		if r.isEmpty() || r.isProse() {
			continue
		}
		width := len(r.cells)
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
	case len(header.cells) != width:
		return 1
	case width > 1:
		return 1.3
	case header.cells[0] == header.text && strings.Contains(header.text, ","):
		return 0.45 // under x,y the row 1,2 is no decimal
	}
	return 1
}

// meritOf is 1 for a row of values, and about 0 for one that was cut in the wrong places.
func meritOf(r record, separator byte) (merit float64, hasValue bool) {
	for _, cell := range r.cells {
		switch {
		case isMissing(cell):
			merit += 0.8
		case isValue(cell):
			// 100 200 is more likely two numbers than one.
			if merit, hasValue = merit+1, true; strings.Contains(cell, " ") && !strings.Contains(cell, ":") {
				merit -= 0.1
			}
		case separator == '\t' && !slices.ContainsFunc(strings.Fields(cell), isText):
			merit-- // values with spaces between them
		case !strings.ContainsAny(cell, ",;|\t") || strings.Contains(r.text, `"`+cell+`"`):
			merit += 0.3
		case strings.ContainsAny(cell, ";|\t") || separator == spaces:
			merit--
		}
	}
	// Any line can be cut at its spaces, and "Sample 1" then yields a number.
	if separator == spaces && (strings.Contains(r.text, "\t") || strings.Contains(r.text, ", ")) {
		merit *= 0.75
	}
	return max(merit/float64(len(r.cells)), 0.001), hasValue
}
