package datasets

import (
	"errors"
	"fmt"
	"io"
	"regexp"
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
	const enoughRows, enoughCells = 200, 20_000
	s, r := sample{separator: separator}, newRecords(text, line, separator)
	// Rows of values decide. Those of text alone, however many, count for less than one of them.
	valued, plain := map[int]float64{}, map[int]float64{}
	for rows, cells := 0, 0; rows < enoughRows || cells < enoughCells; {
		if _, err := r.Read(); err != nil {
			if err != io.EOF {
				s.err = fmt.Errorf("line %d: %w", r.line, err)
			}
			break
		}
		if s.records = append(s.records, r.keep()); r.isEmpty() || strings.HasPrefix(r.text, "# ") {
			continue
		}
		width := len(r.cells)
		if merit, hasValue := meritOf(r.record, separator); hasValue {
			valued[width], rows, cells = valued[width]+merit, rows+1, cells+width
		} else {
			plain[width] += merit
		}
		// Ties go to the first width, which a header has.
		if merit := valued[width] + 0.4*plain[width]/(plain[width]+0.1); merit > s.merit || s.width == 0 {
			s.width, s.merit = width, merit
		}
	}
	return s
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
		case !strings.ContainsAny(cell, ",;|\t") || strings.Contains(r.text, `"`+cell+`"`):
			merit += 0.3
		case strings.ContainsAny(cell, ";|\t") || separator == spaces:
			merit--
		}
	}
	return max(merit/float64(len(r.cells)), 0.001), hasValue
}
