package datasets

import (
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/gocarina/gocsv"
)

const (
	headBytes  = 1 << 20  // decide the layout
	tailBytes  = 64 << 10 // are searched for notes
	chunkBytes = 512 << 10
	// A chunk has a cost for each column, so a wide file takes larger ones.
	bytesPerColumn = 512
	// leastHeadRows are in the head, however long they are.
	leastHeadRows = 8
)

// body is the rows of a file, as text or as typed cells.
type body interface {
	// sample returns the first records from a line on, and leaves them to be read.
	sample(line int, separator string) (sample, error)
	// startAt drops what lies above a line of the sample, and returns the rest of the head.
	startAt(line int) chunk
	// next returns a chunk of about size bytes. The last has the whole of the file's tail.
	next(size int) (chunk, error)
}

// chunk is whole records, which can be parsed apart from the others. It has either text or typed records.
type chunk struct {
	text      string
	line      int // on which the text starts
	separator byte

	typed []record

	isLast bool
	end    int // the line of the footer, or 0
}

// records gives each record, which is valid until the next. An error ends them.
func (c chunk) records() iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		for i := range c.typed {
			if c.typed[i].line == c.end || !yield(&c.typed[i], nil) {
				return
			}
		}
		rows := newRecords(c.text, c.line, c.separator)
		for decoder := gocsv.NewSimpleDecoderFromCSVReader(rows); rows.nextLine != c.end; {
			if _, err := decoder.GetCSVRow(); err == io.EOF {
				return
			} else if err != nil {
				yield(nil, fmt.Errorf("line %d: %w", rows.line, err))
				return
			}
			if !yield(&rows.record, nil) {
				return
			}
		}
	}
}

// mostRows bounds the number of records of a width.
func (c chunk) mostRows(width int) int {
	return len(c.typed) + min(strings.Count(c.text, "\n"), len(c.text)/width) + 1
}

// tail returns the last records, or none if the text has a fault, which is left for its parser to report.
func (c chunk) tail() []record {
	tail := c.typed
	for rows := newRecords(c.text, c.line, c.separator); rows.rest != ""; {
		if _, err := rows.Read(); err != nil {
			return nil
		}
		if len(rows.rest) < tailBytes {
			tail = append(tail, rows.keep())
		}
	}
	return tail
}
