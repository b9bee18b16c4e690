// Package unpack turns gzip, xlsx and Parquet files into text, so that one reader serves every format.
package unpack

import (
	"bufio"
	"bytes"
	"io"
	"os"
)

// Source is a file's content as text. Workbooks and Parquet become CSV in UTF-8; text is left as it is.
type Source struct {
	io.ReadCloser          // Close does not close the caller's reader
	Format        string   // "text", "xlsx" or "parquet"
	IsGzip        bool     // whether gzip was wrapped around that format
	Sheet         string   // the one read, for xlsx
	Sheets        []string // all visible sheets that hold cells
}

// Open tells the format of file by its first bytes. Errors do not name the file.
//
// For a workbook, sheet is a name, or else a position among the visible tabs, from 1.
// If it is empty, the first visible sheet that holds cells is read.
func Open(file io.Reader, sheet string) (*Source, error) {
	// This comes first because peeking moves the file's offset.
	whole := sectionOf(file)
	start, stream, err := peek(file)
	if err != nil {
		return nil, err
	}
	source := &Source{IsGzip: bytes.HasPrefix(start, []byte(gzipMagic))}
	var unzipped *gzipReader
	if source.IsGzip {
		whole, unzipped = nil, newGzipReader(stream)
		start, stream, _ = peek(unzipped) // Read repeats the error.
	}
	if source.Format, err = formatOf(start); err != nil {
		return nil, err
	}
	if source.Format == formatText {
		source.ReadCloser = io.NopCloser(stream)
		return source, nil
	}

	if whole == nil {
		content, err := io.ReadAll(stream)
		if err != nil {
			return nil, err
		}
		whole = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	}
	// Measuring against the outermost size keeps the layers from multiplying their allowances.
	packed := whole.Size()
	if source.IsGzip {
		packed = unzipped.packed.count
	}
	if err := source.openTable(whole, limitFor(packed), sheet); err != nil {
		return nil, err
	}
	return source, nil
}

func (s *Source) openTable(file *io.SectionReader, limit int64, sheet string) (err error) {
	defer explain(s.Format, &err)
	var rows table
	if s.Format == formatParquet {
		rows, err = openParquet(file, limit)
	} else {
		rows, err = s.openSheet(file, limit, sheet)
	}
	s.ReadCloser = &csvReader{rows: rows, format: s.Format, allowance: limit}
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
