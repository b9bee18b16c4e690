package recipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"

	"github.com/gpreg/gpreg/datasets"
)

// Batch is some rows of new data.
type Batch struct {
	Rows   int
	Values [][]float64 // of each variable; NaN where it has none
	Kept   []datasets.Column
	// Outside counts the rows that fail the recipe's condition, if the file has the columns to tell.
	Outside int

	binding   *binding
	table     *datasets.Table
	frame     frame
	variables []Variable
}

// Stream gives the variables of every row, with the text of the columns to keep.
func Stream(ctx context.Context, r *Recipe, reader *datasets.Reader, variables []Variable, keep []int) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		b, err := r.bind(reader, variables)
		if err == nil {
			b.addConditionIfKnown()
			err = b.findColumns()
		}
		if err != nil {
			yield(nil, err)
			return
		}
		for _, column := range keep {
			b.requests = append(b.requests, datasets.Request{Column: column, Kind: datasets.Text})
		}
		for table, err := range reader.Batches(ctx, b.requests) {
			if err = cmp.Or(err, ambiguityOf(table)); err != nil {
				yield(nil, err)
				return
			}
			if !yield(b.newBatch(table, variables), nil) {
				return
			}
		}
	}
}

// Has reports whether a file has a column, or all that the recipe derives it from.
func Has(r *Recipe, reader *datasets.Reader, column string) bool {
	b, err := r.bind(reader, []Variable{{Column: column}})
	return err == nil && b.findColumns() == nil
}

func (b *binding) addConditionIfKnown() {
	sources := b.sources(b.where, true)
	for name := range sources {
		if _, err := b.reader.Find(name); err != nil && b.derived[name] == nil {
			b.where = nil
			return
		}
	}
	maps.Copy(b.needed, sources)
}

func ambiguityOf(table *datasets.Table) error {
	for i := 0; table != nil && i < len(table.Columns); i++ {
		if errors.Is(table.Columns[i].Fault, datasets.ErrAmbiguous) {
			return table.Columns[i].Fault
		}
	}
	return nil
}

func (b *binding) newBatch(table *datasets.Table, variables []Variable) *Batch {
	f := b.frame(table)
	batch := &Batch{Rows: table.Rows, binding: b, table: table, frame: f, variables: variables}
	batch.Values, batch.Kept = b.allValues(f, variables), table.Columns[len(b.columns):]
	if b.where != nil {
		for _, meets := range b.compute(f, b.where) {
			batch.Outside += int(truth(meets == 0))
		}
	}
	return batch
}

// Line returns the line of the file on which a row starts.
func (b *Batch) Line(row int) int { return b.table.Line(row) }

// Lack says why a variable has no value in a row.
func (b *Batch) Lack(row int, v Variable) string {
	if b.frame.isFiller(row) {
		return "the row is empty, or is a subtotal"
	}
	sources := b.binding.sources(b.binding.derived[v.Column], true)
	for i, name := range b.binding.columns {
		if _, isSource := sources[name]; !isSource && name != v.Column {
			continue
		}
		switch column := b.table.Columns[i]; {
		case math.IsNaN(column.Values[row]) && column.Fault != nil:
			return fmt.Sprintf("%.60q is missing or is not a %s", name, column.Kind)
		case math.IsNaN(column.Values[row]):
			return fmt.Sprintf("%.60q is missing", name)
		case v.Level != "":
			return fmt.Sprintf("%.60q is %.40q, which the model has not seen", name, column.Levels[int(column.Values[row])])
		}
	}
	return fmt.Sprintf("%s has no value", v.Name)
}
