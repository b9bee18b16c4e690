package datasets

import (
	"fmt"
	"math"
	"regexp"
	"slices"
)

// withoutFooter returns the last chunk's text up to any notes or totals.
func (r *Reader) withoutFooter(last chunk) (string, error) {
	var tail []record
	var starts []int
	for rows := newRecords(last.text, last.line, r.shape.separator); rows.rest != ""; {
		start := len(last.text) - len(rows.rest)
		if _, err := rows.Read(); err != nil {
			return last.text, nil // for its parser to report
		}
		if len(rows.rest) < tailBytes {
			tail, starts = append(tail, rows.keep()), append(starts, start)
		}
	}
	end := len(tail)
	if r.options.Footer == nil {
		end -= r.shape.footerOf(tail)
	} else {
		left := *r.options.Footer
		for ; end > 0 && (left > 0 || tail[end-1].isBlank()); end-- {
			if !r.shape.isFiller(tail[end-1]) {
				left--
			}
		}
		if left > 0 {
			return "", fmt.Errorf("--footer %d is more rows than the last %d KB of the data hold; lower it, or delete those rows", *r.options.Footer, tailBytes>>10)
		}
	}
	if note := slices.IndexFunc(tail[end:], func(row record) bool { return !r.shape.isFiller(row) }); note >= 0 {
		r.layout.FooterLine = tail[end+note].line
	}
	return last.text[:append(starts, len(last.text))[end]], nil
}

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sums?|summe|gesamt|somme|totale|totaal|average|avg|mean|overall|Σ|合计|合計)\.?:?$`)
	// These are also ordinary words in a column of text.
	figureLabel = regexp.MustCompile(`(?i)^(totals?\b.*|all|count|n|median|min(imum)?|max(imum)?|range|sd|sem?|st(an)?d(ard)?[. _]*(dev(iation)?|err(or)?)?|var(iance)?|mittelwert|moyenne)\.?:?$`)
)

// isTotal reports whether a record is labelled as a summary of the others.
func (t *shape) isTotal(r record) bool {
	column := r.start()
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
		return followsGap && t.isText(r.cells[r.start()]) || values == 0 && texts > 0
	}
	return followsGap || values == 0 || t.isValued[0] && t.isText(r.cells[0])
}

// footerOf returns how many of the last records are not data.
func (t *shape) footerOf(tail []record) int {
	isTotal := func(i int) bool {
		// A label that recurs, or has no rows to sum up, is a category.
		return t.isTotal(tail[i]) && (t.isValued[0] || tail[i].cells[0] == "" ||
			i > 1 && !slices.ContainsFunc(tail[:i], func(r record) bool { return r.cells[0] == tail[i].cells[0] }))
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

// endsInSums finds a row of totals whose label is unknown, or which has none.
func (b *block) endsInSums() bool {
	const leastRows = 6 // since 1, 2, 3 is no total
	sums, gaps, end := 0, 0, b.lines.rows-1
	for i := range b.columns {
		c := &b.columns[i]
		last, sum := c.values[end], 0.0
		if word, isWord := unbox(last); isWord && c.isOnlyLast(word) {
			continue
		} else if !isWord && math.IsNaN(last) {
			gaps++
			continue
		}
		for _, value := range c.values[:end] {
			if !math.IsNaN(value) {
				sum += value
			}
		}
		if c.kind != Number || !(math.Abs(sum-last) < 1e-6*math.Abs(last)) {
			return false
		}
		sums++
	}
	return b.lines.rows >= leastRows && sums > 0 && sums+gaps > 1
}

func (c *cells) isOnlyLast(word int) bool {
	return !slices.ContainsFunc(c.values[:len(c.values)-1], func(value float64) bool {
		other, isWord := unbox(value)
		return isWord && other == word && word < maxLevels
	})
}

// dropLastRow follows endsInSums, so any word in that row is its column's newest.
func (b *block) dropLastRow() {
	end := b.lines.rows - 1
	for i := range b.columns {
		c := &b.columns[i]
		if word, isWord := unbox(c.values[end]); isWord {
			if c.words, c.wordCells = c.words[:word], c.wordCells-1; c.wordCells == 0 {
				c.words, c.firstWord = nil, nil
			}
		}
		c.values = c.values[:end]
	}
	b.lines.rows = end
}
