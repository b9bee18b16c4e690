package datasets

import (
	"cmp"
	"math"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

// maxLevels bounds the memory of a column of free text.
const maxLevels = 1 << 16

// block is the parsed rows of one chunk, or of several that have been appended.
type block struct {
	lines     lineIndex
	columns   []columnBuilder
	wordBytes int // the memory of the words that append has kept

	// These are for a block of one chunk.
	chunk    chunk
	fillers  []int
	labelled []labelled
	warnedLines
}

// newBlock returns an empty block with room for some rows.
func (r *Reader) newBlock(requests []Request, rows int) *block {
	b := &block{columns: make([]columnBuilder, len(requests))}
	for i, request := range requests {
		c := &b.columns[i]
		c.reader, c.Request, c.columnFormat = r, request, r.formats[request.Column]
		c.kind, c.values = cmp.Or(request.Kind, c.kind), make([]float64, 0, rows)
	}
	return b
}

func (b *block) add(row *record) {
	b.lines.add(row.Line)
	for i := range b.columns {
		c := &b.columns[i]
		if value := row.valueAt(c.Column); value.Type == unpack.Text {
			c.values = append(c.values, c.read(row.Cells[c.Column], row.Line))
		} else {
			c.values = append(c.values, c.readTyped(value, row.Cells[c.Column], row.Line))
		}
	}
}

// addFiller keeps the place of a dropped row with a row of missing values.
func (b *block) addFiller(line int) {
	b.fillers = append(b.fillers, b.lines.rows)
	b.lines.add(line)
	for i := range b.columns {
		b.columns[i].values = append(b.columns[i].values, math.NaN())
	}
}

func (b *block) isFiller(row int) bool {
	_, is := slices.BinarySearch(b.fillers, row)
	return is
}

// bytes returns about how much memory the block takes, once it has at least so many rows.
func (b *block) bytes(rows int64) float64 {
	const cellBytes, jumpBytes = 8, 16
	cells := float64(max(rows, int64(b.lines.rows))) * float64(len(b.columns))
	return cells*cellBytes + float64(len(b.lines.jumps)*jumpBytes+b.wordBytes)
}

// unsavedFault reports a formula with no saved value. In a batch, any other unreadable cell is only a missing value.
func (b *block) unsavedFault() error {
	for i := range b.columns {
		if c := &b.columns[i]; c.unsaved != nil {
			return c.fault()
		}
	}
	return nil
}

// append takes over the rows of the next block.
func (b *block) append(next *block) {
	b.lines.extend(next.lines)
	for i := range b.columns {
		c, more := &b.columns[i], &next.columns[i]
		renumbered := make([]int, len(more.words))
		for k, word := range more.words {
			number, isKnown := c.numbers[word]
			if !isKnown && len(c.words) == maxLevels {
				number = maxLevels
			} else if !isKnown {
				number = c.numberOf(strings.Clone(word)) // The copy lets the chunk's text be freed.
				b.wordBytes += len(word)
			}
			renumbered[k] = number
		}
		for row := 0; row < len(more.values) && len(renumbered) > 0; row++ {
			if word, ok := unbox(more.values[row]); ok {
				more.values[row] = box(renumbered[word])
			}
		}
		c.parts = append(c.parts, more.values)
		c.wordCells, c.hasPercent = c.wordCells+more.wordCells, c.hasPercent || more.hasPercent
		c.firstWord, c.findings = cmp.Or(c.firstWord, more.firstWord), more.findings
	}
}

// join makes one slice of each column that append has gathered.
func (b *block) join() {
	const manyRows, fewColumns = 1 << 19, 8
	for i := range b.columns {
		// The runtime cannot reuse the freed parts for a long column, so with few columns they would double the memory.
		if b.lines.rows > manyRows && len(b.columns) <= fewColumns {
			debug.FreeOSMemory()
		}
		c := &b.columns[i]
		c.values, c.parts = slices.Concat(c.parts...), nil
	}
}

func (b *block) table() *Table {
	t := &Table{Rows: b.lines.rows, Columns: make([]Column, len(b.columns)), Fillers: b.fillers, lines: b.lines}
	for i := range b.columns {
		t.Columns[i] = b.columns[i].column()
	}
	return t
}
