package recipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
)

// binding is a recipe with the columns of one file that some variables need.
type binding struct {
	*program
	reader   *datasets.Reader
	needed   map[string]Variable // by column, derived ones too
	columns  []string            // of the requests, as the recipe names them
	requests []datasets.Request
}

func (r *Recipe) bind(reader *datasets.Reader, variables []Variable) (*binding, error) {
	p, err := r.compile()
	if err != nil {
		return nil, err
	}
	b := &binding{program: p, reader: reader, needed: map[string]Variable{}}
	for _, v := range variables {
		b.needed[v.Column] = v
		maps.Copy(b.needed, p.sources(p.derived[v.Column], true))
	}
	return b, nil
}

func (b *binding) findColumns() error {
	for _, name := range slices.Sorted(maps.Keys(b.needed)) {
		if b.derived[name] != nil {
			continue
		}
		column, err := b.reader.Find(name)
		if err != nil {
			return fmt.Errorf("the data lacks a column that the model needs: %w", err)
		}
		request := datasets.Request{Column: column, Kind: datasets.Number}
		switch {
		case slices.Contains(b.Verbatim, name):
			request.Kind = datasets.Text
		case b.Levels[name] != nil:
			request.Kind = datasets.Category
		case b.needed[name].Origin != "":
			request.Kind = datasets.Date
		}
		b.columns, b.requests = append(b.columns, name), append(b.requests, request)
	}
	return nil
}

func (b *binding) frame(table *datasets.Table) frame {
	f := frame{table.Rows, map[string]*datasets.Column{}}
	for i, name := range b.columns {
		f.columns[name] = &table.Columns[i]
	}
	b.derive(f, func(name string) bool { _, ok := b.needed[name]; return ok })
	return f
}

// SetWhere replaces the condition by one that may use any column of a file. Those that the recipe
// and its variables do not know hold numbers, unless they are compared with words or dates.
func (r *Recipe) SetWhere(text string, reader *datasets.Reader, variables []Variable) error {
	levels := map[string][]string{}
	maps.Copy(levels, r.Levels)
	r.Where, r.Inputs, r.Levels = text, slices.Clone(r.Inputs), levels
	known := slices.Clone(r.Inputs)
	for _, d := range r.Derive {
		known = append(known, Variable{Name: d.Name, Column: d.Name})
	}
	all, columns := slices.Clone(known), reader.Columns()
	for i, name := range formulas.VariableNames(columns) {
		if !slices.Contains(Names(known), name) {
			all = append(all, Variable{Name: name, Column: columns[i]})
		}
	}
	parsed, err := formulas.ParseExpression(text, Names(all))
	if err != nil {
		return fmt.Errorf("--where %.60q: %w", text, err)
	}
	for _, step := range parsed.Steps {
		if index := int(step.Args[0].Root().Index); comparesText(step) && index >= len(known) && r.Levels[all[index].Column] == nil {
			if _, isDate := datasets.ParseDate(step.Text); isDate {
				all[index].Origin = DateOf(0)
			} else {
				r.Levels[all[index].Column] = []string{}
			}
		}
	}
	(&computation{Expression: parsed, variables: all}).uses(true, func(v Variable) {
		if slices.Contains(known, v) {
			return
		}
		known = append(known, v)
		if at := slices.IndexFunc(variables, func(other Variable) bool { return other.Column == v.Column }); at >= 0 {
			v.Origin = variables[at].Origin
		}
		r.Inputs = append(r.Inputs, v)
	})
	return nil
}

// Read returns the rows of a file that meet the recipe's condition, and have a target and every variable.
func (r *Recipe) Read(ctx context.Context, reader *datasets.Reader, target string, variables []Variable) (*Data, error) {
	b, err := r.bind(reader, append(slices.Clip(variables), Variable{Column: target}))
	if err != nil {
		return nil, err
	}
	maps.Copy(b.needed, b.sources(b.where, true))
	if err := b.findColumns(); err != nil {
		return nil, err
	}
	table, err := reader.Read(ctx, b.requests)
	if err != nil {
		return nil, err
	}
	for _, column := range table.Columns {
		if column.Fault != nil {
			return nil, column.Fault
		}
	}
	rows, err := b.newSelection(reader.Name(), table, b.frame(table))
	if err != nil {
		return nil, err
	}
	return rows.take(target, variables)
}

// Batch is some rows of new data.
type Batch struct {
	Rows   int
	Values [][]float64 // of each variable; NaN where it has none
	Kept   []datasets.Column
	// Outside counts the rows that fail the recipe's condition, if the file has the columns to tell.
	Outside int

	binding *binding
	table   *datasets.Table
}

// Stream gives the variables of every row, with the text of the columns to keep.
func (r *Recipe) Stream(ctx context.Context, reader *datasets.Reader, variables []Variable, keep []int) iter.Seq2[*Batch, error] {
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
	batch, f := &Batch{Rows: table.Rows, Kept: table.Columns[len(b.columns):], binding: b, table: table}, b.frame(table)
	for _, v := range variables {
		batch.Values = append(batch.Values, b.values(f, v))
	}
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
