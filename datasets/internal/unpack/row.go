package unpack

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Type is what a file says that a cell holds.
type Type uint8

// The types of cell.
const (
	Text    Type = iota // which may be empty, or spell a number
	Number              // finite
	Date                // in days since 1970
	Clock               // a time of day, in days
	Elapsed             // a length of time, in days
	Failed              // a formula's error, such as #DIV/0!
	Unsaved             // a formula whose value is not in the file
)

// Value is a cell's type, with its number if it has one.
type Value struct {
	Type   Type
	Number float64
}

// Row is a row of a sheet or a Parquet file. The first row of a Parquet file has the names of its columns.
type Row struct {
	Line   int      // from 1
	Text   string   // all the cells, with tabs between them
	Cells  []string // the text of each cell, for use as a name or a word
	Values []Value

	IsHidden   bool
	IsFiltered bool // hidden by a filter, and not by hand
}

// MaxRowBytes is the longest text of a row.
const MaxRowBytes = 8 << 20

var errLongRow = refusal(fmt.Sprintf("a row is longer than the limit of %d MB; remove its longest texts", MaxRowBytes>>20))

// table is a sheet or a Parquet file. It is read on demand, so there is no goroutine to stop.
type table interface {
	// nextRow adds the next row's cells to out, or reports that no row is left.
	nextRow(out *rowBuilder) (bool, error)
}

// rowBuilder gathers cells in one string.
type rowBuilder struct {
	Row
	text []byte
	ends []int
	// The slices of many rows are cut from these, which saves two allocations for each row.
	spareCells  []string
	spareValues []Value
}

// add appends a cell. It checks the row's length each time, since a row can repeat a long shared string many times.
func (b *rowBuilder) add(text []byte, value Value) error {
	if len(b.text)+len(text) > MaxRowBytes {
		return errLongRow
	}
	b.text = append(b.text, bytes.TrimSpace(text)...)
	b.text, b.ends, b.Values = append(b.text, '\t'), append(b.ends, len(b.text)), append(b.Values, value)
	return nil
}

// take returns the row, and begins the next.
func (b *rowBuilder) take() Row {
	const cellsAtOnce = 1024
	width := len(b.ends)
	if len(b.spareCells) < width {
		b.spareCells, b.spareValues = make([]string, max(width, cellsAtOnce)), make([]Value, max(width, cellsAtOnce))
	}
	b.Line++
	row, start := b.Row, 0
	row.Text = string(b.text[:len(b.text)-1])
	row.Cells, b.spareCells = b.spareCells[:width:width], b.spareCells[width:]
	row.Values, b.spareValues = append(b.spareValues[:0:width], b.Values...), b.spareValues[width:]
	for i, end := range b.ends {
		row.Cells[i], start = row.Text[start:end], end+1
	}
	b.text, b.ends, b.Values = b.text[:0], b.ends[:0], b.Values[:0]
	return row
}

// Both formats spell times alike. A fraction of a second appears only where there is one.
const (
	dateLayout     = "2006-01-02"
	clockLayout    = "15:04:05.999999999"
	dateTimeLayout = dateLayout + "T" + clockLayout

	daySeconds = 24 * 60 * 60
)

// Days returns the value of a Date.
func Days(moment time.Time) float64 {
	return (float64(moment.Unix()) + float64(moment.Nanosecond())/1e9) / daySeconds
}

// appendTime takes a time of day as a moment on the first day of 1970.
func appendTime(dst []byte, moment time.Time, layout string) ([]byte, Value) {
	value := Value{Date, Days(moment)}
	if layout == clockLayout {
		value.Type = Clock
	}
	return moment.UTC().AppendFormat(dst, layout), value
}

// appendFloat spells x with the fewest digits. NaN is an empty cell, and an infinity is a word.
func appendFloat(dst []byte, x float64, bits int) ([]byte, Value) {
	format := byte('e')
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return dst, Value{}
	case math.IsInf(x, 0):
		return append(dst, strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")...), Value{}
	case size == 0, size >= 1e-4 && size < 1e16:
		format = 'f'
	}
	text := strconv.AppendFloat(dst, x, format, -1, bits)
	if bits < 64 {
		// Widening would turn 0.1 into 0.10000000149.
		return text, decimalValue(text[len(dst):])
	}
	return text, Value{Number, x}
}

// decimalValue leaves digits as text if they are beyond float64.
func decimalValue(digits []byte) Value {
	if x, err := strconv.ParseFloat(string(digits), 64); err == nil {
		return Value{Number, x}
	}
	return Value{}
}

func booleanText(b bool) string {
	if b {
		return "TRUE"
	}
	return "FALSE"
}
