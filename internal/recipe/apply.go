package recipe

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/grammar"
)

// binding ties a recipe to the columns of one file that some variables need.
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
	f := newFrame(table)
	for i, name := range b.columns {
		f.columns[name] = &table.Columns[i]
	}
	b.derive(f, func(name string) bool { _, ok := b.needed[name]; return ok })
	return f
}

// SetWhere replaces the condition by one that may use any column of a file. Those that the recipe
// and its variables do not know hold numbers, unless they are compared with words or dates.
func SetWhere(r *Recipe, text string, reader *datasets.Reader, variables []Variable) error {
	levels := map[string][]string{}
	maps.Copy(levels, r.Levels)
	r.Where, r.Inputs, r.Levels, r.FoldsWords = text, slices.Clone(r.Inputs), levels, true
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
	parsed, err := grammar.ParseExpression(text, Names(all))
	if err != nil {
		return fmt.Errorf("--where %.60q: %w", text, err)
	}
	for _, step := range parsed.Steps {
		index := int(step.Args[0].Root().Index)
		if !comparesText(step) || index < len(known) {
			continue
		} else if column := all[index].Column; IndexOfColumn(variables, column) >= 0 || r.Levels[column] != nil {
			continue
		}
		if _, isDate := datasets.ParseDate(step.Text); isDate {
			all[index].Origin = DateOf(0)
		} else {
			r.Levels[all[index].Column] = []string{}
		}
	}
	(&computation{Expression: parsed, variables: all}).uses(true, func(v Variable) {
		if slices.Contains(known, v) {
			return
		}
		known = append(known, v)
		if at := IndexOfColumn(variables, v.Column); at >= 0 {
			v.Origin = variables[at].Origin
		}
		r.Inputs = append(r.Inputs, v)
	})
	return nil
}

// IndexOfColumn returns the place of the first variable of a column, or -1.
func IndexOfColumn(variables []Variable, column string) int {
	return slices.IndexFunc(variables, func(v Variable) bool { return v.Column == column })
}

// OriginOf returns the date from which an input's days are counted. It is empty unless the column is known to hold dates.
func OriginOf(r *Recipe, column string) string {
	if at := IndexOfColumn(r.Inputs, column); at >= 0 {
		return r.Inputs[at].Origin
	}
	return ""
}

// Read returns the rows of a file that meet the recipe's condition, and have a target and every variable.
func Read(ctx context.Context, r *Recipe, reader *datasets.Reader, target string, variables []Variable) (*Data, error) {
	d, err := complete(ReadWithGaps(ctx, r, reader, []string{target}, variables, Auxiliary{}))
	if err == nil {
		d.Expand()
	}
	return d, err
}

// ReadWithGaps is Read for rows that may lack variables, and all but one of the targets. They need every auxiliary column.
func ReadWithGaps(ctx context.Context, r *Recipe, reader *datasets.Reader, targets []string, variables []Variable,
	auxiliary Auxiliary) (*Data, error) {
	var needed []Variable
	target := targets[0]
	for _, name := range slices.Concat(targets, auxiliary.columnNames()) {
		needed = append(needed, Variable{Column: name, Origin: OriginOf(r, name)})
	}
	b, err := r.bind(reader, append(needed, variables...))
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
	f := b.frame(table)
	if f.columns[target].Kind != datasets.Number && len(r.Levels[target]) == 0 {
		return nil, fmt.Errorf("%s: the target %q is read as words or dates, by the model or --where; "+
			"choose a column of numbers", reader.Name(), target)
	}
	rows, err := b.newSelection(reader.Name(), table, f)
	if err != nil {
		return nil, err
	}
	rows.notes, rows.warnings = append(Skipped(reader), rows.notes...), append(ReaderWarnings(reader), b.changes(f)...)
	return rows.take(targets, variables, auxiliary)
}
