package model

import (
	"context"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// NewReader opens new data as the model's own was read, wherever options leave that open.
// If names is not nil, it names the file's columns.
func (m *Model) NewReader(name string, source io.Reader, options datasets.Options, names []string) (*datasets.Reader, error) {
	return recipe.Open(&m.Reading, name, source, options, names, m.Target, m.Variables)
}

// Predictions are those of some rows, in the file's order.
type Predictions struct {
	Outputs [][]float64 // NaN where one has no value
	Values  []float64   // of the first output, and NaN where any has no value
	Kept    []datasets.Column
	// Excluded counts the rows that the model's --where would have left out. They are predicted all the same.
	Excluded int
	// Outside counts, for each variable, the predicted rows in which it lies outside its training range, and
	// Extrapolated those in which any does.
	Outside      map[string]int
	Extrapolated int
	// Warnings are about cells that are written otherwise than in the data of the fit.
	Warnings []Warning

	batch     *recipe.Batch
	variables []Variable
	auxiliary map[string][]float64 // the weights and the error bars, by column, if they were read
}

// weighting returns a column of weights or error bars, which is all 0 if it was not read.
func (p *Predictions) weighting(column string) []float64 {
	if values := p.auxiliary[column]; values != nil {
		return values
	}
	return make([]float64, len(p.Values))
}

func (p *Predictions) countOutside(ranges map[string][2]float64) {
	p.Outside = map[string]int{}
	isOutside := make([]bool, len(p.Values))
	for j, v := range p.variables {
		ends, isKnown := ranges[v.Name]
		count := 0
		for row, value := range p.batch.Values[j] {
			if isKnown && (value < ends[0] || value > ends[1]) && !math.IsNaN(p.Values[row]) {
				count++
				if !isOutside[row] {
					isOutside[row], p.Extrapolated = true, p.Extrapolated+1
				}
			}
		}
		if count > 0 {
			p.Outside[v.Name] = count
		}
	}
}

// Explain returns the line of a row that has no prediction, and the reason.
func (p *Predictions) Explain(row int) (line int, reason string) {
	for j, v := range p.variables {
		if math.IsNaN(p.batch.Values[j][row]) {
			return p.batch.Line(row), p.batch.Lack(row, v)
		}
	}
	return p.batch.Line(row), "the formula has no value"
}

// Predict applies one of the model's formulas to each row of data, in float64 and in bounded
// memory. Columns are matched by name, and only those that the formula uses are needed.
// The columns to keep are returned as text. For classes or several targets, see Equations and Outputs.
func (m *Model) Predict(ctx context.Context, formula Formula, data *datasets.Reader, keep ...int) iter.Seq2[*Predictions, error] {
	return m.predict(ctx, formula, data, nil, keep)
}

func (m *Model) predict(ctx context.Context, formula Formula, data *datasets.Reader,
	auxiliary []Variable, keep []int) iter.Seq2[*Predictions, error] {
	return func(yield func(*Predictions, error) bool) {
		outputs, err := m.Equations(formula)
		if err == nil {
			outputs, err = m.Outputs(outputs)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		trees := make([]tree.Tree, len(outputs))
		for i, output := range outputs {
			trees[i] = slices.Clone(output.Tree)
		}
		used := recipe.DropUnused(m.Variables, trees...)
		for batch, err := range recipe.Stream(ctx, &m.Reading, data, slices.Concat(used, auxiliary), keep) {
			if err != nil {
				yield(nil, err)
				return
			}
			p := &Predictions{Kept: batch.Kept, Excluded: batch.Outside, batch: batch, variables: used}
			p.Warnings, p.auxiliary = batch.Changes(m.Ranges), map[string][]float64{}
			for j, v := range auxiliary {
				p.auxiliary[v.Column] = batch.Values[len(used)+j]
			}
			p.compute(trees)
			p.countOutside(m.Ranges)
			if !yield(p, nil) {
				return
			}
		}
	}
}

func (p *Predictions) compute(trees []tree.Tree) {
	for _, t := range trees {
		p.Outputs = append(p.Outputs, make([]float64, p.batch.Rows))
		rpn.Values(t, p.batch.Values, p.Outputs[len(p.Outputs)-1])
	}
	if p.Values = p.Outputs[0]; len(trees) > 1 {
		p.Values = slices.Clone(p.Values)
	}
	for _, values := range p.Outputs[1:] {
		for row, value := range values {
			p.Values[row] += 0 * value // This spreads a NaN.
		}
	}
}
