package datasets

import (
	"fmt"
	"slices"
	"strings"
)

// A row of a file is dropped in one of four ways:
//
//   - Titles and notes above the header are never parsed. Reader.findStart finds where the data begins.
//   - Nor are the notes below the data, which findFooter, below, finds.
//   - dropRow, below, drops empty rows, comments, drawn lines, repeats of the header and rows that a filter hides.
//   - dropSummaries, below, drops totals, means and the like.
//
// A row with missing values is kept here. Package internal/recipe drops it later if a fit needs those values, or if
// it fails --where.

// dropRow reports whether a row is left out of a block, and records a commented row for a warning. With keepsPlaces,
// an empty row or a subtotal leaves a placeholder, so that predictions line up with the rows of the file.
func (r *Reader) dropRow(b *block, row *record, isSubtotal, keepsPlaces bool) bool {
	// Nearly every row starts with a digit, and needs no second look.
	first := row.Cells[0]
	if isSubtotal || (first == "" || first[0]-'0' > 9) && r.isPassedOver(row) {
		if keepsPlaces && (isSubtotal || row.isEmpty() && len(row.Cells) >= r.shape.width && !row.isBlank()) {
			b.addFiller(row.Line)
		} else if r.shape.isCommentedRow(*row) {
			b.commented = append(b.commented, row.Line)
		}
		return true
	}
	if row.IsFiltered && !keepsPlaces {
		b.filtered = append(b.filtered, row.Line)
		return true
	}
	return false
}

// isPassedOver finds filler and repeats of the header. Parquet has neither, though a row may be all nulls.
func (r *Reader) isPassedOver(row *record) bool {
	if r.isParquet() {
		return row.isEmpty()
	}
	t := &r.shape
	isHeader := len(row.Cells) >= t.width && slices.Equal(row.Cells[:t.width], t.header)
	return t.isFiller(*row) || isHeader && slices.Contains(t.isValued, true)
}

// dropSummaries parses a block again without its summary rows, so that their cells leave no trace in the columns.
func (r *Reader) dropSummaries(b *block, s *summaryFinder, requests []Request, keepsPlaces bool) (*block, error) {
	rows, doubted := s.find(b)
	if doubted != nil {
		r.warnf("unmatched_total", "line %d is labelled %.40q, but is read as data, "+
			"since it does not sum up the rows above; to leave it out, pass --footer with the number of rows from there on",
			b.lines.of(doubted.row), doubted.label)
	}
	if rows == nil {
		return b, nil
	}
	// Summaries at the very end of the table join its footer, and the others are subtotals.
	c := b.chunk
	for row := b.lines.rows - 1; c.isLast && row >= 0; row-- {
		if last := len(rows) - 1; last >= 0 && rows[last] == row {
			rows, r.layout.FooterLine = rows[:last], b.lines.of(row)
		} else if !b.isFiller(row) {
			break
		}
		c.end = b.lines.of(row)
	}
	var subtotals []int
	for _, row := range rows {
		subtotals = append(subtotals, b.lines.of(row))
	}
	r.layout.Subtotals = append(r.layout.Subtotals, subtotals...)
	return r.parse(c, requests, keepsPlaces, subtotals)
}

// findFooter returns the line from which the last records are notes, or 0.
func (r *Reader) findFooter(tail []record) (int, error) {
	if tail == nil {
		return 0, nil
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
			return 0, fmt.Errorf("--footer %d is more rows than the last %d KB of the data hold; "+
				"lower it, or delete those rows", *r.options.Footer, tailBytes>>10)
		}
	}
	if note := slices.IndexFunc(tail[end:], func(row record) bool { return !r.shape.isFiller(row) }); note >= 0 {
		r.layout.FooterLine = tail[end+note].Line
	}
	if end == len(tail) {
		return 0, nil
	}
	r.noteComments(tail[end:])
	return tail[end].Line, nil
}

// isTotal finds a summary that could not be a row of data, so that its label is proof enough. summaryFinder finds the
// others, by their numbers.
func (t *shape) isTotal(r record) bool {
	column := r.start()
	if column < 0 || !slices.Contains(t.isValued, true) || t.conforms(r) {
		return false
	}
	stats := statisticsOf(r.Cells[column])
	if column < len(t.isValued) && t.isValued[column] {
		return stats != 0 && t.isText(r.Cells[column])
	}
	// A row such as "SD,," or "Total iron,ND,4" is data with gaps.
	return stats&(sum|mean) != 0 && (!t.fits(r) || !strings.Contains(r.Cells[column], " ") || stats&certain != 0)
}

// isNote tells text below the data from a row that is damaged or has no values.
func (t *shape) isNote(r record, followsGap bool) bool {
	if !slices.ContainsFunc(r.Cells, t.isText) || t.conforms(r) {
		return false
	}
	values, texts := t.count(r)
	if t.fits(r) {
		return followsGap && t.isText(r.Cells[r.start()]) || values == 0 && texts > 0
	}
	return followsGap || values == 0 || t.isValued[0] && t.isText(r.Cells[0])
}

// footerOf returns how many of the last records are not data.
func (t *shape) footerOf(tail []record) int {
	isTotal := func(i int) bool {
		// A label that recurs among the data is a category.
		column := tail[i].start()
		return t.isTotal(tail[i]) && !slices.ContainsFunc(tail[:i], func(r record) bool {
			return column < len(r.Cells) && r.Cells[column] == tail[i].Cells[column] && t.conforms(r)
		})
	}
	end := len(tail)
	for end > 0 && (!t.conforms(tail[end-1]) || t.isComment(tail[end-1])) {
		end--
	}
	// A few rows of formulas with no values, below rows that have them, are sums that a program wrote.
	isFew := len(tail)-end <= min(closingRows, end/2)
	followsGap := false
	for i := end; i < len(tail); i++ {
		isSummary := isTotal(i) || isFew && tail[i].isUncomputed()
		followsGap = followsGap || tail[i].isEmpty()
		if !t.isFiller(tail[i]) && !isSummary && !t.isNote(tail[i], followsGap) {
			end = i + 1
		}
	}
	return len(tail) - end
}
