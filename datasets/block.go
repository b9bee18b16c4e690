package datasets

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"
)

// maxLevels bounds the memory of a column of free text.
const maxLevels = 1 << 16

// block is the rows of a chunk, or of several.
type block struct {
	lines   lines
	columns []cells
}

func (r *Reader) newBlock(requests []Request) *block {
	b := &block{columns: make([]cells, len(requests))}
	for i, request := range requests {
		c := &b.columns[i]
		c.reader, c.Request, c.spelling = r, request, r.spellings[request.Column]
		if c.kind = cmp.Or(request.Kind, c.kind); c.kind == Date {
			c.calendar = newCalendar(cmp.Or(c.dates, DayFirst))
		}
	}
	return b
}

func (b *block) reserve(rows int) {
	for i := range b.columns {
		b.columns[i].values = make([]float64, 0, rows)
	}
}

func (b *block) add(row []string, line int) {
	b.lines.add(line)
	for i := range b.columns {
		c := &b.columns[i]
		c.values = append(c.values, c.read(row[c.Column], line))
	}
}

// append takes over the rows of the next block.
func (b *block) append(next *block) {
	b.lines.extend(next.lines)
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

// join makes one slice of each column that append has gathered.
func (b *block) join() {
	const manyRows, fewColumns = 1 << 19, 8
	for i := range b.columns {
		// The parts are too scattered to be used again, so with a few long columns they would double the memory held.
		if b.lines.rows > manyRows && len(b.columns) <= fewColumns {
			debug.FreeOSMemory()
		}
		c := &b.columns[i]
		c.values, c.parts = slices.Concat(c.parts...), nil
	}
}

func (b *block) table() *Table {
	t := &Table{Rows: b.lines.rows, lines: b.lines}
	for i := range b.columns {
		t.Columns = append(t.Columns, b.columns[i].column())
	}
	return t
}
