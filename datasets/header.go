package datasets

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// top is where a table begins among the records of a sample. Each is an index, or -1 if there is none.
type top struct{ header, units, first int }

// findTop finds the first row that is surely data, and works up from there, so
// that a damaged row near the top is reported and never taken for a title.
func (t *shape) findTop(all []record, wantsHeader bool) top {
	var rows []int // those that are not filler
	for i, r := range all {
		if !t.isFiller(r) {
			rows = append(rows, i)
		}
	}
	sure := -1
	for k, i := range rows {
		if !t.conforms(all[i]) {
			continue
		}
		if k+1 == len(rows) || t.conforms(all[rows[k+1]]) {
			sure = k
			break
		}
		if sure < 0 {
			sure = k
		}
	}
	if sure < 0 {
		sure = len(rows)
	}
	at := func(k int) int {
		if k < 0 || k >= len(rows) {
			return -1
		}
		return rows[k]
	}

	first := sure
	for first > 0 && t.mayBeData(all, rows[first-1]) && !(first > 1 && t.areUnits(all[rows[first-1]], all[rows[first-2]])) {
		first--
	}
	if wantsHeader && first > 1 && t.areUnits(all[rows[first-1]], all[rows[first-2]]) && t.adopt(all[rows[first-2]], all[at(first)+1:]) {
		return top{at(first - 2), at(first - 1), at(first)}
	}
	if wantsHeader && first > 0 && t.adopt(all[rows[first-1]], all[rows[first-1]+1:]) {
		return top{at(first - 1), -1, at(first)}
	}
	// With no header, a line such as "Run 5" is a title after all.
	for first < sure && !t.fits(all[rows[first]]) {
		first++
	}
	if !wantsHeader || first == len(rows) {
		return top{-1, -1, at(first)}
	}
	if r := all[rows[first]]; t.namesByNumber(r, all[max(at(first+1), 0)]) {
		t.setHeader(r.cells)
		return top{at(first), -1, at(first + 1)}
	}
	return top{t.findCommentedHeader(all[:rows[first]]), -1, at(first)}
}

// mayBeData tells a row whose values are spoilt or missing from a header.
func (t *shape) mayBeData(all []record, index int) bool {
	r := all[index]
	if values, _ := t.count(r); values > 0 || !slices.ContainsFunc(r.cells, t.isText) {
		return true
	}
	if !t.fits(r) || !slices.Contains(t.isValued, true) {
		return t.fits(r) && t.hasGap(r)
	}
	// A word such as ERR fills its row, or comes again in its column.
	const mostCompared = 200
	repeats := func(below record) bool {
		for column, cell := range r.cells[:min(len(r.cells), len(below.cells))] {
			if cell == below.cells[column] && t.isText(cell) {
				return below.text != r.text
			}
		}
		return false
	}
	return t.hasGap(r) || t.width > 1 && len(slices.Compact(slices.Clone(r.cells[:t.width]))) == 1 ||
		slices.ContainsFunc(all[index+1:min(len(all), index+mostCompared)], repeats)
}

var outOfRange = regexp.MustCompile(`^([<>≤≥] ?[-+]?[\d.,]+|[-+]?[Ii]nf)$`)

// hasGap reports whether every cell that should hold a value is missing or out of range, as no header's is.
func (t *shape) hasGap(r record) bool {
	for column, isValued := range t.isValued[:min(len(t.isValued), len(r.cells))] {
		if cell := r.cells[column]; isValued && !isMissing(cell) && !slices.Contains(t.missing, cell) && !outOfRange.MatchString(cell) {
			return false
		}
	}
	return true
}

// namesByNumber reports whether a first row is a header, though some names are numbers, such as years.
func (t *shape) namesByNumber(first, second record) bool {
	_, texts := t.count(first)
	if texts > 0 || !slices.Contains(t.isValued, true) {
		return true
	}
	counts := func(r record) bool {
		cells := r.cells[:r.used()]
		if len(cells) > 0 && !isNumber(cells[0]) {
			cells = cells[1:]
		}
		switch start, step := progression(cells); {
		case step == 1 && start == 0: // as pandas names columns; from 1 it could as well be data
			return len(cells) >= 3 || r.cells[0] == ""
		case step == 1 && start > 1000: // years
			return true
		default: // wavelengths
			return step > 0 && start >= 100 && len(cells) >= 4
		}
	}
	return first.line != second.line && counts(first) && !counts(second)
}

// progression has a step of 0 unless the cells are two or more whole numbers, evenly spaced.
func progression(cells []string) (start, step int) {
	for i, cell := range cells {
		number, err := strconv.Atoi(cell)
		if i == 0 {
			start = number
		} else if i == 1 {
			step = number - start
		}
		if err != nil || number != start+i*step {
			return 0, 0
		}
	}
	return start, step
}

// findCommentedHeader takes the last comment for the header if it has a name for each column.
func (t *shape) findCommentedHeader(above []record) int {
	for i, r := range slices.Backward(above) {
		text := strings.TrimLeft(r.text, "# \t")
		if r.isEmpty() || strings.Trim(text, "-=_ ") == "" {
			continue
		}
		for _, separator := range []byte{t.separator, spaces} {
			if names := t.namesIn(text, separator); t.isComment(r) && names != nil && !slices.ContainsFunc(names, isValue) {
				t.setHeader(names)
				return i
			}
		}
		break
	}
	return -1
}

var (
	wideGap     = regexp.MustCompile(`\s*\t\s*|\s{2,}`)
	wordAndUnit = regexp.MustCompile(`\S+(\s+(\([^)]*\)|\[[^\]]*\]))?`)
	// Such as "Data:", or another program's mark for a comment.
	lineLabel = regexp.MustCompile(`^\s*(\S+:\s|[%!/*;]+)\s*`)
)

// namesIn cuts a line into one name for each column, if some way of doing so gives that many.
func (t *shape) namesIn(line string, separator byte) []string {
	for _, text := range []string{line, lineLabel.ReplaceAllString(line, "")} {
		r := newRecords(text, 0, separator)
		if cells, err := r.Read(); err == nil && t.fits(r.record) {
			return cells
		}
		for _, names := range [][]string{wideGap.Split(strings.TrimSpace(text), -1), wordAndUnit.FindAllString(text, -1)} {
			if separator == spaces && len(names) == t.width {
				return names
			}
		}
	}
	return nil
}

var remarksName = regexp.MustCompile(`(?i)^(comment|note|remark)s?$`)

// adopt makes a record of text the header, unless it is a title.
func (t *shape) adopt(r record, below []record) bool {
	names := r.cells
	if t.separator == spaces {
		names = t.namesIn(r.text, spaces)
	}
	switch {
	case names != nil && t.fits(record{cells: names}) && (r.used() > 1 || t.width == 1):
	case len(r.cells) == t.width-1 && hasRowNames(below):
		names = slices.Concat([]string{""}, r.cells)
	case len(names) == t.width+1 && remarksName.MatchString(names[t.width]): // which loggers fill in only if there is one
	case names == nil || r.used() < 2:
		return false
	default:
		t.width = r.used() // the rows are ragged, and will say so
	}
	t.setHeader(names)
	return true
}

func (t *shape) setHeader(names []string) {
	t.header = slices.Clone(names[:t.width])
	// A header may be wider than the rows.
	t.isValued = append(t.isValued, make([]bool, max(t.width-len(t.isValued), 0))...)
}

// hasRowNames reports whether rows begin as R and pandas print them, with a name that has no place in the header.
func hasRowNames(rows []record) bool {
	var names []string
	isQuoted := true
	for _, r := range rows {
		if !r.isEmpty() {
			names, isQuoted = append(names, r.cells[0]), isQuoted && strings.HasPrefix(r.text, `"`)
		}
	}
	start, step := progression(names)
	return isQuoted || len(names) > 2 && step == 1 && (start == 0 || start == 1)
}
