package unpack

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// cellScanner visits the cells of a sheet that hold a value. The row iterator of excelize cannot serve:
// it gives neither type nor style, so 1, TRUE and a date look alike, and it takes damage for the sheet's end.
type cellScanner struct {
	book    *workbook
	part    io.Reader
	decoder *xml.Decoder
	err     error

	row, column int // from 1
	kind, value string
	style       int
}

func (b *workbook) scan(t *tab) (*cellScanner, error) {
	part, err := b.open(t.part)
	if err != nil {
		return nil, err
	}
	return &cellScanner{book: b, part: part, decoder: xml.NewDecoder(part)}, nil
}

func (b *workbook) holdsCells(t *tab) (bool, error) {
	if t.part == "" {
		return false, nil
	}
	cells, err := b.scan(t)
	if err != nil {
		return false, err
	}
	found := cells.next()
	return found, cells.err
}

// next moves to the next cell. After false, s.err tells a failure from the end.
func (s *cellScanner) next() bool {
	for s.err == nil {
		var token xml.Token
		token, s.err = s.decoder.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			switch t.Name.Local {
			case "row":
				s.err = s.startRow(t)
			case "c":
				if s.err = s.readCell(t); s.err == nil && s.value != "" {
					return true
				}
			}
		case xml.EndElement:
			if t.Name.Local == "sheetData" || t.Name.Local == "worksheet" {
				// The checksum is tested only at the very end.
				_, s.err = io.Copy(io.Discard, s.part)
				return false
			}
		}
	}
	return false
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}

func (s *cellScanner) startRow(element xml.StartElement) error {
	row := s.row + 1
	if number := attribute(element, "r"); number != "" {
		row, _ = strconv.Atoi(number)
	}
	if row < max(s.row, 1) || row > maxRow {
		return fmt.Errorf("the row after row %d is misnumbered", s.row)
	}
	s.row, s.column = row, 0
	return nil
}

// maxRow is far above Excel's own limit, which other writers pass.
const maxRow = 1 << 30

func (s *cellScanner) readCell(element xml.StartElement) (err error) {
	s.column++
	if name := attribute(element, "r"); name != "" {
		if s.column, err = excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789")); err != nil {
			return err
		}
	}
	if s.row == 0 || s.column < 1 || s.column > excelize.MaxColumns {
		return fmt.Errorf("a cell lies outside the sheet, at row %d", s.row)
	}
	s.kind, s.style = attribute(element, "t"), 0
	if style := attribute(element, "s"); style != "" {
		s.style, _ = strconv.Atoi(style)
	}
	if s.value, err = readContent(s.decoder, "c"); err != nil || s.kind != "s" || s.value == "" {
		return err
	}
	index, err := strconv.Atoi(strings.TrimSpace(s.value))
	if err != nil || index < 0 || index >= len(s.book.strings) {
		return fmt.Errorf("a text in row %d is missing", s.row)
	}
	s.value = s.book.strings[index]
	return nil
}

// text returns the current cell as it goes into the CSV.
func (s *cellScanner) text() string {
	switch s.kind {
	case "s":
		return s.value
	case "b":
		isTrue, _ := strconv.ParseBool(strings.TrimSpace(s.value))
		return booleanText(isTrue)
	case "d":
		return isoText(oneLine(s.value), s.timeKind())
	case "n", "":
		return s.numberText(strings.TrimSpace(s.value))
	}
	return oneLine(s.value)
}

func (s *cellScanner) timeKind() timeKind {
	if s.style < 0 || s.style >= len(s.book.styles) {
		return notTime
	}
	return s.book.styles[s.style]
}

func (s *cellScanner) numberText(stored string) string {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return oneLine(stored)
	}
	if text, ok := serialText(number, s.timeKind(), s.book.is1904); ok {
		return text
	}
	if !strings.ContainsAny(stored, ".eE") {
		return stored // An integer may be longer than a float64.
	}
	// Excel stores 0.07 as 7.0000000000000007E-2, which is the same float64.
	return string(appendFloat(nil, number, 64))
}
