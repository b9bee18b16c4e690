package datasets

import (
	"regexp"
	"slices"
	"strings"
)

// shape is what the rows of a table have in common, which tells them from the text around it.
type shape struct {
	separator byte // or 0, for typed cells
	width     int
	isValued  []bool   // whether each column holds numbers or dates
	header    []string // as written, or nil
	missing   []string // the values of --missing
}

func shapeOf(s sample, missing []string) shape {
	t := shape{separator: s.separator, missing: missing, isValued: make([]bool, s.width)}
	values, texts := make([]int, s.width), make([]int, s.width)
	for _, r := range s.records {
		if len(r.Cells) != s.width || r.isProse() {
			continue
		}
		t.width = max(t.width, r.used())
		if !slices.ContainsFunc(r.Cells, isValue) {
			continue
		}
		for column, cell := range r.Cells {
			if isValue(cell) {
				values[column]++
			} else if t.isText(cell) {
				texts[column]++
			}
		}
	}
	for column, count := range values {
		t.isValued[column] = count > 0 && count >= texts[column]
	}
	t.width = max(t.width, 1)
	return t
}

// isMissing also knows the values of --missing, as they are spelt.
func (t *shape) isMissing(cell string) bool {
	return isMissing(cell) || slices.Contains(t.missing, cell)
}

func (t *shape) isText(cell string) bool { return !t.isMissing(cell) && !isValue(cell) }

// fits reports whether a record has the table's width. It may have more cells if they are empty.
func (t *shape) fits(r record) bool { return len(r.Cells) >= t.width && r.used() <= t.width }

// count returns how many of the cells that should hold values do, and how many hold text.
func (t *shape) count(r record) (values, texts int) {
	for column, cell := range r.Cells[:min(len(r.Cells), len(t.isValued))] {
		switch {
		case !t.isValued[column]:
		case isValue(cell):
			values++
		case t.isText(cell):
			texts++
		}
	}
	return values, texts
}

// conforms reports whether a record is surely a row of data.
func (t *shape) conforms(r record) bool {
	values, texts := t.count(r)
	return t.fits(r) && texts == 0 && (values > 0 || !slices.Contains(t.isValued, true) && r.used() > 0)
}

var numberSign = regexp.MustCompile(`^# +\d+$`)

// isComment tells a comment from a row or a header that begins with #N/A, #12, a label such as "# 12", or a lone #.
func (t *shape) isComment(r record) bool {
	if text := strings.TrimLeft(r.Text, " \t"); text == "" || text[0] != '#' || r.isTyped() {
		return false
	}
	first := r.Cells[0]
	isCell := isMissing(first) || first == "#" && t.separator != spaces && t.fits(r) && t.width > 1
	values, _ := t.count(r)
	isLabel := t.conforms(r) || t.fits(r) && values > 0 && !t.isValued[0]
	isSpaced := strings.HasPrefix(first, "# ") && !numberSign.MatchString(first)
	return !isCell && (isSpaced || first == "#" || t.width == 1 || !isLabel)
}

// isCommentedRow reports whether a comment would be a row of data without its #.
func (t *shape) isCommentedRow(r record) bool {
	if !t.isComment(r) {
		return false
	}
	row := newRecordScanner(strings.TrimLeft(strings.TrimSpace(r.Text), "#"), 0, t.separator)
	if row.rest == "" || row.scan() != nil || !t.fits(row.record) {
		return false
	}
	// What follows the first cell must conform, since that may be a label such as "# 3a".
	if values, _ := t.count(row.record); t.width > 1 && values > 0 {
		row.Cells[0] = ""
	}
	return t.conforms(row.record) && slices.Contains(t.isValued, true)
}

// isFiller reports whether a record is an empty row, a comment or a drawn line, which are dropped wherever they are.
func (t *shape) isFiller(r record) bool { return r.isEmpty() || t.isComment(r) || r.isRule() }
