package formula

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

// Matrix returns a constant whose cells are given row by row.
func Matrix(cells []float64, columns int) *Value {
	var rows []*Value
	for row := range slices.Chunk(cells, columns) {
		rows = append(rows, Vector(row))
	}
	m := over(matrix, columns, rows...)
	m.numbers = cells
	return m
}

// ofRows returns the matrix of some vectors of one length, or the vector of some scalars.
func ofRows(rows []*Value) *Value {
	switch {
	case rows[0].length == 0:
		return stack(rows)
	case slices.ContainsFunc(rows, func(row *Value) bool { return row.kind != constant }):
		return over(matrix, rows[0].length, rows...)
	}
	var cells []float64
	for _, row := range rows {
		cells = append(cells, row.numbers...)
	}
	return Matrix(cells, rows[0].length)
}

// rows returns the rows of a matrix, and any other value as its own one row.
func (v *Value) rows() []*Value {
	if v.kind == matrix {
		return v.args
	}
	return []*Value{v}
}

func (v *Value) eachRow(change func(row *Value) *Value) *Value {
	rows := make([]*Value, len(v.args))
	for i, row := range v.args {
		rows[i] = change(row)
	}
	return ofRows(rows)
}

// applyToRows broadcasts as NumPy does: a vector meets every row of a matrix.
func applyToRows(op tree.Op, args []*Value) *Value {
	rows := make([]*Value, max(len(args[0].rows()), len(args[len(args)-1].rows())))
	for i := range rows {
		parts := slices.Clone(args)
		for k, arg := range args {
			if arg.kind == matrix {
				parts[k] = arg.args[i]
			}
		}
		rows[i] = Apply(op, parts...)
	}
	return ofRows(rows)
}

func (v *Value) column(j int) *Value { return v.eachRow(func(row *Value) *Value { return row.at(j) }) }

func (v *Value) transposed() *Value {
	if v.kind != matrix {
		return v
	}
	columns := make([]*Value, v.length)
	for j := range columns {
		columns[j] = v.column(j)
	}
	return ofRows(columns)
}

// height returns the size of the first axis, as NumPy's len does.
func (v *Value) height() int {
	if v.kind == matrix {
		return len(v.args)
	}
	return v.length
}

// shape describes a value for a message.
func (v *Value) shape() string {
	switch {
	case v.kind == matrix:
		return fmt.Sprintf("a matrix of %d by %d", len(v.args), v.length)
	case v.length > 0:
		return fmt.Sprintf("a vector of %d", v.length)
	}
	return "one number"
}

// product is a @ b.
func product(a, b *Value) (*Value, error) {
	switch {
	case a.length == 0 || b.length == 0:
		return nil, errors.New("@ multiplies vectors and matrices, and one side is a number; use *")
	case a.length != b.height():
		return nil, fmt.Errorf("@ cannot multiply %s and %s; the left needs as many columns as the right has rows, "+
			"and A.T is the transpose of A", a.shape(), b.shape())
	case a.kind != matrix && b.kind != matrix:
		return dot(a, b), nil
	case b.kind != matrix:
		return timesVector(a, b), nil
	}
	columns := b.transposed()
	if a.kind != matrix {
		return timesVector(columns, a), nil
	}
	return a.eachRow(func(row *Value) *Value { return timesVector(columns, row) }), nil
}

func dot(a, b *Value) *Value { return reduce(Apply(tree.Mul, a, b), genetic.FoldSum) }

// timesVector takes a pass for each row. A tall matrix is added up by columns instead, which takes one pass.
func timesVector(m, x *Value) *Value {
	const mostRows, mostColumns = 128, 1024
	if rows := len(m.args); rows > max(m.length, mostRows) && m.length <= mostColumns && m.numbers != nil {
		total := Apply(tree.Mul, m.column(0), Keep(x.at(0)))
		for j := 1; j < m.length; j++ {
			total = Apply(tree.Add, total, Apply(tree.Mul, m.column(j), Keep(x.at(j))))
		}
		return total
	}
	if x.kind == operation || x.kind == lookedUp {
		x = stack(x.elements())
	}
	return m.eachRow(func(row *Value) *Value { return dot(row, x) })
}
