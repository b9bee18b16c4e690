package datasets

import (
	"context"
	"fmt"
	"io"
	"iter"
	"runtime"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"
)

// Request asks for a column, by its index.
type Request struct {
	Column int
	// Kind is how to read it: as Number, Date or Category, or as Text, in which only an
	// empty cell is missing. Without one, the cells decide.
	Kind Kind
}

// Read returns every row of some columns, and passes over empty rows. A Reader can be read once.
func (r *Reader) Read(ctx context.Context, requests []Request) (*Table, error) {
	all := r.newBlock(requests)
	for block, err := range r.blocks(ctx, requests, false) {
		if err != nil {
			return nil, err
		}
		all.append(block)
	}
	if all.lines.rows == 0 {
		return nil, fmt.Errorf("%s: there is a header but no data; add rows of numbers below it", r.name)
	}
	if all.join(); r.options.Footer == nil && all.endsInSums() {
		r.layout.FooterLine = all.lines.of(all.lines.rows - 1)
		all.dropLastRow()
	}
	table := all.table()
	for i, request := range requests {
		if request.Kind == "" {
			r.settleKind(&table.Columns[i], &all.columns[i])
		}
	}
	return table, nil
}

// Batches is Read in bounded memory, for requests that have a kind. A row of empty
// cells is kept, so that results line up with the file's rows.
func (r *Reader) Batches(ctx context.Context, requests []Request) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		for block, err := range r.blocks(ctx, requests, true) {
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

// blocks parses chunks on all cores, and gives them in order.
func (r *Reader) blocks(ctx context.Context, requests []Request, keepsEmpty bool) iter.Seq2[*block, error] {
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
						b := r.newBlock(requests)
						done <- parsed{b, r.parse(next, b, keepsEmpty)}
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
	next, err := r.text.next(r.shape.separator)
	if ctx.Err() != nil {
		return next, ctx.Err()
	}
	if next.isLast {
		next.text, err = r.withoutFooter(next)
	}
	if err != nil {
		return next, fmt.Errorf("%s: %w", r.name, err)
	}
	return next, nil
}

func (r *Reader) parse(c chunk, b *block, keepsEmpty bool) error {
	t, rows := &r.shape, newRecords(c.text, c.line, r.shape.separator)
	b.reserve(min(strings.Count(c.text, "\n"), len(c.text)/t.width) + 1)
	for decoder := gocsv.NewSimpleDecoderFromCSVReader(rows); ; {
		cells, err := decoder.GetCSVRow()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: line %d: %w", r.name, rows.line, err)
		}
		// Nearly every row starts with a digit, and needs no second look.
		if first := cells[0]; first == "" || first[0]-'0' > 9 {
			if rows.isEmpty() && keepsEmpty && len(cells) >= t.width && !rows.isBlank() {
				b.add(cells, rows.line)
			}
			if t.isFiller(rows.record) || len(cells) >= t.width && slices.Equal(cells[:t.width], t.header) && slices.Contains(t.isValued, true) {
				continue
			}
		}
		if !t.fits(rows.record) {
			return r.raggedError(rows.record)
		}
		b.add(cells, rows.line)
	}
}

func (r *Reader) raggedError(row record) error {
	cells, remedy, others := len(row.cells), "complete the row, delete it, or start it with # to make it a comment", "the other rows"
	if cells > r.shape.width {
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
