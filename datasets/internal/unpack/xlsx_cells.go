package unpack

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// cellScanner visits the cells of a sheet that hold a value or a formula. The row iterator of excelize cannot serve:
// it gives neither type nor style, so 1, TRUE and a date look alike, and it takes damage for the sheet's end.
type cellScanner struct {
	book    *workbook
	part    io.Reader
	budget  *io.LimitedReader // bounds the next element, which the decoder holds whole
	decoder *xml.Decoder
	err     error

	row, column int // from 1
	kind        string
	style       int
	content
	isHidden bool // whether the row is hidden

	// These come after the cells in the file, so they are known only at its end.
	merges    map[place]place
	hasFilter bool
}

// scan starts on a sheet. If that cannot be opened, the scanner has no cells, and its err says why.
func (b *workbook) scan(t *tab) *cellScanner {
	part, err := b.stream(t.part)
	budget := &io.LimitedReader{R: part}
	decoder := xml.NewDecoder(budget)
	return &cellScanner{book: b, part: part, budget: budget, decoder: decoder, err: err, merges: map[place]place{}}
}

// survey reads only as far as it must to tell a table from a sheet of notes.
func (b *workbook) survey(t *tab) error {
	if t.part == "" {
		return nil
	}
	cells := b.scan(t)
	for firstRow := 0; !t.hasNumbers && cells.next(); {
		t.hasCells = true
		// A number may be saved as text, with either decimal mark.
		if cells.hasFormula || strings.Trim(cells.value, "0123456789.,+-eE% ") == "" {
			firstRow = cmp.Or(firstRow, cells.row)
			t.hasNumbers = cells.row > firstRow
		}
	}
	return cells.err
}

// next moves to the next cell. After false, s.err tells a failure from the end.
func (s *cellScanner) next() bool {
	for s.err == nil {
		s.budget.N = MaxRowBytes
		var token xml.Token
		token, s.err = s.decoder.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			switch t.Name.Local {
			case "row":
				s.err = s.startRow(t)
			case "c":
				if s.err = s.readCell(t); s.err == nil && (s.value != "" || s.isUnsaved()) {
					return true
				}
			case "mergeCell":
				s.err = s.addMerge(attribute(t, "ref"))
			case "filterColumn":
				s.hasFilter = true
			case "sheetPr": // An advanced filter leaves only this mark.
				s.hasFilter = isTrue(attribute(t, "filterMode"))
			}
		case xml.EndElement:
			if t.Name.Local == "worksheet" {
				// The checksum is tested only at the very end.
				_, s.err = io.Copy(io.Discard, s.part)
				return false
			}
		}
		if s.budget.N == 0 {
			s.err = ErrTooLarge
		}
	}
	return false
}

// isUnsaved reports whether the cell is a formula with no saved value. A saved empty text counts as a value.
func (s *cellScanner) isUnsaved() bool {
	return s.hasFormula && s.value == "" && (s.kind != "str" || !s.hasValue)
}

func (s *cellScanner) addMerge(span string) error {
	from, to, isRange := strings.Cut(span, ":")
	first, err := placeOf(from)
	if isRange && err == nil {
		s.merges[first], err = placeOf(to)
	}
	return err
}

func isTrue(text string) bool {
	is, _ := strconv.ParseBool(strings.TrimSpace(text))
	return is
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
	s.row, s.column, s.isHidden = row, 0, isTrue(attribute(element, "hidden"))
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
	s.kind = attribute(element, "t")
	s.style, _ = strconv.Atoi(cmp.Or(attribute(element, "s"), "0"))
	if s.content, err = readContent(s.decoder, "c"); err != nil || s.kind != "s" || s.value == "" {
		return err
	}
	index, err := strconv.Atoi(strings.TrimSpace(s.value))
	if err != nil || index < 0 || index >= len(s.book.strings) {
		return fmt.Errorf("a text in row %d is missing", s.row)
	}
	s.value = s.book.strings[index]
	return nil
}

// appendCell spells the current cell, and gives its value.
func (s *cellScanner) appendCell(dst []byte) ([]byte, Value) {
	switch s.kind {
	case "s":
		return append(dst, s.value...), Value{}
	case "b":
		return append(dst, booleanText(isTrue(s.value))...), Value{}
	case "e":
		return append(dst, oneLine(s.value)...), Value{Type: Failed}
	case "d":
		return appendISO(dst, oneLine(s.value), s.timeKind())
	case "n", "":
		return s.appendNumber(dst, strings.TrimSpace(s.value))
	}
	return append(dst, oneLine(s.value)...), Value{}
}

func (s *cellScanner) timeKind() timeKind {
	if s.style < 0 || s.style >= len(s.book.styles) {
		return notTime
	}
	return s.book.styles[s.style]
}

func (s *cellScanner) appendNumber(dst []byte, stored string) ([]byte, Value) {
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return append(dst, oneLine(stored)...), Value{}
	}
	kind := s.timeKind()
	if moment, layout, ok := momentOf(number, kind, s.book.is1904); ok {
		return appendTime(dst, moment, layout)
	}
	// Excel stores 0.07 as 7.0000000000000007E-2, which is the same float64.
	text, value := appendFloat(dst, number, 64)
	if !strings.ContainsAny(stored, ".eE") {
		text = append(dst, stored...) // An integer may be longer than a float64.
	}
	if value.Type == Number && (kind == showsClock || kind == showsElapsed) {
		value.Type = Elapsed
	}
	return text, value
}
