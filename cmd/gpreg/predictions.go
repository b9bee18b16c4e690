package main

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/shell"
)

// predictionWriter uses no CSV writer, which would give a lone empty cell as a
// blank line. Readers skip those, and every later row would move up.
type predictionWriter struct {
	out         io.Writer
	wantsHeader bool
	bounds      []bounds
	text        []byte

	names   []string // of the model's outputs
	classes []string // if the first column is to name the likeliest
}

// bounds are a pair of columns for each output.
type bounds struct {
	*model.Interval
	prefix string // of their names
}

func (w *predictionWriter) nameColumns(saved *model.Model, formula model.Formula) error {
	outputs, err := saved.Equations(formula)
	if err == nil {
		outputs, err = saved.Outputs(outputs)
	}
	for _, output := range outputs {
		w.names = append(w.names, output.Name)
	}
	if saved.Targets != nil || len(saved.Classes) == 2 {
		w.classes = saved.Classes
	}
	return err
}

func (w *predictionWriter) boundNames() (names []string) {
	for _, output := range w.names {
		if output += "_"; len(w.names) == 1 {
			output = ""
		}
		for _, b := range w.bounds {
			names = append(names, output+b.prefix+"lower", output+b.prefix+"upper")
		}
	}
	return names
}

// likeliest is empty for a row that has no prediction.
func (w *predictionWriter) likeliest(batch *model.Predictions, row int) string {
	if math.IsNaN(batch.Values[row]) {
		return ""
	} else if len(batch.Outputs) == 1 {
		return w.classes[int(math.Ceil(batch.Values[row]-0.5))]
	}
	best := 0
	for i, probabilities := range batch.Outputs {
		if probabilities[row] > batch.Outputs[best][row] {
			best = i
		}
	}
	return w.classes[best]
}

func (w *predictionWriter) write(batch *model.Predictions) error {
	w.text = w.text[:0]
	if w.wantsHeader {
		for _, column := range batch.Kept {
			w.text = append(appendCell(w.text, column.Name), ',')
		}
		if w.classes != nil {
			w.text = append(w.text, "prediction,"...)
		}
		for _, name := range w.names {
			w.text = append(appendCell(w.text, name), ',')
		}
		for _, name := range w.boundNames() {
			w.text = append(appendCell(w.text, name), ',')
		}
		w.text[len(w.text)-1], w.wantsHeader = '\n', false
	}
	later := slices.Clone(batch.Outputs[1:])
	for output := range batch.Outputs {
		for _, b := range w.bounds {
			lower, upper := b.Bounds(batch, output)
			later = append(later, lower, upper)
		}
	}
	for row, value := range batch.Values {
		for _, column := range batch.Kept {
			if word := column.Values[row]; !math.IsNaN(word) {
				w.text = appendCell(w.text, column.Levels[int(word)])
			}
			w.text = append(w.text, ',')
		}
		if w.classes != nil {
			w.text = append(appendCell(w.text, w.likeliest(batch, row)), ',')
		} else if math.IsNaN(value) && len(batch.Kept) == 0 && len(later) == 0 {
			w.text = append(w.text, `""`...)
		}
		w.text = number(batch.Outputs[0][row]).AppendTo(w.text)
		for _, values := range later {
			w.text = number(values[row]).AppendTo(append(w.text, ','))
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
		lines[i] = shell.Printable(line)
	}
	if cell = strings.Join(lines, "\n"); cell != "" && strings.Contains("=+-@", cell[:1]) && !signedNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}
