// Package datasets reads tables and problem instances from files, as people save them.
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
	written   []string // the names as given, or nil
	names     []string
	units     []string
	spellings []spelling
	sentinels []float64 // the missing values that are numbers

	labelColumns  []int // where the label of a summary may stand
	hasCategories bool  // whether any column is of words

	remarkable remarkable
	warnings   []Warning
}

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
		r.body = &textBody{source: transform.NewReader(unpacked.Text, transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator)), line: 1}
	} else {
		r.body, r.options.Encoding, r.options.Separator = &typedBody{source: unpacked}, "", ""
	}
	if unpacked.Format == "parquet" {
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
	if r.shape = shapeOf(s, r.options.Missing); s.separator != 0 {
		r.layout.Separator = string(s.separator)
	}
	found, err := r.findTop(s.records)
	switch {
	case err != nil:
		return err
	case found.first < 0 && s.err != nil:
		return s.err
	case found.first < 0:
		return errors.New("there is a header but no data; add rows of numbers below it")
	}
	r.adoptTop(s.records, found)
	r.findSpellings(r.body.startAt(r.layout.FirstLine))
	r.findLabelColumns()
	return nil
}

// findTop obeys --header, or else looks for the header.
func (r *Reader) findTop(all []record) (top, error) {
	t := &r.shape
	if r.layout.Format == "parquet" {
		t.width = len(all[0].cells)
		t.setHeader(all[0].cells)
		if len(all) == 1 {
			return top{0, -1, -1}, nil
		}
		return top{0, -1, 1}, nil
	}
	if r.options.Header <= 0 {
		return t.findTop(all, r.options.Header != NoHeader), nil
	}
	if all[0].isTyped() && t.fits(all[0]) {
		t.setHeader(all[0].cells)
	} else if names := t.namesIn(strings.TrimPrefix(all[0].text, "#"), t.separator); names != nil {
		t.setHeader(names)
	} else if !t.adopt(all[0], all[1:]) {
		return top{}, fmt.Errorf("line %d does not have a name for each of the %d columns; check --header, or use --names", all[0].line, t.width)
	}
	next := func(from int) int {
		if skipped := slices.IndexFunc(all[from:], func(r record) bool { return !t.isFiller(r) }); skipped >= 0 {
			return from + skipped
		}
		return -1
	}
	found := top{0, -1, next(1)}
	// Below a header that is known, text gives the units. Loggers add a row or two more, such as "Avg".
	const mostRows = 3
	for range mostRows {
		if found.first < 0 || t.mayBeData(all, found.first) && !t.areUnits(all[found.first], record{cells: t.header}) {
			break
		}
		if found.units < 0 && t.fits(all[found.first]) {
			found.units = found.first
		}
		found.first = next(found.first + 1)
	}
	return found, nil
}

func (r *Reader) adoptTop(all []record, found top) {
	r.written, r.units = r.shape.header, make([]string, r.shape.width)
	r.names = distinctNames(append(slices.Clone(r.written), r.units[len(r.written):]...))
	// Empty rows just below the header are rows all the same.
	start := found.first
	for found.header >= 0 && start > max(found.header, found.units)+1 && all[start-1].isEmpty() && !all[start-1].isBlank() {
		start--
	}
	r.layout.FirstLine, r.layout.FirstRow = all[start].line, all[start].line
	if !all[start].isTyped() {
		// A name may have a line break, and a spreadsheet does not show a sep= line.
		r.layout.FirstRow = max(r.options.Header, 1) + start
	}
	if found.header >= 0 {
		r.noteComments(all[found.header+1 : start])
	}
	if found.units >= 0 {
		r.layout.UnitsLine = all[found.units].line
		for column := range r.units {
			if unit := all[found.units].cells[column]; !all[found.units].isTyped() || unit != r.written[column] {
				r.units[column] = brackets.ReplaceAllString(unit, "$1$2")
			}
		}
	}
	if found.header >= 0 {
		r.layout.HeaderLine = all[found.header].line
	}
	for _, above := range all[:found.first] {
		if above.line != r.layout.HeaderLine && above.line != r.layout.UnitsLine && !r.shape.isFiller(above) {
			r.layout.SkippedAbove++
		}
	}
}

// isMissing knows the user's spellings too, but not other spellings of their numbers.
func (r *Reader) isMissing(cell string) bool {
	return isMissing(cell) || slices.Contains(r.options.Missing, cell)
}

func (r *Reader) isSentinel(cell string, value float64) bool {
	return r.options.Missing != nil && (slices.Contains(r.sentinels, value) || slices.Contains(r.options.Missing, cell))
}
