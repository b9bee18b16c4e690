package datasets

import "slices"

// A row of a file is dropped in one of four ways:
//
//   - Titles and notes above the header are never parsed. Reader.findStart finds where the data begins.
//   - Nor are the notes below the data, which Reader.findFooter finds.
//   - dropRow, below, drops empty rows, comments, drawn lines, repeats of the header and rows that a filter hides.
//   - dropSummaries, below, drops totals, means and the like.
//
// A row with missing values is kept here. Package internal/recipe drops it later if a fit needs those values, or if
// it fails --where.

// dropRow reports whether a row is left out of a block, and notes in the block what a warning or a batch needs of it.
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
