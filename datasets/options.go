package datasets

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

// Options override what a Reader would work out for itself. Errors speak of them as gpreg's flags.
type Options struct {
	Encoding string // such as windows-1252; the default is UTF-8, or UTF-16 with its mark
	Sheet    string // of a workbook: a name, or a number from 1

	Separator string // one character; a space stands for any run of spaces and tabs
	Header    int    // the line of the names, or NoHeader
	Footer    *int   // how many of the last rows are not data

	Decimal string // "." or ","
	Dates   string // DayFirst or MonthFirst
	// UsualDecimal and UsualDates settle only what the file leaves ambiguous.
	UsualDecimal, UsualDates string
	// FirstYear begins the hundred years in which two-digit ones fall, as Layout gave it for another file.
	FirstYear int

	Missing []string // values that mean there is none, besides the usual spellings
}

// NoHeader is the Header of a file whose columns have no names.
const NoHeader = -1

// The orders of a date such as 01/02/2024.
const (
	DayFirst   = "day-first"
	MonthFirst = "month-first"
)

// Validate returns the first fault in the options.
func (o Options) Validate() error {
	_, err := o.decoder()
	switch marks, orders := []string{"", ".", ","}, []string{"", DayFirst, MonthFirst}; {
	case len(o.Separator) > 1 || o.Separator == `"` || o.Separator == "\n" || o.Separator == "\r":
		return errors.New("--separator must be comma, semicolon, tab, bar, space, or one ASCII character that is not a quote")
	case !slices.Contains(marks, o.Decimal) || !slices.Contains(marks, o.UsualDecimal):
		return errors.New("--decimal must be point or comma")
	case !slices.Contains(orders, o.Dates) || !slices.Contains(orders, o.UsualDates):
		return fmt.Errorf("--dates must be %s or %s", DayFirst, MonthFirst)
	case o.FirstYear != 0 && (o.FirstYear <= 1900 || o.FirstYear > usualFirstYear):
		return fmt.Errorf("two-digit years must start from 1901 to %d", usualFirstYear)
	case o.Header < NoHeader || o.Footer != nil && *o.Footer < 0:
		return errors.New("--header and --footer cannot be negative")
	}
	return err
}

func (o Options) decoder() (transform.Transformer, error) {
	if o.Encoding == "" {
		return transform.Nop, nil
	}
	encoding, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, fmt.Errorf("unknown --encoding %.40q; "+
			"use a name such as windows-1252, iso-8859-2, macintosh, shift_jis, gbk or utf-16le", o.Encoding)
	}
	return encoding.NewDecoder(), nil
}

// Layout is how a file is read.
type Layout struct {
	Format string // text, xlsx or parquet
	IsGzip bool
	Sheet  string
	Sheets []string

	Separator string // empty unless the format is text
	Decimal   string // empty if no number in text shows it
	Dates     string // the order, if a column needs one
	FirstYear int    // the start of the hundred years in which two-digit years fall, if some are in doubt

	// Lines count from 1, and are 0 for a part that the file lacks.
	HeaderLine, UnitsLine, FirstLine int
	// FirstRow is where a spreadsheet shows FirstLine.
	FirstRow int
	// SkippedAbove counts the lines of titles and prose above the data. Comments and blank lines do not count.
	SkippedAbove int
	// FooterLine is where notes or totals begin, and Subtotals has the lines of summaries among the data.
	// Both are known once the rows are read.
	FooterLine int
	Subtotals  []int
}
