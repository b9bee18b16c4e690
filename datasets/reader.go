// Package datasets reads tables and problem instances from files, as people save them.
//
// NewReader looks at the head of a file to choose its separator (dialect.go), find its header (header.go) and learn how
// each column writes its values (format.go). Read then parses chunks of rows on all cores (rows.go), and turns their
// cells into numbers (column.go). Every reason for which a row is dropped is in drop.go.
package datasets

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

// Reader reads a table of text, xlsx or Parquet, which may be packed with gzip. It works out
// the layout from the head of the file, so that the caller can choose columns before the rows are read.
//
// Errors name the file, the line and the column, where they apply, and a remedy.
type Reader struct {
	name    string
	options Options
	source  *unpack.Source
	body    body

	layout    Layout
	shape     shape
	written   []string // the names as the file or the user wrote them, or nil
	names     []string
	units     []string
	formats   []columnFormat
	sentinels []float64 // the missing values that are numbers

	labelColumns  []int // the columns in which a summary row may have its label
	hasCategories bool  // whether any column is of words

	warned   warnedLines
	warnings []Warning
}

var errNoData = errors.New("there is a header but no data; add rows of numbers below it")

// NewReader reads the head of source, which errors call name.
func NewReader(name string, source io.Reader, options Options) (*Reader, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	unpacked, err := unpack.Open(source, options.Sheet)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r := &Reader{name: name, options: options, source: unpacked}
	r.layout = Layout{Format: unpacked.Format, IsGzip: unpacked.IsGzip, Sheet: unpacked.Sheet, Sheets: unpacked.Sheets}
	if unpacked.Text != nil {
		decoder, _ := options.decoder()
		toUTF8 := transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator)
		r.body = &textBody{source: transform.NewReader(unpacked.Text, toUTF8), line: 1}
	} else {
		r.body, r.options.Encoding, r.options.Separator = &typedBody{source: unpacked}, "", ""
	}
	if r.isParquet() {
		r.options.Header, r.options.Footer = 1, new(0)
	}
	for _, value := range options.Missing {
		if number, ok := readNumber(strings.Replace(value, ",", ".", 1), '.'); ok {
			r.sentinels = append(r.sentinels, number)
		}
	}
	if err := r.readHead(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}

// Name returns what errors call the file.
func (r *Reader) Name() string { return r.name }

// Options returns the options in force, some of which a format may fix.
func (r *Reader) Options() Options { return r.options }

// Layout returns how the file is read.
func (r *Reader) Layout() Layout { return r.layout }

// Close releases the memory of reading. It does not close the source.
func (r *Reader) Close() error {
	r.body, r.source = &typedBody{isDone: true}, &unpack.Source{}
	return nil
}

func (r *Reader) readHead() error {
	start := max(r.options.Header, 1)
	s, err := r.body.sample(start, r.options.Separator)
	switch {
	case err != nil:
		return err
	case s.records == nil && s.err != nil:
		return s.err
	case s.width == 0 && start > 1:
		return fmt.Errorf("there is nothing on line %d or soon after it; check --header", start)
	case s.width == 0:
		return errors.New("the file is empty; it needs rows of numbers, under a header of column names")
	}
	r.shape = shapeOf(s, r.options.Missing)
	if s.separator != 0 {
		r.layout.Separator = string(s.separator)
	}
	found, err := r.findStart(s.records)
	switch {
	case err != nil:
		return err
	case found.first < 0 && s.err != nil:
		return s.err
	case found.first < 0:
		return errNoData
	}
	r.adoptStart(s.records, found)
	r.findFormats(r.body.startAt(r.layout.FirstLine))
	r.findLabelColumns()
	return nil
}

func (r *Reader) isParquet() bool { return r.layout.Format == "parquet" }

// isListedMissing reports whether --missing lists a cell as it is spelt.
func (r *Reader) isListedMissing(cell string) bool { return slices.Contains(r.options.Missing, cell) }

// isSentinel reports whether a number stands for a missing value, as -999 may.
func (r *Reader) isSentinel(cell string, value float64) bool {
	return r.options.Missing != nil && (slices.Contains(r.sentinels, value) || r.isListedMissing(cell))
}
