package datasets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

// maxRowBytes is the longest line, or run of lines inside quotes.
const maxRowBytes = unpack.MaxRowBytes

// textBody reads text, with every kind of line ending as \n.
type textBody struct {
	source    io.Reader
	pending   []byte
	head      string
	separator byte
	line      int  // on which pending starts
	afterCR   bool // so that a \n in the next read is no new line
	isDone    bool
}

// fill reads until so many bytes are pending, or there are no more.
func (c *textBody) fill(size int) error {
	for len(c.pending) < size && !c.isDone {
		start := len(c.pending)
		c.pending = slices.Grow(c.pending, min(size-start, max(start, 4096)))
		count, err := c.source.Read(c.pending[start:cap(c.pending)])
		fresh := c.unifyLineEnds(c.pending[start : start+count])
		if at := bytes.IndexByte(fresh, 0); at >= 0 {
			c.pending = c.pending[:start+at]
			return c.errorAtEnd("this is not text; " +
				"save it as CSV or xlsx, or if it is UTF-16 without a mark, pass --encoding utf-16le")
		}
		c.pending, c.isDone = c.pending[:start+len(fresh)], err == io.EOF
		if errors.Is(err, encoding.ErrInvalidUTF8) {
			return c.errorAtEnd("the text is not UTF-8; " +
				"name its encoding, as in --encoding windows-1252, or save it as UTF-8")
		} else if err != nil && !c.isDone {
			return err
		}
	}
	return nil
}

func (c *textBody) errorAtEnd(message string) error {
	return fmt.Errorf("line %d: %s", c.line+bytes.Count(c.pending, []byte{'\n'}), message)
}

// unifyLineEnds turns each CR and CRLF into LF, in place.
func (c *textBody) unifyLineEnds(text []byte) []byte {
	unified := text[:0]
	for len(text) > 0 {
		if c.afterCR && text[0] == '\n' {
			text = text[1:]
		}
		var line []byte
		line, text, c.afterCR = bytes.Cut(text, []byte{'\r'})
		unified = append(unified, line...)
		if c.afterCR {
			unified = append(unified, '\n')
		}
	}
	return unified
}

func (c *textBody) sample(line int, separator string) (s sample, err error) {
	if c.head, err = c.firstLines(); err != nil {
		return s, err
	}
	s, err = chooseSample(fromLine(c.head, line), line, separator)
	c.separator = s.separator
	return s, err
}

// fromLine returns text from the start of a line, counting from 1.
func fromLine(text string, line int) string {
	for ; line > 1 && text != ""; line-- {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

// firstLines returns the whole lines of the file's head, without consuming them.
func (c *textBody) firstLines() (string, error) {
	for size := headBytes; ; size *= 2 {
		if err := c.fill(size); err != nil {
			return "", err
		}
		if c.isDone && len(c.pending) < size {
			return string(c.pending), nil
		}
		// Only size bytes are looked at, so that the layout does not depend on how much a pipe happened to deliver.
		seen := c.pending[:min(size, len(c.pending))]
		whole := seen[:bytes.LastIndexByte(seen, '\n')+1]
		if len(seen)-len(whole) >= maxRowBytes {
			return "", tooLong(1 + bytes.Count(whole, []byte{'\n'}))
		}
		if bytes.Count(whole, []byte{'\n'}) >= leastHeadRows || size > 2*maxRowBytes {
			return string(whole), nil
		}
	}
}

func tooLong(line int) error {
	return fmt.Errorf("line %d: the row is longer than the limit of %d MB; "+
		"check that this is a table, and that its quotes are closed", line, maxRowBytes>>20)
}

func (c *textBody) startAt(line int) chunk {
	for ; c.line < line; c.line++ {
		_, c.pending, _ = bytes.Cut(c.pending, []byte{'\n'})
	}
	return chunk{text: fromLine(c.head, line), line: line, separator: c.separator}
}

func (c *textBody) next(size int) (chunk, error) {
	for ; ; size = min(2*size, maxRowBytes) {
		if err := c.fill(size + tailBytes); err != nil {
			return chunk{}, err
		}
		if c.isDone && len(c.pending) <= size+tailBytes {
			return chunk{text: string(c.pending), line: c.line, separator: c.separator, isLast: true}, nil
		}
		if text := wholeRecords(string(c.pending[:size]), c.separator); text != "" {
			next := chunk{text: text, line: c.line, separator: c.separator}
			c.pending, c.line = c.pending[:copy(c.pending, c.pending[len(text):])], c.line+strings.Count(text, "\n")
			return next, nil
		}
		if size == maxRowBytes {
			return chunk{}, tooLong(c.line)
		}
	}
}

// wholeRecords cuts text after its last line break that is not inside quotes.
func wholeRecords(text string, separator byte) string {
	text = text[:strings.LastIndexByte(text, '\n')+1]
	for r := newRecordScanner(text, 0, separator); ; {
		quote := strings.IndexByte(r.rest, '"')
		if quote < 0 {
			return text
		}
		r.rest = r.rest[strings.LastIndexByte(r.rest[:quote], '\n')+1:]
		if err := r.scan(); errors.Is(err, errOpenQuote) {
			return text[:len(text)-len(r.rest)]
		} else if err != nil {
			return text // The chunk's parser will report the error.
		}
	}
}
