// Package unpack takes off gzip, and gives the rows of workbooks and Parquet files with the types of their cells.
package unpack

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
)

// Source is a file's content: text, or else rows that Next gives.
type Source struct {
	Text   io.Reader
	Format string // "text", "xlsx" or "parquet"
	IsGzip bool   // whether gzip was wrapped around that format

	Sheet  string   // the one read, for xlsx
	Sheets []string // all visible sheets that hold cells

	Rows    int64    // the number of rows of data, for Parquet
	Indexes []string // the columns that pandas saved as its index

	packed  *countingReader // counts the outermost layer, so that layers do not multiply their allowances
	table   table
	builder rowBuilder
}

// Next returns the next row, or io.EOF.
func (s *Source) Next() (Row, error) {
	if found, err := s.fillRow(); err != nil {
		return Row{}, err
	} else if !found {
		return Row{}, io.EOF
	}
	return s.builder.take(), nil
}

func (s *Source) fillRow() (found bool, err error) {
	defer explain(s.Format, &err)
	return s.table.nextRow(&s.builder)
}

// Open tells the format of file by its first bytes. Errors do not name the file.
//
// For a workbook, sheet is a name, or else a position among the visible tabs, from 1.
// If it is empty, the first visible sheet that holds rows of numbers is read, or else the first with any cells.
func Open(file io.Reader, sheet string) (*Source, error) {
	// This comes first because peeking moves the file's offset.
	whole := sectionOf(file)
	start, stream, err := peek(file)
	if err != nil {
		return nil, err
	}
	source := &Source{IsGzip: bytes.HasPrefix(start, []byte(gzipMagic))}
	if source.IsGzip {
		unzipped := newGzipReader(stream)
		whole, source.packed = nil, &unzipped.packed
		start, stream, _ = peek(unzipped) // Read repeats the error.
	}
	if source.Format, err = formatOf(start); err != nil {
		return nil, err
	}
	if source.Format == formatText {
		source.Text = stream
		return source, nil
	}
	if whole == nil {
		if whole, err = source.hold(stream); err != nil {
			return nil, err
		}
	}
	if source.packed == nil {
		source.packed = &countingReader{count: whole.Size()}
	}
	if err := source.openTable(whole, sheet); err != nil {
		return nil, err
	}
	return source, nil
}

// hold reads a workbook or a Parquet file into memory. Both are packed already, so gzip gains little on them.
func (s *Source) hold(stream io.Reader) (*io.SectionReader, error) {
	var content bytes.Buffer
	for {
		_, err := io.CopyN(&content, stream, 1<<20)
		switch {
		case err == io.EOF:
			return io.NewSectionReader(bytes.NewReader(content.Bytes()), 0, int64(content.Len())), nil
		case err != nil:
			return nil, err
		case s.IsGzip && int64(content.Len()) > tightLimitFor(s.packed.count):
			return nil, ErrTooLarge
		}
	}
}

func (s *Source) openTable(file *io.SectionReader, sheet string) (err error) {
	defer explain(s.Format, &err)
	if s.Format == formatParquet {
		s.table, err = s.openParquet(file, s.Allowance())
	} else {
		s.table, err = s.openSheet(file, sheet)
	}
	return err
}

// sectionOf returns what is left of a regular file, and nil for anything else.
func sectionOf(r io.Reader) *io.SectionReader {
	file, ok := r.(*os.File)
	if !ok {
		return nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	offset, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return io.NewSectionReader(file, offset, info.Size()-offset)
}

// peek returns the start of r, and a reader of all of r.
func peek(r io.Reader) (start []byte, all io.Reader, err error) {
	buffered := bufio.NewReader(r)
	start, err = buffered.Peek(magicLength)
	if err == io.EOF {
		// A terminal would wait for more if it were asked again.
		return start, bytes.NewReader(start), nil
	}
	return start, buffered, err
}

// refusal is an error that already names its cause and remedy.
type refusal string

func (r refusal) Error() string { return string(r) }

// explain, when deferred, turns a library's error or panic into a message that a user can act on.
func explain(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if _, isClear := (*err).(refusal); isClear || *err == nil {
		return
	}
	what := "workbook"
	if format == formatParquet {
		what = "Parquet file"
	}
	*err = fmt.Errorf("the %s is damaged or cut short (%v); copy or save it again, or export it as CSV",
		what, unexpected(*err))
}

// unexpected turns io.EOF into an error, for places where the data must go on.
func unexpected(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}
