package unpack

import (
	"bytes"
	"io"
	"io/fs"
	"math"
	"strconv"
	"strings"
)

// Both formats write times alike. A fraction of a second appears only where there is one.
const (
	dateLayout     = "2006-01-02"
	clockLayout    = "15:04:05.999999999"
	dateTimeLayout = dateLayout + "T" + clockLayout
)

// table is a sheet or a Parquet file. It is read on demand, so there is no goroutine to stop.
type table interface {
	// nextRow adds the next row's cells to out, or reports that no row is left.
	nextRow(out *line) (bool, error)
}

// line builds one line of CSV.
type line struct {
	text  []byte
	cells int
	room  int64 // checked by cell, since one row can repeat a long shared string thousands of times
}

func (l *line) isTooLong() bool { return int64(len(l.text)) > l.room }

func (l *line) add(cell []byte) {
	if l.isTooLong() {
		return
	}
	if l.cells++; l.cells > 1 {
		l.text = append(l.text, ',')
	}
	if !bytes.ContainsAny(cell, ",\"\r\n") {
		l.text = append(l.text, cell...)
		return
	}
	l.text = append(l.text, '"')
	l.text = append(l.text, bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))...)
	l.text = append(l.text, '"')
}

func (l *line) end() {
	if len(l.text) == 0 {
		// Readers of CSV skip a blank line.
		l.text = append(l.text, `""`...)
	}
	l.text = append(l.text, '\n')
}

// csvReader streams a table as CSV.
type csvReader struct {
	rows      table
	format    string
	allowance int64
	line      line
	unread    []byte
	err       error
}

func (c *csvReader) Read(p []byte) (n int, err error) {
	for n < len(p) && c.err == nil {
		copied := copy(p[n:], c.unread)
		n, c.unread = n+copied, c.unread[copied:]
		if len(c.unread) > 0 {
			break
		}
		var found bool
		if found, c.err = c.nextLine(); !found && c.err == nil {
			c.err = io.EOF
		}
	}
	return n, c.err
}

func (c *csvReader) nextLine() (found bool, err error) {
	defer explain(c.format, &err)
	c.line = line{text: c.line.text[:0], room: c.allowance}
	if found, err = c.rows.nextRow(&c.line); !found || err != nil {
		return false, err
	}
	if c.line.end(); c.line.isTooLong() {
		return false, errTooLarge
	}
	c.unread = c.line.text
	c.allowance -= int64(len(c.unread))
	return true, nil
}

func (c *csvReader) Close() error {
	*c = csvReader{err: fs.ErrClosed}
	return nil
}

// appendFloat writes the fewest digits that read back as x, and nothing for NaN.
func appendFloat(dst []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return dst
	case math.IsInf(x, 0):
		return append(dst, strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+")...)
	case size == 0, size >= 1e-4 && size < 1e16:
		return strconv.AppendFloat(dst, x, 'f', -1, bits)
	}
	return strconv.AppendFloat(dst, x, 'e', -1, bits)
}

func booleanText(b bool) string {
	if b {
		return "TRUE"
	}
	return "FALSE"
}
