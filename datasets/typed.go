package datasets

import (
	"io"
	"slices"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

// typedBody is the rows of a workbook or a Parquet file.
type typedBody struct {
	source  *unpack.Source
	pending []record
	size    int // the bytes of the pending records, by sizeOf
	isDone  bool
}

// sizeOf charges for empty cells too, so that a typed chunk has no more cells than a chunk of text.
func sizeOf(r record) int { return len(r.Text) + 4*len(r.Cells) }

// fill reads until so many bytes and rows are pending, or there are no more.
func (b *typedBody) fill(size, rows int) error {
	for (b.size < size || len(b.pending) < rows) && !b.isDone {
		row, err := b.source.Next()
		if b.isDone = err == io.EOF; b.isDone {
			break
		} else if err != nil {
			return err
		}
		r := record(row)
		// The empty rows above a table are skipped, since it may lie far down its sheet.
		if b.pending != nil || r.used() > 0 || b.source.Format == "parquet" {
			b.pending, b.size = append(b.pending, r), b.size+sizeOf(r)
		}
	}
	return nil
}

func (b *typedBody) sample(line int, _ string) (sample, error) {
	if err := b.fill(headBytes, leastHeadRows); err != nil {
		return sample{}, err
	}
	s := sample{records: b.pending[b.countAbove(line):]}
	if len(s.records) > 0 {
		s.width = len(s.records[0].Cells)
	}
	return s, nil
}

func (b *typedBody) countAbove(line int) int {
	count, _ := slices.BinarySearchFunc(b.pending, line, func(r record, line int) int { return r.Line - line })
	return count
}

func (b *typedBody) startAt(line int) chunk {
	b.take(b.countAbove(line))
	return chunk{typed: b.pending}
}

func (b *typedBody) take(count int) []record {
	taken := b.pending[:count]
	for _, r := range taken {
		b.size -= sizeOf(r)
	}
	b.pending = append(make([]record, 0, len(b.pending)+len(b.pending)/8), b.pending[count:]...)
	return taken
}

func (b *typedBody) next(size int) (chunk, error) {
	if err := b.fill(size+tailBytes, 2); err != nil {
		return chunk{}, err
	}
	if b.isDone {
		return chunk{typed: b.take(len(b.pending)), isLast: true}, nil
	}
	count := len(b.pending)
	for tail := 0; tail < tailBytes && count > 1; tail += sizeOf(b.pending[count]) {
		count--
	}
	return chunk{typed: b.take(count)}, nil
}
