package datasets

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

// Request asks for a column, by its index.
type Request struct {
	Column int
	// Kind is how to read it: as Number, Date or Category, or as Text, in which only an
	// empty cell is missing. Without one, the cells decide.
	Kind Kind
}

// Read returns every row of some columns. It passes over empty rows, summaries, and rows that a sheet's filter hides.
// A Reader can be read once.
func (r *Reader) Read(ctx context.Context, requests []Request) (*Table, error) {
	all := r.newBlock(requests)
	for block, err := range r.blocks(ctx, requests, false) {
		if err != nil {
			return nil, err
		}
		// A small file can hold any number of equal rows.
		if all.append(block); all.bytes(r.source.Rows) > float64(r.source.Allowance()) {
			return nil, fmt.Errorf("%s: %w", r.name, unpack.ErrTooLarge)
		}
	}
	if all.lines.rows == 0 && r.remarkable.filtered != nil {
		return nil, fmt.Errorf("%s: the sheet's filter hides every row; clear it, and save the workbook", r.name)
	} else if all.lines.rows == 0 {
		return nil, fmt.Errorf("%s: there is a header but no data; add rows of numbers below it", r.name)
	}
	all.join()
	table := all.table()
	for i, request := range requests {
		if request.Kind == "" {
			r.settleKind(&table.Columns[i], &all.columns[i])
		}
	}
	return table, nil
}

// Batches is Read in bounded memory, for requests that have a kind. So that results line up with the file's rows, it
// keeps hidden rows, and gives empty rows and subtotals as a table's Fillers.
func (r *Reader) Batches(ctx context.Context, requests []Request) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		for block, err := range r.blocks(ctx, requests, true) {
			if err == nil {
				err = block.unsavedFault()
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(block.table(), nil) {
				return
			}
		}
	}
}

// blocks gives the rows of data in order. Each block knows what the earlier ones showed of its columns' spelling.
func (r *Reader) blocks(ctx context.Context, requests []Request, linesUp bool) iter.Seq2[*block, error] {
	return func(yield func(*block, error) bool) {
		all, s := r.newSieve(requests, linesUp)
		past := make([]findings, len(requests))
		for b, err := range r.parseAll(ctx, all, linesUp) {
			if err == nil && r.options.Footer == nil {
				b, err = r.withoutSummaries(b, s, requests, linesUp)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			b.columns = b.columns[:len(requests)]
			for i := range past {
				past[i].extend(b.columns[i].findings)
				b.columns[i].findings = past[i]
			}
			if r.remarkable.extend(b.remarkable); !yield(b, nil) {
				return
			}
		}
		r.warnOfYears(past)
	}
}

// newSieve adds its witnesses to the requests.
func (r *Reader) newSieve(requests []Request, linesUp bool) ([]Request, *sieve) {
	s := &sieve{categories: map[string]bool{}, support: map[family]int{}}
	// With no label in sight, a batch takes no row for a summary by its numbers alone, and is spared reading them.
	hasLabels := slices.ContainsFunc(r.labelColumns, func(column int) bool { return r.spellings[column].hasWords })
	if r.options.Footer != nil || linesUp && !hasLabels {
		return requests, s
	}
	var columns []int
	for column, spelling := range r.spellings {
		if spelling.kind == Number && r.shape.isValued[column] {
			columns = append(columns, column)
		}
	}
	if len(columns) > mostWitnesses {
		columns = slices.Delete(columns, mostWitnesses/2, len(columns)-mostWitnesses/2)
	}
	for _, column := range columns {
		at := slices.IndexFunc(requests, func(q Request) bool { return q.Column == column && (q.Kind == "" || q.Kind == Number) })
		if at < 0 {
			at, requests = len(requests), append(slices.Clip(requests), Request{column, Number})
		}
		s.witnesses = append(s.witnesses, at)
	}
	return requests, s
}

// withoutSummaries parses a block again if it has any, so that their cells leave no trace in the columns.
func (r *Reader) withoutSummaries(b *block, s *sieve, requests []Request, linesUp bool) (*block, error) {
	rows, doubted := s.sift(b)
	if doubted != nil {
		r.warnf("unmatched_total", "line %d is labelled %.40q, but is read as data, since it does not sum up the rows above; to leave it out, pass --footer with the number of rows from there on",
			b.lines.of(doubted.row), doubted.label)
	}
	if rows == nil {
		return b, nil
	}
	c := b.chunk
	for row := b.lines.rows - 1; c.isLast && row >= 0; row-- {
		if last := len(rows) - 1; last >= 0 && rows[last] == row {
			rows, r.layout.FooterLine = rows[:last], b.lines.of(row)
		} else if _, isFiller := slices.BinarySearch(b.fillers, row); !isFiller {
			break
		}
		c.end = b.lines.of(row)
	}
	var subtotals []int
	for _, row := range rows {
		subtotals = append(subtotals, b.lines.of(row))
	}
	r.layout.Subtotals = append(r.layout.Subtotals, subtotals...)
	return r.parse(c, requests, linesUp, subtotals)
}

// parseAll parses chunks on all cores, and gives them in order.
func (r *Reader) parseAll(ctx context.Context, requests []Request, linesUp bool) iter.Seq2[*block, error] {
	type parsed struct {
		block *block
		err   error
	}
	return func(yield func(*block, error) bool) {
		var queue []chan parsed
		for isLast := false; !isLast || len(queue) > 0; {
			if !isLast {
				done := make(chan parsed, 1)
				next, err := r.nextChunk(ctx)
				if queue, isLast = append(queue, done), next.isLast || err != nil; err != nil {
					done <- parsed{nil, err}
				} else {
					go func() {
						b, err := r.parse(next, requests, linesUp, nil)
						done <- parsed{b, err}
					}()
				}
			}
			if isLast || len(queue) > runtime.GOMAXPROCS(0)+1 {
				first := <-queue[0]
				if queue = queue[1:]; !yield(first.block, first.err) || first.err != nil {
					return
				}
			}
		}
	}
}

func (r *Reader) nextChunk(ctx context.Context) (chunk, error) {
	next, err := r.body.next(min(max(chunkBytes, r.shape.width*bytesPerColumn), maxRowBytes))
	if ctx.Err() != nil {
		return next, ctx.Err()
	}
	if next.isLast && r.layout.Format != "parquet" {
		next.end, err = r.findFooter(next.tail())
	}
	if err != nil {
		return next, fmt.Errorf("%s: %w", r.name, err)
	}
	return next, nil
}

// parse passes over the rows on some lines, which are in order.
func (r *Reader) parse(c chunk, requests []Request, linesUp bool, subtotals []int) (*block, error) {
	t, b := &r.shape, r.newBlock(requests)
	b.chunk = c
	b.reserve(c.mostRows(t.width))
	for row, err := range c.records() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		isSubtotal := len(subtotals) > 0 && row.line == subtotals[0]
		if isSubtotal {
			subtotals = subtotals[1:]
		}
		// Nearly every row starts with a digit, and needs no second look.
		if first := row.cells[0]; isSubtotal || (first == "" || first[0]-'0' > 9) && r.isPassedOver(row) {
			if linesUp && (isSubtotal || row.isEmpty() && len(row.cells) >= t.width && !row.isBlank()) {
				b.addFiller(row.line)
			} else if t.isCommentedRow(*row) {
				b.commented = append(b.commented, row.line)
			}
			continue
		}
		switch {
		case row.isFiltered && !linesUp:
			b.filtered = append(b.filtered, row.line)
			continue
		case !t.fits(*row):
			return nil, r.raggedError(*row)
		case row.isHidden && !linesUp:
			b.hidden = append(b.hidden, row.line)
		}
		if label, figures := r.labelOf(row.cells); figures != 0 {
			b.labelled = append(b.labelled, labelled{b.lines.rows, label, figures})
		}
		b.add(row)
	}
	return b, nil
}

// isPassedOver finds filler and repeats of the header. Parquet has neither, though a row may be all nulls.
func (r *Reader) isPassedOver(row *record) bool {
	t := &r.shape
	if r.layout.Format == "parquet" {
		return row.isEmpty()
	}
	return t.isFiller(*row) || len(row.cells) >= t.width && slices.Equal(row.cells[:t.width], t.header) && slices.Contains(t.isValued, true)
}

func (r *Reader) raggedError(row record) error {
	cells, remedy, others := len(row.cells), "complete the row, delete it, or start it with # to make it a comment", "the other rows"
	if row.isTyped() {
		cells, remedy = row.used(), "name that column in the header, or clear the cell"
	} else if cells > r.shape.width {
		cells, remedy = row.used(), "put any cell that holds the separator in quotes"
	}
	if r.layout.HeaderLine > 0 {
		others = fmt.Sprintf("the header on line %d", r.layout.HeaderLine)
	}
	if r.layout.HeaderLine > 0 && row.line == r.layout.FirstLine {
		remedy += ", or if that is no header, pass --header none"
	}
	return fmt.Errorf("%s: line %d: the number of cells is %d here but %d in %s; %s", r.name, row.line, cells, r.shape.width, others, remedy)
}
