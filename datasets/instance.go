package datasets

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// instanceText walks through the lines of a problem instance that are not blank.
type instanceText struct {
	name    string
	scanner *bufio.Scanner
	scanned int      // how many lines, blank or not
	line    int      // the current line's number; at the end, the last one's
	text    string   // the current line
	words   []string // its words, or nil at the end
}

var errNotText = errors.New("this is not a text file; unpack it, or save it as plain text in UTF-8")

// instanceError is the panic with which a parser gives up, as in go/parser. readInstance recovers it.
type instanceError struct{ error }

// readInstance calls parse at the first line of source. To parse, a failure to read looks like the end of the file,
// so that failure replaces any error that parse gives there.
func readInstance(name string, source io.Reader, parse func(*instanceText)) error {
	toText := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	t := &instanceText{name: name, scanner: bufio.NewScanner(transform.NewReader(source, toText))}
	t.scanner.Buffer(nil, math.MaxInt) // A whole matrix may be on one line.
	t.scanner.Split(t.splitLine)
	t.advance()
	err := fmt.Errorf("%s: the file is empty; check that it was saved or downloaded in full", name)
	if t.words != nil {
		err = t.try(parse)
	}
	if t.words != nil {
		return err
	}
	t.line = t.scanned + 1
	switch failure := t.scanner.Err(); {
	case errors.Is(failure, encoding.ErrInvalidUTF8):
		return t.errorf("the text is not UTF-8; save the file as plain text in UTF-8, or unpack it if it is compressed")
	case errors.Is(failure, errNotText):
		return t.errorf("%v", failure)
	case failure != nil:
		return fmt.Errorf("%s: %w", name, failure)
	}
	return err
}

// try returns the error with which parse calls failf, or nil.
func (t *instanceText) try(parse func(*instanceText)) (err error) {
	defer func() {
		cause := recover()
		if failure, ok := cause.(instanceError); ok {
			err = failure.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	parse(t)
	return nil
}

// failf ends the parsing with an error on the current line.
func (t *instanceText) failf(format string, arguments ...any) {
	panic(instanceError{t.errorf(format, arguments...)})
}

// splitLine ends lines at LF, CRLF or CR, and withholds one that an error cut short.
func (t *instanceText) splitLine(data []byte, atEnd bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n\x00")
	switch {
	case end < 0 && atEnd && len(data) > 0 && t.scanner.Err() == nil:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end == len(data)-1 && !atEnd:
		return 0, nil, nil
	case data[end] == 0:
		return 0, nil, errNotText
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

func (t *instanceText) advance() {
	for t.scanner.Scan() {
		t.scanned++
		t.text = strings.TrimSpace(t.scanner.Text())
		if t.text != "" {
			t.line, t.words = t.scanned, strings.Fields(t.text)
			return
		}
	}
	t.text, t.words = "", nil
}

func (t *instanceText) number(word string) float64 {
	value, finite := readPlain(word, '.')
	if !finite && strings.ContainsAny(word, ",;") {
		t.failf("%.40q is not a number; write points for decimals, and only spaces between numbers", word)
	} else if !finite {
		t.failf("%.40q is not a finite number; write one such as 1234.5", word)
	}
	return value
}

// wholeNumber reads a number from least to the largest int32. what names the number in an error.
func (t *instanceText) wholeNumber(word, what string, least int) int {
	value, finite := readPlain(word, '.')
	if !finite || value != math.Trunc(value) || value < float64(least) || value > math.MaxInt32 {
		t.failf("%s is %.40q; write a whole number from %d to %d", what, word, least, math.MaxInt32)
	}
	return int(value)
}

func (t *instanceText) errorf(format string, arguments ...any) error {
	return fmt.Errorf("%s: line %d: %s", t.name, t.line, fmt.Sprintf(format, arguments...))
}
