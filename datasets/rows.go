package datasets

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"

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
	all := r.newBlock(requests, 0)
	for block, err := range r.blocks(ctx, requests, false) {
		if err != nil {
			return nil, err
		}
		all.append(block)
		// A small compressed file can hold any number of equal rows.
		if all.bytes(r.source.Rows) > float64(r.source.Allowance()) {
			return nil, fmt.Errorf("%s: %w", r.name, unpack.ErrTooLarge)
		}
	}
	if all.lines.rows == 0 && r.warned.filtered != nil {
		return nil, fmt.Errorf("%s: the sheet's filter hides every row; clear it, and save the workbook", r.name)
	} else if all.lines.rows == 0 {
		return nil, fmt.Errorf("%s: %w", r.name, errNoData)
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

// blocks yields the rows of data in order. Each block carries the findings of the earlier ones. With keepsPlaces,
// hidden rows are kept, and an empty row or a subtotal leaves a row of missing values in its place.
func (r *Reader) blocks(ctx context.Context, requests []Request, keepsPlaces bool) iter.Seq2[*block, error] {
	return func(yield func(*block, error) bool) {
		all, s := r.newSummaryFinder(requests, keepsPlaces)
		past := make([]findings, len(requests))
		for b, err := range r.parseAll(ctx, all, keepsPlaces) {
			if err == nil && r.options.Footer == nil {
				b, err = r.dropSummaries(b, s, requests, keepsPlaces)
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
			r.warned.extend(b.warnedLines)
			if !yield(b, nil) {
				return
			}
		}
		r.warnOfYears(past)
	}
}

// parseAll parses chunks on all cores, and gives them in order.
func (r *Reader) parseAll(ctx context.Context, requests []Request, keepsPlaces bool) iter.Seq2[*block, error] {
	return func(yield func(*block, error) bool) {
		var queue []func() (*block, error) // Each waits for the result of one chunk.
		for isLast := false; !isLast || len(queue) > 0; {
			if !isLast {
				next, err := r.nextChunk(ctx)
				parse := sync.OnceValues(func() (*block, error) {
					if err != nil {
						return nil, err
					}
					return r.parse(next, requests, keepsPlaces, nil)
				})
				go parse()
				queue, isLast = append(queue, parse), next.isLast || err != nil
			}
			if isLast || len(queue) > runtime.GOMAXPROCS(0)+1 {
				if b, err := queue[0](); !yield(b, err) || err != nil {
					return
				}
				queue = slices.Delete(queue, 0, 1)
			}
		}
	}
}

func (r *Reader) nextChunk(ctx context.Context) (chunk, error) {
	next, err := r.body.next(min(max(chunkBytes, r.shape.width*bytesPerColumn), maxRowBytes))
	if ctx.Err() != nil {
		return next, ctx.Err()
	}
	if next.isLast && !r.isParquet() {
		next.end, err = r.findFooter(next.tail())
	}
	if err != nil {
		return next, fmt.Errorf("%s: %w", r.name, err)
	}
	return next, nil
}

// parse reads the requested columns of a chunk. subtotals has the lines of any summary rows to drop, in order.
func (r *Reader) parse(c chunk, requests []Request, keepsPlaces bool, subtotals []int) (*block, error) {
	b := r.newBlock(requests, c.mostRows(r.shape.width))
	b.chunk = c
	for row, err := range c.records() {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		isSubtotal := len(subtotals) > 0 && row.Line == subtotals[0]
		if isSubtotal {
			subtotals = subtotals[1:]
		}
		switch {
		case r.dropRow(b, row, isSubtotal, keepsPlaces):
			continue
		case !r.shape.fits(*row):
			return nil, r.raggedError(*row)
		case row.IsHidden && !keepsPlaces:
			b.hidden = append(b.hidden, row.Line)
		}
		if label, stats := r.labelOf(row.Cells); stats != 0 {
			b.labelled = append(b.labelled, labelled{b.lines.rows, label, stats})
		}
		b.add(row)
	}
	return b, nil
}

func (r *Reader) raggedError(row record) error {
	cells, others := len(row.Cells), "the other rows"
	remedy := "complete the row, delete it, or start it with # to make it a comment"
	if row.isTyped() {
		cells, remedy = row.used(), "name that column in the header, or clear the cell"
	} else if cells > r.shape.width {
		cells, remedy = row.used(), "put any cell that holds the separator in quotes"
	}
	if r.layout.HeaderLine > 0 {
		others = fmt.Sprintf("the header on line %d", r.layout.HeaderLine)
	}
	if r.layout.HeaderLine > 0 && row.Line == r.layout.FirstLine {
		remedy += ", or if that is no header, pass --header none"
	}
	return fmt.Errorf("%s: line %d: the number of cells is %d here but %d in %s; %s",
		r.name, row.Line, cells, r.shape.width, others, remedy)
}
