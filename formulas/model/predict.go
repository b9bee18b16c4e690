package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Predict applies one of the model's formulas to each row of data, in float64.
// Columns are matched by name, and only those that the formula uses are needed.
// A row where the formula has no finite value gives NaN.
func (m *Model) Predict(ctx context.Context, formula Formula, data *datasets.Reader) ([]float64, error) {
	parsed, err := m.Tree(formula)
	if err != nil {
		return nil, err
	}
	var used, columns []int
	for _, node := range parsed {
		if index := int(node.Index); node.Op == tree.Var && !slices.Contains(used, index) {
			column, err := data.Find(m.Variables[index].Column)
			if err != nil {
				return nil, fmt.Errorf("the data lacks a column that the model needs: %w", err)
			}
			used, columns = append(used, index), append(columns, column)
		}
	}
	values, rows, err := data.Read(ctx, columns)
	if err != nil {
		return nil, err
	}
	byVariable := make([][]float64, len(m.Variables))
	for i, index := range used {
		byVariable[index] = values[i]
	}
	predictions := make([]float64, rows)
	rpn.Values(parsed, byVariable, predictions)
	return predictions, nil
}
