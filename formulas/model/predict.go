package model

import (
	"context"
	"io"
	"iter"
	"math"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// NewReader opens new data as the model's own was read, wherever options leave that open.
// If names is not nil, it names the file's columns.
func (m *Model) NewReader(name string, source io.Reader, options datasets.Options, names []string) (*datasets.Reader, error) {
	reader, err := datasets.NewReader(name, source, m.Reading.Options(options))
	if err != nil {
		return nil, err
	}
	if names != nil {
		err = reader.Rename(names)
	} else {
		err = m.Reading.Name(reader, m.Target)
	}
	if err != nil {
		reader.Close()
		return nil, err
	}
	return reader, nil
}

// Predictions are those of some rows, in the file's order.
type Predictions struct {
	Values []float64 // NaN where a row cannot be predicted
	Kept   []datasets.Column
	// Excluded counts the rows that the model's --where would have left out. They are predicted all the same.
	Excluded int

	batch     *recipe.Batch
	variables []Variable
}

// Explain returns the line of a row that has no prediction, and the reason.
func (p *Predictions) Explain(row int) (line int, reason string) {
	for j, values := range p.batch.Values {
		if math.IsNaN(values[row]) {
			return p.batch.Line(row), p.batch.Lack(row, p.variables[j])
		}
	}
	return p.batch.Line(row), "the formula has no value"
}

// Predict applies one of the model's formulas to each row of data, in float64 and in bounded
// memory. Columns are matched by name, and only those that the formula uses are needed.
// The columns to keep are returned as text.
func (m *Model) Predict(ctx context.Context, formula Formula, data *datasets.Reader, keep ...int) iter.Seq2[*Predictions, error] {
	return func(yield func(*Predictions, error) bool) {
		parsed, used, err := m.Compact(formula)
		if err != nil {
			yield(nil, err)
			return
		}
		for batch, err := range m.Reading.Stream(ctx, data, used, keep) {
			if err != nil {
				yield(nil, err)
				return
			}
			p := &Predictions{make([]float64, batch.Rows), batch.Kept, batch.Outside, batch, used}
			if rpn.Values(parsed, batch.Values, p.Values); !yield(p, nil) {
				return
			}
		}
	}
}

// Compact is Tree over only the variables that the formula uses, which keep their order.
func (m *Model) Compact(formula Formula) (tree.Tree, []Variable, error) {
	parsed, err := m.Tree(formula)
	if err != nil {
		return nil, nil, err
	}
	return parsed, recipe.DropUnused(parsed, m.Variables), nil
}
