package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ColumnError is a fault in one column, without which the file might be read.
type ColumnError struct {
	Column  int // from 0
	message string
}

func (e *ColumnError) Error() string { return e.message }

func (r *Reader) cellError(column int) error {
	cell := strings.TrimSpace(r.row[column])
	problem := fmt.Sprintf("%.40q is not a finite number; correct the cell or delete the row", cell)
	switch {
	case cell == "":
		problem = "the cell is empty; fill it in or delete the row"
	case isText(cell):
		problem = fmt.Sprintf("%.40q is not a number; write one such as -1234.5", cell)
	}
	line, _ := r.csv.FieldPos(column)
	return &ColumnError{column, fmt.Sprintf("%s: line %d, column %d (%.60q): %s", r.name, line, column+1, r.columns[column], problem)}
}

func parseNumber(cell string) (value float64, finite bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	// ParseFloat follows Go's syntax, in which a label such as 2024_01 is a number.
	return value, err == nil && math.Abs(value) <= math.MaxFloat64 && !strings.Contains(cell, "_")
}

var missingValues = []string{"", "NA", "N/A", "#N/A", "NULL"}

// isText reports whether a cell is neither a number, finite or not, nor a missing one.
func isText(cell string) bool {
	cell = strings.TrimSpace(cell)
	_, err := strconv.ParseFloat(cell, 64)
	return strings.Contains(cell, "_") || errors.Is(err, strconv.ErrSyntax) && !slices.Contains(missingValues, strings.ToUpper(cell))
}
