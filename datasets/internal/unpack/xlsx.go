package unpack

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// openSheet chooses a sheet, notes it in s and returns its rows.
func (s *Source) openSheet(file *io.SectionReader, wanted string) (table, error) {
	book, err := openWorkbook(file, s.packed.count)
	if err != nil {
		return nil, err
	}
	for i := range book.tabs {
		tab := &book.tabs[i]
		if err := book.survey(tab); err != nil {
			return nil, err
		}
		if tab.hasCells && !tab.isHidden {
			s.Sheets = append(s.Sheets, tab.name)
		}
	}
	chosen, err := chooseTab(book.tabs, wanted)
	if err != nil {
		return nil, err
	}
	s.Sheet = chosen.name
	return newSheetTable(book, chosen, s.Allowance())
}

func chooseTab(tabs []tab, wanted string) (*tab, error) {
	if !slices.ContainsFunc(tabs, func(t tab) bool { return t.hasCells }) {
		return nil, refusal("the workbook holds no values; fill in a sheet and save it again")
	}
	switch found := findTab(tabs, wanted); {
	case found == nil && wanted == "":
		return nil, refusal("the workbook's visible sheets are empty; name a hidden one: its sheets are " + listTabs(tabs))
	case found == nil:
		return nil, refusal(fmt.Sprintf("the workbook has no sheet %q; its sheets are %s", wanted, listTabs(tabs)))
	case !found.hasCells:
		return nil, refusal(fmt.Sprintf("sheet %q is empty; the workbook's sheets are %s", found.name, listTabs(tabs)))
	default:
		return found, nil
	}
}

func findTab(tabs []tab, wanted string) *tab {
	// Excel's names ignore case too.
	if i := slices.IndexFunc(tabs, func(t tab) bool { return strings.EqualFold(t.name, wanted) }); i >= 0 {
		return &tabs[i]
	}
	if i := slices.IndexFunc(tabs, func(t tab) bool { return t.hasNumbers && !t.isHidden }); i >= 0 && wanted == "" {
		return &tabs[i]
	}
	number, _ := strconv.Atoi(wanted)
	position := 0
	for i, t := range tabs {
		if t.isHidden {
			continue
		}
		if position++; position == number || wanted == "" && t.hasCells {
			return &tabs[i]
		}
	}
	return nil
}

func listTabs(tabs []tab) string {
	names := make([]string, len(tabs))
	for i, t := range tabs {
		names[i] = strconv.Quote(t.name)
		if t.isHidden {
			names[i] += " (hidden)"
		} else if !t.hasCells {
			names[i] += " (empty)"
		}
	}
	return strings.Join(names, ", ")
}

// sheetTable lays a sheet's cells out as a rectangle that starts at A1.
type sheetTable struct {
	cells   *cellScanner
	hasCell bool // whether the scanner stands on a cell that is not yet in a row
	row     int

	merges     map[place]place // from the first cell of each merged range to its last
	hasFilter  bool
	isComputed bool // whether a formula's 0 is a result

	current []sheetCell
	scratch []byte
}

type place struct{ column, row int }

// sheetCell is a cell of the current row.
type sheetCell struct {
	text    []byte
	value   Value
	lastRow int // the last row that the cell covers, if it is merged downwards
}

// newSheetTable reads the sheet once in advance, because the dimension record is often missing or wrong, and merged
// ranges and filters come after the cells.
func newSheetTable(book *workbook, tab *tab, limit int64) (*sheetTable, error) {
	cells := book.scan(tab)
	// XlsxWriter saves 0 for every formula, and asks for them all to be computed on opening.
	t, width := &sheetTable{isComputed: !book.computesOnLoad}, 0
	for cells.next() {
		width = max(width, cells.column)
		t.isComputed = t.isComputed || cells.hasFormula && cells.value != "" && cells.value != "0"
		if int64(width)*int64(cells.row)*numberBytes > limit {
			return nil, refusal(fmt.Sprintf("sheet %q spans %d rows and %d columns, so %s",
				tab.name, cells.row, width, ErrTooLarge))
		}
	}
	if cells.err != nil {
		return nil, cells.err
	}
	t.merges, t.hasFilter, t.current = cells.merges, cells.hasFilter, make([]sheetCell, width)
	var err error
	if !t.hasFilter {
		t.hasFilter, err = book.hasFilteredTable(tab)
	}
	t.cells = book.scan(tab)
	t.hasCell = t.cells.next()
	return t, err
}

func (t *sheetTable) nextRow(out *rowBuilder) (bool, error) {
	if !t.hasCell {
		return false, t.cells.err
	}
	t.row++
	// A row that is merged into the one above in all of its cells is no row of its own.
	isOwn := t.cells.row == t.row
	out.IsHidden = isOwn && t.cells.isHidden
	out.IsFiltered = out.IsHidden && t.hasFilter
	for size := 0; t.hasCell && t.cells.row == t.row; t.hasCell = t.cells.next() {
		if size += len(t.cells.value); size > MaxRowBytes {
			return false, errLongRow
		}
		t.takeCell()
	}
	for _, cell := range t.current {
		if !isOwn || cell.lastRow < t.row {
			cell = sheetCell{}
		}
		if err := out.add(cell.text, cell.value); err != nil {
			return false, err
		}
	}
	return true, t.cells.err
}

// takeCell gives a merged cell to every row of its range. Text stays in the range's first column, or else a merged
// title would pass for a header.
func (t *sheetTable) takeCell() {
	first := place{t.cells.column, t.row}
	last, isMerged := t.merges[first]
	var value Value
	if t.cells.isUnsaved() || t.cells.hasFormula && t.cells.value == "0" && !t.isComputed {
		t.scratch, value = append(t.scratch[:0], "#N/A"...), Value{Type: Unsaved}
	} else {
		t.scratch, value = t.cells.appendCell(t.scratch[:0])
	}
	if !isMerged || value.Type != Number {
		last.column = first.column
	}
	for column := first.column; column <= min(max(last.column, first.column), len(t.current)); column++ {
		cell := &t.current[column-1]
		*cell = sheetCell{append(cell.text[:0], t.scratch...), value, max(last.row, t.row)}
	}
}

// hasFilteredTable finds a filter on one of the ranges that Excel calls tables, which are parts of their own.
func (b *workbook) hasFilteredTable(t *tab) (bool, error) {
	if b.parts[partKey(linksPart(t.part))] == nil {
		return false, nil
	}
	links, err := b.linksOf(t.part)
	if err != nil {
		return false, err
	}
	for _, l := range slices.DeleteFunc(links, func(l link) bool { return l.Type != "table" }) {
		var table struct {
			Filters []struct{} `xml:"autoFilter>filterColumn"`
		}
		if err := b.decode(l.Target, &table); err != nil || table.Filters != nil {
			return err == nil, err
		}
	}
	return false, nil
}

func placeOf(name string) (p place, err error) {
	p.column, p.row, err = excelize.CellNameToCoordinates(name)
	return p, err
}
