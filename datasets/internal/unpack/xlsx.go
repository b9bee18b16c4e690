package unpack

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// openSheet chooses a sheet, notes it in s and returns its rows.
func (s *Source) openSheet(file *io.SectionReader, packed int64, wanted string) (table, error) {
	book, err := openWorkbook(file, packed)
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
	return newSheetTable(book, chosen, limitFor(packed))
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
