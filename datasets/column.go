package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
	"github.com/gpreg/gpreg/internal/shell"
)

// columnBuilder gathers the cells of one column. A word is NaN-boxed: it is stored as a NaN that carries the word's
// index, so that the choice between numbers and text can wait until the last row.
type columnBuilder struct {
	reader *Reader
	Request
	columnFormat
	calendars [2]*calendar // one for each of dateOrders

	parts  [][]float64 // the values of the blocks that have been appended
	values []float64

	words      []string
	numbers    map[string]int // the index of each word
	wordCells  int
	hasPercent bool

	firstWord *cellAt
	findings
}

// cellAt is a cell that a message may quote.
type cellAt struct {
	line int
	text string
}

func keepFirst(first **cellAt, cell string, line int) {
	if *first == nil {
		*first = &cellAt{line, strings.Clone(cell)}
	}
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

// readTyped takes a number or a date as the file stores it. The cell's text is used only if it is read as a word.
func (c *columnBuilder) readTyped(value unpack.Value, cell string, line int) float64 {
	isNumber := c.kind == Number && value.Type == unpack.Number
	isTime := value.Type == unpack.Clock || value.Type == unpack.Elapsed
	switch {
	case value.Type == unpack.Unsaved:
		keepFirst(&c.unsaved, cell, line)
		return math.NaN()
	case c.kind == Text, c.kind == Category && value.Type != unpack.Failed:
		return c.read(cell, line)
	case value.Type == unpack.Failed, c.reader.isListedMissing(cell), isNumber && c.reader.isSentinel(cell, value.Number):
		return math.NaN()
	case isTime, isNumber, c.kind == Date && value.Type == unpack.Date:
		return value.Number
	}
	return c.addWord(cell, line)
}

func (c *columnBuilder) read(cell string, line int) float64 {
	switch c.kind {
	case Number:
		number := cell
		if c.unit != "" {
			number = withoutUnit(cell, c.unit)
		}
		if value, ok := c.readNumber(number, line); ok && c.reader.isSentinel(cell, value) {
			return math.NaN()
		} else if ok {
			c.hasPercent = c.hasPercent || cell[len(cell)-1] == '%'
			return value
		}
	case Date:
		if !c.reader.isListedMissing(cell) {
			if value, ok := c.readDate(cell, line); ok {
				return value
			}
		}
	}
	// In a column of words, "none" is a word like any other.
	isNone := c.kind == Category && (strings.EqualFold(cell, "none") || strings.EqualFold(cell, "nil"))
	isLevel := c.kind == Text && cell != "" || isNone && !c.reader.isListedMissing(cell)
	if !isLevel && c.reader.shape.isMissing(cell) {
		return math.NaN()
	}
	return c.addWord(cell, line)
}

func (c *columnBuilder) addWord(cell string, line int) float64 {
	c.wordCells++
	keepFirst(&c.firstWord, cell, line)
	return box(c.numberOf(cell))
}

func (c *columnBuilder) numberOf(word string) int {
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

func (c *columnBuilder) column() Column {
	r := c.reader
	column := Column{Name: r.names[c.Column], Unit: r.units[c.Column], Kind: c.kind, Values: c.values}
	column.IsPercent = c.hasPercent
	column.IsIndex = r.shape.header != nil && slices.Contains(r.source.Indexes, r.shape.header[c.Column])
	if c.kind == Number {
		column.Unit = cmp.Or(c.unit, column.Unit)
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
	}
	if !hasLevels || c.unsaved != nil {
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

// fault explains the first cell that cannot be read as the column's kind, or returns nil.
func (c *columnBuilder) fault() error {
	place := func(cell *cellAt) string {
		return fmt.Sprintf("%s: line %d, column %d (%.60q)", c.reader.name, cell.line, c.Column+1, c.reader.names[c.Column])
	}
	errorAt := func(cell *cellAt, format string, arguments ...any) error {
		return fmt.Errorf("%s: %.40q %w", place(cell), cell.text, fmt.Errorf(format, arguments...))
	}
	ambiguous, against := c.unsettled()
	hint := ""
	if against != nil {
		hint = fmt.Sprintf(", and %.40q on line %d goes against the %s that was assumed", against.text, against.line,
			map[bool]string{true: "order of dates", false: "decimal mark"}[c.kind == Date])
	}
	switch word := c.firstWord; {
	case c.unsaved != nil:
		return fmt.Errorf("%s: the cell is a formula whose value was never saved; "+
			"open the workbook in a spreadsheet, recalculate it and save it", place(c.unsaved))
	case ambiguous != nil && c.kind == Date:
		return errorAt(ambiguous, "%w, since the day or the month may come first%s; pass --dates %s or --dates %s",
			ErrAmbiguous, hint, DayFirst, MonthFirst)
	case ambiguous != nil:
		return errorAt(ambiguous, "%w, since its mark may stand for decimals or for thousands%s; "+
			"pass --decimal comma or --decimal point", ErrAmbiguous, hint)
	case word == nil:
		return nil
	case c.kind == Date:
		return errorAt(word, "is not a date like the others; "+
			"correct the cell, check --dates, or take it as missing with %s", missingFlag(word.text))
	case isNumber(word.text):
		return errorAt(word, "does not have the decimal mark %q; correct the cell, or check --decimal", c.mark)
	default:
		return errorAt(word, "is not a finite number; correct the cell, or take it as missing with %s",
			missingFlag(word.text))
	}
}

func missingFlag(cell string) string {
	if len(cell) > 40 {
		return "--missing"
	}
	return "--missing " + shell.Quote(cell)
}
