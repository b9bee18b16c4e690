// Package predict applies a saved model to a table, and writes the predictions or the integrated states as CSV.
package predict

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
)

// Options say what is written beside the predictions.
type Options struct {
	Keep           []string // columns to copy
	Interval, Band *float64 // the shares that the bounds should hold, or nil for no bounds
	NoHeader       bool
	Strict         bool // makes a row that cannot be predicted an error
}

// Remarks are what the user should know once the rows are written.
type Remarks struct {
	Notes    []string
	Warnings []model.Warning
	Missing  string // says which part of the result is missing, if any is
}

// Predictor writes the predictions of one formula, or of the best for each target.
type Predictor struct {
	Options
	saved   *model.Model
	formula model.Formula

	names   []string // of the model's outputs
	classes []string // if the first column is to name the likeliest
	bounds  []bounds // the interval and then the band, as far as they were asked for
}

// bounds are a pair of columns for each output.
type bounds struct {
	*model.Interval
	prefix string // of their names
}

// New finds the faults that can be found before the data is opened.
func New(saved *model.Model, formula model.Formula, o Options) (*Predictor, error) {
	p := &Predictor{Options: o, saved: saved, formula: formula}
	outputs, err := saved.Equations(formula)
	if err == nil {
		outputs, err = saved.Outputs(outputs)
	}
	if err != nil {
		return nil, err
	}
	for _, output := range outputs {
		p.names = append(p.names, output.Name)
	}
	if saved.Targets != nil || len(saved.Classes) == 2 {
		p.classes = saved.Classes
	}
	err = p.addBounds("--interval", "", o.Interval, saved.NewInterval)
	return p, cmp.Or(err, p.addBounds("--band", "band_", o.Band, saved.NewBand))
}

func (p *Predictor) addBounds(flag, prefix string, share *float64,
	build func(model.Formula, float64) (*model.Interval, error)) error {
	if share == nil {
		return nil
	} else if !(*share > 0 && *share < 1) {
		return exit.Usagef("%s must be between 0 and 1; for 95%%, write 0.95", flag)
	}
	interval, err := build(p.formula, *share)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	p.bounds = append(p.bounds, bounds{interval, prefix})
	return nil
}

// Write writes a prediction for each row, in bounded memory.
func (p *Predictor) Write(ctx context.Context, out io.Writer, reader *datasets.Reader) (Remarks, error) {
	var keep []int
	for _, name := range p.Keep {
		column, err := recipe.Find(reader, name)
		if err != nil {
			return Remarks{}, fmt.Errorf("--keep: %w", err)
		}
		keep = append(keep, column)
	}
	batches := p.saved.Predict(ctx, p.formula, reader, keep...)
	if p.Interval != nil {
		batches = p.bounds[0].Predict(ctx, reader, keep...)
	}
	var text []byte
	count, wantsHeader := tally{outside: map[string]int{}}, !p.NoHeader
	for batch, err := range batches {
		if err != nil {
			return Remarks{}, err
		}
		count.add(batch)
		if p.Strict && count.empty > 0 {
			return Remarks{}, fmt.Errorf("%s: %s; correct the row, or leave out --strict to get an empty cell",
				reader.Name(), count.firstEmpty)
		}
		text = text[:0]
		if wantsHeader {
			text, wantsHeader = p.appendHeader(text, batch.Kept), false
		}
		text = p.appendRows(text, batch)
		if _, err := out.Write(text); err != nil {
			return Remarks{}, err
		}
	}
	remarks := Remarks{Notes: append(recipe.Skipped(reader), count.notes(p.saved)...)}
	remarks.Warnings = append(recipe.ReaderWarnings(reader), count.warnings...)
	if count.empty > 0 {
		remarks.Missing = fmt.Sprintf("There is no prediction for %d of %s, and those cells are empty. The first is %s.",
			count.empty, spell.Plural(count.rows, "row"), count.firstEmpty)
	}
	return remarks, nil
}

func (p *Predictor) appendHeader(text []byte, kept []datasets.Column) []byte {
	var names []string
	for _, column := range kept {
		names = append(names, column.Name)
	}
	if p.classes != nil {
		names = append(names, "prediction")
	}
	names = append(names, p.names...)
	for _, output := range p.names {
		if output += "_"; len(p.names) == 1 {
			output = ""
		}
		for _, b := range p.bounds {
			names = append(names, output+b.prefix+"lower", output+b.prefix+"upper")
		}
	}
	for _, name := range names {
		text = append(spell.AppendCell(text, name), ',')
	}
	text[len(text)-1] = '\n'
	return text
}

// appendRows uses no CSV writer, which would give a lone empty cell as a blank line.
// Readers skip blank lines, and every later row would move up.
func (p *Predictor) appendRows(text []byte, batch *model.Predictions) []byte {
	later := slices.Clone(batch.Outputs[1:])
	for output := range batch.Outputs {
		for _, b := range p.bounds {
			lower, upper := b.Bounds(batch, output)
			later = append(later, lower, upper)
		}
	}
	for row, value := range batch.Values {
		for _, column := range batch.Kept {
			if word := column.Values[row]; !math.IsNaN(word) {
				text = spell.AppendCell(text, column.Levels[int(word)])
			}
			text = append(text, ',')
		}
		if p.classes != nil {
			text = append(spell.AppendCell(text, p.likeliest(batch, row)), ',')
		} else if math.IsNaN(value) && len(batch.Kept) == 0 && len(later) == 0 {
			text = append(text, `""`...)
		}
		text = spell.Number(batch.Outputs[0][row]).AppendTo(text)
		for _, values := range later {
			text = spell.Number(values[row]).AppendTo(append(text, ','))
		}
		text = append(text, '\n')
	}
	return text
}

// likeliest names a class, and is empty for a row that has no prediction.
func (p *Predictor) likeliest(batch *model.Predictions, row int) string {
	if math.IsNaN(batch.Values[row]) {
		return ""
	} else if len(batch.Outputs) == 1 {
		return p.classes[int(math.Ceil(batch.Values[row]-0.5))]
	}
	best := 0
	for i, probabilities := range batch.Outputs {
		if probabilities[row] > batch.Outputs[best][row] {
			best = i
		}
	}
	return p.classes[best]
}

// tally counts the rows that deserve a remark.
type tally struct {
	rows, empty, excluded, extrapolated int
	firstEmpty                          string
	outside                             map[string]int
	warnings                            []model.Warning
}

func (t *tally) add(batch *model.Predictions) {
	for row, value := range batch.Values {
		if value == value {
			continue
		}
		t.empty++
		if t.empty == 1 {
			line, reason := batch.Explain(row)
			t.firstEmpty = fmt.Sprintf("line %d: %s", line, reason)
		}
	}
	const mostWarnings = 10 // Each batch may have other words to name.
	for _, warning := range batch.Warnings {
		if !slices.Contains(t.warnings, warning) && len(t.warnings) < mostWarnings {
			t.warnings = append(t.warnings, warning)
		}
	}
	for name, count := range batch.Outside {
		t.outside[name] += count
	}
	t.rows += len(batch.Values)
	t.excluded += batch.Excluded
	t.extrapolated += batch.Extrapolated
}

func (t *tally) notes(m *model.Model) (notes []string) {
	const mostListed = 4
	rows := spell.Plural(t.rows, "row")
	if t.excluded > 0 {
		notes = append(notes, fmt.Sprintf("The model was fitted only where %s, which is not so in %d of %s.",
			m.Reading.Where, t.excluded, rows))
	}
	var places []string
	for _, v := range m.Variables {
		if ends, count := m.Ranges[v.Name], t.outside[v.Name]; count > 0 {
			low, high := spell.Number(ends[0]).Rounded(), spell.Number(ends[1]).Rounded()
			places = append(places, fmt.Sprintf("%d outside %s to %s in %s", count, low, high, v.Name))
		}
	}
	if more := len(places) - mostListed; more > 0 {
		places = append(places[:mostListed], "and some in "+spell.Plural(more, "more variable"))
	}
	if t.extrapolated > 0 {
		notes = append(notes, fmt.Sprintf("The model is outside its training ranges in %d of %s, "+
			"where it may be far off: %s.", t.extrapolated, rows, strings.Join(places, ", ")))
	}
	return notes
}
