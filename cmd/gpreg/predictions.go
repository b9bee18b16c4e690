package main

import (
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
)

// predictionWriter uses no CSV writer, which would give a lone empty cell as a
// blank line. Readers skip those, and every later row would move up.
type predictionWriter struct {
	out         io.Writer
	wantsHeader bool
	text        []byte
}

func (w *predictionWriter) write(batch *model.Predictions) error {
	w.text = w.text[:0]
	if w.wantsHeader {
		for _, column := range batch.Kept {
			w.text = append(appendCell(w.text, column.Name), ',')
		}
		w.text, w.wantsHeader = append(w.text, "prediction\n"...), false
	}
	for row, value := range batch.Values {
		for _, column := range batch.Kept {
			if word := column.Values[row]; !math.IsNaN(word) {
				w.text = appendCell(w.text, column.Levels[int(word)])
			}
			w.text = append(w.text, ',')
		}
		if math.IsNaN(value) && len(batch.Kept) == 0 {
			w.text = append(w.text, `""`...)
		}
		w.text = append(number(value).appendTo(w.text), '\n')
	}
	_, err := w.out.Write(w.text)
	return err
}

func appendCell(text []byte, cell string) []byte {
	if cell = inert(cell); strings.ContainsAny(cell, "\",\n") {
		cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return append(text, cell...)
}

var signedNumber = regexp.MustCompile(`^[-+]\p{Sc}?[\d.,' ]*([eEdD][-+]?\d+)? ?[%\p{Sc}]?$`)

// inert returns a user's text as a cell that neither a spreadsheet nor a terminal will obey.
func inert(cell string) string {
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	if cell = strings.Join(lines, "\n"); cell != "" && strings.Contains("=+-@", cell[:1]) && !signedNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
