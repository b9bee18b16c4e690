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
	interval    *model.Interval // or nil
	text        []byte
}

func (w *predictionWriter) write(batch *model.Predictions) error {
	w.text = w.text[:0]
	if w.wantsHeader {
		for _, column := range batch.Kept {
			w.text = append(appendCell(w.text, column.Name), ',')
		}
		if w.text = append(w.text, "prediction"...); w.interval != nil {
			w.text = append(w.text, ",lower,upper"...)
		}
		w.text, w.wantsHeader = append(w.text, '\n'), false
	}
	var margins []float64
	if w.interval != nil {
		margins = w.interval.Margins(batch)
	}
	for row, value := range batch.Values {
		for _, column := range batch.Kept {
			if word := column.Values[row]; !math.IsNaN(word) {
				w.text = appendCell(w.text, column.Levels[int(word)])
			}
			w.text = append(w.text, ',')
		}
		if math.IsNaN(value) && len(batch.Kept) == 0 && w.interval == nil {
			w.text = append(w.text, `""`...)
		}
		if w.text = number(value).appendTo(w.text); w.interval != nil {
			w.text = number(value - margins[row]).appendTo(append(w.text, ','))
			w.text = number(value + margins[row]).appendTo(append(w.text, ','))
		}
		w.text = append(w.text, '\n')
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
