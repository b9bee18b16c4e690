// Package datasets reads tables of numbers from files.
package datasets

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxColumns is as many as a tree's variables can index.
const maxColumns = 1 << 16

// Reader reads a CSV file whose first row names the columns. The header is read
// first, so that the caller can choose columns, and the others may hold anything.
//
// Errors name the file, the line and the column, where they apply, and a remedy.
type Reader struct {
	name    string
	columns []string
	text    *lineCounter
	csv     *csv.Reader
	decoder gocsv.SimpleDecoder
	row     []string // the next row of data, or nil after the last
	jumps   []lineJump
}

// NewReader reads the header and the first row from source, which errors call name.
func NewReader(name string, source io.Reader) (*Reader, error) {
	toText := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	r := &Reader{name: name, text: &lineCounter{Reader: transform.NewReader(source, toText)}}
	buffered := bufio.NewReaderSize(r.text, 1<<16)
	start, _ := buffered.Peek(sniffLength) // A transform.Reader repeats its error when the rows are read.
	if err := checkDialect(string(start)); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r.csv = csv.NewReader(buffered)
	r.csv.FieldsPerRecord, r.csv.ReuseRecord, r.csv.TrimLeadingSpace = -1, true, true
	r.decoder = gocsv.NewSimpleDecoderFromCSVReader(r.csv)
	if err := r.readHeader(); err != nil {
		return nil, err
	}
	if err := r.advance(); err != nil {
		return nil, err
	}
	if r.row == nil {
		return nil, fmt.Errorf("%s: there is a header but no data; add rows of numbers below it", name)
	}
	return r, nil
}

func (r *Reader) readHeader() error {
	if err := r.advance(); err != nil {
		return err
	}
	switch {
	case r.row == nil:
		return fmt.Errorf("%s: the file is empty; it needs a header of column names, then rows of numbers", r.name)
	case len(r.row) > maxColumns:
		return r.lineError("%d columns are more than the limit of %d; remove some", len(r.row), maxColumns)
	case !slices.ContainsFunc(r.row, isText):
		return r.lineError("the first row holds no column names; add a header above the numbers, such as x,y")
	}
	for _, cell := range r.row {
		r.columns = append(r.columns, strings.TrimSpace(cell))
	}
	return nil
}

// Read reads every row, and returns the values of the given columns, in that
// order, and the number of rows. It can be called once. Each of those columns
// must have a name of its own, and a finite number in every cell.
func (r *Reader) Read(ctx context.Context, columns []int) (values [][]float64, rows int, err error) {
	if err := r.checkNames(columns); err != nil {
		return nil, 0, err
	}
	builders := make([]columnBuilder, len(columns))
	for ; r.row != nil; rows++ {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		r.noteLine(rows)
		for i, column := range columns {
			value, ok := parseNumber(r.row[column])
			if !ok {
				return nil, 0, r.cellError(column)
			}
			builders[i].add(value)
		}
		if err := r.advance(); err != nil {
			return nil, 0, err
		}
	}
	values = make([][]float64, len(columns))
	for i := range builders {
		values[i] = builders[i].take()
	}
	return values, rows, nil
}

// advance moves to the next row that is not blank.
func (r *Reader) advance() (err error) {
	for {
		r.row, err = r.decoder.GetCSVRow()
		switch {
		case err == io.EOF:
			r.row = nil
			return nil
		case err != nil:
			return r.readError(err)
		case r.blank():
			continue
		case r.columns != nil && len(r.row) != len(r.columns):
			return r.raggedError()
		}
		return nil
	}
}

// blank tells a line of spaces from "", which is a row with one empty cell.
func (r *Reader) blank() bool {
	_, offset := r.csv.FieldPos(0)
	return len(r.row) == 1 && r.row[0] == "" && offset > 1
}

func (r *Reader) readError(err error) error {
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return fmt.Errorf("%s: line %d: the text is not UTF-8; save the file as CSV in UTF-8", r.name, r.text.lines+1)
	}
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf(`%s: line %d: a quote is stray or never closed; put the whole cell in quotes, and write "" for a quote inside it`,
			r.name, syntax.StartLine)
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

func (r *Reader) raggedError() error {
	remedy := "complete the row or delete it"
	if len(r.row) > len(r.columns) {
		remedy = "write numbers without commas, and put text that has them in quotes"
	}
	return r.lineError("the number of cells is %d here but %d in the header; %s", len(r.row), len(r.columns), remedy)
}

func (r *Reader) lineError(format string, arguments ...any) error {
	line, _ := r.csv.FieldPos(0)
	return fmt.Errorf("%s: line %d: %s", r.name, line, fmt.Sprintf(format, arguments...))
}
