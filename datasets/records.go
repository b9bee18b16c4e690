package datasets

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

// maxColumns is as many as a tree's variables can index.
const maxColumns = 1 << 16

// spaces is the separator that stands for any run of spaces and tabs.
const spaces = ' '

var (
	errOpenQuote  = errors.New(`a quote is never closed; put the whole cell in quotes, and write "" for a quote inside it`)
	errStrayQuote = errors.New(`a quote is stray or never closed; put the whole cell in quotes, and write "" for a quote inside it`)
	errTooWide    = fmt.Errorf("there are more columns than the limit of %d; remove some", maxColumns)
)

// record is a line of cells, or several lines if a cell holds a break.
type record struct {
	line  int
	text  string
	cells []string // without quotes, or the spaces around them

	// Only the rows of workbooks and Parquet files have these.
	values               []unpack.Value
	isHidden, isFiltered bool
}

func (r record) isTyped() bool { return r.values != nil }

// isUncomputed reports whether every cell in use is a formula whose value was never saved.
func (r record) isUncomputed() bool {
	for column, cell := range r.cells {
		if cell != "" && r.valueAt(column).Type != unpack.Unsaved {
			return false
		}
	}
	return r.used() > 0
}

// valueAt takes any cell of a text file as Text.
func (r *record) valueAt(column int) unpack.Value {
	if r.values == nil {
		return unpack.Value{}
	}
	return r.values[column]
}

// isProse reports whether a record begins as a written comment does.
func (r record) isProse() bool { return !r.isTyped() && strings.HasPrefix(r.text, "# ") }

// records cuts text into records, and is a gocsv.CSVReader. Unlike encoding/csv it takes
// runs of spaces and an inch mark, and its cells share the text's memory.
type records struct {
	rest      string
	nextLine  int
	separator byte
	record    // the last one read, until the next is
}

func newRecords(text string, line int, separator byte) *records {
	return &records{rest: text, nextLine: line, separator: separator}
}

// Read returns the cells of the next record. A blank line has one, which is empty.
func (r *records) Read() ([]string, error) {
	if r.rest == "" {
		return nil, io.EOF
	}
	r.line, r.cells = r.nextLine, r.cells[:0]
	end := r.endOfLine(0)
	for at, isDone := 0, r.cutPlain(r.rest[:end]); !isDone; at++ {
		for at < end && isSpace(r.rest[at]) && (r.rest[at] != r.separator || r.separator == spaces) {
			at++
		}
		if at == end && r.separator == spaces && len(r.cells) > 0 {
			break
		}
		cell, next := "", at
		if at < end && r.rest[at] == '"' {
			var err error
			if cell, next, err = r.quoted(at, end); err != nil {
				return nil, err
			}
			if next > end {
				r.nextLine, end = r.nextLine+strings.Count(cell, "\n"), r.endOfLine(next)
			}
		} else {
			next = r.endOfCell(at, end)
			cell = r.rest[at:next]
		}
		if r.cells = append(r.cells, strings.TrimSpace(cell)); len(r.cells) > maxColumns {
			return nil, errTooWide
		}
		at, isDone = next, next == end
	}
	r.text, r.rest, r.nextLine = r.rest[:end], r.rest[min(end+1, len(r.rest)):], r.nextLine+1
	return r.cells, nil
}

// cutPlain is the fast way with a line that has no quotes, and no spaces around its cells.
func (r *records) cutPlain(line string) bool {
	if r.separator == spaces || len(line) > maxColumns-1 {
		return false
	}
	isPlain := func(c byte) bool { return '"' < c && c < utf8.RuneSelf }
	for cells := r.cells; ; {
		cell := line
		length := strings.IndexByte(line, r.separator)
		if length >= 0 {
			cell, line = line[:length], line[length+1:]
		}
		if cell != "" && !(isPlain(cell[0]) && isPlain(cell[len(cell)-1])) {
			return false
		}
		if cells = append(cells, cell); length < 0 {
			r.cells = cells
			return true
		}
	}
}

// ReadAll returns the cells of the remaining records.
func (r *records) ReadAll() (all [][]string, err error) {
	for r.rest != "" {
		cells, err := r.Read()
		if err != nil {
			return all, err
		}
		all = append(all, slices.Clone(cells))
	}
	return all, nil
}

// keep returns a copy of the last record.
func (r *records) keep() record {
	return record{line: r.line, text: r.text, cells: slices.Clone(r.cells)}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func (r *records) endOfLine(at int) int {
	if length := strings.IndexByte(r.rest[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(r.rest)
}

func (r *records) endOfCell(at, end int) int {
	if r.separator == spaces {
		for at < end && !isSpace(r.rest[at]) {
			at++
		}
		return at
	}
	if length := strings.IndexByte(r.rest[at:end], r.separator); length >= 0 {
		return at + length
	}
	return end
}

// quoted reads the cell whose quote opens at start, on a line that runs to end.
func (r *records) quoted(start, end int) (cell string, next int, err error) {
	// Prose has quotes that mean nothing, so there they reach no further than their line.
	text, isProse := r.rest, r.separator == spaces || r.rest[0] == '#'
	if isProse {
		text = text[:end]
	}
	closing := start + 1
	for {
		length := strings.IndexByte(text[closing:], '"')
		if length < 0 && !isProse {
			return "", 0, errOpenQuote
		}
		if length < 0 {
			next = r.endOfCell(start, end)
			return text[start:next], next, nil
		}
		if closing += length; !strings.HasPrefix(text[closing:], `""`) {
			break
		}
		closing += 2
	}
	if closing > end {
		end = r.endOfLine(closing)
	}
	next = r.endOfCell(closing+1, end)
	switch inside := text[start+1 : closing]; {
	case strings.TrimSpace(text[closing+1:next]) == "":
		return strings.ReplaceAll(inside, `""`, `"`), next, nil
	case strings.Contains(inside, "\n"):
		return "", 0, errStrayQuote
	}
	return text[start:next], next, nil
}

func (r record) isBlank() bool {
	return len(r.cells) == 1 && !r.isTyped() && strings.TrimSpace(r.text) == ""
}

// start returns the index of the first cell that is not empty, or -1.
func (r record) start() int {
	return slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
}

// used counts the cells up to the last that is not empty.
func (r record) used() int {
	count := len(r.cells)
	for count > 0 && r.cells[count-1] == "" {
		count--
	}
	return count
}

// isEmpty is true of a blank line or bare separators, but not of a lone "", which is a missing value.
func (r record) isEmpty() bool {
	return r.used() == 0 && (len(r.cells) > 1 || r.isBlank())
}

// isRule reports whether a record is a line drawn under a header or over a total.
func (r record) isRule() bool {
	return strings.Trim(r.text, "-=_+|: \t") == "" && stroke.MatchString(r.text)
}

var stroke = regexp.MustCompile(`---|===|___|--:|:--`)
