package datasets

import (
	"errors"
	"fmt"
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
	errStrayQuote = errors.New(`a quote is stray or never closed; ` +
		`put the whole cell in quotes, and write "" for a quote inside it`)
	errTooWide = fmt.Errorf("there are more columns than the limit of %d; remove some", maxColumns)
)

// record is a line of cells, or several lines if a cell holds a line break. The cells are without their quotes and
// the spaces around them. Only a record from a workbook or a Parquet file has Values.
type record unpack.Row

func (r record) isTyped() bool { return r.Values != nil }

// isUncomputed reports whether every cell in use is a formula whose value was never saved.
func (r record) isUncomputed() bool {
	for column, cell := range r.Cells {
		if cell != "" && r.valueAt(column).Type != unpack.Unsaved {
			return false
		}
	}
	return r.used() > 0
}

// valueAt returns the type and number of a cell. In a text file, every cell has the type Text.
func (r *record) valueAt(column int) unpack.Value {
	if r.Values == nil {
		return unpack.Value{}
	}
	return r.Values[column]
}

// isProse reports whether a record starts with "# ", as a comment in words does.
func (r record) isProse() bool { return !r.isTyped() && strings.HasPrefix(r.Text, "# ") }

// recordScanner cuts text into records. encoding/csv cannot do the job: it has no runs of spaces as a separator, it
// hides blank lines, and it either refuses an inch mark or, with LazyQuotes, swallows every row after a stray quote. It
// also copies each line, whereas these cells share the text's memory.
type recordScanner struct {
	rest      string
	nextLine  int
	separator byte
	record    // the one just scanned, which the next scan overwrites
}

func newRecordScanner(text string, line int, separator byte) *recordScanner {
	return &recordScanner{rest: text, nextLine: line, separator: separator}
}

// scan reads the next record, of which there must be one. A blank line has a single, empty cell.
func (r *recordScanner) scan() error {
	r.Line, r.Cells = r.nextLine, r.Cells[:0]
	end := r.endOfLine(0)
	for at, isDone := 0, r.cutPlain(r.rest[:end]); !isDone; at++ {
		for at < end && isSpace(r.rest[at]) && (r.rest[at] != r.separator || r.separator == spaces) {
			at++
		}
		if at == end && r.separator == spaces && len(r.Cells) > 0 {
			break
		}
		cell, next := "", at
		if at < end && r.rest[at] == '"' {
			var err error
			if cell, next, err = r.quoted(at, end); err != nil {
				return err
			}
			if next > end {
				r.nextLine, end = r.nextLine+strings.Count(cell, "\n"), r.endOfLine(next)
			}
		} else {
			next = r.endOfCell(at, end)
			cell = r.rest[at:next]
		}
		if r.Cells = append(r.Cells, strings.TrimSpace(cell)); len(r.Cells) > maxColumns {
			return errTooWide
		}
		at, isDone = next, next == end
	}
	r.Text, r.rest, r.nextLine = r.rest[:end], r.rest[min(end+1, len(r.rest)):], r.nextLine+1
	return nil
}

// cutPlain is the fast path, for a line with no quotes and no spaces around its cells. It reports whether it applied.
func (r *recordScanner) cutPlain(line string) bool {
	if r.separator == spaces || len(line) > maxColumns-1 {
		return false
	}
	isPlain := func(c byte) bool { return '"' < c && c < utf8.RuneSelf }
	for cells := r.Cells; ; {
		cell := line
		length := strings.IndexByte(line, r.separator)
		if length >= 0 {
			cell, line = line[:length], line[length+1:]
		}
		if cell != "" && !(isPlain(cell[0]) && isPlain(cell[len(cell)-1])) {
			return false
		}
		cells = append(cells, cell)
		if length < 0 {
			r.Cells = cells
			return true
		}
	}
}

// keep returns a copy of the record just scanned, which later scans leave alone.
func (r *recordScanner) keep() record {
	return record{Line: r.Line, Text: r.Text, Cells: slices.Clone(r.Cells)}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func (r *recordScanner) endOfLine(at int) int {
	if length := strings.IndexByte(r.rest[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(r.rest)
}

func (r *recordScanner) endOfCell(at, end int) int {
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
func (r *recordScanner) quoted(start, end int) (cell string, next int, err error) {
	// A quote in a title or a comment may be unpaired, so there it reaches no further than its line.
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
	return len(r.Cells) == 1 && !r.isTyped() && strings.TrimSpace(r.Text) == ""
}

// start returns the index of the first cell that is not empty, or -1.
func (r record) start() int {
	return slices.IndexFunc(r.Cells, func(cell string) bool { return cell != "" })
}

// used counts the cells up to the last that is not empty.
func (r record) used() int {
	count := len(r.Cells)
	for count > 0 && r.Cells[count-1] == "" {
		count--
	}
	return count
}

// isEmpty is true of a blank line or bare separators, but not of a lone "", which is a missing value.
func (r record) isEmpty() bool {
	return r.used() == 0 && (len(r.Cells) > 1 || r.isBlank())
}

// isRule reports whether a record is a line drawn under a header or over a total.
func (r record) isRule() bool {
	return strings.Trim(r.Text, "-=_+|: \t") == "" && stroke.MatchString(r.Text)
}

var stroke = regexp.MustCompile(`---|===|___|--:|:--`)
