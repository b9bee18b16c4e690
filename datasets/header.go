package datasets

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tableStart has the indexes of the header, the units and the first row of data among a sample's records, or -1.
type tableStart struct{ header, units, first int }

// findStart finds the first row that is surely data, and works up from there, so
// that a damaged row near the top is reported and never taken for a title.
func (t *shape) findStart(all []record, wantsHeader bool) tableStart {
	var rows []int // the indexes of the records that are not filler
	for i, r := range all {
		if !t.isFiller(r) {
			rows = append(rows, i)
		}
	}
	// The first of two conforming rows in succession is surely data. Failing that, any conforming row will do.
	sure := len(rows)
	for k, i := range rows {
		if !t.conforms(all[i]) {
			continue
		}
		if k+1 == len(rows) || t.conforms(all[rows[k+1]]) {
			sure = k
			break
		}
		sure = min(sure, k)
	}
	at := func(k int) int {
		if k < 0 || k >= len(rows) {
			return -1
		}
		return rows[k]
	}

	hasUnitsAbove := func(k int) bool { return k > 1 && t.areUnits(all[rows[k-1]], all[rows[k-2]]) }

	first := sure
	for first > 0 && t.mayBeData(all, rows[first-1]) && !hasUnitsAbove(first) {
		first--
	}
	if wantsHeader && hasUnitsAbove(first) && t.adopt(all[rows[first-2]], all[at(first)+1:]) {
		return tableStart{at(first - 2), at(first - 1), at(first)}
	}
	if wantsHeader && first > 0 && t.adopt(all[rows[first-1]], all[rows[first-1]+1:]) {
		return tableStart{at(first - 1), -1, at(first)}
	}
	// With no header, a line such as "Run 5" is a title after all.
	for first < sure && !t.fits(all[rows[first]]) {
		first++
	}
	if !wantsHeader || first == len(rows) {
		return tableStart{-1, -1, at(first)}
	}
	if r := all[rows[first]]; t.namesByNumber(r, all[max(at(first+1), 0)]) {
		t.setHeader(r.Cells)
		return tableStart{at(first), -1, at(first + 1)}
	}
	return tableStart{t.findCommentedHeader(all[:rows[first]]), -1, at(first)}
}

// mayBeData tells a row whose values are spoilt or missing from a header.
func (t *shape) mayBeData(all []record, index int) bool {
	r := all[index]
	if values, _ := t.count(r); values > 0 || !slices.ContainsFunc(r.Cells, t.isText) {
		return true
	}
	if !t.fits(r) || !slices.Contains(t.isValued, true) {
		return t.fits(r) && t.hasGap(r)
	}
	// A word such as ERR fills its row, or comes again in its column.
	const mostCompared = 200
	repeats := func(below record) bool {
		for column, cell := range r.Cells[:min(len(r.Cells), len(below.Cells))] {
			if cell == below.Cells[column] && t.isText(cell) {
				return below.Text != r.Text
			}
		}
		return false
	}
	return t.hasGap(r) || t.width > 1 && len(slices.Compact(slices.Clone(r.Cells[:t.width]))) == 1 ||
		slices.ContainsFunc(all[index+1:min(len(all), index+mostCompared)], repeats)
}

var outOfRange = regexp.MustCompile(`^([<>≤≥] ?[-+]?[\d.,]+|[-+]?[Ii]nf)$`)

// hasGap reports whether every cell that should hold a value is missing or out of range, as no header's is.
func (t *shape) hasGap(r record) bool {
	for column, isValued := range t.isValued[:min(len(t.isValued), len(r.Cells))] {
		if cell := r.Cells[column]; isValued && !t.isMissing(cell) && !outOfRange.MatchString(cell) {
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
	isSequence := func(r record) bool {
		cells := r.Cells[:r.used()]
		if len(cells) > 0 && !isNumber(cells[0]) {
			cells = cells[1:]
		}
		switch start, step := progression(cells); {
		case step == 1 && start == 0: // pandas names columns so. From 1, they could as well be data.
			return len(cells) >= 3 || r.Cells[0] == ""
		case step == 1 && start > 1000: // years
			return true
		default: // wavelengths
			return step > 0 && start >= 100 && len(cells) >= 4
		}
	}
	return first.Line != second.Line && isSequence(first) && !isSequence(second)
}

// progression returns the start and step of two or more evenly spaced whole numbers, and otherwise a step of 0.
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
		text := strings.TrimLeft(r.Text, "# \t")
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
	// lineLabel matches a prefix such as "Data:", or another program's mark for a comment.
	lineLabel = regexp.MustCompile(`^\s*(\S+:\s|[%!/*;]+)\s*`)
)

// namesIn cuts a line into one name for each column, if some way of doing so gives that many.
func (t *shape) namesIn(line string, separator byte) []string {
	for _, text := range []string{line, lineLabel.ReplaceAllString(line, "")} {
		if r := newRecordScanner(text, 0, separator); text != "" && r.scan() == nil && t.fits(r.record) {
			return r.Cells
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
	names := r.Cells
	if t.separator == spaces {
		names = t.namesIn(r.Text, spaces)
	}
	switch {
	case names != nil && t.fits(record{Cells: names}) && (r.used() > 1 || t.width == 1):
	case len(r.Cells) == t.width-1 && hasRowNames(below):
		names = slices.Concat([]string{""}, r.Cells)
	case len(names) == t.width+1 && remarksName.MatchString(names[t.width]):
		// Loggers leave out the cell for remarks when they have none.
	case names == nil || r.used() < 2:
		return false
	default:
		t.width = r.used() // The rows do not match the header, and parsing them will report that.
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
			names, isQuoted = append(names, r.Cells[0]), isQuoted && strings.HasPrefix(r.Text, `"`)
		}
	}
	start, step := progression(names)
	return isQuoted || len(names) > 2 && step == 1 && (start == 0 || start == 1)
}

// findStart obeys --header, or else looks for the header.
func (r *Reader) findStart(all []record) (tableStart, error) {
	t := &r.shape
	if r.isParquet() {
		t.width = len(all[0].Cells)
		t.setHeader(all[0].Cells)
		if len(all) == 1 {
			return tableStart{header: 0, units: -1, first: -1}, nil
		}
		return tableStart{header: 0, units: -1, first: 1}, nil
	}
	if r.options.Header <= 0 {
		return t.findStart(all, r.options.Header != NoHeader), nil
	}
	if all[0].isTyped() && t.fits(all[0]) {
		t.setHeader(all[0].Cells)
	} else if names := t.namesIn(strings.TrimPrefix(all[0].Text, "#"), t.separator); names != nil {
		t.setHeader(names)
	} else if !t.adopt(all[0], all[1:]) {
		return tableStart{}, fmt.Errorf("line %d does not have a name for each of the %d columns; "+
			"check --header, or use --names", all[0].Line, t.width)
	}
	next := func(from int) int {
		if skipped := slices.IndexFunc(all[from:], func(r record) bool { return !t.isFiller(r) }); skipped >= 0 {
			return from + skipped
		}
		return -1
	}
	found := tableStart{0, -1, next(1)}
	// Below a header that is known, text gives the units. Loggers add a row or two more, such as "Avg".
	const mostRows = 3
	for range mostRows {
		if found.first < 0 || t.mayBeData(all, found.first) && !t.areUnits(all[found.first], record{Cells: t.header}) {
			break
		}
		if found.units < 0 && t.fits(all[found.first]) {
			found.units = found.first
		}
		found.first = next(found.first + 1)
	}
	return found, nil
}

// adoptStart takes the names, the units and the layout's line numbers from the start of the table.
func (r *Reader) adoptStart(all []record, found tableStart) {
	r.written, r.units = r.shape.header, make([]string, r.shape.width)
	r.names = distinctNames(append(slices.Clone(r.written), r.units[len(r.written):]...))
	// Empty rows just below the header are rows all the same.
	start := found.first
	for found.header >= 0 && start > max(found.header, found.units)+1 && all[start-1].isEmpty() && !all[start-1].isBlank() {
		start--
	}
	r.layout.FirstLine, r.layout.FirstRow = all[start].Line, all[start].Line
	if !all[start].isTyped() {
		// A name may have a line break, and a spreadsheet does not show a sep= line.
		r.layout.FirstRow = max(r.options.Header, 1) + start
	}
	if found.header >= 0 {
		r.layout.HeaderLine = all[found.header].Line
		r.noteComments(all[found.header+1 : start])
	}
	if found.units >= 0 {
		r.layout.UnitsLine = all[found.units].Line
		for column := range r.units {
			if unit := all[found.units].Cells[column]; !all[found.units].isTyped() || unit != r.written[column] {
				r.units[column] = brackets.ReplaceAllString(unit, "$1$2")
			}
		}
	}
	for _, above := range all[:found.first] {
		if above.Line != r.layout.HeaderLine && above.Line != r.layout.UnitsLine && !r.shape.isFiller(above) {
			r.layout.SkippedAbove++
		}
	}
}
