package unpack

import (
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetTable reads its columns side by side, holding one page of each.
type parquetTable struct {
	columns    []parquetColumn
	groups     []parquet.RowGroup // those not yet begun
	rowsLeft   int64              // in the current group
	headerDone bool
	scratch    []byte
}

type parquetColumn struct {
	name        string
	placeholder string // if set, it fills every cell and the column's pages are never read
	index       int
	write       valueWriter

	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	batch  [64]parquet.Value
	unread []parquet.Value
}

func openParquet(content *io.SectionReader, limit int64) (table, error) {
	file, err := parquet.OpenFile(content, content.Size(),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs()...))
	if err != nil {
		if strings.Contains(err.Error(), "DecryptionConfig") {
			return nil, errEncryptedParquet
		}
		return nil, err
	}
	t := &parquetTable{groups: file.RowGroups()}
	t.addFields(file.Root(), "")
	if len(t.columns) == 0 {
		return nil, refusal("the Parquet file has no columns; export the table again")
	}
	for _, group := range file.Metadata().RowGroups {
		for i := range t.columns {
			if c := &t.columns[i]; c.placeholder == "" && group.NumRows != 0 {
				if limit, err = checkPages(content, &group.Columns[c.index].MetaData, group.NumRows, limit); err != nil {
					return nil, err
				}
			}
		}
	}
	return t, nil
}

func (t *parquetTable) addFields(group *parquet.Column, prefix string) {
	for _, field := range group.Columns() {
		column := parquetColumn{name: prefix + strings.ToValidUTF8(field.Name(), "\uFFFD"), index: field.Index()}
		switch logical := logicalType(field.Type()); {
		case is[*format.MapType](logical):
			column.placeholder = "(map)"
		case is[*format.ListType](logical), field.Repeated():
			column.placeholder = "(list)"
		case is[*format.VariantType](logical):
			column.placeholder = "(variant)"
		case !field.Leaf():
			t.addFields(field, column.name+".")
			continue
		case is[*format.NullType](logical):
			column.write = func(dst []byte, _ parquet.Value) []byte { return dst }
		default:
			if column.write = writerFor(field.Type()); column.write == nil {
				column.placeholder = "(binary)"
			}
		}
		t.columns = append(t.columns, column)
	}
}

func (t *parquetTable) nextRow(out *line) (bool, error) {
	if !t.headerDone {
		t.headerDone = true
		for i := range t.columns {
			out.add([]byte(t.columns[i].name))
		}
		return true, nil
	}
	for t.rowsLeft <= 0 {
		if len(t.groups) == 0 {
			return false, nil
		}
		t.startGroup()
	}
	t.rowsLeft--
	for i := range t.columns {
		var err error
		if t.scratch, err = t.columns[i].appendNext(t.scratch[:0]); err != nil {
			return false, fmt.Errorf("column %q: %w", t.columns[i].name, unexpected(err))
		}
		out.add(t.scratch)
	}
	return true, nil
}

func (t *parquetTable) startGroup() {
	chunks := t.groups[0].ColumnChunks()
	t.rowsLeft, t.groups = t.groups[0].NumRows(), t.groups[1:]
	for i := range t.columns {
		c := &t.columns[i]
		if c.placeholder != "" {
			continue
		}
		if c.pages != nil {
			c.pages.Close() // It only returns buffers to their pool.
		}
		c.pages, c.values, c.unread = chunks[c.index].Pages(), nil, nil
	}
}

func (c *parquetColumn) appendNext(dst []byte) ([]byte, error) {
	if c.placeholder != "" {
		return append(dst, c.placeholder...), nil
	}
	for len(c.unread) == 0 {
		if err := c.readBatch(); err != nil {
			return dst, err
		}
	}
	value := c.unread[0]
	c.unread = c.unread[1:]
	if value.IsNull() {
		return dst, nil
	}
	return c.write(dst, value), nil
}

func (c *parquetColumn) readBatch() (err error) {
	if c.values == nil {
		// Values point into their page, so it is kept until they are all written.
		parquet.Release(c.page)
		if c.page, err = c.pages.ReadPage(); err != nil {
			return err
		}
		c.values = c.page.Values()
	}
	n, err := c.values.ReadValues(c.batch[:])
	c.unread = c.batch[:n]
	if err == io.EOF {
		c.values = nil
		return nil
	}
	if n == 0 && err == nil {
		return io.ErrNoProgress
	}
	return err
}
