package datasets

import (
	"fmt"
	"iter"
	"strings"
)

const (
	headBytes  = 1 << 20  // how much of the file decides the layout
	tailBytes  = 64 << 10 // how much of its end is searched for a footer
	chunkBytes = 512 << 10
	// A chunk has a cost for each column, so a wide file takes larger ones.
	bytesPerColumn = 512
	// The head has at least this many rows, however long they are.
	leastHeadRows = 8
)

// body is the rows of a file, as text or as typed cells.
type body interface {
	// sample returns the first records from a line on, without consuming them.
	sample(line int, separator string) (sample, error)
	// startAt drops what lies above a line of the sample, and returns the rest of the head.
	startAt(line int) chunk
	// next returns a chunk of about size bytes. The last chunk holds at least the final tailBytes of the file.
	next(size int) (chunk, error)
}

// chunk is a run of whole records, which can be parsed apart from the others. It has either text or typed records.
type chunk struct {
	text      string
	line      int // on which the text starts
	separator byte

	typed []record

	isLast bool
	end    int // the line of the footer, or 0
}

// records yields each record above the footer, and stops at the first error. A record is valid only until the next.
func (c chunk) records() iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		for i := range c.typed {
			if c.typed[i].Line == c.end || !yield(&c.typed[i], nil) {
				return
			}
		}
		for rows := newRecordScanner(c.text, c.line, c.separator); rows.rest != "" && rows.nextLine != c.end; {
			if err := rows.scan(); err != nil {
				yield(nil, fmt.Errorf("line %d: %w", rows.Line, err))
				return
			}
			if !yield(&rows.record, nil) {
				return
			}
		}
	}
}

// mostRows returns an upper bound on the number of records that have width cells.
func (c chunk) mostRows(width int) int {
	return len(c.typed) + min(strings.Count(c.text, "\n"), len(c.text)/width) + 1
}

// tail returns the last records, or none if the text has a fault, which is left for its parser to report.
func (c chunk) tail() []record {
	tail := c.typed
	for rows := newRecordScanner(c.text, c.line, c.separator); rows.rest != ""; {
		if rows.scan() != nil {
			return nil
		}
		if len(rows.rest) < tailBytes {
			tail = append(tail, rows.keep())
		}
	}
	return tail
}
