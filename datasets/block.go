package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/internal/shell"
)

// ErrAmbiguous matches the fault of a column whose cells can be read in two ways.
var ErrAmbiguous = errors.New("is ambiguous")

// maxLevels bounds the memory of a column of free text.
const maxLevels = 1 << 16

// block is the rows of a chunk, or of several.
type block struct {
	lines   []uint32
	columns []cells
}

// cells is a column as it is read. A word is kept as a NaN that carries its number, so that
// a column can wait until its last row to be known for numbers or for text.
type cells struct {
	reader *Reader
	Request
	spelling
	calendar *calendar

	parts  [][]float64 // of earlier blocks
	values []float64

	words      []string
	numbers    map[string]int // of the words
	wordCells  int
	hasPercent bool

	firstWord, ambiguous *cellAt
}

const (
	quietNaN = 0x7ff8 << 48
	wordBit  = 1 << 32
)

func box(word int) float64 { return math.Float64frombits(quietNaN | wordBit | uint64(word)) }

func unbox(value float64) (word int, ok bool) {
	bits := math.Float64bits(value)
	return int(uint32(bits)), bits>>32 == (quietNaN|wordBit)>>32
}

func (r *Reader) newBlock(requests []Request) *block {
	b := &block{columns: make([]cells, len(requests))}
	for i, request := range requests {
		c := &b.columns[i]
		c.reader, c.Request, c.spelling = r, request, r.spellings[request.Column]
		if c.kind = cmp.Or(request.Kind, c.kind); c.kind == Date {
			c.calendar = newCalendar(c.dates)
		}
	}
	return b
}

func (b *block) reserve(rows int) {
	b.lines = make([]uint32, 0, rows)
	for i := range b.columns {
		b.columns[i].values = make([]float64, 0, rows)
	}
}

func (b *block) add(row []string, line int) {
	b.lines = append(b.lines, uint32(line))
	for i := range b.columns {
		c := &b.columns[i]
		c.values = append(c.values, c.read(row[c.Column], line))
	}
}

func (c *cells) read(cell string, line int) float64 {
	switch c.kind {
	case Number:
		if value, ok := c.readNumber(cell, line); ok && slices.Contains(c.reader.sentinels, value) {
			return math.NaN()
		} else if ok {
			c.hasPercent = c.hasPercent || cell[len(cell)-1] == '%'
			return value
		}
	case Date:
		if value, ok := c.calendar.read(cell); ok && !slices.Contains(c.reader.options.Missing, cell) {
			return value
		}
	}
	// Among words, "none" is one more.
	isLevel := c.kind == Text && cell != "" ||
		c.kind == Category && (strings.EqualFold(cell, "none") || strings.EqualFold(cell, "nil")) && !slices.Contains(c.reader.options.Missing, cell)
	if !isLevel && c.reader.isMissing(cell) {
		return math.NaN()
	}
	if c.wordCells++; c.firstWord == nil {
		c.firstWord = &cellAt{line, strings.Clone(cell)}
	}
	return box(c.numberOf(cell))
}

func (c *cells) readNumber(cell string, line int) (float64, bool) {
	if c.mark != 0 {
		return readNumber(cell, c.mark)
	}
	pointed, isPointed := readNumber(cell, '.')
	if !strings.ContainsAny(cell, ",.") {
		return pointed, isPointed
	}
	other, hasComma := readNumber(cell, ',')
	switch separator, usual := c.reader.shape.separator, c.reader.options.UsualDecimal; {
	case !hasComma:
		return pointed, isPointed
	case !isPointed, usual == "," && (separator != ',' || strings.Contains(cell, ",")):
		return other, true
	case usual == "" && (separator == ';' || strings.Contains(cell, ",")) && c.ambiguous == nil:
		c.ambiguous = &cellAt{line, strings.Clone(cell)}
	}
	return pointed, true
}

func (c *cells) numberOf(word string) int {
	number, isKnown := c.numbers[word]
	if !isKnown {
		if c.numbers == nil {
			c.numbers = map[string]int{}
		}
		number = len(c.words)
		c.numbers[word], c.words = number, append(c.words, word)
	}
	return number
}

// append takes over the rows of the next block.
func (b *block) append(next *block) {
	b.lines = append(b.lines, next.lines...)
	for i := range b.columns {
		c, more := &b.columns[i], &next.columns[i]
		renumbered := make([]int, len(more.words))
		for k, word := range more.words {
			if number, isKnown := c.numbers[word]; isKnown {
				renumbered[k] = number
			} else if renumbered[k] = maxLevels; len(c.words) < maxLevels {
				renumbered[k] = c.numberOf(strings.Clone(word)) // which frees its chunk
			}
		}
		for row := 0; row < len(more.values) && len(renumbered) > 0; row++ {
			if word, ok := unbox(more.values[row]); ok {
				more.values[row] = box(renumbered[word])
			}
		}
		c.parts, c.wordCells, c.hasPercent = append(c.parts, more.values), c.wordCells+more.wordCells, c.hasPercent || more.hasPercent
		c.firstWord, c.ambiguous = cmp.Or(c.firstWord, more.firstWord), cmp.Or(c.ambiguous, more.ambiguous)
	}
}

func (b *block) table() *Table {
	t := &Table{Rows: len(b.lines), lines: b.lines}
	for i := range b.columns {
		t.Columns = append(t.Columns, b.columns[i].column())
	}
	return t
}

func (c *cells) column() Column {
	r := c.reader
	column := Column{Name: r.names[c.Column], Unit: r.units[c.Column], Kind: c.kind, Values: c.values, IsPercent: c.hasPercent}
	if c.parts != nil {
		column.Values, c.parts = slices.Concat(c.parts...), nil
	}
	values := 0
	for _, value := range column.Values {
		if value == value {
			values++
		}
	}
	column.Missing = len(column.Values) - values - c.wordCells
	// The head of the file may have shown none of a column's words.
	if c.Request.Kind == "" && values == 0 && c.wordCells > 0 {
		column.Kind = Category
	}
	hasLevels := column.Kind == Category || column.Kind == Text
	if hasLevels {
		column.Levels = c.words
	} else {
		column.Fault = c.fault()
	}
	for row := 0; row < len(column.Values) && c.wordCells > 0; row++ {
		if word, ok := unbox(column.Values[row]); ok && hasLevels {
			column.Values[row] = float64(word)
		} else if ok {
			column.Values[row] = math.NaN()
		}
	}
	return column
}

func (c *cells) fault() error {
	errorAt := func(cell *cellAt, format string, arguments ...any) error {
		return fmt.Errorf("%s: line %d, column %d (%.60q): %.40q %w",
			c.reader.name, cell.line, c.Column+1, c.reader.names[c.Column], cell.text, fmt.Errorf(format, arguments...))
	}
	switch word := c.firstWord; {
	case c.ambiguous != nil:
		return errorAt(c.ambiguous, "%w, since its mark may stand for decimals or for thousands; pass --decimal comma or --decimal point", ErrAmbiguous)
	case c.kind == Date && c.ambiguousDate != nil:
		return errorAt(c.ambiguousDate, "%w, since the day or the month may come first; pass --dates %s or --dates %s", ErrAmbiguous, DayFirst, MonthFirst)
	case word == nil:
		return nil
	case c.kind == Date:
		return errorAt(word, "is not a date like the others; correct the cell, or take it as missing with %s", missingFlag(word.text))
	case isNumber(word.text):
		return errorAt(word, "does not have the decimal mark %q; correct the cell, or check --decimal", c.mark)
	default:
		return errorAt(word, "is not a finite number; correct the cell, or take it as missing with %s", missingFlag(word.text))
	}
}

func missingFlag(cell string) string {
	if len(cell) > 40 {
		return "--missing"
	}
	return "--missing " + shell.Quote(cell)
}
