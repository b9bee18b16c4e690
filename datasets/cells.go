package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/internal/shell"
)

// ErrAmbiguous matches the fault of a column whose cells can be read in two ways.
var ErrAmbiguous = errors.New("is ambiguous")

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

// cellAt is a cell that a message may quote.
type cellAt struct {
	line int
	text string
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

func (c *cells) read(cell string, line int) float64 {
	switch c.kind {
	case Number:
		if value, ok := c.readNumber(cell, line); ok && c.reader.isSentinel(cell, value) {
			return math.NaN()
		} else if ok {
			c.hasPercent = c.hasPercent || cell[len(cell)-1] == '%'
			return value
		}
	case Date:
		if value, ok := c.calendar.read(cell); ok && !slices.Contains(c.reader.options.Missing, cell) {
			if c.dates == "" && c.calendar.couldSwap(value) {
				c.doubt(cell, line)
			}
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
	// The numbers of a workbook have points, whatever its text has.
	if c.mark == ',' && c.reader.source.Format != "text" && !strings.Contains(cell, ",") {
		return readNumber(cell, '.')
	}
	if c.mark != 0 {
		return readNumber(cell, c.mark)
	}
	pointed, isPointed := readNumber(cell, '.')
	hasComma := strings.Contains(cell, ",")
	if !hasComma && !strings.Contains(cell, ".") {
		return pointed, isPointed
	}
	other, isOther := readNumber(cell, ',')
	switch separator, usual := c.reader.shape.separator, c.reader.options.UsualDecimal; {
	case !isOther:
		return pointed, isPointed
	case !isPointed, usual == "," && (separator != ',' || hasComma):
		return other, true
	// Semicolons go with decimal commas, so there a comma is in doubt even if points are usual.
	case usual == "" && (separator == ';' || hasComma), separator == ';' && hasComma:
		if !c.reader.isSentinel(cell, pointed) {
			c.doubt(cell, line)
		}
	}
	return pointed, true
}

func (c *cells) doubt(cell string, line int) {
	if c.ambiguous == nil {
		c.ambiguous = &cellAt{line, strings.Clone(cell)}
	}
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

func (c *cells) column() Column {
	r := c.reader
	column := Column{Name: r.names[c.Column], Unit: r.units[c.Column], Kind: c.kind, Values: c.values, IsPercent: c.hasPercent}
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
	case c.ambiguous != nil && c.kind == Date:
		return errorAt(c.ambiguous, "%w, since the day or the month may come first; pass --dates %s or --dates %s", ErrAmbiguous, DayFirst, MonthFirst)
	case c.ambiguous != nil:
		return errorAt(c.ambiguous, "%w, since its mark may stand for decimals or for thousands; pass --decimal comma or --decimal point", ErrAmbiguous)
	case word == nil:
		return nil
	case c.kind == Date:
		return errorAt(word, "is not a date like the others; correct the cell, check --dates, or take it as missing with %s", missingFlag(word.text))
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
