package datasets

import (
	"math"
	"regexp"
	"slices"
	"sort"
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
	lines   lineIndex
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
	identifierName = regexp.MustCompile(`(?i:^(id|uid|.*[ _.-]id|id[ _.-].*|` +
		`unnamed: \d+|__index_level_\d+__|\.\.\.1)$)|[a-z]I[Dd]$`)
	// These names may also be those of a quantity, so their values must all differ too.
	counterName = regexp.MustCompile(`(?i)^(index|idx|row([ _.-]?(no|num|number|names?))?|no\.?|nr\.?|#|obs|` +
		`observation|record|case|sample|serial( no\.?)?|s\.?/?no?\.?)$`)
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

// settleKind tells apart the kinds that only a whole column shows: Empty, Text and Index.
func (r *Reader) settleKind(c *Column, read *columnBuilder) {
	const (
		manyWords  = 10
		strayShare = 10 // one cell in this many
	)
	filled := len(c.Values) - c.Missing
	hasManyWords := len(read.words) > manyWords && read.wordCells*strayShare > filled
	isFraction := func(x float64) bool { return x-math.Floor(x) > 0 }
	isUnnamed := r.written != nil && read.Column == 0 && r.written[0] == ""
	switch {
	case read.unsaved != nil:
	case filled == 0:
		c.Kind = Empty
	case c.Kind == Category:
		c.Kind = KindOfWords(len(c.Levels), filled)
	case c.Kind == Number && hasManyWords && !slices.ContainsFunc(read.words, measurement.MatchString):
		c.Kind = Text // These are codes, of which some happen to be all digits
	case c.Kind != Number || c.Fault != nil || slices.ContainsFunc(c.Values, isFraction):
	case c.IsIndex && len(r.names) > len(r.source.Indexes)+1:
		c.Kind = Index // But an index beside a single column is that column's variable, and stays a number.
	case identifierName.MatchString(c.Name), (isUnnamed || counterName.MatchString(c.Name)) && areDistinct(c.Values):
		c.Kind = Index
	}
}

// measurement matches a number with something added, such as <0.5 or 2.5 kg.
var measurement = regexp.MustCompile(`^[<>~≤≥]? ?[-+]?\d*[.,]\d|^[<>~≤≥] ?\d`)

func areDistinct(values []float64) bool {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return len(slices.Compact(sorted)) == len(values)
}

// lineIndex gives each row's line in the file. It stores only the rows that do not follow on from the line before.
type lineIndex struct {
	rows  int
	jumps []jump
}

type jump struct{ row, skipped int }

func (l *lineIndex) add(line int) {
	l.skipAt(l.rows, line-l.rows)
	l.rows++
}

func (l *lineIndex) skipAt(row, skipped int) {
	if len(l.jumps) == 0 || l.jumps[len(l.jumps)-1].skipped != skipped {
		l.jumps = append(l.jumps, jump{row, skipped})
	}
}

func (l *lineIndex) extend(next lineIndex) {
	for _, j := range next.jumps {
		l.skipAt(l.rows+j.row, j.skipped-l.rows)
	}
	l.rows += next.rows
}

func (l *lineIndex) of(row int) int {
	after := sort.Search(len(l.jumps), func(i int) bool { return l.jumps[i].row > row })
	return row + l.jumps[after-1].skipped
}
