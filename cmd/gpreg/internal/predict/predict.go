// Package predict applies a saved model to a table, and writes the predictions or the integrated states as CSV.
package predict

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
	"github.com/gpreg/gpreg/tree"
)

// Options say what is written beside the predictions.
type Options struct {
	Keep           []string // columns to copy
	Interval, Band *float64 // the shares that the bounds should hold, or nil for no bounds
	NoHeader       bool
	Strict         bool // makes a row that cannot be predicted an error
	Integrate      bool // gives the states that a model of rates leads to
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

	// These take the place of bounds in an integration.
	stateBounds []stateBounds
	moved       [][2][]tree.Tree
}

// bounds are a pair of columns for each output.
type bounds struct {
	*model.Interval
	prefix string // of their names
}

// New finds the faults that can be found before the data is opened.
func New(saved *model.Model, formula model.Formula, o Options) (*Predictor, error) {
	p := &Predictor{Options: o, saved: saved, formula: formula}
	if err := cmp.Or(checkShare("--interval", o.Interval), checkShare("--band", o.Band)); err != nil {
		return nil, err
	}
	if o.Integrate {
		return p, p.addStateBounds()
	}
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

func checkShare(flag string, share *float64) error {
	if share != nil && !(*share > 0 && *share < 1) {
		return exit.Usagef("%s must be between 0 and 1; for 95%%, write 0.95", flag)
	}
	return nil
}

func (p *Predictor) addBounds(flag, prefix string, share *float64,
	build func(model.Formula, float64) (*model.Interval, error)) error {
	if share == nil {
		return nil
	}
	interval, err := build(p.formula, *share)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	p.bounds = append(p.bounds, bounds{interval, prefix})
	return nil
}

// Write writes a prediction for each row, in bounded memory, or the integrated states.
func (p *Predictor) Write(ctx context.Context, out io.Writer, reader *datasets.Reader) (Remarks, error) {
	if p.Integrate {
		return p.integrate(ctx, out, reader)
	}
	if err := p.needHiddenStates(reader); err != nil {
		return Remarks{}, err
	}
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

// needHiddenStates explains a missing column that the data of the fit never had either.
func (p *Predictor) needHiddenStates(reader *datasets.Reader) error {
	equations, err := p.saved.Equations(p.formula)
	for _, state := range absentStates(p.saved, reader) {
		at := recipe.IndexOfColumn(p.saved.Variables, state)
		if slices.ContainsFunc(equations, func(e model.Output) bool { return e.Tree.Uses(at) > 0 }) {
			part, _ := p.saved.Part(state)
			return fmt.Errorf("%s: the rates need %s; add the column %q, or use --integrate",
				reader.Name(), describeHidden(part), state)
		}
	}
	return err
}
