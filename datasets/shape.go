package datasets

import (
	"regexp"
	"slices"
	"strings"
)

// shape is what the rows of a table have in common, which tells them from the text around it.
type shape struct {
	separator byte
	width     int
	isValued  []bool   // whether each column holds numbers or dates
	header    []string // as written, or nil
	missing   []string // the user's own spellings
}

func shapeOf(s sample, missing []string) shape {
	t := shape{separator: s.separator, missing: missing, isValued: make([]bool, s.width)}
	values, texts := make([]int, s.width), make([]int, s.width)
	for _, r := range s.records {
		if len(r.cells) != s.width || strings.HasPrefix(r.text, "# ") {
			continue
		}
		if t.width = max(t.width, r.used()); !slices.ContainsFunc(r.cells, isValue) {
			continue
		}
		for column, cell := range r.cells {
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

func (t *shape) isText(cell string) bool { return isText(cell) && !slices.Contains(t.missing, cell) }

// fits allows for a separator at the end of a line.
func (t *shape) fits(r record) bool { return len(r.cells) >= t.width && r.used() <= t.width }

// count returns how many of the cells that should hold values do, and how many hold text.
func (t *shape) count(r record) (values, texts int) {
	for column, cell := range r.cells[:min(len(r.cells), len(t.isValued))] {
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

// isComment tells a comment from a row or a header that begins with #N/A, #12 or a lone #.
func (t *shape) isComment(r record) bool {
	if text := strings.TrimLeft(r.text, " \t"); text == "" || text[0] != '#' {
		return false
	}
	first := r.cells[0]
	isCell := isMissing(first) || first == "#" && t.separator != spaces && t.fits(r) && t.width > 1
	return !isCell && (strings.HasPrefix(first, "# ") || first == "#" || t.width == 1 || !t.conforms(r))
}

// isFiller reports whether a record may be passed over wherever it is.
func (t *shape) isFiller(r record) bool { return r.isEmpty() || t.isComment(r) || r.isRule() }

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sums?|summe|gesamt|somme|totale|totaal|average|avg|mean|overall|Σ|合计|合計)\.?:?$`)
	// These are also ordinary words in a column of text.
	figureLabel = regexp.MustCompile(`(?i)^(totals?\b.*|all|count|n|median|min(imum)?|max(imum)?|range|sd|sem?|st(an)?d(ard)?[. _]*(dev(iation)?|err(or)?)?|var(iance)?|mittelwert|moyenne)\.?:?$`)
)

// isTotal reports whether a record is labelled as a summary of the others.
func (t *shape) isTotal(r record) bool {
	column := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	if column < 0 || !slices.Contains(t.isValued, true) {
		return false
	}
	return totalLabel.MatchString(r.cells[column]) || column < len(t.isValued) && t.isValued[column] && figureLabel.MatchString(r.cells[column])
}

// isNote tells text below the data from a row that is damaged or has no values.
func (t *shape) isNote(r record, followsGap bool) bool {
	if !slices.ContainsFunc(r.cells, t.isText) || t.conforms(r) {
		return false
	}
	values, texts := t.count(r)
	if t.fits(r) {
		return followsGap || values == 0 && texts > 0
	}
	return followsGap || values == 0 || t.isValued[0] && t.isText(r.cells[0])
}

// footerOf returns how many of the last records are not data.
func (t *shape) footerOf(tail []record) int {
	isTotal := func(i int) bool {
		// A label that recurs is a category.
		return t.isTotal(tail[i]) && (t.isValued[0] || tail[i].cells[0] == "" ||
			!slices.ContainsFunc(tail[:i], func(r record) bool { return r.cells[0] == tail[i].cells[0] }))
	}
	end := len(tail)
	for end > 0 && (!t.conforms(tail[end-1]) || t.isComment(tail[end-1]) || isTotal(end-1)) {
		end--
	}
	followsGap := false
	for i := end; i < len(tail); i++ {
		if followsGap = followsGap || tail[i].isEmpty(); !t.isFiller(tail[i]) && !isTotal(i) && !t.isNote(tail[i], followsGap) {
			end = i + 1
		}
	}
	return len(tail) - end
}
