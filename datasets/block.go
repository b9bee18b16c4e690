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

// block is the rows of a chunk, or of several.
type block struct {
	lines     lines
	columns   []cells
	wordBytes int // that append has kept

	// These are for a block of one chunk.
	chunk    chunk
	fillers  []int
	labelled []labelled
	remarkable
}

func (r *Reader) newBlock(requests []Request) *block {
	b := &block{columns: make([]cells, len(requests))}
	for i, request := range requests {
		c := &b.columns[i]
		c.reader, c.Request, c.spelling = r, request, r.spellings[request.Column]
		c.kind = cmp.Or(request.Kind, c.kind)
	}
	return b
}

func (b *block) reserve(rows int) {
	for i := range b.columns {
		b.columns[i].values = make([]float64, 0, rows)
	}
}

func (b *block) add(row *record) {
	b.lines.add(row.line)
	for i := range b.columns {
		c := &b.columns[i]
		if value := row.valueAt(c.Column); value.Type == unpack.Text {
			c.values = append(c.values, c.read(row.cells[c.Column], row.line))
		} else {
			c.values = append(c.values, c.readTyped(value, row.cells[c.Column], row.line))
		}
	}
}

func (b *block) addFiller(line int) {
	b.fillers = append(b.fillers, b.lines.rows)
	b.lines.add(line)
	for i := range b.columns {
		b.columns[i].values = append(b.columns[i].values, math.NaN())
	}
}

// bytes returns about how much memory the block takes, once it has at least so many rows.
func (b *block) bytes(rows int64) float64 {
	const cellBytes, jumpBytes = 8, 16
	return float64(max(rows, int64(b.lines.rows)))*float64(len(b.columns))*cellBytes + float64(len(b.lines.jumps)*jumpBytes+b.wordBytes)
}

// unsavedFault is for batches, in which any other cell that cannot be read is only a gap.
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
			if number, isKnown := c.numbers[word]; isKnown {
				renumbered[k] = number
			} else if renumbered[k] = maxLevels; len(c.words) < maxLevels {
				renumbered[k] = c.numberOf(strings.Clone(word)) // which frees its chunk
				b.wordBytes += len(word)
			}
		}
		for row := 0; row < len(more.values) && len(renumbered) > 0; row++ {
			if word, ok := unbox(more.values[row]); ok {
				more.values[row] = box(renumbered[word])
			}
		}
		c.parts, c.wordCells, c.hasPercent = append(c.parts, more.values), c.wordCells+more.wordCells, c.hasPercent || more.hasPercent
		c.firstWord, c.findings = cmp.Or(c.firstWord, more.firstWord), more.findings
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
	t := &Table{Rows: b.lines.rows, Columns: make([]Column, len(b.columns)), Fillers: b.fillers, lines: b.lines}
	for i := range b.columns {
		t.Columns[i] = b.columns[i].column()
	}
	return t
}
