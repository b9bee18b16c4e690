package datasets

import (
	"math"
	"regexp"
	"slices"
)

// Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"
	Date     Kind = "date"     // or a time of day
	Category Kind = "category" // words, of which few differ
	Text     Kind = "text"
	Index    Kind = "index" // numbers that only name their rows
	Empty    Kind = "empty"
)

// Table is rows of a file, by column.
type Table struct {
	Rows    int
	Columns []Column
	// Fillers are the rows of a batch that Read would pass over, in order. All their cells are missing.
	Fillers []int
	lines   lines
}

// Column has a value for each row, which is NaN where the cell is missing or cannot be read.
type Column struct {
	Name, Unit string
	Kind       Kind
	// Values has dates as days since 1970, and words as indexes of Levels. Read keeps the
	// first 65,536 different words, and gives any other the index after those.
	Values []float64
	Levels []string

	Missing   int
	IsPercent bool  // whether some cells had a % sign, and were divided by 100
	IsIndex   bool  // whether pandas saved it as the labels of the rows
	Fault     error // the first cell that cannot be read as the column's kind
}

// Line returns the line of the file, from 1, on which a row starts.
func (t *Table) Line(row int) int { return t.lines.of(row) }

var (
	identifierName = regexp.MustCompile(`(?i:^(id|uid|.*[ _.-]id|id[ _.-].*|unnamed: \d+|__index_level_\d+__|\.\.\.1)$)|[a-z]I[Dd]$`)
	// These may also name a quantity.
	counterName = regexp.MustCompile(`(?i)^(index|idx|row([ _.-]?(no|num|number|names?))?|no\.?|nr\.?|#|obs|observation|record|case|sample|serial( no\.?)?|s\.?/?no?\.?)$`)
)

// mostLevels is the most words that a Category has.
const mostLevels = 20

// KindOfWords tells a Category from Text, by how many different words fill how many cells.
func KindOfWords(levels, filled int) Kind {
	const leastOfEach = 2 // rows for each level, on average
	if levels > mostLevels || levels*leastOfEach > filled && levels > 2 {
		return Text
	}
	return Category
}

// settleKind tells the kinds that only a whole column shows.
func (r *Reader) settleKind(c *Column, read *cells) {
	const (
		manyWords  = 10
		strayShare = 10 // one cell in this many
	)
	filled := len(c.Values) - c.Missing
	isUnnamed := r.written != nil && read.Column == 0 && r.written[0] == ""
	switch {
	case read.unsaved != nil:
	case filled == 0:
		c.Kind = Empty
	case c.Kind == Category:
		c.Kind = KindOfWords(len(c.Levels), filled)
	case c.Kind == Number && len(read.words) > manyWords && read.wordCells*strayShare > filled && !slices.ContainsFunc(read.words, isMeasurement):
		c.Kind = Text // codes, of which some happen to be all digits
	case c.Kind != Number || c.Fault != nil || slices.ContainsFunc(c.Values, func(x float64) bool { return x-math.Floor(x) > 0 }):
	case c.IsIndex && len(r.names) > len(r.source.Indexes)+1: // Beside one column, an index is what that depends on.
		c.Kind = Index
	case identifierName.MatchString(c.Name), (isUnnamed || counterName.MatchString(c.Name)) && areDistinct(c.Values):
		c.Kind = Index
	}
}

var measurement = regexp.MustCompile(`^[<>~≤≥]? ?[-+]?\d*[.,]\d|^[<>~≤≥] ?\d`)

// isMeasurement finds a number that was spoilt, such as <0.5 or 2.5 kg.
func isMeasurement(word string) bool { return measurement.MatchString(word) }

func areDistinct(values []float64) bool {
	if !slices.IsSorted(values) {
		values = slices.Sorted(slices.Values(values))
	}
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] {
			return false
		}
	}
	return true
}
