package datasets

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// lineCounter counts the lines that pass, to place an error in the text beneath it.
type lineCounter struct {
	io.Reader
	lines int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.lines += bytes.Count(p[:n], []byte{'\n'})
	return n, err
}

// sniffLength is how many bytes checkDialect is shown.
const sniffLength = 4096

var quotedCell = regexp.MustCompile(`"[^"]*"`)

// checkDialect refuses the kinds of file that CSV's rules would misread, or reject for the wrong reason.
func checkDialect(start string) error {
	if strings.Contains(start, "\x00") {
		return errors.New("this is not a text file; save it as CSV in UTF-8")
	}
	unquoted := strings.TrimSpace(quotedCell.ReplaceAllString(start, "_"))
	header, rows, _ := strings.Cut(unquoted, "\n")
	header = strings.TrimSpace(header)
	if strings.Contains(header, "\r") {
		return errors.New("lines end in a bare carriage return; save the file with Unix or Windows line endings")
	}
	for _, separator := range []struct{ text, name string }{{";", "semicolons"}, {"\t", "tabs"}, {"|", "bars"}} {
		// One that no row has is part of a name, as in |x|.
		inRows := rows == "" || strings.Contains(rows, separator.text)
		if inRows && strings.Count(header, separator.text) > strings.Count(header, ",") {
			return fmt.Errorf("the header is separated by %s; save the file with commas between columns, and points for decimals", separator.name)
		}
	}
	return nil
}
